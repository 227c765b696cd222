//! A server as a caller describes it, and whether it is allowed.

use std::collections::BTreeMap;

use http::uri::Authority;
use mcp_bindgen::Server;
use serde::{Deserialize, Serialize};
use url::Url;

use super::management::Management;
use crate::address;

/// Headers that could send a request to another site behind the same address, or split it.
const ROUTING_HEADERS: [&str; 6] = [
    "host",
    "forwarded",
    "connection",
    "upgrade",
    "content-length",
    "transfer-encoding",
];

/// There is no `env` or `cwd`: either could make an allowed command run something else.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Wanted {
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<Transport>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Transport {
    Http,
    Sse,
}

impl Wanted {
    /// The server, with every value literal, if the operator allows it.
    pub(super) fn server(&self, rules: &Management) -> Result<Server, String> {
        let server = match (&self.url, &self.command) {
            (Some(url), None) if self.args.is_empty() => self.remote(url, rules)?,
            (None, Some(command)) if self.headers.is_empty() && self.transport.is_none() => self.local(command, rules)?,
            _ => return Err("give either `url`, with any `transport` and `headers`, or `command`, with any `args`".into()),
        };
        Ok(if self.name.is_empty() {
            server
        } else {
            server.name(&self.name)
        })
    }

    fn remote(&self, url: &str, rules: &Management) -> Result<Server, String> {
        let url = Url::parse(url).map_err(|error| format!("`url` is not a URL: {error}"))?;
        if !matches!(url.scheme(), "http" | "https")
            || !url.username().is_empty()
            || url.password().is_some()
        {
            return Err("`url` must be http or https, with no user or password".into());
        }
        let host = url.host_str().unwrap_or_default();
        let admits = |listed: Authority| {
            let port = listed.port_u16();
            listed.host().eq_ignore_ascii_case(host)
                && (port == url.port() || port == url.port_or_known_default())
        };
        if !rules
            .hosts
            .iter()
            .any(|listed| address::host(listed).is_ok_and(admits))
        {
            return Err(format!(
                "the operator has not allowed {:?}; the allowed hosts are {:?}",
                url.authority(),
                rules.hosts
            ));
        }
        let is_routing = |name: &&String| {
            let name = name.to_ascii_lowercase();
            ROUTING_HEADERS.contains(&name.as_str())
                || name.starts_with("x-forwarded-")
                || name.starts_with("proxy-")
        };
        if let Some(name) = self.headers.keys().find(is_routing) {
            return Err(format!("the header {name:?} cannot be set"));
        }
        // The URL as it was understood here, so that no other parser can read another host in it.
        let server = match self.transport {
            Some(Transport::Sse) => Server::sse(url),
            _ => Server::http(url),
        };
        Ok(self
            .headers
            .iter()
            .fold(server, |server, (name, value)| server.header(name, value)))
    }

    fn local(&self, command: &String, rules: &Management) -> Result<Server, String> {
        if !rules
            .commands
            .iter()
            .any(|listed| listed.split_first() == Some((command, &self.args)))
        {
            return Err(format!(
                "the operator has not allowed this command line; the allowed ones are {:?}",
                rules.commands
            ));
        }
        Ok(Server::stdio(command).args(&self.args))
    }
}
