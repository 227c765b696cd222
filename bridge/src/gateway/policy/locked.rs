//! Holds a server to the manifest that was reviewed.

use mcp_bindgen::Manifest;

use super::rules::Rules;
use crate::Tool;
use crate::registry::Mounted;

/// A listed tool in the words of the `reviewed` manifest, if that has it, and the changes since
/// that would break its calls.
pub(super) fn review(
    rules: &Rules,
    server: &Mounted,
    listed: &Tool,
    reviewed: &Manifest,
    live: &Manifest,
) -> Option<(Tool, Option<String>)> {
    let definition = reviewed.tool(listed.name().strip_prefix(&server.options.prefix)?)?;
    // The server's word still counts where it says that a tool has begun to write.
    if rules.is_read_only && listed.read_only_hint() != Some(true) {
        return None;
    }
    let mut tool = listed.clone();
    tool.definition = definition.clone().into();
    let changes = reviewed.tool_changes_to(live, definition.name());
    let breaking = changes.iter().filter(|change| change.is_breaking());
    let breaks = Some(Vec::from_iter(breaking.map(ToString::to_string)).join("; "));
    Some((
        tool.renamed(listed.name()),
        breaks.filter(|it| !it.is_empty()),
    ))
}
