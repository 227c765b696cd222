//! `Client`, and the declared way to its server.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::declaration::{Declaration, Verify};
use crate::names::ident;

pub(super) fn client(
    declaration: &Declaration,
    manifest_path: &str,
    tools: &[&str],
    methods: &[TokenStream],
) -> TokenStream {
    let name = declaration.name();
    let declared = declared_fields(declaration);
    let shared = declaration.shared.then(shared);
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
                __rt::Declared {
                    name: #name,
                    #(#declared,)*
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

        impl __rt::Bindings for Client {
            const NAME: &'static ::std::primitive::str = #name;
            // This is also what makes cargo rebuild the module when the manifest changes.
            const MANIFEST: &'static [::std::primitive::u8] = ::std::include_bytes!(#manifest_path);
            const TOOLS: &'static [&'static ::std::primitive::str] = &[#(#tools),*];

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

/// The fields of `Declared` that differ from their defaults.
fn declared_fields(declaration: &Declaration) -> Vec<TokenStream> {
    fn some(value: Option<impl ToTokens>) -> Option<TokenStream> {
        value.map(|value| quote!(Some(#value)))
    }
    fn pairs(pairs: &[(String, String)]) -> TokenStream {
        let pairs = pairs.iter().map(|(key, value)| quote!((#key, #value)));
        quote!(&[#(#pairs),*])
    }
    let it = declaration.settings();
    let flag = |set: bool| set.then(|| quote!(true));
    let args = &it.args;
    let timeout = it.timeout.map(|timeout| {
        let (seconds, nanos) = (timeout.as_secs(), timeout.subsec_nanos());
        quote!(::std::time::Duration::new(#seconds, #nanos))
    });
    let verify = it.verify.map(|verify| match verify {
        Verify::Warn => quote!(__rt::Verify::Warn),
        Verify::Deny => quote!(__rt::Verify::Deny),
    });
    // Only the search for a config file needs it, so other programs hold no path of their source.
    let is_configured = it.url.is_none() && it.command.is_none() && !it.no_config;
    let crate_dir = quote!(::std::option_env!("CARGO_MANIFEST_DIR").map(::std::path::Path::new));
    let fields = [
        ("url", some(it.url.as_ref())),
        ("headers", it.headers.first().map(|_| pairs(&it.headers))),
        ("bearer", some(it.bearer.as_ref())),
        ("sse", flag(it.sse)),
        ("oauth", some(it.oauth.as_deref().map(pairs))),
        ("command", some(it.command.as_ref())),
        ("args", args.first().map(|_| quote!(&[#(#args),*]))),
        ("env", it.env.first().map(|_| pairs(&it.env))),
        ("cwd", some(it.cwd.as_ref())),
        ("inherit_env", flag(it.inherit_env)),
        ("config", some(it.config.as_ref())),
        ("no_config", flag(it.no_config)),
        ("crate_dir", is_configured.then_some(crate_dir)),
        ("timeout", some(timeout)),
        ("reconnect", some(it.reconnect)),
        ("verify", some(verify)),
    ];
    let field = |(name, value): (&str, Option<TokenStream>)| {
        let (name, value) = (ident(name), value?);
        Some(quote!(#name: #value))
    };
    fields.into_iter().filter_map(field).collect()
}
