use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::schema::{arms, simplify_output};
use crate::text::Reading;
use crate::{Prompt, ResourceTemplate, Tool};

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

/// A server's identity, instructions, tools, prompts and resource templates, and the result types
/// learned for its tools.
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
    prompts: Option<Vec<Prompt>>,
    resource_templates: Option<Vec<ResourceTemplate>>,
}

impl Manifest {
    /// A manifest of these tools. Of two with one name, the first is kept.
    pub fn new(mut tools: Vec<Tool>) -> Self {
        tools.sort_by(|a, b| a.name().cmp(b.name()));
        tools.dedup_by(|a, b| a.name() == b.name());
        // Neither generated code nor drift may depend on the order in which keys were written.
        tools.iter_mut().for_each(Tool::sort_keys);
        Self {
            tools,
            ..Self::default()
        }
    }

    /// Records the server's prompts. Of two with one name, the first is kept.
    pub fn with_prompts(mut self, mut prompts: Vec<Prompt>) -> Self {
        prompts.sort_by(|a, b| a.name().cmp(b.name()));
        prompts.dedup_by(|a, b| a.name() == b.name());
        self.prompts = Some(prompts);
        self
    }

    /// Records the server's resource templates. Of two with one name and template, the first is kept.
    pub fn with_resource_templates(mut self, mut templates: Vec<ResourceTemplate>) -> Self {
        fn key(template: &ResourceTemplate) -> (&str, &str) {
            (template.name(), template.uri_template())
        }
        templates.sort_by(|a, b| key(a).cmp(&key(b)));
        templates.dedup_by(|a, b| key(a) == key(b));
        self.resource_templates = Some(templates);
        self
    }

    /// Takes from `stored` the prompts and templates that this one did not record.
    ///
    /// A list that `stored` did not record stays unrecorded, unless `may_add` and it has entries.
    #[doc(hidden)]
    pub fn reconcile_lists(&mut self, stored: &Self, may_add: bool) {
        fn reconcile<T: Clone>(live: &mut Option<Vec<T>>, stored: &Option<Vec<T>>, may_add: bool) {
            match (&live, stored) {
                (None, _) => live.clone_from(stored),
                (Some(list), None) if list.is_empty() || !may_add => *live = None,
                _ => {}
            }
        }
        reconcile(&mut self.prompts, &stored.prompts, may_add);
        reconcile(
            &mut self.resource_templates,
            &stored.resource_templates,
            may_add,
        );
    }

    /// The prompts, sorted by name. `None` if they were not recorded, which says nothing of the server.
    pub fn prompts(&self) -> Option<&[Prompt]> {
        self.prompts.as_deref()
    }

    /// The prompt of this name.
    pub fn prompt(&self, name: &str) -> Option<&Prompt> {
        let prompts = self.prompts()?;
        let index = prompts.binary_search_by(|prompt| prompt.name().cmp(name));
        prompts.get(index.ok()?)
    }

    /// The resource templates, sorted by name. `None` if they were not recorded.
    pub fn resource_templates(&self) -> Option<&[ResourceTemplate]> {
        self.resource_templates.as_deref()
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

    /// The schema of a tool's result: a learned one where the server's own leaves the result open,
    /// or else the server's.
    pub fn output_schema<'a>(&'a self, tool: &'a Tool) -> Option<&'a Value> {
        let learned = self.learned.get(tool.name());
        learned
            .filter(|learned| tool.is_refined_by(learned))
            .or(tool.output_schema())
    }

    /// The same, unless `reading` says how the tool's text is read.
    #[doc(hidden)]
    pub fn result_schema<'a>(
        &'a self,
        tool: &'a Tool,
        reading: Option<&Reading>,
    ) -> Option<Cow<'a, Value>> {
        let known = self.output_schema(tool);
        let Some(reading) = reading else {
            return known.map(Cow::Borrowed);
        };
        // Where `empty` stands alone, the manifest may know the items of the other replies.
        let known = known.filter(|_| !reading.has_template());
        let known = known.map(simplify_output).unwrap_or_default();
        let list = arms(&known).iter().find(|arm| arm["type"] == "array");
        let output = list.cloned().unwrap_or_else(|| reading.schema());
        // In a box, a record whose only slot is `result` is not taken for one.
        let boxed =
            json!({ "properties": { "result": output }, "required": ["result"], "type": "object" });
        Some(Cow::Owned(boxed))
    }
}
