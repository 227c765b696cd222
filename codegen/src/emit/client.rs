//! `Client`, and the declared way to its server.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;

use crate::declaration::Declaration;

pub(super) fn client(
    declaration: &Declaration,
    manifest_path: &str,
    tools: &[&str],
    methods: &[TokenStream],
) -> TokenStream {
    let name = declaration.name();
    let address = address_fields(declaration);
    let shared = declaration.shared.then(shared);
    let results = (!declaration.results.is_empty()).then(|| results(declaration));
    quote! {
        /// The server's tools as methods, on one connection. Clones share it.
        #[derive(Clone, Debug)]
        pub struct Client(__rt::Connection);

        impl Client {
            /// A client for a `Server` or a `Connection`. It connects on first use.
            pub fn new(target: impl Into<__rt::Connection>) -> Self {
                Self(target.into())
            }

            /// The server as it was declared, to adjust before giving it to [`Client::new`].
            pub fn declared() -> __rt::Server {
                __rt::DeclaredServer {
                    name: #name,
                    #address
                    expected: Some((
                        <Self as __rt::Bindings>::MANIFEST,
                        <Self as __rt::Bindings>::TOOLS,
                    )),
                    ..Default::default()
                }
                .server()
            }

            /// The connection underneath, for untyped calls, its state and its metrics.
            pub fn connection(&self) -> __rt::Connection {
                self.0.clone()
            }

            #(#methods)*
        }

        #shared
        #results

        impl __rt::Bindings for Client {
            const NAME: &'static ::std::primitive::str = #name;
            // This is also what makes cargo rebuild the module when the manifest changes.
            const MANIFEST: &'static [::std::primitive::u8] = ::std::include_bytes!(#manifest_path);
            const TOOLS: &'static [&'static ::std::primitive::str] = &[#(#tools),*];

            fn declared() -> __rt::Server {
                Self::declared()
            }

            fn from_connection(connection: __rt::Connection) -> Self {
                Self(connection)
            }

            fn connection(&self) -> __rt::Connection {
                self.0.clone()
            }
        }

        impl From<Client> for __rt::Connection {
            fn from(client: Client) -> Self {
                client.0
            }
        }

        impl From<&Client> for __rt::Connection {
            fn from(client: &Client) -> Self {
                client.0.clone()
            }
        }
    }
}

fn shared() -> TokenStream {
    quote! {
        static SHARED: __rt::Shared = __rt::Shared::new();

        impl Client {
            /// The client that this module's free functions use.
            pub fn shared() -> Self {
                Self(SHARED.get(Self::declared))
            }

            /// Points the free functions at a `Server`, a `Connection` or another `Client`.
            ///
            /// Fails once the shared client has been used or set.
            pub fn set_shared(target: impl Into<__rt::Connection>) -> Result<(), __rt::Error> {
                SHARED.set(target.into())
            }
        }
    }
}

/// `results` and `fails` go with each typed call, since a client may be given any `Server`.
fn results(declaration: &Declaration) -> TokenStream {
    let keys = declaration.server_keys.iter();
    let keys = keys.filter(|(key, _)| matches!(key.as_str(), "results" | "fails"));
    let setters = keys.map(setter);
    quote! {
        static __RESULTS: __rt::DeclaredResults = __rt::DeclaredResults::new(|| {
            __rt::declared_results(__rt::SpecBuilder::default() #(#setters)*)
        });
    }
}

fn setter((key, value): (&String, &Value)) -> TokenStream {
    let (key, value) = (format_ident!("{key}"), json(value));
    quote!(.#key(#value))
}

/// The fields of `DeclaredServer` that say how to reach the server.
fn address_fields(declaration: &Declaration) -> TokenStream {
    let setters = declaration.server_keys.iter().map(setter);
    // Only the search for a config file needs it, so other programs hold no path of their source.
    let lookup = if declaration.no_config() {
        quote!(no_config: true,)
    } else if !declaration.spec(Path::new("")).has_address() {
        quote!(crate_dir: ::std::option_env!("CARGO_MANIFEST_DIR").map(::std::path::Path::new),)
    } else {
        TokenStream::new()
    };
    quote!(spec: __rt::SpecBuilder::default() #(#setters)*, #lookup)
}

/// An expression for `value`. `json!` would meet the recursion limit in a long table.
fn json(value: &Value) -> TokenStream {
    match value {
        Value::Null => quote!(__rt::Value::Null),
        Value::Bool(flag) => quote!(#flag.into()),
        Value::Number(number) => {
            let number = number.as_u64().unwrap_or_default();
            quote!(#number.into())
        }
        Value::String(text) => quote!(#text.into()),
        Value::Array(items) => {
            let items = items.iter().map(json);
            quote!(__rt::json_list(&mut [#(#items),*]))
        }
        Value::Object(members) => {
            let (names, values) = (members.keys(), members.values().map(json));
            quote!(__rt::json_table(&mut [#((#names, #values)),*]))
        }
    }
}
