//! Servers over HTTP.

mod body;
mod connector;
mod credentials;
mod refusal;
mod requester;
pub(crate) mod sse;
pub(crate) mod streamable;
mod streamable_client;
