//! Turns an MCP server declaration and its manifest into Rust tokens.

#![expect(dead_code, reason = "the emitter reads these")]

mod declaration;
mod names;
mod report;
mod select;

pub use declaration::{Declaration, Settings, Verify};
pub use select::BoundTool;
