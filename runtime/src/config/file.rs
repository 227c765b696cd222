//! A whole config file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::entry::ConfiguredServer;
use super::place::FilePlace;
use super::syntax::fault;
use super::{locate, neighbours, repeated, sections, syntax};
use crate::Error;

/// How many of a file's servers a message lists.
const LISTED_NAMES: usize = 50;

/// An MCP config file, such as `.mcp.json`, `.vscode/mcp.json` or Codex's `config.toml`.
///
/// This is for programs that want all of a file's servers. For one, use [`Server::from_config`](crate::Server::from_config).
///
/// ```no_run
/// use mcp_bindgen::{ConfigFile, Connection};
///
/// let file = ConfigFile::read(".mcp.json")?;
/// let enabled = file.servers().iter().filter(|entry| entry.is_enabled());
/// let connections: Vec<_> = enabled.map(|entry| Connection::new(entry.server())).collect();
/// # Ok::<(), mcp_bindgen::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ConfigFile {
    path: PathBuf,
    servers: Vec<ConfiguredServer>,
    is_empty: bool,
}

impl ConfigFile {
    /// Where hosts keep their servers, as JSON pointers. It is for the command, which edits files.
    #[doc(hidden)]
    pub const SECTIONS: &[&str] = sections::SECTIONS;

    /// Reads a file: as TOML if its name ends in `.toml`, else as JSON with comments.
    ///
    /// # Errors
    ///
    /// If it cannot be read or parsed. A faulty entry fails only when its server is used.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let root = syntax::parse(path)?;
        let mut file = Self::of(path, &root);
        let mut settings = neighbours::settings(&FilePlace::of(path), root);
        settings.extend(repeated::dropped_limit(path).map(Err));
        file.servers
            .iter_mut()
            .for_each(|server| server.limit(&settings));
        Ok(file)
    }

    /// The entries without what is said around them, which is enough for a server that is named.
    pub(super) fn of(path: &Path, root: &Value) -> Self {
        let place = FilePlace::of(path);
        let mut servers = Vec::new();
        if let Some((folder, settings)) = sections::current_project(root) {
            let project = folder.to_owned();
            servers = servers_in(
                settings,
                FilePlace {
                    project,
                    ..place.clone()
                },
            );
        }
        servers.extend(servers_in(root, place));
        // A project's own entry comes first, and takes the place of the user's.
        servers.sort_by(|a, b| a.name().cmp(b.name()));
        servers.dedup_by(|a, b| a.name() == b.name());
        Self {
            path: path.to_owned(),
            servers,
            is_empty: root.is_null() || root.as_object().is_some_and(|it| it.is_empty()),
        }
    }

    /// The file that serves a declaration with no address, if there is one.
    ///
    /// It is the one that `MCP_BINDGEN_CONFIG` names, else the one given to
    /// [`set_default`](Self::set_default), else the first `.mcp.json` in the working directory, the
    /// crate's folder and its workspace's. `crate_dir` defaults to the one that cargo is running.
    pub fn find(crate_dir: Option<&Path>) -> Option<PathBuf> {
        locate::default_file(crate_dir.map(Path::to_owned).or_else(locate::running_crate)).ok()
    }

    /// Chooses the file for declarations with no address. `MCP_BINDGEN_CONFIG` still overrides it.
    ///
    /// # Errors
    ///
    /// If another file has been chosen already.
    pub fn set_default(path: impl Into<PathBuf>) -> Result<(), Error> {
        locate::set_default(path.into())
    }

    /// The path that it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its entries by name, disabled and faulty ones too.
    pub fn servers(&self) -> &[ConfiguredServer] {
        &self.servers
    }

    pub(super) fn named(&self, name: &str) -> Result<&ConfiguredServer, Error> {
        let found = self.servers.iter().find(|server| server.name() == name);
        found.ok_or_else(|| {
            let names = self.servers.iter().map(|it| format!("`{}`", it.name()));
            let names = Vec::from_iter(names.take(LISTED_NAMES)).join(", ");
            let known = match self.servers.len() {
                0 if self.is_empty => "it is empty, so it has no servers".to_owned(),
                0 => "it has no servers".to_owned(),
                1..=LISTED_NAMES => format!("it has {names}"),
                count => format!("it has {names} and {} more", count - LISTED_NAMES),
            };
            let path = self.path.display();
            fault(format!("{path} has no server named `{name}`; {known}"))
        })
    }
}

fn servers_in(root: &Value, place: FilePlace) -> Vec<ConfiguredServer> {
    let (place, mut entries) = (Arc::new(place), sections::entries(root));
    entries.sort_by_key(|&(name, _)| name);
    let server = |alike: &[(&str, &Value)]| {
        let (name, json) = alike[0];
        let is_ambiguous = alike.iter().any(|(_, other)| *other != json);
        ConfiguredServer::new(name, json, is_ambiguous, &place)
    };
    entries
        .chunk_by(|(a, _), (b, _)| a == b)
        .map(server)
        .collect()
}
