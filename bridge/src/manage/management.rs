//! What the operator allows the management tools.

use std::path::PathBuf;

use crate::directory::Directory;

/// The group that the management tools are in.
pub(crate) const GROUP: &str = "manage";

/// What the management tools of a [`Gateway`](crate::Gateway::manage) may do.
///
/// With nothing allowed, they can search and list, and add nothing.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Management {
    pub(super) hosts: Vec<String>,
    pub(super) commands: Vec<Vec<String>>,
    pub(super) file: Option<PathBuf>,
    pub(super) directory: Directory,
}

impl Management {
    /// Allows nothing yet, saves nothing, and searches the official MCP Registry.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows servers at `host:port`, or at a bare `host` on its scheme's own port.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.hosts.push(host.into());
        self
    }

    /// Allows exactly this command line: the program and every argument.
    pub fn allow_command(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.commands
            .push(words.into_iter().map(Into::into).collect());
        self
    }

    /// Keeps what was added in this file, and mounts what it holds at the start.
    pub fn save_to(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// The MCP Registry that is searched.
    pub fn directory(mut self, directory: Directory) -> Self {
        self.directory = directory;
        self
    }
}
