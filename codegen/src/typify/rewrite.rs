//! Turns a type as typify wrote it into the one that the bindings use.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

use super::{Types, subset};
use crate::schema::Side;

pub(crate) struct RustType {
    /// The type with no `Box` in it, which is what setters take.
    pub(crate) tokens: TokenStream,
    /// Whether a field or variant must box it, to close a cycle.
    pub(crate) boxed: bool,
}

impl Types {
    /// The type of a field, or of a variant's payload, which typify spreads out if it is a tuple.
    pub(crate) fn member(&self, fields: &[&syn::Field], is_tuple: bool, side: Side) -> RustType {
        match fields {
            [only] if !is_tuple || matches!(only.ty, Type::Tuple(_)) => {
                self.rewrite(&only.ty, side)
            }
            _ => self.tuple(fields.iter().map(|field| &field.ty), side),
        }
    }

    pub(super) fn rewrite(&self, rust: &Type, side: Side) -> RustType {
        let last = match rust {
            Type::Tuple(tuple) => return self.tuple(&tuple.elems, side),
            Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        let name = last.map(|last| last.ident.to_string()).unwrap_or_default();
        let inner = last.and_then(|last| match &last.arguments {
            PathArguments::AngleBracketed(arguments) => arguments.args.last(),
            _ => None,
        });
        let Some(GenericArgument::Type(inner)) = inner else {
            return unboxed(self.leaf(&name, side));
        };
        let RustType { tokens, boxed } = self.rewrite(inner, side);
        let wrapper = self.prelude(if name.ends_with("Map") {
            "String"
        } else {
            &name
        });
        match (name.as_str(), side) {
            ("Box", _) => RustType {
                tokens,
                boxed: true,
            },
            ("Option", _) => RustType {
                tokens: quote!(#wrapper<#tokens>),
                boxed,
            },
            ("Map", Side::Input) => unboxed(quote!(__rt::Object)),
            ("Map", Side::Output) => unboxed(quote!(__rt::Map<#wrapper, #tokens>)),
            // Ordered, so that equal values serialise alike.
            ("HashMap", _) => unboxed(quote!(::std::collections::BTreeMap<#wrapper, #tokens>)),
            _ => unboxed(quote!(#wrapper<#tokens>)),
        }
    }

    fn tuple<'a>(&self, items: impl IntoIterator<Item = &'a Type>, side: Side) -> RustType {
        let items: Vec<_> = items.into_iter().map(|it| self.rewrite(it, side)).collect();
        let tokens = items.iter().map(|item| &item.tokens);
        RustType {
            tokens: quote!((#(#tokens,)*)),
            boxed: items.iter().any(|item| item.boxed),
        }
    }

    pub(super) fn leaf(&self, name: &str, side: Side) -> TokenStream {
        match (name, side) {
            ("bool", _) => quote!(bool),
            // An argument keeps every 64-bit integer exact, which `i64` and `f64` would not.
            ("i64" | "u64", Side::Input) => quote!(__rt::Integer),
            ("f64", Side::Input) => quote!(__rt::Number),
            ("i64", _) => quote!(i64),
            ("u64", _) => quote!(u64),
            ("f64", _) => quote!(f64),
            ("String", _) => self.prelude(name),
            _ => match subset::id_of(name).and_then(|id| self.ident(id)) {
                Some(ident) => quote!(#ident),
                None => quote!(__rt::Value),
            },
        }
    }
}

fn unboxed(tokens: TokenStream) -> RustType {
    RustType {
        tokens,
        boxed: false,
    }
}
