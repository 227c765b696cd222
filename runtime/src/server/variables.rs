//! The values of the variables that a server's keys name.

use std::collections::{BTreeMap, HashMap};
use std::env;
use std::ffi::OsString;
use std::path::{self, Path};

use mcp_bindgen_manifest::spec::{Reference, ServerSpec, Text};

use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// Where values come from, beside the environment.
#[derive(Clone, Default)]
pub(crate) struct Variables {
    /// What the program gave. These win over the environment.
    pub(crate) given: BTreeMap<String, OsString>,
    /// What a config file defines. The environment wins over these.
    pub(crate) from_file: HashMap<String, String>,
    /// Names that a config entry uses in keys that are not in the spec.
    pub(crate) in_other_keys: Vec<String>,
}

impl Variables {
    pub(crate) fn value(&self, name: &str) -> Option<OsString> {
        (self.given.get(name).cloned())
            .or_else(|| env::var_os(name))
            .or_else(|| self.from_file.get(name).map(OsString::from))
    }

    /// As in a shell, a default also stands in for an empty value.
    pub(crate) fn value_or_default(&self, reference: Reference<'_>) -> Result<OsString, String> {
        let Reference { name, default } = reference;
        let value = self.value(name);
        let value = value.filter(|value| default.is_none() || !value.is_empty());
        value.or(default.map(OsString::from)).ok_or_else(|| match name.contains(':') {
            true => format!(
                "`${{{name}}}` is for an editor to fill in; use an environment variable, `${{NAME}}`"
            ),
            false => format!("the environment variable `{name}` is not set"),
        })
    }

    /// Expands a path that is only read, so that no server can repeat it.
    pub(crate) fn expand(&self, text: &Text) -> Result<OsString, Error> {
        let expanded = text.expand(|reference| self.value_or_default(reference));
        expanded.map_err(|message| Error::new(ErrorKind::Config, message))
    }

    /// The values that are masked in case they are secrets, and that the keys can give again.
    pub(crate) fn settings(&self, spec: &ServerSpec) -> Vec<(String, Option<String>)> {
        let value = |text: &Text| match text {
            Text::Literal(_) => None,
            _ => self.expand(text).ok()?.into_string().ok(),
        };
        let mut found = Vec::new();
        let mut add = |kind, name: &str, value: &str| {
            found.push((format!("{kind}.{name}"), Some(value.trim().to_owned())));
        };
        for (name, text) in spec.env.iter().flatten() {
            value(text).inspect(|it| add("env", name, it));
        }
        for (name, text) in spec.headers.iter().flatten() {
            let last_word = |it: &str| it.split_whitespace().next_back().map(str::to_owned);
            let word = value(text).and_then(|it| last_word(&it));
            word.inspect(|it| add("headers", &name.unexpanded(), it));
        }
        let url = spec.url.as_ref().and_then(value).unwrap_or_default();
        let pairs = url.split(['?', '&']).skip(1);
        for (name, value) in pairs.filter_map(|pair| pair.split_once('=')) {
            add("query", name, value);
        }
        found
    }

    /// Refuses a given name that no key uses, which is most likely misspelt.
    pub(crate) fn check_given(&self, spec: &ServerSpec) -> Result<(), Error> {
        let mut used = spec.variables();
        used.extend(self.in_other_keys.iter().cloned());
        let Some(name) = self.given.keys().find(|name| !used.contains(*name)) else {
            return Ok(());
        };
        let used = match used.is_empty() {
            true => "no variable".to_owned(),
            false => format!("`{}`", Vec::from_iter(used).join("`, `")),
        };
        let message = format!("`var` was given `{name}`, but its keys use {used}");
        Err(Error::new(ErrorKind::Config, message))
    }
}

/// Whether a name is one of [`Variables::settings`].
#[cfg(feature = "record")]
pub(crate) fn is_setting(name: &str) -> bool {
    matches!(name.split_once('.'), Some(("env" | "headers" | "query", _)))
}

/// Expands a server's templates, and notes each value that is not public as a secret.
pub(crate) struct Expander<'a> {
    pub(super) spec: &'a ServerSpec,
    pub(super) variables: &'a Variables,
    pub(super) secrets: &'a Secrets,
}

impl Expander<'_> {
    pub(crate) fn os_string(&self, text: &Text) -> Result<OsString, Error> {
        let expanded = text.expand(|reference| {
            let (name, value) = (reference.name, self.variables.value_or_default(reference)?);
            if !self.spec.is_public(name) && reference.default.is_none_or(|it| value != it) {
                self.secrets.add_variable(name, &value.to_string_lossy());
            }
            Ok(value)
        });
        expanded.map_err(|message| Error::new(ErrorKind::Config, message))
    }

    pub(crate) fn string(&self, text: &Text) -> Result<String, Error> {
        self.os_string(text)?.into_string().map_err(|_| {
            let names = text.variables().join("` or `");
            let message = format!("the variable `{names}` is not valid Unicode");
            Error::new(ErrorKind::Config, message)
        })
    }

    /// Notes `value`, which came from `text`, as a possible secret, unless all its variables are
    /// public.
    pub(crate) fn suspect(&self, text: &Text, value: &str) {
        let names = text.variables();
        if names.is_empty() || !names.iter().all(|name| self.spec.is_public(name)) {
            self.secrets.add_suspect(value);
        }
    }

    /// `text` for a message: as it was written, with the values of its public variables.
    pub(crate) fn shown(&self, text: &Text) -> String {
        let shown = text.split_folder().1.expand(|reference| {
            let value = self.variables.value_or_default(reference).ok();
            let value = value.filter(|_| self.spec.is_public(reference.name));
            Ok(value.unwrap_or_else(|| format!("${{{}}}", reference.name).into()))
        });
        shown.map_or_else(|_| text.unexpanded(), |it| it.to_string_lossy().into())
    }

    /// The same for a path, in backticks, and with the folder where a relative one starts.
    pub(crate) fn shown_path(&self, text: &Text) -> String {
        let (shown, (folder, rest)) = (self.shown(text), text.split_folder());
        let is_relative =
            (self.variables.expand(&rest)).is_ok_and(|it| Path::new(&it).is_relative());
        match path::absolute(Path::new(".").join(folder)) {
            Ok(folder) if is_relative => {
                format!("`{shown}` in {}", folder.components().as_path().display())
            }
            _ => format!("`{shown}`"),
        }
    }
}
