//! The part of a registry that one caller can see. Every list, call and search goes by it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use mcp_bindgen::protocol::header::HeaderArgument;
use mcp_bindgen_manifest::Prompt;

use super::source::Source;
use super::typed::ResultType;
use crate::Tool;
use crate::gateway::options::Options;

pub(crate) struct View {
    pub(crate) options: Arc<Options>,
    pub(crate) sources: Vec<Arc<Source>>,
    /// By the name that clients use, as are the two after it.
    pub(crate) tools: BTreeMap<String, Entry>,
    pub(crate) prompts: BTreeMap<String, (Prompt, Arc<Source>)>,
    /// What changed in each tool that a locked gateway refuses.
    pub(crate) broken: HashMap<String, String>,
    /// In compact mode, what is listed in place of the tools.
    pub(crate) stand_ins: Vec<Entry>,
    /// The text of each list and its hash, for a legacy client and for a modern one. Each is
    /// written once, however many clients ask for it or follow it.
    pub(crate) lists: [[OnceLock<(String, u64)>; 2]; 4],
}

pub(crate) struct Entry {
    pub(crate) tool: Tool,
    /// `None` for a local tool.
    pub(crate) source: Option<Arc<Source>>,
    pub(crate) result_type: Option<ResultType>,
    header_arguments: OnceLock<Vec<HeaderArgument>>,
}

impl Entry {
    pub(crate) fn new(mut tool: Tool, source: Option<&Arc<Source>>) -> Self {
        let typed = source.filter(|it| it.is_typed);
        let (result_type, schema) =
            (typed.and_then(|it| ResultType::of(&it.server, it.own_name(&tool)))).unzip();
        if let Some(schema) = schema {
            tool = tool.with_field("outputSchema", schema);
        }
        Self {
            result_type,
            tool,
            source: source.cloned(),
            header_arguments: OnceLock::new(),
        }
    }

    pub(crate) fn header_arguments(&self) -> &[HeaderArgument] {
        let find = || HeaderArgument::all_in(self.tool.input_schema()).unwrap_or_default();
        self.header_arguments.get_or_init(find)
    }
}

impl View {
    pub(crate) fn stand_in(&self, name: &str) -> Option<&Entry> {
        self.stand_ins.iter().find(|it| it.tool.name() == name)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Entry> {
        self.stand_in(name).or_else(|| self.tools.get(name))
    }

    /// The tools that an MCP App may mean by `name`. An app knows only its own server's names.
    pub(crate) fn app_tools(&self, name: &str) -> Vec<&str> {
        let is_meant = |Entry { tool, source, .. }: &Entry| {
            let source = source.as_ref().filter(|it| !it.ui_uris.is_empty());
            // Behind another gateway, the name has that gateway's groups before it.
            let groups = source.and_then(|it| it.own_name(tool).strip_suffix(name));
            groups.is_some_and(|it| it.is_empty() || it.ends_with('.')) && tool.is_visible_to("app")
        };
        let tools = self.tools.iter().filter(|(_, entry)| is_meant(entry));
        tools.map(|(name, _)| name.as_str()).collect()
    }

    pub(crate) fn source(&self, address: &str) -> Option<&Arc<Source>> {
        self.sources.iter().find(|it| it.address == address)
    }

    /// The server whose tools and prompts have names like this one.
    pub(crate) fn source_by_name(&self, name: &str) -> Option<&Arc<Source>> {
        let prefix = |source: &Source| self.options.naming.plain(&format!("{}.", source.address));
        let sources = self.sources.iter();
        let around = sources.filter(|it| name.starts_with(&prefix(it)));
        around.max_by_key(|source| source.address.len())
    }
}
