//! MCP over HTTP.

mod awaited;
mod credentials;
mod get;
mod refusal;
mod requester;
mod session_loss;
pub(crate) mod sse;
pub(crate) mod streamable;

pub(crate) use get::{get, outside_session};
