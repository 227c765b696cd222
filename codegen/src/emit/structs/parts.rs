//! A struct that is being declared, and its fields.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::emit::named::Named;
use crate::emit::setters::field_docs;
use crate::names::ident;
use crate::schema::{Field, Kind, Shape, Side, Struct};
use crate::spelling::RustType;

pub(super) struct Parts<'a> {
    pub(super) named: &'a Named<'a>,
    pub(super) fields: &'a [Field],
    pub(super) members: Vec<Member<'a>>,
    /// The field for the keys that the schema does not name, and the shape of their values.
    pub(super) extra: Option<(Ident, &'a Shape)>,
    /// The field that has the order in which an input's keys were given.
    pub(super) order: Option<Ident>,
}

pub(super) struct Member<'a> {
    named: &'a Named<'a>,
    pub(super) field: &'a Field,
    pub(super) ident: Ident,
    pub(super) rust: RustType,
}

impl<'a> Parts<'a> {
    pub(super) fn new(named: &'a Named, it: &'a Struct) -> Self {
        let members = it.fields.iter().map(|field| Member {
            named,
            field,
            ident: ident(&field.name),
            rust: named.types.field(named.id, &field.shape, named.side),
        });
        let own = |name| ident(&it.own_field(name));
        Self {
            named,
            fields: &it.fields,
            members: members.collect(),
            extra: it.free.as_ref().map(|free| (own("extra"), free)),
            order: (named.side == Side::Input).then(|| own("key_order")),
        }
    }

    pub(super) fn extra_field(&self) -> Option<&Ident> {
        self.extra.as_ref().map(|(extra, _)| extra)
    }
}

impl Member<'_> {
    pub(super) fn holds_null(&self) -> bool {
        self.field.holds_null(self.named.side)
    }

    pub(super) fn declaration(&self) -> TokenStream {
        let (field, ident) = (self.field, &self.ident);
        let wrappers = [
            (self.rust.boxed, "Box"),
            (self.holds_null(), "Option"),
            (!field.required, "Option"),
        ];
        let wrappers = wrappers.iter().filter(|(wanted, _)| *wanted);
        let rust = wrappers.fold(self.rust.tokens.clone(), |inner, (_, wrapper)| {
            self.named.types.wrapped(wrapper, &inner)
        });
        let docs = field_docs(field);
        quote!(#docs pub #ident: #rust)
    }

    /// The one value of a field that picks an arm of a union.
    pub(super) fn tag(&self) -> Option<TokenStream> {
        let kind = self.named.model.kind(&self.field.shape);
        let (true, Some(Kind::Enum(tag))) = (self.field.is_tag, kind) else {
            return None;
        };
        let (rust, only) = (&self.rust.tokens, ident(&tag.values[0].name));
        Some(quote!(#rust::#only))
    }

    pub(super) fn boxed(&self, value: TokenStream) -> TokenStream {
        if !self.rust.boxed {
            return value;
        }
        let boxed = self.named.types.prelude("Box");
        quote!(#boxed::new(#value))
    }

    /// The same, for an `Option` of the value.
    pub(super) fn boxed_inside(&self, option: TokenStream) -> TokenStream {
        if !self.rust.boxed {
            return option;
        }
        let boxed = self.named.types.prelude("Box");
        quote!(#option.map(#boxed::new))
    }
}
