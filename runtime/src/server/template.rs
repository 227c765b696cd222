//! Text that may hold `${VAR}`, and its expansion.

use std::collections::HashMap;
use std::env::{self, VarError};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// A setting's value. Only declarations and config files make templates: what a program passes at
/// run time may come from a stranger, and must not be able to read the environment.
#[derive(Clone)]
pub(crate) enum Text {
    Literal(OsString),
    Template(String),
    /// A template for a path, which starts at this folder if it turns out relative.
    Path(PathBuf, String),
    /// The same, except that a bare name is left for the system to find.
    Program(PathBuf, String),
}

impl Text {
    pub(crate) fn literal(text: impl Into<OsString>) -> Self {
        Self::Literal(text.into())
    }

    pub(crate) fn template(text: &str) -> Self {
        Self::Template(text.to_owned())
    }

    /// The value of an environment variable.
    pub(crate) fn variable(name: &str) -> Self {
        Self::Template(format!("${{{name}}}"))
    }

    /// As it was written.
    pub(crate) fn unexpanded(&self) -> String {
        match self {
            Self::Literal(text) => text.to_string_lossy().into_owned(),
            Self::Template(text) | Self::Path(_, text) | Self::Program(_, text) => text.clone(),
        }
    }
}

/// Expands templates, noting each value as a secret.
pub(crate) struct Expander<'a> {
    /// Variables to use where the environment has none.
    pub(crate) variables: &'a HashMap<String, String>,
    pub(crate) secrets: &'a Secrets,
}

impl Expander<'_> {
    pub(crate) fn os_string(&self, text: &Text) -> Result<OsString, Error> {
        match text {
            Text::Literal(text) => Ok(text.clone()),
            Text::Template(text) => self.expand(text).map(OsString::from),
            Text::Path(folder, text) => Ok(folder.join(self.expand(text)?).into()),
            Text::Program(folder, text) => {
                let program = self.expand(text)?;
                Ok(match Path::new(&program).components().count() {
                    0 | 1 => program.into(),
                    _ => folder.join(program).into(),
                })
            }
        }
    }

    pub(crate) fn string(&self, text: &Text) -> Result<String, Error> {
        Ok(self.os_string(text)?.to_string_lossy().into_owned())
    }

    fn expand(&self, template: &str) -> Result<String, Error> {
        let mut expanded = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                expanded.extend([before, "${"]);
                rest = after;
                continue;
            }
            let Some((reference, after)) = after.split_once('}') else {
                return Err(fault("a `${` is never closed; `$${` gives a plain `${`"));
            };
            expanded.extend([before, &self.value(reference)?]);
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn value(&self, reference: &str) -> Result<String, Error> {
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (reference, None),
        };
        let name = name.strip_prefix("env:").unwrap_or(name);
        if default.is_some_and(|default| default.contains("${")) {
            return Err(fault(format!(
                "the default for `{name}` holds another variable, and defaults are plain text"
            )));
        }
        let value = match env::var(name) {
            Ok(value) => Some(value),
            Err(VarError::NotPresent) => self.variables.get(name).cloned(),
            Err(VarError::NotUnicode(_)) => {
                return Err(fault(format!("the variable `{name}` is not valid Unicode")));
            }
        };
        match (value, default) {
            // As in a shell, the default also stands in for an empty value.
            (Some(value), _) if default.is_none() || !value.is_empty() => {
                self.secrets.add_variable(name, &value);
                Ok(value)
            }
            (_, Some(default)) => Ok(default.to_owned()),
            (_, None) if name.contains(':') => Err(fault(format!(
                "`${{{name}}}` is for an editor to fill in; use an environment variable, `${{NAME}}`"
            ))),
            (_, None) => Err(fault(format!(
                "the environment variable `{name}` is not set"
            ))),
        }
    }
}

fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Config, message)
}
