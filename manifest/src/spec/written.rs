//! A value as someone wrote it, where they wrote it, and what may be wrong with it.

use std::path::{self, Path, PathBuf};
use std::{env, fmt};

use serde_json::Value;

use super::template::Text;

/// Where keys were written. A declaration is read strictly. A config file is shared with other
/// programs, so its keys match in any case, and it may hold keys that are not ours.
#[derive(Debug, Clone)]
pub struct Source {
    /// Where relative paths start.
    folder: PathBuf,
    /// For a config file, what rewrites its host's way to name a variable as ours.
    rewrite: Option<fn(&str) -> String>,
}

impl Source {
    /// A declaration, whose relative paths start at the working directory.
    pub fn declaration() -> Self {
        Self::declaration_in(Path::new(""))
    }

    /// A declaration, whose relative paths start at `folder`.
    pub fn declaration_in(folder: &Path) -> Self {
        let (folder, rewrite) = (folder.to_owned(), None);
        Self { folder, rewrite }
    }

    /// A config file of the project in `folder`. `rewrite` spells its variables as `${NAME}`.
    pub fn file(folder: &Path, rewrite: fn(&str) -> String) -> Self {
        let (folder, rewrite) = (folder.to_owned(), Some(rewrite));
        Self { folder, rewrite }
    }

    pub(super) fn is_file(&self) -> bool {
        self.rewrite.is_some()
    }

    /// Whether `written` stands for the key `name`.
    pub fn spells(&self, written: &str, name: &str) -> bool {
        // A leading underscore is how people switch a key off in JSON.
        let is_loose = self.is_file() && !written.starts_with('_');
        written == name || (is_loose && folded(written) == folded(name))
    }

    /// Forms save their blank fields.
    pub(super) fn is_unset(&self, json: &Value) -> bool {
        self.is_file() && (json.is_null() || json.as_str().is_some_and(|it| it.trim().is_empty()))
    }

    /// `text` in the syntax of our templates.
    pub fn template(&self, text: &str) -> String {
        self.rewrite.unwrap_or(str::to_owned)(text)
    }

    /// A value that may name variables.
    pub fn text(&self, text: &str) -> Text {
        Text::Template(self.template(text))
    }

    /// The same, for a path.
    pub fn path(&self, text: &str) -> Text {
        let (folder, rest) = self.start_of(text);
        Text::Path(folder, self.template(rest))
    }

    /// The same, except that a bare name is left for the system to find.
    pub fn program(&self, text: &str) -> Text {
        match self.start_of(text) {
            (folder, rest) if rest == text => Text::Program(folder, self.template(text)),
            _ => self.path(text),
        }
    }

    /// The folder where a path starts, and the rest of it. In a file, `~` is the user's home.
    pub fn start_of<'a>(&self, text: &'a str) -> (PathBuf, &'a str) {
        let rest = text.strip_prefix('~').filter(|_| self.is_file());
        let rest = rest.filter(|rest| rest.is_empty() || rest.starts_with(path::is_separator));
        match (
            rest.map(|rest| rest.trim_start_matches(path::is_separator)),
            env::home_dir(),
        ) {
            (Some(""), Some(home)) => (home, "."),
            (Some(rest), Some(home)) => (home, rest),
            _ => (self.folder.clone(), text),
        }
    }
}

/// A name without its case and separators: `clientId`, `client_id` and `CLIENT_ID` are one.
pub fn folded(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_ascii_lowercase()
}

/// What is wrong with a value. It names the key and never quotes the value, which may be a secret.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    /// The names and indexes that lead from the key's value to the part that is wrong.
    pub path: Vec<String>,
    /// Whether the last of those names is wrong, and not its value.
    pub is_in_name: bool,
    /// A whole sentence.
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

pub(super) type Faults = Vec<Fault>;

pub(super) type Reader<T> = fn(&Written<'_>) -> Result<T, Faults>;

/// A key's value, or a part of it.
#[derive(Clone)]
pub(super) struct Written<'a> {
    /// As it was spelled.
    key: &'a str,
    path: Vec<String>,
    pub(super) json: &'a Value,
    pub(super) source: &'a Source,
}

impl<'a> Written<'a> {
    pub(super) fn new(key: &'a str, json: &'a Value, source: &'a Source) -> Self {
        let path = Vec::new();
        Self {
            key,
            path,
            json,
            source,
        }
    }

    /// The same value, with faults that name this inner key.
    pub(super) fn of_key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    /// A string. In a file, people also write ports and switches without quotes.
    pub(super) fn string(&self) -> Option<String> {
        match self.json {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) if self.source.is_file() => {
                Some(self.json.to_string())
            }
            _ => None,
        }
    }

    pub(super) fn items(&self, expected: &str) -> Result<Vec<Self>, Faults> {
        let items = self.json.as_array().ok_or_else(|| self.takes(expected))?;
        let item = |(index, json): (usize, _)| self.part(index.to_string(), json);
        Ok(items.iter().enumerate().map(item).collect())
    }

    pub(super) fn members(&self, expected: &str) -> Result<Vec<(&'a str, Self)>, Faults> {
        let members = self.json.as_object().ok_or_else(|| self.takes(expected))?;
        let member = |(name, json): (&'a String, _)| (name.as_str(), self.part(name.clone(), json));
        Ok(members.iter().map(member).collect())
    }

    fn part(&self, step: String, json: &'a Value) -> Self {
        let mut part = Self {
            json,
            ..self.clone()
        };
        part.path.push(step);
        part
    }

    pub(super) fn takes(&self, expected: &str) -> Faults {
        self.fault(&format!("takes {expected}"))
    }

    /// `problem` follows the key's name.
    pub(super) fn fault(&self, problem: &str) -> Faults {
        vec![Fault {
            path: self.path.clone(),
            is_in_name: false,
            message: format!("`{}` {problem}", self.key),
        }]
    }

    pub(super) fn fault_in_name(&self, message: String) -> Fault {
        Fault {
            path: self.path.clone(),
            is_in_name: true,
            message,
        }
    }
}

/// All the values, or else all the faults.
pub(super) fn all<T>(parts: impl IntoIterator<Item = Result<T, Faults>>) -> Result<Vec<T>, Faults> {
    let (mut values, mut faults) = (Vec::new(), Faults::new());
    for part in parts {
        match part {
            Ok(value) => values.push(value),
            Err(more) => faults.extend(more),
        }
    }
    faults.is_empty().then_some(values).ok_or(faults)
}
