//! The files that a run wrote, removed or found stale.

use std::path::{Path, PathBuf};

use crate::terminal::{PLAIN, Terminal, YELLOW, shown};

/// What [`generate`](crate::generate) or [`ensure`](crate::ensure) did.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub(super) written: Vec<PathBuf>,
    pub(super) removed: Vec<PathBuf>,
    pub(super) stale: Vec<PathBuf>,
    pub(super) unreachable: Vec<String>,
}

impl Outcome {
    /// The files that were created or changed.
    pub fn written(&self) -> &[PathBuf] {
        &self.written
    }

    /// The generated files that were no longer needed.
    pub fn removed(&self) -> &[PathBuf] {
        &self.removed
    }

    /// The files that would have been written or removed, but for
    /// [`Options::no_regenerate`](crate::Options::no_regenerate).
    pub fn stale(&self) -> &[PathBuf] {
        &self.stale
    }

    /// The servers that did not answer `ensure`, whose files stay as they were.
    pub fn unreachable(&self) -> &[String] {
        &self.unreachable
    }

    pub(super) fn note_stale(&mut self, path: &Path, why: &str, terminal: Terminal) {
        terminal.line(&[
            (YELLOW, "stale"),
            (PLAIN, &format!(": {} {why}", shown(path))),
        ]);
        self.stale.push(path.into());
    }
}
