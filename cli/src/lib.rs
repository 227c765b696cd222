//! Keeps MCP manifests true: the library behind `cargo mcp-bindgen`.
//!
//! [`generate`] and [`ensure`] are the verbs of the same names. With this `build.rs`, a plain
//! `cargo build` refreshes the crate's manifests from the live servers:
//!
//! ```no_run
//! use cargo_mcp_bindgen::{Error, Options, ensure};
//!
//! fn main() -> Result<(), Error> {
//!     // No such file exists, so cargo runs this on every build.
//!     println!("cargo::rerun-if-changed=always");
//!     ensure(&Options::for_build_script())?;
//!     Ok(())
//! }
//! ```
//!
//! A build script can turn the default features off: they are only the command line.

#[cfg(feature = "command")]
mod command;
mod error;
mod fetch;
mod files;
#[cfg(feature = "gateway")]
mod gateway;
#[cfg(feature = "command")]
mod learn;
mod options;
#[cfg(feature = "command")]
mod output;
mod parallel;
mod project;
#[cfg(feature = "command")]
mod remote;
mod report;
#[cfg(feature = "command")]
mod similar;
mod sync;
mod terminal;
mod usage;
#[cfg(feature = "command")]
mod verb;
mod warnings;

#[cfg(feature = "command")]
#[doc(hidden)]
pub use command::run_command;
pub use error::Error;
pub use files::{Outcome, ensure, generate};
pub use options::Options;
