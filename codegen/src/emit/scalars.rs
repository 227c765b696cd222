//! What a union has if all its arms are scalars: `From`, `Display` and accessors.

use proc_macro2::TokenStream;
use quote::quote;

use super::named::Named;
use crate::names::ident;
use crate::schema::{Shape, Side, UNKNOWN_VARIANT, Union};

/// `None` if an arm is not a scalar.
pub(super) fn impls(named: &Named, union: &Union) -> Option<TokenStream> {
    let (name, option) = (&named.ident, named.types.prelude("Option"));
    let (mut takes, mut accessors) = (TokenStream::new(), TokenStream::new());
    let mut accessor = |docs: &str, method: &str, rust: TokenStream, arms: TokenStream| {
        let method = ident(method);
        accessors.extend(quote! {
            #[doc = #docs]
            pub fn #method(&self) -> #option<#rust> {
                match self { #arms _ => None }
            }
        });
    };
    let (mut texts, mut shown) = (TokenStream::new(), TokenStream::new());
    for literal in &union.literals {
        let (variant, wire) = (ident(&literal.name), &literal.wire);
        texts.extend(quote!(Self::#variant => Some(#wire),));
    }
    for arm in &union.arms {
        let (variant, rust) = (ident(&arm.name), named.types.spell(&arm.shape, named.side));
        let this = quote!(Self::#variant(it));
        let number = match (named.side, &arm.shape) {
            (Side::Input, Shape::Number) => quote!(it),
            _ => quote!(__rt::Number::from(*it)),
        };
        let mut sources = quote!(: #rust);
        match arm.shape {
            Shape::String => texts.extend(quote!(#this => Some(it),)),
            Shape::Bool => accessor(
                "The value, if it is a boolean.",
                "as_bool",
                rust,
                quote!(#this => Some(*it),),
            ),
            Shape::Integer | Shape::Unsigned | Shape::Number => {
                accessor(
                    "The value, if it is an integer that fits.",
                    "as_i64",
                    quote!(i64),
                    quote!(#this => #number.as_i64(),),
                );
                accessor(
                    "The nearest float, if it is a number.",
                    "as_f64",
                    quote!(f64),
                    quote!(#this => Some(#number.as_f64()),),
                );
                match (named.side, &arm.shape) {
                    (Side::Output, _) => sources = quote!(= #rust),
                    (_, Shape::Number) => sources.extend(quote!(, __rt::Integer)),
                    _ => {}
                }
            }
            _ => return None,
        }
        takes.extend(quote!(__rt::scalar_arm!(#name::#variant #sources);));
        shown.extend(quote!(#this => ::std::fmt::Display::fmt(it, f),));
    }
    if union.keeps_unknown(named.side) {
        let unknown = ident(UNKNOWN_VARIANT);
        texts.extend(quote!(Self::#unknown(it) => it.as_str(),));
    }
    if !union.literals.is_empty() {
        shown.extend(quote!(_ => f.pad(self.as_str().unwrap_or_default()),));
    }
    if !texts.is_empty() {
        accessor(
            "The value, if it is a string.",
            "as_str",
            quote!(&str),
            texts,
        );
    }
    Some(quote! {
        #takes

        impl #name { #accessors }

        impl<_A: __rt::Scalar + __rt::Arg<#name>> ::std::convert::From<_A> for #name {
            fn from(value: _A) -> Self {
                value.into_arg()
            }
        }

        impl ::std::fmt::Display for #name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self { #shown }
            }
        }
    })
}
