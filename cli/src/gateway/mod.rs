//! The verbs `serve`, `search`, `probe`, `add` and `remove`.

mod add;
mod clients;
mod config_file;
mod embeddings;
mod flags;
mod host;
mod json_text;
mod literal_secrets;
mod probe;
mod registry_flag;
mod remove;
mod search;
mod serve;
mod signals;
mod upstreams;

use crate::error::Result;
use crate::verb::{CommandContext, Status};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Verb {
    /// Serve the declared and configured servers as one MCP server
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen serve
  cargo mcp-bindgen serve --config servers.json --separator __ --compact
  cargo mcp-bindgen serve --http 8080 --expose github --hide 'github.delete_*'
  cargo mcp-bindgen serve --http 8080 --clients clients.json --locked --audit calls.jsonl

Over HTTP, the gateway's own bearer token is read from MCP_BINDGEN_GATEWAY_TOKEN.
SIGHUP reads the files again, and SIGTERM lets the calls under way finish.")]
    Serve(Box<flags::Args>),
    /// Find servers in an MCP Registry
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen search weather
  cargo mcp-bindgen search postgres sql --registry https://registry.example.com --json")]
    Search(search::Args),
    /// Say whether an address is an MCP server, and what kind
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen probe https://mcp.example.com/mcp
  cargo mcp-bindgen probe http://localhost:8080/mcp --json

Exit status: 0 an MCP server, or one that wants a login; 1 anything else.")]
    Probe(probe::Args),
    /// Add a server to .mcp.json, and print its declaration
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen add docs https://mcp.example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'
  cargo mcp-bindgen add time --set timeout=30s -- uvx mcp-server-time
  cargo mcp-bindgen add weather com.example/weather")]
    Add(add::Args),
    /// Remove a server from .mcp.json
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen remove time
  cargo mcp-bindgen remove docs --config .vscode/mcp.json")]
    Remove(remove::Args),
}

impl Verb {
    pub(crate) async fn run(self, context: &CommandContext) -> Result<Status> {
        match self {
            Self::Serve(args) => serve::run(*args, context).await,
            Self::Search(args) => search::run(args, &context.options).await,
            Self::Probe(args) => probe::run(args, &context.options).await,
            Self::Add(args) => add::run(args, context).await,
            Self::Remove(args) => remove::run(args, context),
        }
    }
}
