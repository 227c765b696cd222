//! What an MCP server offers: the manifest file, and what changed between two.
//!
//! ```
//! use mcp_bindgen_manifest::{Manifest, ManifestError};
//!
//! fn main() -> Result<(), ManifestError> {
//!     let old = br#"{ "tools": [{ "name": "ping", "inputSchema": { "type": "object" } }] }"#;
//!     let new = br#"{ "tools": [] }"#;
//!     let changes = Manifest::from_slice(old)?.changes_to(&Manifest::from_slice(new)?);
//!     assert_eq!(changes[0].tool(), Some("ping"));
//!     assert!(changes[0].is_breaking());
//!     Ok(())
//! }
//! ```

#[doc(hidden)]
pub mod dotenv;
mod drift;
mod error;
mod file;
mod listed;
#[cfg(feature = "write")]
mod lock;
mod manifest;
mod open_output;
mod patterns;
mod prompt;
pub mod recording;
mod resource;
mod resource_template;
#[cfg(feature = "rmcp")]
#[doc(hidden)]
pub mod rmcp_model;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod spec;
pub mod text;
mod text_file;
mod tool;
mod uri_template;
#[cfg(feature = "write")]
mod write;

pub use drift::{Change, Reach, Verdict};
pub use error::ManifestError;
#[doc(hidden)]
pub use file::file_stem;
#[cfg(feature = "write")]
#[doc(hidden)]
pub use lock::FileLock;
pub use manifest::{Manifest, ServerInfo};
pub use patterns::Patterns;
pub use prompt::{Prompt, PromptArgument};
pub use resource::Resource;
pub use resource_template::ResourceTemplate;
pub use text_file::{MAX_FILE_BYTES, decode_text, read_text};
pub use tool::Tool;
#[doc(hidden)]
pub use uri_template::{UriTemplate, Variable};
#[cfg(feature = "write")]
pub use write::write_atomically;

/// The newest manifest format that this version reads, and the one that it writes.
pub const FORMAT: u64 = 1;

/// The most tools in one list.
pub const MAX_TOOLS: usize = 10_000;

/// The deepest nesting of schemas that is given types.
pub const MAX_SCHEMA_DEPTH: usize = 64;
