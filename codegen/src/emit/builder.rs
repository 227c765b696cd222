//! The builder of a tool, a prompt or a resource: a JSON object under construction. Its type
//! parameter is a tuple that says, for each required argument, whether it is set.
//!
//! Each is an alias of the server's one struct, since rustc's time goes by the number of functions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::required::{self, Requirements};
use super::setters::Builder;
use crate::schema::{Field, Side};
use crate::spelling::{Setters, Types};

/// What differs between builders.
pub(super) struct Parts<'a> {
    pub(super) arguments: &'a [Field],
    pub(super) setters: &'a [Setters],
    pub(super) types: &'a Types,
    /// Makes a `Call` of the module's `Output` from `draft`.
    pub(super) call: TokenStream,
    /// The schema whose limits `call` checks first.
    pub(super) limits: Option<&'a str>,
    /// Whether it reads a resource.
    pub(super) has_uri: bool,
}

/// The struct behind every builder of a server.
pub(super) fn shared() -> TokenStream {
    quote! {
        /// The arguments of one call, which is sent when this is awaited.
        ///
        /// Each tool's module has an alias of it, `Builder`, which lists that tool's setters.
        #[must_use = "nothing is sent until this is awaited"]
        pub struct Builder<T, O, S>(__rt::Draft<(T, O, S)>);
        __rt::builder!(Builder, __rt);
    }
}

/// The state of a builder that has just been started.
pub(super) fn fresh_state(arguments: &[Field]) -> Option<TokenStream> {
    let unset = vec![quote!(__rt::Unset); required::checked(arguments).len()];
    (!unset.is_empty()).then(|| quote!(<(#(#unset,)*)>))
}

/// A paragraph that names the required setters, if there are any.
pub(super) fn requires(arguments: &[Field], setters: &[Setters]) -> Option<String> {
    let required = arguments.iter().zip(setters).filter(|(it, _)| it.required);
    let required = Vec::from_iter(required.map(|(_, it)| format!("`{}`", it.plain)));
    (!required.is_empty()).then(|| format!("Requires {}.", required.join(", ")))
}

pub(super) fn builder(parts: &Parts, requirements: &mut Requirements) -> TokenStream {
    let (arguments, names) = (parts.arguments, parts.setters);
    let builder = Builder {
        path: quote!(super::Builder),
        types: parts.types,
        side: Side::Input,
    };
    let checked = required::checked(arguments);
    let states: Vec<_> = (0..checked.len()).map(|n| format_ident!("_S{n}")).collect();
    let ready = vec![quote!(__rt::Set); states.len()];
    let required = checked.iter().enumerate().map(|(place, &index)| {
        let (before, after) = (&states[..place], &states[place + 1..]);
        let next = quote!(Builder<(#(#before,)* __rt::Set, #(#after,)*)>);
        builder.setters(&arguments[index], &names[index], &next)
    });
    let others = (0..names.len()).filter(|index| checked.binary_search(index).is_err());
    let others = others.map(|at| builder.setters(&arguments[at], &names[at], &quote!(Self)));
    let bounds = checked.iter().zip(&states).map(|(&index, state)| {
        let bound = requirements.bound(&arguments[index].wire, &names[index].plain);
        quote!(#state: #bound,)
    });
    let bounds: TokenStream = bounds.collect();
    let call = &parts.call;
    let uri = parts.has_uri.then(|| {
        quote! {
            /// The resource's URI.
            pub fn uri(&self) -> String where #bounds {
                self.0.uri()
            }
        }
    });
    let state = quote!((#(#states,)*));
    let mutable = parts.limits.map(|_| quote!(mut));
    let check = parts.limits.map(|schema| {
        quote! {
            static LIMITS: __rt::Limits = __rt::Limits::new(#schema);
            draft.check(&LIMITS);
        }
    });
    let required = (!checked.is_empty() || parts.has_uri).then(|| {
        quote! {
            impl<#(#states),*> Builder<#state> {
                #(#required)*
                #uri
            }
        }
    });
    // Each type parameter slows the check of a method, so few methods take the tuple apart.
    let others =
        (checked.len() < names.len()).then(|| quote!(impl<_S> Builder<_S> { #(#others)* }));
    quote! {
        /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all the required ones.
        pub type Builder<_S = (#(#ready,)*)> = super::Builder<__Callee, Output, _S>;
        #required
        #others

        #[doc(hidden)]
        #[allow(missing_debug_implementations)]
        pub enum __Callee {}

        impl __rt::Callee<Output> for __Callee {
            type AllSet = (#(#ready,)*);

            fn call(#mutable draft: __rt::Draft<()>) -> __rt::Call<Output> {
                #check
                #call
            }
        }

        impl<#bounds> __rt::Ready<#state> for __Callee {}
    }
}
