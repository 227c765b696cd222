//! Which config file is meant.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::syntax::{self, fault};
use crate::Error;
use crate::server::{ConfigEntry, Text, Variables};

const VARIABLE: &str = "MCP_BINDGEN_CONFIG";
const DEFAULT_NAME: &str = ".mcp.json";

static CHOSEN: OnceLock<PathBuf> = OnceLock::new();

pub(super) fn set_default(path: PathBuf) -> Result<(), Error> {
    let chosen = CHOSEN.get_or_init(|| path.clone());
    if *chosen == path {
        return Ok(());
    }
    let chosen = chosen.display();
    Err(fault(format!("the config file is already set to {chosen}")))
}

pub(super) fn file_of(entry: &ConfigEntry, variables: &Variables) -> Result<PathBuf, Error> {
    let crate_dir = entry.crate_dir.as_deref();
    match &entry.file {
        // The folder is the one that built the program, which a deployed copy must not read.
        None => default_file(crate_dir.filter(|_| running_crate().is_some())),
        Some(Text::Literal(path)) => Ok(path.into()),
        Some(declared) => {
            let path = variables.expand(declared)?;
            // Two crates may each declare a file of this name, so the crate's own comes first.
            let (crate_dir, workspace) = cargo_folders(crate_dir);
            let folders = [crate_dir, env::current_dir().ok(), workspace];
            first_in(folders, path.as_ref())
                .map_err(|tried| fault(format!("there is no config file at {tried}")))
        }
    }
}

pub(super) fn default_file(crate_dir: Option<&Path>) -> Result<PathBuf, Error> {
    let named = env::var_os(VARIABLE).filter(|path| !path.is_empty());
    if let Some(path) = named.map(PathBuf::from).or_else(|| CHOSEN.get().cloned()) {
        return Ok(path);
    }
    let (crate_dir, workspace) = cargo_folders(crate_dir);
    let folders = [env::current_dir().ok(), crate_dir, workspace];
    first_in(folders, DEFAULT_NAME.as_ref()).map_err(|tried| {
        fault(format!(
            "its declaration gives no address, and there is no config file at {tried}; \
             write one, or name one in {VARIABLE}"
        ))
    })
}

/// Fails with the paths that were tried.
fn first_in(folders: [Option<PathBuf>; 3], file: &Path) -> Result<PathBuf, String> {
    let mut tried = Vec::new();
    for path in folders.iter().flatten().map(|folder| folder.join(file)) {
        if path.exists() {
            return Ok(path);
        }
        let shown = path.display().to_string();
        if !tried.contains(&shown) {
            tried.push(shown);
        }
    }
    Err(tried.join(" or "))
}

/// The folder of the crate that cargo is running, if it is.
fn running_crate() -> Option<PathBuf> {
    env::var_os("CARGO_MANIFEST_DIR")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
}

/// The crate's folder and its workspace's.
fn cargo_folders(crate_dir: Option<&Path>) -> (Option<PathBuf>, Option<PathBuf>) {
    let crate_dir = crate_dir.map(Path::to_owned).or_else(running_crate);
    let is_workspace = |folder: &&Path| {
        syntax::parse(&folder.join("Cargo.toml")).is_ok_and(|it| it.get("workspace").is_some())
    };
    let mut around = crate_dir.iter().flat_map(|folder| folder.ancestors());
    let workspace = around.find(is_workspace).map(Path::to_owned);
    (crate_dir, workspace)
}
