//! A named caller. No message quotes a token.

use std::collections::{HashMap, HashSet};
use std::fmt;

use mcp_bindgen::Error;

use crate::misconfigured;

/// One caller of a [`Gateway`](crate::Gateway::clients), known by its bearer token.
///
/// It has a session of its own with each server, and its own child process of a stdio server.
#[derive(Clone)]
#[must_use]
pub struct Client {
    pub(super) name: String,
    pub(super) token: String,
    pub(super) servers: Option<Vec<String>>,
    pub(super) tools: Option<Vec<String>>,
    pub(super) is_read_only: bool,
}

impl Client {
    /// A client that may use all that the gateway offers, except the management tools.
    pub fn new(name: impl Into<String>, token: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            token: token.into(),
            servers: None,
            tools: None,
            is_read_only: false,
        }
    }

    /// Limits it to the servers that these patterns name. No patterns allow none.
    pub fn servers(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let servers = self.servers.get_or_insert_default();
        servers.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Limits it to the tools and prompts that these patterns name, such as `github.get_*` or
    /// `!*.delete_*`. No patterns allow none.
    pub fn tools(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let tools = self.tools.get_or_insert_default();
        tools.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Limits it to the tools that are marked read-only.
    pub fn read_only(mut self, is_read_only: bool) -> Self {
        self.is_read_only = is_read_only;
        self
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &String> {
        self.servers.iter().chain(&self.tools).flatten()
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("name", &self.name)
            .field("servers", &self.servers)
            .field("tools", &self.tools)
            .finish_non_exhaustive()
    }
}

/// Checks that each token can be sent in a header, and identifies one caller.
pub(super) fn check(clients: &[Client], own_token: Option<&str>) -> Result<(), Error> {
    const RULE: &str = "must be printable ASCII with no spaces, and not empty";
    let is_valid = |token: &str| !token.is_empty() && token.bytes().all(|it| it.is_ascii_graphic());
    if !own_token.is_none_or(is_valid) {
        return Err(misconfigured(format!("the token {RULE}")));
    }
    let (mut names, mut owners) = (HashSet::new(), HashMap::new());
    for Client { name, token, .. } in clients {
        let fault = if name.trim().is_empty() {
            "its name is empty".to_owned()
        } else if !names.insert(name) {
            "it is listed twice".to_owned()
        } else if !is_valid(token) {
            format!("its `token` {RULE}")
        } else if own_token == Some(token) {
            "its `token` is the gateway's own".to_owned()
        } else if let Some(other) = owners.insert(token, name) {
            format!("its `token` is also that of {other:?}")
        } else {
            continue;
        };
        return Err(misconfigured(format!("client {name:?}: {fault}")));
    }
    Ok(())
}
