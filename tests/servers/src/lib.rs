//! A scriptable MCP server that records what it receives and misbehaves on demand.
//!
//! It is written by hand, with neither rmcp nor the crates under test, so that a fault in those
//! cannot hide behind the same fault here. A [`Spec`] says what it offers and how it reacts, and a
//! [`TestServer`] runs that and reports what happened.
//!
//! ```
//! use test_servers::{Act, Era, Spec, TestServer};
//!
//! // The first call to `write` is turned away, and every later one gets its arguments back.
//! let spec = Spec::new().era(Era::Legacy).on("write", [Act::status(503), Act::Normal]);
//! let server = TestServer::http(spec);
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! assert_eq!(server.runs("write"), 0);
//! ```
//!
//! Cargo only tells a test where the binaries of its own package are. So a package that needs a
//! child process has a binary whose `main` calls [`main`], and passes
//! `env!("CARGO_BIN_EXE_<name>")` to [`TestServer::stdio`].

pub mod fast;

mod acts;
mod folder;
mod handle;
mod http;
mod journal;
mod process;
mod protocol;
mod spec;
mod stdio;
mod tools;

pub use handle::{TestServer, eventually};
pub use journal::{Event, Request};
pub use process::main;
pub use spec::{Act, Cursors, Era, Spec};
