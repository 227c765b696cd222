//! Logging in with OAuth 2.1.
//!
//! The [`Authenticator`] decides when a connection needs a new token, and [`grants`] gets one: from
//! the store, or from the [`provider`] that [`protected_resource`] and [`discovery`] lead to.
//! [`issuer_binding`] says which provider may have the client's credentials.
//!
//! rmcp's OAuth client is not used. It refuses many providers whose meaning is plain, and cannot
//! leave out `resource`, choose how the client authenticates, or send a DPoP proof.

mod account;
mod addresses;
mod authenticator;
mod authorization_code;
mod browser;
mod callback;
mod challenge;
mod client;
#[cfg(feature = "oauth-jwt")]
mod client_assertion;
mod clock;
mod discovery;
#[cfg_attr(not(feature = "oauth-dpop"), path = "dpop_disabled.rs")]
mod dpop;
mod encoding;
mod error;
#[cfg(feature = "oauth-federation")]
mod federation;
mod file_store;
mod grants;
mod issuer;
mod issuer_binding;
#[cfg(any(feature = "oauth-dpop", feature = "oauth-jwt"))]
mod jws;
mod login_hint;
mod logout;
mod metadata;
mod paste;
mod protected_resource;
mod provider;
mod record;
mod registration;
mod requests;
mod response;
#[cfg_attr(
    not(any(feature = "oauth-federation", feature = "oauth-jwt")),
    allow(dead_code)
)]
mod secret_source;
mod service;
mod settings;
mod token;
mod token_endpoint;

pub(crate) use authenticator::Authenticator;
