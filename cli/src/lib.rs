//! The cargo mcp-bindgen command: keeps MCP manifests true.
