//! Speaks to clients: carries their messages over stdio or HTTP, and answers each method.

mod announce;
mod core;
mod handshake;
mod http;
mod offers;
pub(super) mod stdio;
mod tasks;

pub(super) use self::core::Core;
pub use self::http::{HttpListener, HttpService};
