//! The builder of a tool, a prompt or a resource: a JSON object under construction. Its type
//! parameter is a tuple that says, for each required argument, whether it is set.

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
    /// Reaches the module that starts the builder.
    pub(super) visibility: TokenStream,
    /// The body of `call`, which gives a `Call` of the module's `Output`.
    pub(super) call: TokenStream,
    /// The schema whose limits `call` checks first.
    pub(super) limits: Option<&'a str>,
    /// Whether `Output` may hold a private type of the user's.
    pub(super) has_own_output: bool,
    /// Whether it reads a resource.
    pub(super) has_uri: bool,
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
        name: format_ident!("Builder"),
        types: parts.types,
        side: Side::Input,
    };
    let checked = required::checked(arguments);
    let states: Vec<_> = (0..checked.len()).map(|n| format_ident!("_S{n}")).collect();
    let ready = states.iter().map(|_| quote!(__rt::Set));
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
    let (call, visibility, string) = (
        &parts.call,
        &parts.visibility,
        parts.types.prelude("String"),
    );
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
            self.0.check(&LIMITS);
        }
    });
    // It is a `Future`, since with `IntoFuture` rustc would not name a missing argument. A private
    // type may stand in a bound, and not in an associated type.
    let future = match parts.has_own_output {
        true => quote! {
            #[allow(private_bounds)]
            impl<#bounds _O> __rt::Future for Builder<#state> where __rt::Call<Output>: __rt::Future<Output = _O>
        },
        false => quote!(impl<#bounds> __rt::Future for Builder<#state>),
    };
    let outcome = match parts.has_own_output {
        true => quote!(_O),
        false => quote!(__rt::Outcome<Output>),
    };
    // Each type parameter slows the check of a method, so few methods take the tuple apart.
    quote! {
        /// The arguments of one call, which is sent when this is awaited. Plain `Builder` has all
        /// the required ones.
        #[must_use = "nothing is sent until this is awaited"]
        pub struct Builder<_S = (#(#ready,)*)>(#visibility __rt::Draft<_S>);

        impl<#(#states),*> Builder<#state> {
            #(#required)*
            #uri

            /// The call, which has options such as a timeout, and is sent when it is awaited.
            pub fn call(#mutable self) -> __rt::Call<Output> where #bounds {
                #check
                #call
            }
        }

        impl<_S> Builder<_S> {
            #(#others)*

            /// Adds one raw argument.
            pub fn with_extra(self, key: impl __rt::Arg<#string>, value: impl __rt::Serialize) -> Self {
                Self(self.0.with_extra(key, value))
            }

            /// Merges a JSON object of raw arguments, which counts as setting all required ones.
            pub fn with_json(self, arguments: impl __rt::Serialize) -> Builder {
                Builder(self.0.with_json(arguments))
            }
        }

        #future {
            type Output = #outcome;

            fn poll(self: __rt::Pin<&mut Self>, cx: &mut __rt::Context<'_>) -> __rt::Poll<#outcome> {
                self.get_mut().0.poll(cx, Self, Self::call)
            }
        }
    }
}
