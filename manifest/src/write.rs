//! Writing files that a build or an editor may be reading.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::Manifest;
use crate::lock::{FileLock, UNFINISHED};

impl Manifest {
    /// Replaces the file at `path` in one step, unless it has this text. Returns whether it did.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<bool> {
        write_atomically(path.as_ref(), self.to_json().as_bytes())
    }
}

/// Replaces a file in one step, so that a reader or a crash sees it whole, old or new.
///
/// Returns whether it changed: a file that already holds `contents` is left alone, so that cargo
/// has nothing to rebuild.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<bool> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(false);
    }
    let lock = FileLock::acquire(path)?;
    let path = &lock.path;
    let mut file = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        // Root must not take a user's file. Nobody else may give one away, so a refusal is no error.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(file.as_file(), None, Some(old.gid()));
            _ = fchown(file.as_file(), Some(old.uid()), None);
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(true)
}
