//! MCP tools known only at run time.
//!
//! A [`Registry`] holds [`Tool`]s: local functions and those of mounted servers alike. It calls
//! them by address and finds them by intent. A [`Gateway`] serves a registry to other MCP clients,
//! and a `Toolbox` gives one to a language model.
//!
//! ```no_run
//! # async fn example() -> Result<(), mcp_bindgen::Error> {
//! use mcp_bindgen::{Server, json};
//! use mcp_bindgen_bridge::{Context, Gateway, Mount, Registry};
//!
//! let registry = Registry::new();
//! let time = Server::stdio("uvx").arg("mcp-server-time");
//! registry.mount(Mount::new(time).name("time")).await?;
//!
//! for hit in registry.search("what time is it", 5).await? {
//!     println!("{}", hit.tool().address());
//! }
//! let arguments = json!({ "timezone": "UTC" });
//! registry.call("time.get_current_time", arguments, Context::new()).await?;
//!
//! Gateway::new(registry).serve_stdio(std::future::pending()).await
//! # }
//! ```

mod address;
mod context;
mod directory;
mod gateway;
mod manage;
mod names;
mod outage;
mod probe;
mod registry;
mod runtime;
mod search;
mod tool;
#[cfg(feature = "toolbox")]
mod toolbox;

pub use context::Context;
pub use directory::{ConfigEntry, Directory, Listing};
pub use gateway::{Client, Gateway, HttpListener, HttpService, Reloader};
pub use manage::Management;
pub use probe::{Probe, probe};
pub use registry::{Group, Mount, Registry};
#[cfg(feature = "embeddings")]
pub use search::{Embeddings, EmbeddingsIndex};
pub use search::{FullText, FullTextIndex, Hit, Ranker};
pub use tool::{Parameter, Tool};
#[cfg(feature = "toolbox")]
pub use toolbox::{Provider, Run, Stop, ToolResult, Toolbox};

use mcp_bindgen::{Error, ErrorKind};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// An error for which the program's or the operator's own settings are at fault.
fn misconfigured(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Config, message)
}
