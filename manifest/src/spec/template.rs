//! Text that may hold `${VAR}`, and its expansion.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A setting's value. Only declarations and config files make templates: what a program passes at
/// run time may come from a stranger, and must not be able to read the environment.
#[derive(Debug, Clone, PartialEq)]
pub enum Text {
    /// Taken as it is.
    Literal(OsString),
    /// Its variables are expanded.
    Template(String),
    /// A template for a path, which starts at this folder if it turns out relative.
    Path(PathBuf, String),
    /// The same, except that a bare name is left for the system to find.
    Program(PathBuf, String),
}

/// One `${NAME}` or `${NAME:-default}`.
#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    /// Without any `env:` before it.
    pub name: &'a str,
    /// What stands in for a value that is unset or empty.
    pub default: Option<&'a str>,
}

impl Text {
    /// A value that a program gave.
    pub fn literal(text: impl Into<OsString>) -> Self {
        Self::Literal(text.into())
    }

    /// The value of an environment variable.
    pub fn variable(name: &str) -> Self {
        Self::Template(format!("${{{name}}}"))
    }

    /// As it was written.
    pub fn unexpanded(&self) -> String {
        match self {
            Self::Literal(text) => text.to_string_lossy().into_owned(),
            Self::Template(text) | Self::Path(_, text) | Self::Program(_, text) => text.clone(),
        }
    }

    /// The folder where it starts if it is a relative path, and the text by itself.
    pub fn split_folder(&self) -> (&Path, Self) {
        match self {
            Self::Path(folder, text) | Self::Program(folder, text) => {
                (folder, Self::Template(text.clone()))
            }
            other => (Path::new(""), other.clone()),
        }
    }

    /// The names of its variables.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        // Connecting reports a template that is malformed.
        _ = self.expand(|reference| {
            names.push(reference.name.to_owned());
            Ok(OsString::new())
        });
        names
    }

    /// The text with what `value` gives in place of each variable.
    pub fn expand(
        &self,
        value: impl FnMut(Reference<'_>) -> Result<OsString, String>,
    ) -> Result<OsString, String> {
        let (folder, text) = match self {
            Self::Literal(text) => return Ok(text.clone()),
            Self::Template(text) => return expand(text, value),
            Self::Path(folder, text) | Self::Program(folder, text) => {
                (folder, expand(text, value)?)
            }
        };
        let is_bare = matches!(self, Self::Program(..)) && Path::new(&text).iter().count() == 1;
        // A root may be a URI, and `${CA_FILE:-}` means no file.
        let is_no_path = text.is_empty() || text.as_encoded_bytes().starts_with(b"file:");
        Ok(match is_bare || is_no_path {
            true => text,
            false => folder.join(text).into(),
        })
    }
}

fn expand(
    template: &str,
    mut value: impl FnMut(Reference<'_>) -> Result<OsString, String>,
) -> Result<OsString, String> {
    let (mut expanded, mut rest) = (OsString::new(), template);
    while let Some((before, after)) = rest.split_once("${") {
        expanded.push(before);
        if before.ends_with('$') {
            expanded.push("{");
            rest = after;
            continue;
        }
        let Some((inside, after)) = after.split_once('}') else {
            return Err("a `${` is never closed; `$${` gives a plain `${`".into());
        };
        let (name, default) = match inside.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (inside, None),
        };
        let name = name.strip_prefix("env:").unwrap_or(name);
        if default.is_some_and(|default| default.contains("${")) {
            return Err(format!(
                "the default for `{name}` holds another variable, and defaults are plain text"
            ));
        }
        expanded.push(value(Reference { name, default })?);
        rest = after;
    }
    expanded.push(rest);
    Ok(expanded)
}
