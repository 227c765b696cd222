//! The manifest file, and the comparison of two.

mod dialects;
mod dotenv;
mod drift;
mod file;
mod literals;
mod offers;
mod plain;
mod recording;
mod tangles;
mod templates;

use mcp_bindgen_manifest::{Change, Manifest};
use serde_json::{Value, json};

fn manifest(file: &Value) -> Manifest {
    Manifest::from_slice(file.to_string().as_bytes()).unwrap()
}

/// The changes between two versions of one tool, each given without its name.
fn changes(mut old: Value, mut new: Value) -> Vec<Change> {
    (old["name"], new["name"]) = (json!("t"), json!("t"));
    manifest(&json!({ "tools": [old] })).changes_to(&manifest(&json!({ "tools": [new] })))
}

fn lines(changes: &[Change]) -> Vec<String> {
    changes
        .iter()
        .map(|change| format!("{} {change}", change.verdict()))
        .collect()
}
