//! The methods of an input struct that set its optional fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::parts::{Member, Parts};
use crate::emit::setters::{Parameter, field_docs, maybe_docs, null_docs};
use crate::schema::Side;
use crate::spelling::{self, Setters};

pub(super) fn setters(parts: &Parts) -> TokenStream {
    let (types, order) = (parts.named.types, &parts.order);
    let members = parts
        .members
        .iter()
        .zip(spelling::struct_setters(parts.fields));
    let setters = members.map(|(member, names)| of_member(parts, member, &names));
    let with_extra = parts.extra.as_ref().map(|(extra, values)| {
        let (string, values) = (types.prelude("String"), types.spell(values, Side::Input));
        quote! {
            /// Adds a key that the schema does not name.
            #[must_use]
            pub fn with_extra(mut self, key: impl __rt::Arg<#string>, value: impl __rt::Arg<#values>) -> Self {
                self.#order.insert(&mut self.#extra, key, value);
                self
            }
        }
    });
    quote!(#(#setters)* #with_extra)
}

fn of_member(parts: &Parts, member: &Member, names: &Setters) -> TokenStream {
    let (field, ident, wire) = (member.field, &member.ident, &member.field.wire);
    let Some(maybe) = &names.maybe else {
        return TokenStream::new();
    };
    let (name, order) = (&names.plain, &parts.order);
    let parameter = Parameter::new(parts.named.types, &field.shape, Side::Input);
    let stored = |value: TokenStream| match (member.boxed(value), field.nullable) {
        (value, true) => quote!(Some(Some(#value))),
        (value, false) => quote!(Some(#value)),
    };
    let (signature, optional) = (parameter.signature(quote!(mut self)), parameter.optional());
    let set = stored(quote!(self.#order.convert(#wire, value)));
    let kept = stored(quote!(value));
    let (docs, maybe_docs) = (field_docs(field), maybe_docs(field));
    let null = names.null.as_ref().map(|null| {
        let docs = null_docs(field);
        quote! {
            #docs
            #[must_use]
            pub fn #null(mut self) -> Self {
                self.#order.push(#wire);
                self.#ident = Some(None);
                self
            }
        }
    });
    quote! {
        #docs
        #[must_use]
        pub fn #name #signature -> Self {
            self.#ident = #set;
            self
        }

        #maybe_docs
        #[must_use]
        pub fn #maybe(mut self, value: #optional) -> Self {
            if let Some(value) = self.#order.convert_some(#wire, value) {
                self.#ident = #kept;
            }
            self
        }

        #null
    }
}
