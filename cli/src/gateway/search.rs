use serde_json::json;

use super::registry_flag::RegistryFlag;
use crate::error::Result;
use crate::options::Options;
use crate::terminal::{BOLD, DIM, PLAIN, YELLOW, count};
use crate::verb::Status;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// One must be in a server's name, and the others in its name or description
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    registry: RegistryFlag,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args, options: &Options) -> Result<Status> {
    let terminal = options.terminal;
    let directory = args.registry.directory(options)?;
    let mut found = directory
        .search(&args.words.join(" "), args.limit.saturating_add(1))
        .await?;
    let has_more = found.len() > args.limit;
    found.truncate(args.limit);
    if args.json {
        terminal.json(json!({ "servers": found, "more": has_more }));
        return Ok(Status::Fine);
    }
    for server in &found {
        let warning = if server.is_deprecated() {
            " deprecated"
        } else {
            ""
        };
        terminal.line(&[
            (BOLD, server.name()),
            (PLAIN, " "),
            (DIM, server.version()),
            (YELLOW, warning),
        ]);
        terminal.line(&[(PLAIN, "  "), (PLAIN, server.description())]);
        let hosted = server.urls().into_iter().map(|url| ("url", url));
        for (kind, place) in hosted.chain(server.packages()) {
            terminal.line(&[(PLAIN, "  "), (DIM, kind), (PLAIN, " "), (PLAIN, place)]);
        }
    }
    let advice = match (has_more, found.is_empty()) {
        (true, _) => "; --limit shows more",
        (_, true) => "; a registry searches only names",
        _ => "; `cargo mcp-bindgen add NAME` takes one",
    };
    terminal.status("Found", count(found.len(), "server") + advice);
    Ok(Status::Fine)
}
