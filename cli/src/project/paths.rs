use std::path::{Path, PathBuf};

/// An absolute path with no `..`, so that two spellings of one file are equal before it exists.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .components()
    {
        if part != std::path::Component::ParentDir || result.is_symlink() || !result.pop() {
            result.push(part);
        }
    }
    result
}

/// The way from `folder` to `path`, written the same on every system.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.into());
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
