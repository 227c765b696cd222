//! Enums of strings.

use proc_macro2::TokenStream;
use quote::quote;

use super::docs::{Docs, code};
use super::named::Named;
use crate::names::ident;
use crate::schema::{Enum, Literal, Side, UNKNOWN_VARIANT};

pub(super) fn declare(named: &Named, it: &Enum) -> TokenStream {
    let (docs, name, added) = (&named.docs, &named.ident, &named.derives);
    let variants = it.values.iter().map(unit_variant);
    let table = table(&it.values);
    let (derives, unknown, form) = match (it.open, named.side) {
        // `text_enum!` has the other traits.
        (false, Side::Input) => (quote!(PartialEq), None, quote!(closed)),
        (open, _) => {
            let (unknown, string) = (ident(UNKNOWN_VARIANT), named.types.prelude("String"));
            let unknown = quote! {
                /// A value that the manifest does not list.
                #unknown(#string),
            };
            (
                quote!(Clone, Debug, PartialEq, Eq, Hash),
                Some(unknown),
                if open { quote!(open) } else { quote!(lenient) },
            )
        }
    };
    quote! {
        #docs
        #[derive(#derives #added)]
        #[non_exhaustive]
        pub enum #name {
            #(#variants,)*
            #unknown
        }
        __rt::text_enum!(#form #name #table);
    }
}

pub(super) fn unit_variant(literal: &Literal) -> TokenStream {
    let text = code(&literal.wire);
    let description = literal.notes.description.as_deref();
    let docs = Docs::default()
        .own(text)
        .foreign(description.unwrap_or_default());
    let variant = ident(&literal.name);
    quote!(#docs #variant)
}

/// `[Variant = "text", …]`, for the runtime's macros.
pub(super) fn table(literals: &[Literal]) -> TokenStream {
    let names = literals.iter().map(|literal| ident(&literal.name));
    let wires = literals.iter().map(|literal| &literal.wire);
    quote!([#(#names = #wires),*])
}
