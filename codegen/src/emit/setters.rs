//! The setters of a builder, for a call and for a struct alike.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs::{Docs, code};
use crate::schema::{Field, Shape, Side};
use crate::spelling::{Setters, Types};

/// What a setter takes.
pub(super) struct Parameter {
    /// The type that is stored or sent.
    rust: TokenStream,
    option: TokenStream,
    /// An output holds the user's type for a format itself, and `Arg` cannot be implemented for that.
    pub(super) is_exact: bool,
    /// Whether it takes an iterator too.
    is_list: bool,
}

impl Parameter {
    pub(super) fn new(types: &Types, shape: &Shape, side: Side) -> Self {
        Self {
            rust: types.spell(shape, side),
            option: types.prelude("Option"),
            is_exact: side == Side::Output && shape.has_format(),
            is_list: types.is_list(shape),
        }
    }

    /// The parameters of the plain setter, with `receiver` first.
    pub(super) fn signature(&self, receiver: TokenStream) -> TokenStream {
        let (rust, plain) = (&self.rust, self.plain());
        match self.is_list && !self.is_exact {
            true => quote!(<_H>(#receiver, value: impl __rt::ListArg<#rust, _H>)),
            false => quote!((#receiver, value: #plain)),
        }
    }

    pub(super) fn plain(&self) -> TokenStream {
        self.taking(self.rust.clone())
    }

    pub(super) fn optional(&self) -> TokenStream {
        let Self { rust, option, .. } = self;
        self.taking(quote!(#option<#rust>))
    }

    fn taking(&self, rust: TokenStream) -> TokenStream {
        match self.is_exact {
            true => rust,
            false => quote!(impl __rt::Arg<#rust>),
        }
    }
}

/// A builder's type, which wraps the runtime's `Draft` or `Fields`.
pub(super) struct Builder<'a> {
    pub(super) path: TokenStream,
    pub(super) types: &'a Types,
    pub(super) side: Side,
}

impl Builder<'_> {
    /// `next` is the builder that setting the field leads to.
    pub(super) fn setters(
        &self,
        field: &Field,
        names: &Setters,
        next: &TokenStream,
    ) -> TokenStream {
        let (builder, wire, name) = (&self.path, &field.wire, &names.plain);
        let parameter = Parameter::new(self.types, &field.shape, self.side);
        let (set, maybe) = match parameter.is_exact {
            true => (quote!(put), quote!(maybe_put)),
            false if parameter.is_list => (quote!(set_list), quote!(maybe_set)),
            false => (quote!(set), quote!(maybe_set)),
        };
        let mut docs = match self.side {
            Side::Input => field_docs(field),
            Side::Output => Docs::default().own(format!("Sets {}.", code(wire))),
        };
        if field.is_needed() {
            docs = docs.own("Required.");
        }
        let signature = parameter.signature(quote!(self));
        let mut tokens = quote! {
            #docs
            pub fn #name #signature -> #next {
                #builder(self.0.#set(#wire, value))
            }
        };
        if let Some(name) = &names.maybe {
            let (docs, optional) = (maybe_docs(field), parameter.optional());
            tokens.extend(quote! {
                #docs
                pub fn #name(self, value: #optional) -> Self {
                    Self(self.0.#maybe(#wire, value))
                }
            });
        }
        // An output does not tell null from absent.
        let has_null = field.required || self.side == Side::Input;
        if let Some(name) = names.null.as_ref().filter(|_| has_null) {
            let docs = null_docs(field);
            tokens.extend(quote! {
                #docs
                pub fn #name(self) -> #next {
                    #builder(self.0.null(#wire))
                }
            });
        }
        tokens
    }
}

pub(super) fn field_docs(field: &Field) -> Docs {
    let description = field.notes.description.as_deref();
    let docs = Docs::describe(description, || {
        format!("The value of {}.", code(&field.wire))
    });
    docs.facts(&field.notes, &field.shape)
}

pub(super) fn maybe_docs(field: &Field) -> Docs {
    Docs::default().own(format!("Sets {} if given `Some`.", code(&field.wire)))
}

pub(super) fn null_docs(field: &Field) -> Docs {
    Docs::default().own(format!("Sends {} as null.", code(&field.wire)))
}
