//! Where in a file each host keeps its servers.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use super::spellings::{has_address, looks_like_server};

/// As JSON pointers. A file may have several.
pub(super) const SECTIONS: &[&str] = &[
    "/mcpServers",
    "/servers",
    "/mcp_servers",
    "/mcp/servers",
    "/mcp.servers",
    "/context_servers",
    "/amp.mcpServers",
    "/settings/mcp/servers",
    "/customizations/vscode/mcp/servers",
];

/// Each server's name and entry.
pub(super) fn entries(root: &Value) -> Vec<(&str, &Value)> {
    // A server may itself be called `servers` or `mcp`, in a file with no wrapper.
    let section = |pointer: &&str| {
        let section = root.pointer(pointer)?;
        match section {
            Value::Object(object) => (!has_address(object)).then_some(section),
            // Continue lists its servers, each with a `name`.
            Value::Array(list) => list.first()?.get("name").map(|_| section),
            _ => None,
        }
    };
    let mut sections: Vec<_> = SECTIONS.iter().filter_map(section).collect();
    if sections.is_empty() {
        sections.extend(section(&"/mcp"));
    }
    let passes = |json: &Value, test: fn(&Map<_, _>) -> bool| json.as_object().is_some_and(test);
    // Goose's built-in extensions stand among its servers, and have no address.
    let goose = root.get("extensions").into_iter().flat_map(members);
    let goose = goose
        .filter(|(_, json)| passes(json, |it| it.contains_key("cmd") || it.contains_key("uri")));
    if sections.is_empty() {
        let bare = members(root).filter(|(_, json)| passes(json, looks_like_server));
        return bare.chain(goose).collect();
    }
    // People keep notes beside their servers, under keys such as `_comment`.
    let all = sections.into_iter().flat_map(members);
    all.filter(|(_, json)| json.is_object())
        .chain(goose)
        .collect()
}

fn members(section: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let keyed = section.as_object().into_iter().flatten();
    let listed = section.as_array().into_iter().flatten();
    let listed = listed.filter_map(|json| Some((json["name"].as_str()?, json)));
    keyed
        .map(|(name, json)| (name.as_str(), json))
        .chain(listed)
}

/// In Claude Code's `~/.claude.json`: the folder and the settings of each project that holds `inner`.
pub(super) fn projects_around<'a>(
    root: &'a Value,
    inner: &Path,
) -> impl Iterator<Item = (&'a Path, &'a Value)> + use<'a> {
    let inner = fs::canonicalize(inner).unwrap_or_default();
    let projects = members(&root["projects"]).map(|(folder, it)| (Path::new(folder), it));
    projects
        .filter(move |(folder, _)| fs::canonicalize(folder).is_ok_and(|it| inner.starts_with(it)))
}

/// The innermost of those around the working directory that has servers.
pub(super) fn current_project(root: &Value) -> Option<(&Path, &Value)> {
    let around = projects_around(root, Path::new("."));
    let around = around.filter(|(_, it)| members(&it["mcpServers"]).next().is_some());
    around.max_by_key(|(folder, _)| folder.as_os_str().len())
}
