//! The settings around a file's entries: the rest of that file, and its host's other files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use super::place::{FilePlace, Host};
use super::{sections, syntax};
use crate::Error;

/// Each with the file that it is in. A file that cannot be read may be the one with a limit.
pub(super) fn settings(place: &FilePlace, root: Value) -> Vec<Result<(PathBuf, Value), Error>> {
    let here = env::current_dir().unwrap_or_default();
    let is_claudes = [".mcp.json", ".claude.json"]
        .iter()
        .any(|name| place.path.ends_with(name));
    // The projects of `.claude.json` go by the working directory, and `.mcp.json` is one's own.
    let project = if place.path.ends_with(".mcp.json") {
        &place.project
    } else {
        &here
    };
    let (in_home, in_project): (&[_], &[_]) = match place.host {
        Host::Gemini => (
            &[
                ".gemini/settings.json",
                ".gemini/mcp-server-enablement.json",
            ],
            &[],
        ),
        _ if is_claudes => (
            &[".claude.json", ".claude/settings.json"],
            &[".claude/settings.json", ".claude/settings.local.json"],
        ),
        _ => (&[], &[]),
    };
    let home = env::home_dir();
    let in_home = home
        .iter()
        .flat_map(|home| in_home.iter().map(|file| home.join(file)));
    let others = in_home.chain(in_project.iter().map(|file| project.join(file)));
    let others = others.filter(|path| path.is_file() && !is_same(path, &place.path));
    let others = others.map(|path| syntax::parse(&path).map(|root| (path, root)));

    let mut found = Vec::new();
    for file in [Ok((place.path.clone(), root))].into_iter().chain(others) {
        match file {
            Ok((path, root)) if path.ends_with("mcp-server-enablement.json") => {
                let servers = root.as_object().into_iter().flatten();
                let off = servers
                    .filter(|(_, it)| it["enabled"] == false)
                    .map(|(name, _)| name);
                found.push(Ok((path, json!({ "mcp.excluded": Vec::from_iter(off) }))));
            }
            Ok((path, root)) => {
                let around = sections::projects_around(&root, project);
                found.extend(around.map(|(_, it)| Ok((path.clone(), it.clone()))));
                found.push(Ok((path, root)));
            }
            unreadable => found.push(unreadable),
        }
    }
    found
}

fn is_same(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).ok() == fs::canonicalize(b).ok()
}
