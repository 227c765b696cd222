//! Today's values of the variables that a mock's server names.

use std::ffi::OsStr;

use mcp_bindgen_manifest::recording::Variables;

use crate::secrets::Secrets;
use crate::{Error, Server};

pub(super) struct Values {
    pub(super) declared: Server,
    given: Variables,
    /// Set once a name was given that the server's keys never use.
    pub(super) fault: Option<Error>,
}

impl Values {
    pub(super) fn new(declared: Server) -> Self {
        Self {
            declared,
            given: Variables::new(),
            fault: None,
        }
    }

    /// A test may run where the server's config file is missing. Any name is taken then.
    pub(super) fn give(&mut self, name: &str, value: &OsStr) {
        let declared = self.declared.clone().var(name, value);
        match declared.variables() {
            Err(error) if self.declared.variables().is_ok() => self.fault = Some(error),
            _ => self.declared = declared,
        }
        let value = value.to_string_lossy().into_owned();
        self.given.insert(name.to_owned(), Some(value));
    }

    /// The values, and those of them that a message must not show.
    pub(super) fn today(&self) -> (Variables, Secrets) {
        let mut variables = self.declared.variables().unwrap_or_default();
        variables.extend(self.given.clone());
        let resolved = self.declared.resolved();
        let (spec, secrets) = (
            &resolved.as_ref().unwrap_or(&self.declared).spec,
            Secrets::default(),
        );
        for (name, value) in variables.iter().filter(|(name, _)| !spec.is_public(name)) {
            secrets.add_variable(name, value.as_deref().unwrap_or_default());
        }
        (variables, secrets)
    }
}
