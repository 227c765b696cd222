#![doc = include_str!("front_page.md")]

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
/// | Commonest keys | Meaning |
/// |---|---|
/// | `url`, `headers = { "X-Team" = "${TEAM}" }`, `bearer`, `auth = "oauth"` | An HTTP server |
/// | `command`, `args = […]`, `env = { "KEY" = "…" }`, `cwd` | A child process |
/// | neither `url` nor `command`; `config = "path"` | The entry of that name in `.mcp.json`, or in that file |
/// | `tools = ["search_*", "!drop_*", "list_issues" as issues, "get_me" -> crate::User]` | Bind only these; rename; give a result type |
/// | `timeout = "30s"` | The deadline of a call |
///
/// The manual's `docs/reference/declaration.md` has every key, and an unknown one lists them all.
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
