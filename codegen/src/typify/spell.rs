//! Writes a type that typify laid out, with the names and paths that the bindings use.

use proc_macro2::TokenStream;
use quote::quote;

use super::Types;
use super::layout::Layout;
use crate::schema::{Shape, Side};

pub(crate) struct RustType {
    /// The type with no `Box` in it, which is what setters take.
    pub(crate) tokens: TokenStream,
    /// Whether a field or variant must box it, to close a cycle.
    pub(crate) boxed: bool,
}

impl Types {
    pub(super) fn spell(&self, layout: &Layout, side: Side) -> RustType {
        let (tokens, boxed) = match layout {
            Layout::Leaf(shape) => (self.leaf(shape, side), false),
            Layout::Boxed(inner) => (self.spell(inner, side).tokens, true),
            Layout::Nullable(inner) => {
                let RustType { tokens, boxed } = self.spell(inner, side);
                let option = self.prelude("Option");
                (quote!(#option<#tokens>), boxed)
            }
            Layout::List(items) => {
                let (list, items) = (self.prelude("Vec"), self.spell(items, side).tokens);
                (quote!(#list<#items>), false)
            }
            Layout::Map(values) => (self.map(values, side), false),
            Layout::Tuple(items) => {
                let items: Vec<_> = items.iter().map(|item| self.spell(item, side)).collect();
                let tokens = items.iter().map(|item| &item.tokens);
                (quote!((#(#tokens,)*)), items.iter().any(|item| item.boxed))
            }
        };
        RustType { tokens, boxed }
    }

    fn map(&self, values: &Layout, side: Side) -> TokenStream {
        let is_free = matches!(values, Layout::Leaf(Shape::Any(_)));
        let (string, values) = (self.prelude("String"), self.spell(values, side).tokens);
        match (is_free, side) {
            (true, Side::Input) => quote!(__rt::Object),
            (true, Side::Output) => quote!(__rt::Map<#string, #values>),
            // Ordered, so that equal values serialise alike.
            (false, _) => quote!(::std::collections::BTreeMap<#string, #values>),
        }
    }

    /// `Value`, for any shape but a scalar or a type that is declared.
    pub(super) fn leaf(&self, shape: &Shape, side: Side) -> TokenStream {
        match (shape, side) {
            (Shape::Bool, _) => quote!(bool),
            // An argument keeps every 64-bit integer exact, which `i64` and `f64` would not.
            (Shape::Integer | Shape::Unsigned, Side::Input) => quote!(__rt::Integer),
            (Shape::Number, Side::Input) => quote!(__rt::Number),
            (Shape::Integer, _) => quote!(i64),
            (Shape::Unsigned, _) => quote!(u64),
            (Shape::Number, _) => quote!(f64),
            (Shape::String, _) => self.prelude("String"),
            (Shape::Named(id), _) => match self.ident(*id) {
                Some(ident) => quote!(#ident),
                None => quote!(__rt::Value),
            },
            _ => quote!(__rt::Value),
        }
    }
}
