//! The names of groups and tools.

use std::borrow::Cow;

use mcp_bindgen::Error;
use wildmatch::WildMatch;

use crate::misconfigured;

const MAX_NAME_CHARS: usize = 128;

/// The dotted form of an address that may be in the path form, `o://dev/github`.
pub(crate) fn dotted(address: &str) -> Cow<'_, str> {
    match address.strip_prefix("o://") {
        Some(path) => path.trim_matches('/').replace('/', ".").into(),
        None => address.into(),
    }
}

pub(crate) fn join(group: &str, name: &str) -> String {
    match group {
        "" => name.to_owned(),
        _ => format!("{group}.{name}"),
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// The dotted form of an address for something new.
pub(crate) fn checked(address: &str) -> Result<String, Error> {
    let address = dotted(address);
    let is_name = |name: &str| !name.is_empty() && name.chars().all(is_name_char);
    if address.len() <= MAX_NAME_CHARS && address.split('.').all(is_name) {
        return Ok(address.into_owned());
    }
    Err(misconfigured(format!(
        "{address:?} cannot be a name: use up to {MAX_NAME_CHARS} ASCII letters, digits, `_` and `-`, with dots between groups"
    )))
}

/// A name made from any text, such as what a server calls itself.
pub(crate) fn name_from(text: &str) -> String {
    let words = text
        .split(|c| !is_name_char(c))
        .filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(MAX_NAME_CHARS);
    if name.is_empty() {
        "server".to_owned()
    } else {
        name
    }
}

/// Names in which `*` stands for any text.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patterns(Vec<WildMatch>);

impl Patterns {
    pub(crate) fn add(&mut self, pattern: &str) {
        self.0.push(WildMatch::new(&dotted(pattern)));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }

    /// Whether the address matches, or that of a group around it.
    pub(crate) fn covers(&self, address: &str) -> bool {
        let mut groups = address.match_indices('.').map(|(dot, _)| &address[..dot]);
        self.matches(address) || groups.any(|group| self.matches(group))
    }
}

/// A host that the operator listed, with or without a port.
pub(crate) fn host(text: &str) -> Result<http::uri::Authority, Error> {
    let is_plain = |host: &http::uri::Authority| {
        !text.contains(['@', '*']) && (host.host() == text || host.port().is_some())
    };
    let host = text.parse().ok().filter(is_plain);
    host.ok_or_else(|| {
        misconfigured(format!(
            "{text:?} is not a host, such as mcp.example.com or localhost:8080"
        ))
    })
}
