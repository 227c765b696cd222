//! What one caller is offered of one server.

use std::collections::HashSet;
use std::sync::Arc;

use mcp_bindgen::{Era, Resource};
use mcp_bindgen_manifest::{Patterns, ResourceTemplate};

use crate::Tool;
use crate::registry::{Lists, Mounted, Resources};

/// Where a tool's `_meta` may name the resource that shows its results.
pub(crate) const UI_POINTERS: [&str; 3] = [
    "/ui/resourceUri",
    "/ui~1resourceUri",
    "/openai~1outputTemplate",
];

pub(crate) struct Source {
    pub(crate) address: String,
    /// The registry's own session.
    pub(crate) server: Arc<Mounted>,
    /// The session that `listing` came from.
    pub(crate) listed: Arc<Mounted>,
    pub(crate) listing: Arc<Lists>,
    /// The server's, or those that were reviewed.
    pub(crate) instructions: Option<String>,
    /// Whether its tools get the types of their text.
    pub(crate) is_typed: bool,
    /// Whether the operator has hidden all of it.
    pub(crate) is_hidden: bool,
    /// Whether the caller may use the server as a whole, and so read any of its resources.
    pub(crate) is_whole: bool,
    /// Whether the caller has any part of it. If not, the links and tasks it once gave are void.
    pub(crate) is_offered: bool,
    pub(crate) resources: Arc<Resources>,
    /// Those that are offered, as are the URIs.
    pub(crate) templates: Vec<(ResourceTemplate, Patterns)>,
    pub(crate) uris: HashSet<String>,
    /// The resources that the offered tools name.
    pub(crate) ui_uris: HashSet<String>,
}

impl Source {
    pub(crate) fn era(&self) -> Era {
        self.listing.era.unwrap_or(Era::Legacy)
    }

    /// The name by which the server knows one of its tools.
    pub(crate) fn own_name<'a>(&self, tool: &'a Tool) -> &'a str {
        let (name, prefix) = (tool.name(), &self.server.options.prefix);
        name.strip_prefix(prefix).unwrap_or(name)
    }

    pub(crate) fn has_resources(&self) -> bool {
        self.is_whole && self.listing.capabilities["resources"].is_object()
    }

    /// Whether the gateway must read each result, and so cannot hand a task to the client.
    pub(crate) fn reads_results(&self) -> bool {
        self.server.has_text_rules
            || (self.is_typed && !self.server.options.result_types.is_empty())
    }

    /// Whether a legacy client can have it run this tool as a task.
    pub(crate) fn takes_legacy_task(&self, tool: &Tool) -> bool {
        let execution = tool.as_json().get("execution");
        let support = execution.and_then(|it| it["taskSupport"].as_str());
        matches!(support, Some("optional" | "required"))
            && self.era() == Era::Legacy
            && !self.reads_results()
            && self.listing.capabilities["tasks"]["requests"]["tools"]["call"].is_object()
    }

    pub(crate) fn resources(&self) -> impl Iterator<Item = &Resource> {
        let listed = self.resources.listed.iter();
        listed.filter(|resource| self.uris.contains(resource.uri()))
    }

    /// Whether the server lists the URI, or an offered tool names it.
    pub(crate) fn names(&self, uri: &str) -> bool {
        self.uris.contains(uri) || self.ui_uris.contains(uri)
    }

    pub(crate) fn has_template_for(&self, uri: &str) -> bool {
        (self.templates.iter()).any(|(_, pattern)| pattern.matches(uri))
    }
}
