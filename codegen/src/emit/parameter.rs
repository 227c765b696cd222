//! What a setter takes, on a builder and on an input struct alike.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::docs::{Docs, code};
use crate::plan::Plan;
use crate::schema::{Field, Shape};

pub(super) struct Parameter {
    /// The type that is stored or sent.
    rust: TokenStream,
    option: TokenStream,
    /// Whether it is that very type. Then `Default::default()` and `from_value(…)` know what to
    /// make, and a mistake is a plain mismatch.
    pub(super) is_exact: bool,
}

impl Parameter {
    pub(super) fn new(plan: &Plan, shape: &Shape, rust: TokenStream) -> Self {
        Self {
            rust,
            option: plan.types.prelude("Option"),
            is_exact: plan.model.is_exact(shape),
        }
    }

    pub(super) fn plain(&self) -> TokenStream {
        let rust = &self.rust;
        match self.is_exact {
            true => quote!(#rust),
            false => quote!(impl __rt::Arg<#rust>),
        }
    }

    pub(super) fn optional(&self) -> TokenStream {
        let Self { rust, option, .. } = self;
        match self.is_exact {
            true => quote!(#option<#rust>),
            false => quote!(impl __rt::Arg<#option<#rust>>),
        }
    }

    /// What is stored, from a variable of the type [`Self::plain`] or [`Self::optional`].
    pub(super) fn convert(&self, variable: &Ident) -> TokenStream {
        match self.is_exact {
            true => quote!(#variable),
            false => quote!(__rt::Arg::into_arg(#variable)),
        }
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
