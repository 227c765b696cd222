//! Plain HTTP, for a server's requests and those of its login.
//!
//! Crates do the protocols: hyper-util the pool, proxies and SOCKS, hyper-rustls and
//! rustls-platform-verifier TLS, flate2 decompression, cookie_store cookies, and
//! sse-core events. This module configures them, and says what a failure means for a call.
//!
//! reqwest is made of the same crates, but hides its sockets, and without them a server that leaves
//! Nagle's algorithm on stalls every call for 40 ms (see [`socket`]). A program that prefers it
//! passes one to `Server::http_client`.

pub(super) mod body;
mod client;
mod connector;
mod cookies;
mod decompress;
mod event_stream;
mod failure;
mod proxy;
pub(super) mod redirect;
mod settings;
mod socket;
#[cfg(feature = "tls")]
mod tls;
#[cfg(feature = "tls")]
mod verifier;

pub(super) use client::{Client, HttpRequest, request, sensitive};
pub(crate) use settings::ClientSettings;
