//! The file in which added servers survive a restart.
//!
//! It is not an MCP config file, because a `${VAR}` in one of those would be expanded.

use std::io;
use std::path::Path;

use mcp_bindgen::{Error, Value, json};
use mcp_bindgen_manifest::{FileLock, read_text, write_atomically};

use super::request::Wanted;
use crate::{BoxError, misconfigured};

const FORMAT: u64 = 1;

pub(super) fn read(path: &Path) -> Result<Vec<Wanted>, Error> {
    let servers = match read_text(path) {
        Ok(text) => parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error.to_string()),
    };
    servers.map_err(|cause| {
        misconfigured(format!(
            "cannot read the saved servers in {}: {cause}",
            path.display()
        ))
    })
}

fn parse(text: &str) -> Result<Vec<Wanted>, String> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let root: Value =
        serde_json::from_str(text).map_err(|error| format!("it is not plain JSON: {error}"))?;
    match root["format"].as_u64() {
        Some(FORMAT) => serde_path_to_error::deserialize(&root["servers"])
            .map_err(|error| format!("in \"servers\": {error}")),
        Some(format) if format > FORMAT => {
            Err(format!("its format is {format}; upgrade to read it"))
        }
        _ => Err("it has no \"format\": 1, so no gateway saved it; choose another file".into()),
    }
}

/// Saves the change from `old` to `new`, and keeps what another gateway has saved meanwhile.
pub(super) fn update(path: &Path, old: &[Wanted], new: &[Wanted]) -> Result<(), BoxError> {
    let _lock = FileLock::acquire(path)?;
    let mut saved = read(path)?;
    let is_in = |list: &[Wanted], server: &Wanted| list.iter().any(|it| json!(it) == json!(server));
    for removed in old.iter().filter(|server| !is_in(new, server)) {
        saved.retain(|server| server.name != removed.name);
    }
    for added in new.iter().filter(|server| !is_in(old, server)) {
        saved.retain(|server| server.name != added.name);
        saved.push(added.clone());
    }
    Ok(write(path, &saved)?)
}

fn write(path: &Path, servers: &[Wanted]) -> io::Result<()> {
    // A header may be a secret, and the new file takes the permissions of the one that it replaces.
    #[cfg(unix)]
    (std::fs::File::options()
        .create(true)
        .append(true)
        .open(path)?)
    .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let mut saved = json!({ "format": FORMAT, "servers": servers });
    saved.sort_all_objects();
    write_atomically(path, format!("{saved:#}\n").as_bytes()).map(drop)
}
