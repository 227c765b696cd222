//! The server and the tool that a command line names.

use mcp_bindgen::{Manifest, Server, Tool};

use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::Entry;
use crate::remote::{header, is_url};
use crate::similar::nearest;
use crate::verb::CommandContext;

/// A server of the project, or one that is given by its URL.
pub(super) struct Target<'a> {
    /// Safe to show: of a URL, which may hold a secret, it is only the host.
    pub(super) name: String,
    /// Empty for a URL.
    pub(super) entries: Vec<&'a Entry>,
    at_url: Option<Server>,
}

impl<'a> Target<'a> {
    /// Reads `SERVER [TOOL] …` or `SERVER.TOOL …`. Gives the tool and the words after it too.
    pub(super) fn find(
        context: &'a CommandContext,
        first: &'a str,
        words: &'a [String],
        headers: &[String],
    ) -> Result<(Self, Option<&'a str>, &'a [String])> {
        let (tool, rest) = match words {
            [tool, rest @ ..] => (Some(tool.as_str()), rest),
            [] => (None, words),
        };
        let has = |name: &str| {
            let project = context.project();
            project.is_ok_and(|project| project.entries.iter().any(|it| it.is_named(name)))
        };
        if is_url(first) && !has(first) {
            return Ok((Self::at_url(first, headers)?, tool, rest));
        } else if !headers.is_empty() {
            return Err(Error::new(
                "--header is for a URL; a named server takes its headers from its declaration or config entry",
            ));
        }
        // Servers and tools may both have dots in their names. The longest server's name wins.
        let mut splits =
            (first.rmatch_indices('.')).map(|(at, _)| (&first[..at], &first[at + 1..]));
        let (name, tool, rest) = match splits.find(|(name, _)| !has(first) && has(name)) {
            Some((name, tool)) => (name, Some(tool), words),
            None => (first, tool, rest),
        };
        let project = context.project()?;
        // Several crates may mean different servers by a name, which matters only for one tool.
        let entries = match tool {
            Some(_) => project.named(name)?,
            None => project.select(&[name.into()])?,
        };
        let target = Self {
            name: name.into(),
            entries,
            at_url: None,
        };
        Ok((target, tool, rest))
    }

    fn at_url(url: &str, headers: &[String]) -> Result<Self> {
        let authority = url.split(['/', '?', '#']).nth(2).unwrap_or_default();
        let name = authority.rsplit('@').next().unwrap_or_default();
        let mut server = Server::http(url).name(name);
        for text in headers {
            let (name, value) = header(text)?;
            server = server.header(name, value);
        }
        Ok(Self {
            name: name.into(),
            entries: Vec::new(),
            at_url: Some(server),
        })
    }

    pub(super) fn server(&self, options: &Options) -> Result<Server> {
        match &self.at_url {
            Some(server) => Ok(options.adjusted(server.clone())),
            None => self.entries[0].server(options),
        }
    }

    pub(super) fn manifest(&self) -> Result<Manifest> {
        let entry = self.entries.first().ok_or_else(|| {
            Error::new("a URL has no manifest; `add` the server under a name, and `sync` it")
        });
        entry?.manifest()
    }

    /// True if no declaration and no manifest speaks of it.
    pub(super) fn is_unknown_to_rust(&self) -> bool {
        let is_known = |entry: &&Entry| entry.is_declared() || entry.manifest_path.exists();
        !self.entries.iter().any(is_known)
    }
}

/// The tool of this name. `owner` is the server or the manifest that listed `tools`.
pub(super) fn tool_named<'a>(tools: &'a [Tool], name: &str, owner: &str) -> Result<&'a Tool> {
    tools.iter().find(|it| it.name() == name).ok_or_else(|| {
        let nearest = nearest(name, tools.iter().map(Tool::name));
        Error::new(format!("{owner} has no tool named {name:?}{nearest}"))
    })
}
