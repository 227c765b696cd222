//! When a server last answered. It is kept in the target folder, so that no committed file churns.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::options::Options;
use crate::project::{Entry, Project};

/// An empty file, whose time of modification is the stamp.
pub(crate) struct Stamp(PathBuf);

impl Stamp {
    /// A server that has moved has never been asked, so its address is part of the name.
    pub(crate) fn new(project: &Project, entry: &Entry, options: &Options) -> Self {
        let mut hasher = DefaultHasher::new();
        (&entry.manifest_path, entry.address(options)).hash(&mut hasher);
        Self(
            project
                .target
                .join("mcp-bindgen")
                .join(format!("{:016x}.checked", hasher.finish())),
        )
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn is_newer_than(&self, age: Duration) -> bool {
        let modified = fs::metadata(&self.0).and_then(|file| file.modified());
        modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed < age))
    }

    /// Without a stamp the server is only asked again, so a failure here is no error.
    pub(crate) fn touch(&self) {
        _ = self.0.parent().map(fs::create_dir_all);
        _ = fs::File::create(&self.0)
            .and_then(|file| file.set_modified(std::time::SystemTime::now()));
    }
}
