//! The passages that skills for Rust and for the shell have in common.

use std::fmt::Write;
use std::path::Path;

use mcp_bindgen_manifest::{Manifest, Tool};
use serde_json::Value;

use crate::files::markdown::{code, quote};
use crate::terminal::one_line;

/// A skill's description may have 1,024 characters.
const LONGEST_NAME: usize = 100;

pub(super) fn short_name(name: &str) -> String {
    let name = one_line(name).replace(['<', '>'], " ");
    name.chars().take(LONGEST_NAME).collect()
}

pub(super) fn front_matter(folder: &Path, description: String) -> String {
    let skill = folder.file_name().unwrap_or_default().to_string_lossy();
    // A JSON string is a YAML string too.
    let description = Value::from(description);
    format!("---\nname: {skill}\ndescription: {description}\n---")
}

pub(super) fn instructions(manifest: &Manifest) -> String {
    let mut text = "Quoted text is the server's own description of itself.\n".to_owned();
    let instructions = manifest.instructions.as_deref();
    if let Some(instructions) = instructions.filter(|text| !text.trim().is_empty()) {
        text += "\n## The server's instructions\n\n";
        text += &quote(instructions);
    }
    text
}

/// A tool's name and description.
pub(super) fn heading(tool: &Tool) -> String {
    let mut text = format!("\n## {}\n\n", code(tool.name()));
    let description = tool.description().or(tool.title());
    if let Some(description) = description.filter(|text| !text.trim().is_empty()) {
        _ = writeln!(text, "{}", quote(description));
    }
    text
}

pub(super) fn hints_item(tool: &Tool) -> String {
    match hints(tool).as_slice() {
        [] => "- Hints: none, so it may write\n".into(),
        hints => format!("- Hints: {}\n", hints.join(", ")),
    }
}

/// What the server says of a tool's behaviour, in words.
pub(crate) fn hints(tool: &Tool) -> Vec<&'static str> {
    let hints = [
        (tool.read_only_hint(), "read-only", "writes"),
        (tool.destructive_hint(), "destructive", "not destructive"),
        (tool.idempotent_hint(), "idempotent", "not idempotent"),
        (tool.open_world_hint(), "open world", "closed world"),
    ];
    hints
        .into_iter()
        .filter_map(|(hint, yes, no)| Some(if hint? { yes } else { no }))
        .collect()
}
