use std::sync::atomic::Ordering;

use mcp_bindgen::{Error, State};
use serde::Serialize;

use super::mounted::Mounted;
use super::tree::Member;
use crate::address;
use crate::tool::Counts;

/// What a group held, and how it was doing, when it was asked.
#[derive(Debug, Clone, Serialize)]
pub struct Group {
    address: String,
    version: Option<String>,
    description: Option<String>,
    state: State,
    error: Option<Error>,
    tools: Vec<String>,
    skipped: Vec<String>,
    groups: Vec<Group>,
    calls: u64,
    errors: u64,
}

impl Group {
    pub(super) fn of(address: &str, member: &Member) -> Self {
        let mut group = Self {
            address: address.to_owned(),
            version: None,
            description: None,
            state: State::Running,
            error: None,
            tools: member
                .tools(address)
                .iter()
                .map(|tool| tool.address().to_owned())
                .collect(),
            skipped: Vec::new(),
            groups: Vec::new(),
            calls: 0,
            errors: 0,
        };
        match member {
            Member::Tool(tool) => group.count(&tool.counts),
            Member::Alias { .. } => {}
            Member::Server(server) => group.describe_server(server),
            Member::Group(node) => {
                for (name, member) in node.members() {
                    let inner = Self::of(&address::join(address, &name), &member);
                    group.calls += inner.calls;
                    group.errors += inner.errors;
                    if !matches!(member, Member::Tool(_) | Member::Alias { .. }) {
                        group.groups.push(inner);
                    }
                }
            }
        }
        group
    }

    fn count(&mut self, counts: &Counts) {
        self.calls = counts.calls.load(Ordering::Relaxed);
        self.errors = counts.errors.load(Ordering::Relaxed);
    }

    fn describe_server(&mut self, server: &Mounted) {
        let is_settled = server.is_settled();
        let (options, listing) = (&server.options, server.listing());
        let manifest = listing.manifest.clone().unwrap_or_default();
        self.version = options
            .version
            .clone()
            .or_else(|| Some(manifest.server.clone()?.version));
        self.description = options
            .description
            .clone()
            .or_else(|| manifest.instructions.clone());
        self.state = match listing.error {
            Some(_) => State::Failed,
            None if !is_settled => State::Starting,
            None => server.connection.state(),
        };
        self.error.clone_from(&listing.error);
        self.skipped.clone_from(&listing.skipped);
        self.count(&server.counts);
    }

    /// The last part of its address.
    pub fn name(&self) -> &str {
        self.address.rsplit('.').next().unwrap_or_default()
    }

    /// Its address, such as `dev.github`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Its address in the path form, such as `o://dev/github`.
    pub fn path(&self) -> String {
        format!("o://{}", self.address.replace('.', "/"))
    }

    /// A server's version.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The description that a server was mounted with, or else its instructions.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The state of a server's connection. Any other group is always running.
    pub fn state(&self) -> State {
        self.state
    }

    /// Why a server's latest listing failed.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// The addresses of its tools, at any depth.
    pub fn tools(&self) -> &[String] {
        &self.tools
    }

    /// The names of a server's tools that its mount leaves out.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The groups directly inside it.
    pub fn groups(&self) -> &[Self] {
        &self.groups
    }

    /// How many calls of its tools have finished, well or badly.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// How many of those failed.
    pub fn errors(&self) -> u64 {
        self.errors
    }
}
