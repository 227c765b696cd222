//! Names a model's types and setters, and writes a [`Shape`] as a Rust type with those names.

mod boxing;
mod setters;
mod type_names;

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::names;
use crate::schema::{DefId, Kind, Model, Shape, Side};
use boxing::Boxes;
pub(crate) use setters::{Setters, builder_setters, builder_start, setters, struct_setters};
pub(crate) use type_names::{TypeNames, type_names};

/// The Rust types of one module.
#[derive(Default)]
pub(crate) struct Types {
    pub(crate) names: TypeNames,
    /// All those names and aliases.
    taken: HashSet<String>,
    boxes: Boxes,
    /// The unions that have one list among their arms.
    list_unions: HashSet<DefId>,
}

pub(crate) struct RustType {
    /// The type with no `Box` in it, which is what setters take.
    pub(crate) tokens: TokenStream,
    /// Whether a field or variant must box it, to close a cycle.
    pub(crate) boxed: bool,
}

/// What generated code calls a format's type. No name from a server starts like this.
pub(crate) fn format_alias(stem: &str, side: Side) -> Ident {
    match side {
        Side::Input => format_ident!("__Input{stem}"),
        Side::Output => format_ident!("__Output{stem}"),
    }
}

impl Types {
    pub(crate) fn new(model: &Model, names: TypeNames) -> Self {
        let boxes = Boxes::new(&model.defs, names.keys().copied());
        let taken = names.values().flatten().cloned().collect();
        let has_list =
            |id: &DefId| matches!(&model.defs[*id].kind, Kind::Union(it) if it.has_one_list());
        Self {
            list_unions: names.keys().copied().filter(has_list).collect(),
            names,
            taken,
            boxes,
        }
    }

    /// The name that a type is declared with.
    pub(crate) fn ident(&self, id: DefId) -> Ident {
        names::ident(&self.names[&id][0])
    }

    /// Whether its Rust type is made from a list of items, or of a map's entries.
    pub(crate) fn is_list(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Named(id) => self.list_unions.contains(id),
            _ => matches!(shape, Shape::List(_) | Shape::Map(_)),
        }
    }

    /// The name of a struct's builder, which yields to the names of types.
    pub(crate) fn builder_ident(&self, id: DefId) -> Ident {
        let mut name = format!("{}Builder", self.names[&id][0]);
        while self.taken.contains(&name) {
            name.push('_');
        }
        names::ident(&name)
    }

    /// The type of a field of the struct `owner`.
    pub(crate) fn field(&self, owner: DefId, shape: &Shape, side: Side) -> RustType {
        RustType {
            tokens: self.spell(shape, side),
            boxed: self.boxes.is_boxed(&Shape::Named(owner), shape),
        }
    }

    /// The type of an arm of the union `owner`.
    pub(crate) fn arm(&self, owner: DefId, shape: &Shape, side: Side) -> RustType {
        let mut payload = boxing::payload(shape).iter();
        RustType {
            tokens: self.spell(shape, side),
            boxed: payload.any(|it| self.boxes.is_boxed(&Shape::Named(owner), it)),
        }
    }

    pub(crate) fn spell(&self, shape: &Shape, side: Side) -> TokenStream {
        let inner = |shape| self.spell(shape, side);
        match (shape, side) {
            (Shape::Any(_), _) => quote!(__rt::Value),
            (Shape::Bool, _) => quote!(bool),
            // An argument keeps every 64-bit integer exact, which `i64` and `f64` would not.
            (Shape::Integer | Shape::Unsigned, Side::Input) => quote!(__rt::Integer),
            (Shape::Number, Side::Input) => quote!(__rt::Number),
            (Shape::Integer, _) => quote!(i64),
            (Shape::Unsigned, _) => quote!(u64),
            (Shape::Number, _) => quote!(f64),
            (Shape::String, _) => self.prelude("String"),
            (Shape::Format(stem), _) => format_alias(stem, side).into_token_stream(),
            (Shape::Nullable(raw), _) if raw.is_raw() => inner(raw),
            (Shape::Nullable(value), _) => self.wrapped("Option", &inner(value)),
            (Shape::List(items), _) => self.wrapped("Vec", &inner(items)),
            (Shape::Map(values), Side::Input) if values.is_raw() => quote!(__rt::Object),
            (Shape::Map(values), _) if values.is_raw() => {
                let string = self.prelude("String");
                quote!(__rt::Map<#string, __rt::Value>)
            }
            (Shape::Map(values), _) => self.map_of(&inner(values)),
            (Shape::Tuple(items), _) => {
                let items = items.iter().map(inner);
                quote!((#(#items,)*))
            }
            (Shape::Named(id), _) => {
                let ident = self.ident(*id);
                quote!(#ident)
            }
        }
    }

    pub(crate) fn map_of(&self, values: &TokenStream) -> TokenStream {
        let string = self.prelude("String");
        quote!(::std::collections::BTreeMap<#string, #values>)
    }

    /// `Option<inner>`, or the same for another type of the prelude.
    pub(crate) fn wrapped(&self, wrapper: &str, inner: &TokenStream) -> TokenStream {
        let wrapper = self.prelude(wrapper);
        quote!(#wrapper<#inner>)
    }

    /// A name of the prelude, by its full path if one of the module's types hides it.
    pub(crate) fn prelude(&self, name: &str) -> TokenStream {
        let ident = names::ident(name);
        match self.taken.contains(name) {
            true => quote!(::std::prelude::v1::#ident),
            false => quote!(#ident),
        }
    }
}
