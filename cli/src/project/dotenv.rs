use std::path::Path;
use std::{fs, io};

use crate::terminal::{Terminal, shown};

/// Adds a folder's `.env` to the environment, before any thread starts. What is set already stays.
///
/// The file is often shared with other tools, so a line that does not parse is only a warning,
/// which never quotes the line.
pub(super) fn load(folder: &Path, terminal: Terminal) {
    let path = folder.join(".env");
    let text = match fs::read_to_string(&path) {
        Ok(text) => text + "\n",
        Err(error) if error.kind() == io::ErrorKind::NotFound || path.is_dir() => return,
        Err(error) => return terminal.warn(format!("cannot read {}: {error}", shown(&path))),
    };
    if text.contains('\0') {
        return terminal.warn(format!(
            "cannot read {}: it is not UTF-8 text",
            shown(&path)
        ));
    }
    let (mut rest, mut line) = (text.as_str(), 0);
    while let Err(dotenvy::Error::LineParse(bad, _)) = dotenvy::from_read(rest.as_bytes()) {
        let bad = bad.lines().next().unwrap_or_default().trim();
        let mut lines = rest.split_inclusive('\n');
        let mut read = 0;
        let found = lines.position(|text| {
            read += text.len();
            text.contains(bad) && !text.trim_start().starts_with('#')
        });
        let Some(index) = found else { break };
        (rest, line) = (&rest[read..], line + index + 1);
        terminal.warn(format!(
            "{}:{line}: skipped, since it is not NAME=value; quote a value that has spaces",
            shown(&path)
        ));
    }
}
