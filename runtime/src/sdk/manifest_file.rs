//! Keeps a manifest true from a server's own tests, with no installed command.

use std::fmt::Write;
use std::path::Path;

use crate::{Connection, Error, ErrorKind, Manifest, ManifestError, Server};

/// Writes what `server` offers to the manifest at `path`, as `cargo mcp-bindgen sync` does.
///
/// Learned types are kept, and an unchanged file is left alone. Returns whether it changed.
///
/// # Errors
///
/// If the server cannot be listed, or the file cannot be read or written.
pub async fn write_manifest(server: Server, path: impl AsRef<Path>) -> Result<bool, Error> {
    let path = path.as_ref();
    let stored = match Manifest::read(path) {
        Err(ManifestError::Missing | ManifestError::Empty) => None,
        read => Some(read.map_err(|error| unusable(path, &error))?),
    };
    let live = live_manifest(server, stored.as_ref()).await?;
    live.write(path).map_err(|error| unusable(path, &error))
}

/// Asserts that the manifest at `path` is what `server` offers.
///
/// # Panics
///
/// With each change and its verdict if it is not, or with the cause if the two cannot be compared.
pub async fn assert_manifest_is_current(server: Server, path: impl AsRef<Path>) {
    let path = path.as_ref();
    let stored = Manifest::read(path).unwrap_or_else(|error| panic!("{}", unusable(path, &error)));
    let live = live_manifest(server, Some(&stored)).await;
    let live = live.unwrap_or_else(|error| panic!("{error}"));
    let mut report = String::new();
    for change in stored.changes_to(&live) {
        let tool = change.tool().unwrap_or("(the server)").escape_debug();
        _ = write!(report, "\n  {:<12}{tool}: {change:#}", change.verdict());
    }
    assert!(
        stored.to_json() == live.to_json(),
        "{} is stale; write it again with `mcp_bindgen::write_manifest`{report}",
        path.display()
    );
}

async fn live_manifest(server: Server, stored: Option<&Manifest>) -> Result<Manifest, Error> {
    let connection = Connection::new(server);
    let manifest = connection.manifest().await;
    connection.close().await;
    let mut live = manifest?;
    if let Some(stored) = stored {
        live.learned.clone_from(&stored.learned);
        live.reconcile_lists(stored, true);
    }
    Ok(live)
}

fn unusable(path: &Path, cause: &dyn std::error::Error) -> Error {
    Error::new(ErrorKind::Config, format!("{}: {cause}", path.display()))
}
