//! Streamable HTTP.

mod guard;
mod headers;
mod listener;
mod probes;
mod respond;
mod service;
mod session;

pub use listener::HttpListener;
pub use service::HttpService;
