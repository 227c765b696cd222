//! A tool's types, with paths that work in the user's code.

use std::collections::HashMap;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::pretty::type_text;
use crate::plan::Plan;
use crate::schema::{Shape, Side};

pub(super) struct Outside<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) runtime: &'a TokenStream,
    pub(super) module: TokenStream,
    /// The type behind each name that generated code has for a format.
    pub(super) formats: &'a HashMap<Ident, TokenStream>,
}

impl Outside<'_> {
    pub(super) fn text(&self, shape: &Shape, side: Side) -> String {
        type_text(&self.qualify(self.plan.types.spell(shape, side)))
    }

    /// Rewrites a type that was written for the inside of the tool's module.
    pub(super) fn qualify(&self, tokens: TokenStream) -> TokenStream {
        let mut is_path_start = true;
        let qualify = |token: TokenTree| {
            let starts_path = std::mem::replace(
                &mut is_path_start,
                !matches!(&token, TokenTree::Punct(it) if it.as_char() == ':'),
            );
            let mut own = self.plan.types.names.values().map(|names| &names[0]);
            let module = &self.module;
            match token {
                TokenTree::Ident(it) if it == "__rt" => self.runtime.clone(),
                TokenTree::Ident(it) if self.formats.contains_key(&it) => self.formats[&it].clone(),
                TokenTree::Ident(it) if starts_path && own.any(|own| it == own) => {
                    quote!(#module::#it)
                }
                TokenTree::Group(it) => {
                    TokenTree::from(Group::new(it.delimiter(), self.qualify(it.stream()))).into()
                }
                other => other.into(),
            }
        };
        tokens.into_iter().map(qualify).collect()
    }
}
