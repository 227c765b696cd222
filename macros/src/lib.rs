//! The `mcp_server!` macro of mcp-bindgen. Use it through that crate.

mod sync;

use std::env;
use std::path::PathBuf;

use proc_macro::TokenStream;

/// Declares an MCP server, and makes a module of typed functions from its manifest.
///
/// `mcp_server!("github", url = "…", bearer = "${GITHUB_PAT}")` reads `mcp/github.json`, which
/// `cargo mcp-bindgen sync` writes, and makes `pub mod github`. For each tool that has a function
/// that starts a builder, and a module of the same name with its types. It also has a `Client`,
/// and `Prompts` and `Resources` if the server has prompts and resource templates.
///
/// | Key | Meaning |
/// |---|---|
/// | `url`, `headers = { "X-Team" = "${TEAM}" }`, `bearer`, `transport = "sse"` | An HTTP server |
/// | `auth = "oauth"`, `oauth = { client_id = "…", … }` | Log in with OAuth 2.1 |
/// | `ca_cert`, `client_cert`, `client_key`, `proxy` | PEM files for HTTPS; a proxy in place of the environment's |
/// | `command`, `args = […]`, `env = { "KEY" = "…" }`, `cwd`, `inherit_env = true` | A child process |
/// | neither `url` nor `command`; `config = "path"` | The entry of that name in `.mcp.json`, or in that file |
/// | `manifest = "path"` | Relative to the crate's `Cargo.toml`, or absolute |
/// | `tools = ["search_*", "list_issues" as issues, "get_me" -> crate::User]` | Bind only these; rename; give a result type |
/// | `tools = ["!drop_*", "history" -> Vec<Event> with parse_history]` | Leave tools out; parse a result yourself |
/// | `unify_types = false`, `formats = { "uuid" = uuid::Uuid }` | Types of its own for each tool; your type for a string format |
/// | `read_only = true` | Bind only tools that the server marks read-only |
/// | `shared = false` | For libraries: no free functions, and no config look-up |
/// | `reconnect = false` | A lost connection is an error, not a fresh start |
/// | `timeout = "30s"` | The deadline of a call |
/// | `era = "legacy"` or `"modern"` | Skip detecting the protocol's generation |
/// | `roots = ["path"]` | The folders that the server may work in |
/// | `capabilities = ["elicitation", "sampling", "roots"]` | What `sync` and `check` offer the server |
/// | `verify = "warn"` or `"deny"` | Compare the live server with the manifest on connecting |
/// | `module = pub(crate) gh`, `crate = ::path` | The module's name and visibility; where the runtime is |
///
/// `${VAR}`, `${VAR:-default}` and `${env:VAR}` are expanded when connecting, never when compiling.
///
/// The macro reads the manifest and nothing else, unless `MCP_BINDGEN_SYNC=missing` asks it to run
/// the installed command for a manifest that is not there yet.
#[proc_macro]
pub fn mcp_server(input: TokenStream) -> TokenStream {
    let crate_dir = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let fetch = || sync::if_asked(&input.to_string(), &crate_dir);
    mcp_bindgen_codegen::expand(input.clone().into(), &crate_dir, fetch).into()
}
