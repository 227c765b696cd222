//! The MCP servers that the tests and benchmarks talk to.
