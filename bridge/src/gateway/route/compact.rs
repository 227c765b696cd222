//! The tools that stand in for all the others in compact mode.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcp_bindgen::{Map, Value, json};
use serde::Deserialize;

use super::view::View;
use crate::registry::Catalog;
use crate::{BoxError, Tool};

pub(crate) const INSTRUCTIONS: &str = "Find a tool with search_tools, read its schema with describe_tool, then run it with call_tool. Run one that is marked read-only with call_read_only_tool.";

const CALL: &str = "call_tool";
const CALL_READ_ONLY: &str = "call_read_only_tool";

const DEFAULT_HITS: usize = 8;
const MOST_HITS: usize = 50;
const SUMMARY_CHARS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    name: String,
    #[serde(rename = "arguments")]
    _arguments: Option<Map<String, Value>>,
}

/// The tools that a model may find.
struct Findable {
    catalog: Catalog,
    by_name: BTreeMap<String, Tool>,
    /// By address.
    names: HashMap<String, String>,
}

/// The name of the tool that a well-formed call of one of the two calling tools asks for.
pub(crate) fn wanted<'a>(name: &str, arguments: &'a Map<String, Value>) -> Option<&'a str> {
    let is_well_formed = arguments.iter().all(|(key, value)| {
        key == "name" || (key == "arguments" && (value.is_object() || value.is_null()))
    });
    let is_a_call = matches!(name, CALL | CALL_READ_ONLY) && is_well_formed;
    arguments.get("name").filter(|_| is_a_call)?.as_str()
}

/// Whether the calling tool with this name may call `tool`.
pub(crate) fn reaches(name: &str, tool: &Tool) -> bool {
    tool.is_for_models() && (name == CALL || tool.read_only_hint() == Some(true))
}

pub(crate) fn tools(view: &View, is_read_only: bool) -> Vec<Tool> {
    let tools = view.tools.iter().filter(|(_, it)| it.tool.is_for_models());
    let by_name = BTreeMap::from_iter(tools.map(|(name, it)| (name.clone(), it.tool.clone())));
    let findable = Arc::new(Findable {
        catalog: Catalog::new(
            by_name.values().cloned().collect(),
            view.options.registry.indexer(),
        ),
        names: by_name
            .iter()
            .map(|(name, it)| (it.address().to_owned(), name.clone()))
            .collect(),
        by_name,
    });
    let name = json!({ "type": "string", "description": "A name from search_tools" });
    let arguments = json!({ "type": "object", "description": "As its input schema says" });
    let query = json!({ "type": "string", "description": "What you want to do, in plain words" });
    let limit =
        json!({ "type": "integer", "minimum": 1, "maximum": MOST_HITS, "default": DEFAULT_HITS });
    let schema = |properties, required| json!({ "type": "object", "properties": properties, "required": [required] });
    // A call that can be made goes straight to its tool, so these only say what is wrong.
    let calling = |own_name, description| {
        let findable = Arc::clone(&findable);
        Tool::function(own_name, move |input, _| {
            std::future::ready(findable.refuse(&input))
        })
        .with_description(description)
        .with_input_schema(schema(
            json!({ "name": name, "arguments": arguments }),
            "name",
        ))
    };
    let mut call = calling(CALL, "Calls a tool, and returns its result.");
    if is_read_only {
        call = call.with_read_only_hint(true);
    }
    let (searched, described) = (Arc::clone(&findable), Arc::clone(&findable));
    vec![
        Tool::function("search_tools", move |input, _| {
            Arc::clone(&searched).search(input)
        })
        .with_description(format!(
            "Finds the tools that fit a task, best first.{}",
            servers(view)
        ))
        .with_read_only_hint(true)
        .with_input_schema(schema(json!({ "query": query, "limit": limit }), "query")),
        Tool::function("describe_tool", move |input, _| {
            std::future::ready(described.describe(&input))
        })
        .with_description("Gives a tool's whole description and its schemas.")
        .with_read_only_hint(true)
        .with_input_schema(schema(json!({ "name": name }), "name")),
        call,
        calling(
            CALL_READ_ONLY,
            "Calls a tool that is marked read-only, and refuses any other.",
        )
        .with_read_only_hint(true),
    ]
}

/// Tells a model what there is to search for. Descriptions are the operator's, never a server's.
fn servers(view: &View) -> String {
    let mut groups = BTreeMap::new();
    let with_tools = view.tools.values().filter_map(|it| it.source.as_ref());
    for source in (view.sources.iter().filter(|it| it.is_whole)).chain(with_tools) {
        groups.insert(
            &*source.address,
            source.server.options.description.as_deref(),
        );
    }
    let local = view.tools.values().filter(|entry| entry.source.is_none());
    groups.extend(local.filter_map(|it| Some((it.tool.address().split_once('.')?.0, None))));
    let described = groups
        .into_iter()
        .map(|(name, description)| match description {
            Some(description) => format!("{name} ({})", summary(description)),
            None => name.to_owned(),
        });
    match Vec::from_iter(described).join(", ") {
        none if none.is_empty() => none,
        servers => format!(" They come from these servers: {servers}."),
    }
}

fn summary(text: &str) -> String {
    text.trim().chars().take(SUMMARY_CHARS).collect()
}

impl Findable {
    async fn search(self: Arc<Self>, input: Search) -> Result<Value, BoxError> {
        let limit = input.limit.unwrap_or(DEFAULT_HITS).min(MOST_HITS);
        let hits = self.catalog.search(&input.query, limit).await?;
        let tools = hits.iter().map(|hit| {
            let (tool, name) = (hit.tool(), self.names.get(hit.tool().address()));
            let mut found = json!({ "name": name, "description": summary(tool.description()) });
            if tool.read_only_hint() == Some(true) {
                found["readOnly"] = true.into();
            }
            found
        });
        Ok(json!({ "tools": Vec::from_iter(tools) }))
    }

    fn describe(&self, input: &Choice) -> Result<Value, BoxError> {
        let mut definition = self.chosen(input)?.as_json().clone();
        definition.insert("name".into(), input.name.as_str().into());
        Ok(definition.into())
    }

    fn refuse(&self, input: &Choice) -> Result<(), BoxError> {
        self.chosen(input)?;
        Err(format!("{:?} is not marked read-only; use {CALL}", input.name).into())
    }

    fn chosen(&self, Choice { name, .. }: &Choice) -> Result<&Tool, BoxError> {
        let unknown = || format!("unknown tool {name:?}; search_tools gives the names").into();
        self.by_name.get(name).ok_or_else(unknown)
    }
}
