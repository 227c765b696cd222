//! Servers over HTTP.

mod body;
mod connector;
mod credentials;
pub(crate) mod get;
#[cfg(feature = "oauth")]
pub(crate) mod oauth_client;
mod refusal;
mod requester;
pub(crate) mod sse;
pub(crate) mod streamable;
mod streamable_client;

#[cfg(feature = "oauth")]
pub(crate) use requester::Requester;
