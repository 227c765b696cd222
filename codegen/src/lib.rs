//! Turns an MCP server declaration and its manifest into Rust tokens.
