//! Compares the live tools with those that the program was built against.

use std::collections::HashMap;

use super::Context;
use crate::error::Plain;
use crate::server::Expected;
use crate::{Error, ErrorKind, Manifest, Tool};

/// The bound tools that have a breaking change, each with its changes. All are logged.
pub(super) fn broken_tools(
    context: &Context,
    live: &Manifest,
) -> Result<HashMap<String, String>, Error> {
    let server = context.server();
    if server.options.verify.is_none() {
        return Ok(HashMap::new());
    }
    let unusable = |message: String| Error::new(ErrorKind::Config, message);
    let declared;
    let (expected, bound): (&Manifest, Vec<&str>) = match &server.options.expected {
        Some(Expected::Declared(file, bound)) => {
            declared = Manifest::from_slice(file).map_err(|error| unusable(error.to_string()))?;
            (&declared, bound.to_vec())
        }
        Some(Expected::Given(manifest)) => {
            (manifest, manifest.tools().iter().map(Tool::name).collect())
        }
        None => {
            let remedy = "start from `Client::declared()`, or call `Server::expect_tools`";
            return Err(unusable(format!(
                "`verify` has no manifest to compare with; {remedy}"
            )));
        }
    };
    let mut broken = HashMap::new();
    for tool in bound {
        let changes = expected.tool_changes_to(live, tool);
        let breaking = changes.iter().filter(|change| change.is_breaking());
        let mut changes = breaking
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("; ");
        if !changes.is_empty() {
            context.secrets.mask(&mut changes);
            warn(&server.name, tool, &changes);
            broken.insert(tool.to_owned(), changes);
        }
    }
    Ok(broken)
}

fn warn(server: &str, tool: &str, changes: &str) {
    let (tool, changes) = (Plain(tool), Plain(changes));
    let warning =
        format!("server `{server}`, tool `{tool}` no longer matches its manifest: {changes}");
    // The program asked to be warned, so it is even if it collects no logs.
    if tracing::dispatcher::has_been_set() {
        tracing::warn!("{warning}");
    } else {
        eprintln!("warning: {warning}");
    }
}

pub(super) fn refusal(changes: &str) -> Error {
    let message = format!(
        "the call was not sent, because the tool no longer matches its manifest: {changes}; \
         run `cargo mcp-bindgen sync` and rebuild"
    );
    Error::new(ErrorKind::Drift, message)
}
