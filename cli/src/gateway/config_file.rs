//! Adds an entry to a config file, and leaves every other byte as it was.

use std::fs;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use mcp_bindgen::ConfigFile;
use mcp_bindgen_manifest::write_atomically;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::terminal::shown;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The order in which people write an entry's keys.
const KEY_ORDER: [&str; 6] = ["type", "url", "headers", "command", "args", "env"];

/// Returns whether the file changed: it does not if it has this very entry already.
pub(super) fn insert(path: &Path, name: &str, entry: &Value) -> Result<bool> {
    let fault = |cause: &dyn std::fmt::Display| Error::new(format!("{}: {cause}", shown(path)));
    if path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    {
        return Err(fault(&"`add` writes only JSON files"));
    }
    let (known, text) = if path.exists() {
        let known = ConfigFile::read(path)?.servers().to_vec();
        (
            known,
            fs::read_to_string(path)
                .map_err(|error| fault(&format!("{error}; save it as UTF-8")))?,
        )
    } else {
        Default::default()
    };
    let json = text.trim_start_matches(BYTE_ORDER_MARK);
    let root = CstRootNode::parse(json, &ParseOptions::default()).map_err(|error| fault(&error))?;
    let servers = section(&root.object_value_or_set(), !known.is_empty(), path);
    let servers = servers.ok_or_else(|| fault(&"its servers are not in an object"))?;

    let old = servers.get(name);
    if old
        .as_ref()
        .and_then(|old| old.value()?.to_serde_value())
        .as_ref()
        == Some(entry)
    {
        return Ok(false);
    } else if old.is_some() || known.iter().any(|server| server.name() == name) {
        return Err(fault(&format!(
            "it already has a server named {name:?}; choose another name, or remove that entry"
        )));
    }
    servers.append(name, input(entry));
    let changed = format!("{}{root}", &text[..text.len() - json.len()]);
    write_atomically(path, changed.as_bytes()).map_err(|error| fault(&error))
}

/// Where the file keeps its servers, or where its host would look for them.
fn section(root: &CstObject, has_servers: bool, path: &Path) -> Option<CstObject> {
    // In a file with no wrapper, a server may itself have one of these names.
    let is_server = |object: &CstObject| {
        ["command", "url"]
            .iter()
            .any(|key| object.get(key).is_some() && object.object_value(key).is_none())
    };
    let under_mcp = root
        .object_value("mcp")
        .map(|mcp| mcp.object_value("servers").unwrap_or(mcp));
    let wrappers = ["mcpServers", "servers", "mcp_servers"]
        .into_iter()
        .filter_map(|key| root.object_value(key));
    let is_vs_code = path
        .parent()
        .is_some_and(|folder| folder.ends_with(".vscode"));
    match wrappers.chain(under_mcp).find(|object| !is_server(object)) {
        Some(wrapper) => Some(wrapper),
        None if has_servers => Some(root.clone()),
        None => root.object_value_or_create(if is_vs_code { "servers" } else { "mcpServers" }),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(object) => {
            let mut members: Vec<_> = object
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect();
            members.sort_by_key(|(key, _)| KEY_ORDER.iter().position(|known| known == key));
            CstInputValue::Object(members)
        }
    }
}
