//! Lists Cargo's open issues through GitHub's MCP server. In this crate's folder:
//!
//! ```sh
//! export GITHUB_PAT=...    # a personal access token
//! cargo mcp-bindgen sync   # writes mcp/github.json
//! cargo run
//! ```

use mcp_bindgen::mcp_server;

mcp_server!(
    "github",
    url = "https://api.githubcopilot.com/mcp/",
    bearer = "${GITHUB_PAT}"
);

#[tokio::main]
async fn main() -> Result<(), mcp_bindgen::Error> {
    let reply = github::list_issues()
        .owner("rust-lang")
        .repo("cargo")
        .state(github::list_issues::State::Open)
        .per_page(20)
        .call()
        .await?;
    println!("{}", reply.text());
    Ok(())
}
