//! `Prompts` and `Resources`, and a builder for each prompt and each resource template.

use proc_macro2::TokenStream;
use quote::quote;

use super::builder;
use super::docs::{Docs, code};
use super::required::Requirements;
use crate::offers::{Group, Kind, Offer};
use crate::spelling::Types;

pub(super) fn group(
    group: &Group,
    is_shared: bool,
    requirements: &mut Requirements,
) -> TokenStream {
    let Group { client, module, .. } = group;
    let (client_docs, module_docs) = match group.kind {
        Kind::Prompt => (
            "The server's prompts as methods.",
            "The builder of each prompt.",
        ),
        Kind::Resource => (
            "The server's resource templates as methods.",
            "The builder of each resource template.",
        ),
    };
    let shared = is_shared.then(|| {
        quote! {
            /// On the connection of [`Client::shared`].
            pub fn shared() -> Self {
                Self::new(Client::shared())
            }
        }
    });
    let methods = group.offers.iter().map(|offer| method(group, offer));
    let builders = group
        .offers
        .iter()
        .map(|offer| module_of(group.kind, offer, requirements));
    let builders: Vec<_> = builders.collect();
    let mut arguments = group.offers.iter().flat_map(|offer| &offer.arguments);
    let has_required = arguments.any(|it| it.required);
    let required = has_required.then(|| {
        quote!(
            use super::__required;
        )
    });
    quote! {
        #[doc = #client_docs]
        #[derive(Clone, Debug)]
        pub struct #client(__rt::Connection);

        impl #client {
            /// On the connection of a `&Client`, or on a `Server` or a `Connection`.
            pub fn new(target: impl Into<__rt::Connection>) -> Self {
                Self(target.into())
            }

            #shared

            /// The connection underneath.
            pub fn connection(&self) -> __rt::Connection {
                self.0.clone()
            }

            #(#methods)*
        }

        impl From<__rt::Connection> for #client {
            fn from(connection: __rt::Connection) -> Self {
                Self(connection)
            }
        }

        #[doc = #module_docs]
        pub mod #module {
            use super::{__rt, Builder};
            #required
            #(#builders)*
        }
    }
}

fn method(group: &Group, offer: &Offer) -> TokenStream {
    let (module, name, wire) = (&group.module, &offer.ident, offer.wire);
    let mut docs = Docs::describe(offer.description, || code(offer.name));
    if group.kind == Kind::Resource {
        docs = docs.own(format!("Reads {}.", code(wire)));
    }
    if let Some(requires) = builder::requires(&offer.arguments, &offer.setters) {
        docs = docs.own(requires);
    }
    let state = builder::fresh_state(&offer.arguments);
    quote! {
        #docs
        pub fn #name(&self) -> #module::#name::Builder #state {
            Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new(#wire)))
        }
    }
}

fn module_of(kind: Kind, offer: &Offer, requirements: &mut Requirements) -> TokenStream {
    let (call, output) = match kind {
        Kind::Prompt => (quote!(get_prompt), quote!(PromptResult)),
        Kind::Resource => (quote!(read_resource), quote!(ResourceContents)),
    };
    let parts = builder::Parts {
        arguments: &offer.arguments,
        setters: &offer.setters,
        types: &Types::default(),
        call: quote!(draft.#call()),
        limits: None,
        has_uri: kind == Kind::Resource,
    };
    let (name, builder) = (&offer.ident, builder::builder(&parts, requirements));
    let docs = Docs::default().own(format!("The builder of {}.", code(offer.name)));
    quote! {
        #docs
        pub mod #name {
            use super::__rt;
            #builder

            /// What the server answers.
            pub type Output = __rt::#output;
        }
    }
}
