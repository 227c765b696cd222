//! Turns an MCP server declaration and its manifest into Rust tokens.
//!
//! ```
//! let declaration = quote::quote!("time", command = "mcp-server-time");
//! // The folder of the crate that has `mcp/time.json`.
//! let folder = std::path::Path::new("../runtime");
//! let module = mcp_bindgen_codegen::expand(declaration, folder, || Ok(()));
//! assert!(module.to_string().contains("fn get_current_time"));
//! ```
//!
//! The stages run one way: `declaration` parses the macro's input, `select` picks the tools,
//! `schema` makes a model of each tool's schemas, `spelling` names what that holds by the rules in
//! `names`, `unify` merges the types of one shape, and `emit` writes the module around them.
//! [`expand`] does all of it for the macro; with the `source` feature, `Declaration::source` does
//! it for a file.

mod declaration;
mod emit;
mod expand;
mod names;
mod offers;
mod plan;
mod report;
mod schema;
mod select;
#[cfg(feature = "source")]
mod source;
mod spelling;
mod unify;

pub use declaration::Declaration;
pub use expand::expand;
pub use schema::{TypeOptions, describes_object, wraps_result};
pub use select::BoundTool;
#[cfg(feature = "source")]
pub use source::{ArgumentGuide, ToolGuide};
#[cfg(feature = "source")]
#[doc(hidden)]
pub use source::{Leaf, OutputForm, OutputType};
