use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Tool;

/// Who a server says that it is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ServerInfo {
    /// Its own name for itself, which need not be unique.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The name to show to people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// A server's identity, instructions and tools, and the result types learned for them.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// Who the server says that it is.
    pub server: Option<ServerInfo>,
    /// The server's advice on using its tools.
    pub instructions: Option<String>,
    /// Output schemas inferred from real replies, by tool name.
    pub learned: BTreeMap<String, Value>,
    tools: Vec<Tool>,
}

impl Manifest {
    /// A manifest of these tools. Of two with one name, the first is kept.
    pub fn new(mut tools: Vec<Tool>) -> Self {
        tools.sort_by(|a, b| a.name().cmp(b.name()));
        tools.dedup_by(|a, b| a.name() == b.name());
        Self {
            tools,
            ..Self::default()
        }
    }

    /// The tools, sorted by name.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// The tool of this name.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        let index = self.tools.binary_search_by(|tool| tool.name().cmp(name));
        self.tools.get(index.ok()?)
    }

    /// The schema of a tool's result: the server's own, or else a learned one.
    pub fn output_schema<'a>(&'a self, tool: &'a Tool) -> Option<&'a Value> {
        tool.output_schema()
            .or_else(|| self.learned.get(tool.name()))
    }
}
