//! Loads `.env`.

use std::collections::HashSet;
use std::path::Path;
use std::{env, io};

use mcp_bindgen_manifest::{dotenv, read_text};

use crate::terminal::{Terminal, shown};

/// Adds a folder's `.env` to the environment, before any thread starts. What is set already stays.
///
/// The file is often shared with other tools, so a line that does not parse is only a warning,
/// which never quotes the line.
pub(super) fn load(folder: &Path, terminal: Terminal) {
    let path = folder.join(".env");
    let (assignments, skipped) = match read_text(&path) {
        Ok(text) => dotenv::parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound || path.is_dir() => return,
        Err(error) => return terminal.warn(format!("cannot read {}: {error}", shown(&path))),
    };
    let warn = |line, message: String| terminal.warn(format!("{}:{line}: {message}", shown(&path)));
    for (line, cause) in skipped {
        warn(line, format!("skipped, since {cause}"));
    }
    let mut ours = HashSet::new();
    for assignment in assignments {
        let name = &assignment.name;
        if env::var_os(name).is_some() && !ours.contains(name) {
            continue;
        }
        let (value, unset) = assignment.substituted(|name| env::var(name).ok());
        if let Some(unset) = unset {
            // What follows a `$` may be the rest of a password.
            let what = match unset.contains(char::is_lowercase) {
                true => "a variable that".into(),
                false => format!("`{unset}`, which"),
            };
            let remedy = "single quotes keep a plain `$`";
            warn(
                assignment.line,
                format!("the `$` in {name} names {what} is not set; {remedy}"),
            );
        }
        #[allow(
            unsafe_code,
            reason = "children and the runtime read the process's environment"
        )]
        // SAFETY: the command and a build script load the file before they start any thread.
        unsafe {
            env::set_var(name, value);
        }
        ours.insert(assignment.name);
    }
}
