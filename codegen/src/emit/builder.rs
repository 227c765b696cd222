//! A tool's builder: a JSON object under construction, with one type parameter for each required
//! argument to say whether it is set.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::parameter::{Parameter, field_docs, maybe_docs, null_docs};
use super::required::{self, Requirements};
use crate::plan::Plan;
use crate::schema::Side;

pub(super) fn builder(plan: &Plan, requirements: &mut Requirements) -> TokenStream {
    let checked = required::checked(plan);
    let states: Vec<_> = (0..checked.len()).map(|n| format_ident!("_S{n}")).collect();
    let (declared, generics) = match states.is_empty() {
        true => (None, None),
        false => (
            Some(quote!(<#(#states = __rt::Set),*>)),
            Some(quote!(<#(#states),*>)),
        ),
    };
    let setters = (0..plan.setters.len()).map(|index| {
        let state = checked.binary_search(&index).ok();
        setters(plan, index, state.map(|set| with_set(&states, set)))
    });
    let bounds = checked.iter().zip(&states).map(|(&index, state)| {
        let wire = &plan.model.arguments[index].wire;
        let bound = requirements.bound(wire, &plan.setters[index].plain);
        quote!(#state: #bound)
    });
    let bounds = generics.as_ref().map(|_| quote!(where #(#bounds),*));
    // A result type that cannot be decoded is reported once, where the user wrote it.
    let result = plan.bound.result.as_ref();
    let span = result.map_or_else(Span::call_site, |it| {
        Span::call_site().located_at(it.span())
    });
    let output = quote_spanned!(span=> Output);
    let string = plan.types.prelude("String");
    quote! {
        /// The arguments of one call. Plain `Builder` has all the required ones.
        #[derive(Clone, Debug)]
        #[must_use = "nothing is sent until `.call()` is awaited"]
        pub struct Builder #declared(pub(super) __rt::Request<(#(#states,)*)>);

        impl #generics Builder #generics {
            #(#setters)*

            /// Adds one raw argument.
            pub fn with_extra(self, key: impl __rt::Arg<#string>, value: impl __rt::Serialize) -> Self {
                Self(self.0.with_extra(key, value))
            }

            /// Merges a JSON object of raw arguments, which counts as setting all required ones.
            pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
                Builder(self.0.with_json(arguments))
            }

            /// The call, which is sent when it is awaited.
            pub fn call(self) -> __rt::Call<Output> #bounds {
                self.0.call::<#output>()
            }
        }

        __rt::mockable!(#(#states)*);
    }
}

fn with_set(states: &[Ident], set: usize) -> TokenStream {
    let (before, after) = (&states[..set], &states[set + 1..]);
    quote!(Builder<#(#before,)* __rt::Set #(, #after)*>)
}

/// `next` is the builder that setting a required argument leads to.
fn setters(plan: &Plan, index: usize, next: Option<TokenStream>) -> TokenStream {
    let (field, names) = (&plan.model.arguments[index], &plan.setters[index]);
    let (wire, name) = (&field.wire, &names.plain);
    let rust = plan.types.root(&field.shape, Side::Input);
    let parameter = Parameter::new(plan, &field.shape, rust);
    let (set, maybe) = match parameter.is_exact {
        true => (quote!(put), quote!(maybe_put)),
        false => (quote!(set), quote!(maybe_set)),
    };
    let mut docs = field_docs(field);
    if field.required {
        docs = docs.own("Required.");
    }
    let next = next.unwrap_or_else(|| quote!(Self));
    let plain = parameter.plain();
    let mut tokens = quote! {
        #docs
        pub fn #name(self, value: #plain) -> #next {
            Builder(self.0.#set(#wire, value))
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
    if let Some(name) = &names.null {
        let docs = null_docs(field);
        tokens.extend(quote! {
            #docs
            pub fn #name(self) -> #next {
                Builder(self.0.put(#wire, ()))
            }
        });
    }
    tokens
}
