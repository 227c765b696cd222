//! The values of the variables that a server's keys name.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;

use mcp_bindgen_manifest::spec::{Reference, Text};

use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// Where values come from, beside the environment.
#[derive(Clone, Default)]
pub(crate) struct Variables {
    /// What a config file defines. The environment wins over these.
    pub(crate) from_file: HashMap<String, String>,
}

impl Variables {
    pub(crate) fn value(&self, name: &str) -> Option<OsString> {
        env::var_os(name).or_else(|| self.from_file.get(name).map(OsString::from))
    }

    pub(crate) fn expander<'a>(&'a self, secrets: &'a Secrets) -> Expander<'a> {
        Expander {
            variables: self,
            secrets,
        }
    }
}

/// Expands templates, noting each value as a secret.
pub(crate) struct Expander<'a> {
    variables: &'a Variables,
    secrets: &'a Secrets,
}

impl Expander<'_> {
    pub(crate) fn os_string(&self, text: &Text) -> Result<OsString, Error> {
        let expanded = text.expand(|reference| self.value(reference));
        expanded.map_err(|message| Error::new(ErrorKind::Config, message))
    }

    pub(crate) fn string(&self, text: &Text) -> Result<String, Error> {
        self.os_string(text)?.into_string().map_err(|_| {
            let names = text.variables().join("` or `");
            Error::new(
                ErrorKind::Config,
                format!("the variable `{names}` is not valid Unicode"),
            )
        })
    }

    fn value(&self, Reference { name, default }: Reference<'_>) -> Result<OsString, String> {
        match (self.variables.value(name), default) {
            // As in a shell, the default also stands in for an empty value.
            (Some(value), _) if default.is_none() || !value.is_empty() => {
                self.secrets.add_variable(name, &value.to_string_lossy());
                Ok(value)
            }
            (_, Some(default)) => Ok(default.into()),
            (_, None) if name.contains(':') => Err(format!(
                "`${{{name}}}` is for an editor to fill in; use an environment variable, `${{NAME}}`"
            )),
            (_, None) => Err(format!("the environment variable `{name}` is not set")),
        }
    }
}
