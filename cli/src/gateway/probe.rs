use std::time::Duration;

use mcp_bindgen::{Era, ErrorKind, Server};
use mcp_bindgen_bridge::{Probe, probe};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::options::Options;
use crate::remote::{header, is_url};
use crate::terminal::{BOLD, PLAIN};
use crate::verb::Status;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The address to try, with streamable HTTP and then with the older HTTP+SSE
    url: String,
    /// Send this header, as 'Name: value'
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(args: Args, options: &Options) -> Result<Status> {
    if !is_url(&args.url) {
        return Err(Error::new(
            "the address must start with http:// or https://",
        ));
    }
    let headers = args
        .header
        .iter()
        .map(|text| header(text))
        .collect::<Result<Vec<_>>>()?;
    let timeout = options.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let attempt = |server: Server| {
        let server = headers
            .iter()
            .fold(server, |server, &(name, value)| server.header(name, value));
        probe(server.timeout(timeout).connect_timeout(timeout))
    };
    let found = match attempt(Server::http(&args.url).detect_transport(false)).await {
        Probe::Failed(error) if error.kind() == ErrorKind::Config => return Err(error.into()),
        failed @ Probe::Failed(_) => match attempt(Server::sse(&args.url)).await {
            Probe::Failed(_) => findings(&failed, "http"),
            old => findings(&old, "sse"),
        },
        current => findings(&current, "http"),
    };

    let status = Status::finding_if(found["mcp"] == false);
    if args.json {
        options.terminal.json(found);
    } else {
        for (label, text) in lines(&found) {
            options
                .terminal
                .line(&[(BOLD, &format!("{label:<11}")), (PLAIN, &text)]);
        }
    }
    Ok(status)
}

/// What is not known is null.
fn findings(probe: &Probe, transport: &str) -> Value {
    let (is_mcp, era, manifest, wants_login, error) = match probe {
        Probe::Server { era, manifest, .. } => {
            (Some(true), Some(*era), Some(manifest), Some(false), None)
        }
        Probe::Locked { era, error, .. } => {
            (era.map(|_| true), *era, None, Some(true), Some(error))
        }
        Probe::Failed(error) => (Some(false), None, None, None, Some(error)),
        _ => (None, None, None, None, None),
    };
    json!({
        "mcp": is_mcp,
        "server": manifest.and_then(|manifest| manifest.server.as_ref()),
        "era": era.map(|era| if era == Era::Modern { "modern" } else { "legacy" }),
        "transport": era.map(|_| transport),
        "tools": manifest.map(|manifest| manifest.tools().len()),
        "login": wants_login,
        "oauth": error.is_some_and(mcp_bindgen::Error::needs_login),
        "error": error.map(mcp_bindgen::Error::message),
    })
}

fn lines(found: &Value) -> Vec<(&'static str, String)> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let verdict = match found["mcp"].as_bool() {
        Some(true) => "yes",
        Some(false) => "no",
        None => "cannot tell without a login",
    };
    let login = found["login"].as_bool().map(|is_wanted| match is_wanted {
        false => "not needed",
        true if found["oauth"] == true => "needed, with OAuth",
        true => "needed, with a token",
    });
    let server = &found["server"];
    let lines = [
        ("MCP server", Some(verdict.to_owned())),
        (
            "Name",
            text(&server["name"])
                .zip(text(&server["version"]))
                .map(|(name, version)| format!("{name} {version}")),
        ),
        ("Era", text(&found["era"])),
        ("Transport", text(&found["transport"])),
        (
            "Tools",
            found["tools"].as_u64().map(|tools| tools.to_string()),
        ),
        ("Login", login.map(str::to_owned)),
        ("Cause", text(&found["error"])),
    ];
    lines
        .into_iter()
        .filter_map(|(label, text)| Some((label, text?)))
        .collect()
}
