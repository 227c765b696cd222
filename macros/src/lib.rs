//! The mcp_server! macro of mcp-bindgen.
