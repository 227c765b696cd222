//! Declare an MCP server, and call its tools as typed functions.
//!
//! ```no_run
//! mcp_bindgen::mcp_server!("time", command = "uvx", args = ["mcp-server-time"]);
//!
//! #[tokio::main]
//! async fn main() -> Result<(), mcp_bindgen::Error> {
//!     let reply = time::get_current_time().timezone("Asia/Tokyo").call().await?;
//!     println!("{reply}");
//!     Ok(())
//! }
//! ```
//!
//! Run `cargo mcp-bindgen sync` once, which writes the server's tools to `mcp/time.json`, and commit
//! that file. From then on builds are offline, and a misspelt tool, a missing argument or a wrong
//! type is a compile error.
//!
//! [`mcp_server!`] turns a server's committed manifest into a module of builders. Under them is a
//! [`Connection`] to the [`Server`], which opens on first use and gives a [`Call`] for each tool
//! call. A call ends in the tool's typed output, in a [`Reply`] where the tool declares none, or in
//! an [`Error`].
//!
//! # Features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `stdio` | yes | Servers that run as a child process |
//! | `http` | yes | Streamable HTTP, and the older HTTP+SSE |
//! | `tls` | yes | `https` addresses, checked against the system's certificates |
//! | `config` | yes | Servers taken from an MCP config file |
//! | `oauth` | yes | Logging in with OAuth 2.1 |
//! | `rmcp` | yes | In-process servers, sessions, transports and types of the official SDK |
//! | `validate` | no | Checking arguments against their whole schema before they are sent |
//! | `constraints` | no | The key `constraints`: patterns, lengths and bounds in the types |
//! | `oauth-dpop` | no | Tokens that are bound to a key (DPoP) |
//! | `oauth-jwt` | no | A private key in place of a client secret |
//! | `oauth-federation` | no | Logging in with a workload's JWT, or through an organization's identity provider |
//! | `tower` | no | A connection as a `tower::Service`, and layers around calls |
//! | `opentelemetry` | no | The trace context in each request's `_meta` |
//! | `mock` | no | An in-process stand-in for a declared server, for tests |
//! | `record` | no | Writing requests and their outcomes to a file |

// Each feature uses its own part of the shared plumbing.
#![cfg_attr(
    not(all(feature = "stdio", feature = "config", feature = "oauth")),
    allow(dead_code)
)]

pub mod background;
mod backoff;
mod call;
mod channel;
#[cfg(feature = "config")]
mod config;
mod connection;
mod direct;
mod error;
mod handlers;
#[cfg(feature = "tower")]
mod middleware;
#[cfg(feature = "mock")]
pub mod mock;
mod opaque;
mod pages;
mod pool;
pub mod protocol;
#[cfg(feature = "record")]
mod record;
mod reply;
mod request;
mod resolve;
mod results;
#[cfg(feature = "rmcp")]
mod sdk;
mod secrets;
mod server;
mod service;
mod session;
mod transport;
mod typed;
#[cfg(feature = "validate")]
mod validate;
mod warning;

pub use backoff::Backoff;
pub use call::Call;
#[cfg(feature = "config")]
pub use config::{ConfigFile, ConfiguredServer};
pub use connection::{Changes, Connection};
pub use error::{Error, ErrorKind};
pub use handlers::{
    Answer, Elicitation, LogLevel, LogMessage, Progress, ProgressStream, SamplingReply,
    SamplingRequest,
};
pub use mcp_bindgen_macros::mcp_server;
#[cfg(feature = "rmcp")]
pub use mcp_bindgen_manifest::rmcp_model::ConversionError;
pub use mcp_bindgen_manifest::{
    Change, Manifest, ManifestError, Patterns, Prompt, PromptArgument, ResourceTemplate,
    ServerInfo, Tool, Verdict,
};
#[cfg(feature = "tower")]
pub use middleware::NextService;
pub use pages::{Pages, pages};
pub use pool::{Metrics, State, ToolMetrics, shutdown};
pub use reply::{Content, Reply};
pub use request::{Next, Request};
pub use results::{
    Completion, CompletionTarget, Message, PromptResult, Resource, ResourceContents,
};
#[cfg(feature = "rmcp")]
pub use sdk::{assert_manifest_is_current, write_manifest};
#[doc(no_inline)]
pub use serde_json::{Map, Value, json};
#[cfg(feature = "oauth")]
pub use server::oauth::{OAuth, ResourceIndicator, TokenStore};
pub use server::{Capability, Era, Server, Verify, set_client_info};
pub use typed::public::*;
#[cfg(feature = "validate")]
pub use validate::ArgumentValidator;

/// What generated code calls. It is not part of the public interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::call::ToolSpec;
    pub use crate::connection::Shared;
    pub use crate::reply::{dynamic, from_value};
    pub use crate::server::{DeclaredResults, declared_results};
    pub use crate::typed::private::*;
    pub use {serde, serde_json};
}
