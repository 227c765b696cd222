//! Declare an MCP server and call its tools as typed functions.
