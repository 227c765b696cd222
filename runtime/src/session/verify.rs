//! Compares the live tools with those that the program was built against.

use std::collections::HashMap;

use super::Identity;
use crate::error::Plain;
use crate::warning::warn;
use crate::{Error, ErrorKind, Manifest};

/// The bound tools that have a breaking change, each with its changes.
///
/// Those that were not already `known` are logged.
pub(super) fn broken_tools(
    identity: &Identity,
    live: &Manifest,
    known: &HashMap<String, String>,
) -> Result<HashMap<String, String>, Error> {
    let options = identity.options();
    if identity.spec().verify.is_none() {
        return Ok(HashMap::new());
    }
    let Some(expected) = &options.expected else {
        let message = "`verify` has no manifest to compare with; \
                       start from `Client::declared()`, or call `Server::expect_tools`";
        return Err(Error::new(ErrorKind::Config, message));
    };
    let manifest = expected.manifest()?;
    let mut broken = HashMap::new();
    for tool in expected.bound_tools() {
        let changes = manifest.tool_changes_to(live, tool);
        let breaking = changes.iter().filter(|change| change.is_breaking());
        let mut changes = Vec::from_iter(breaking.map(ToString::to_string)).join("; ");
        if !changes.is_empty() {
            identity.context.secrets.mask(&mut changes);
            if known.get(tool) != Some(&changes) {
                let (server, tool, changes) =
                    (&identity.server().name, Plain(tool), Plain(&changes));
                warn(&format!(
                    "server `{server}`, tool `{tool}` no longer matches its manifest: {changes}"
                ));
            }
            broken.insert(tool.to_owned(), changes);
        }
    }
    Ok(broken)
}

pub(super) fn refusal(changes: &str) -> Error {
    let message = format!(
        "the call was not sent, because the tool no longer matches its manifest: {changes}; \
         run `cargo mcp-bindgen sync` and rebuild"
    );
    Error::new(ErrorKind::Drift, message)
}
