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

pub(crate) fn file_of(entry: &ConfigEntry, variables: &Variables) -> Result<PathBuf, Error> {
    let (built_in, running) = (entry.crate_dir.clone(), running_crate());
    // Any program that cargo starts hands that variable on, to a deployed one too.
    let tree = |folder: &Path| workspace_of(folder).unwrap_or_else(|| folder.to_owned());
    let is_foreign = matches!((&built_in, &running), (Some(a), Some(b)) if tree(a) != tree(b));
    let crate_dir = built_in
        .or(running.clone())
        .filter(|_| entry.is_for_command || !is_foreign);
    match &entry.file {
        None => default_file(crate_dir.filter(|_| running.is_some())),
        Some(Text::Literal(path)) => Ok(path.into()),
        Some(declared) => {
            // Two crates may each declare a file of this name, so the crate's own comes first.
            let workspace = crate_dir.as_deref().and_then(workspace_of);
            let folders = [crate_dir, env::current_dir().ok(), workspace];
            first_in(folders, variables.expand(declared)?.as_ref())
                .map_err(|tried| fault(format!("there is no config file at {tried}")))
        }
    }
}

pub(super) fn default_file(crate_dir: Option<PathBuf>) -> Result<PathBuf, Error> {
    let named = env::var_os(VARIABLE).filter(|path| !path.is_empty());
    if let Some(path) = named.map(PathBuf::from).or_else(|| CHOSEN.get().cloned()) {
        return Ok(path);
    }
    let workspace = crate_dir.as_deref().and_then(workspace_of);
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
pub(super) fn running_crate() -> Option<PathBuf> {
    env::var_os("CARGO_MANIFEST_DIR")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
}

fn workspace_of(crate_dir: &Path) -> Option<PathBuf> {
    let is_workspace = |folder: &&Path| {
        syntax::parse(&folder.join("Cargo.toml")).is_ok_and(|it| it.get("workspace").is_some())
    };
    crate_dir.ancestors().find(is_workspace).map(Path::to_owned)
}
