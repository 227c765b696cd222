//! The three tools that stand in for all the others in compact mode.

use std::sync::Arc;

use mcp_bindgen::{Map, Value, json};
use serde::Deserialize;

use super::view::Exposed;
use crate::{BoxError, Tool};

pub(super) const INSTRUCTIONS: &str = "Find a tool with search_tools, read its schema with describe_tool, then run it with call_tool.";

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
    arguments: Option<Map<String, Value>>,
}

pub(super) fn tools(exposed: &Arc<Exposed>) -> Vec<Tool> {
    let name = json!({ "type": "string", "description": "A name from search_tools" });
    let [searched, described, called] = [(); 3].map(|()| Arc::clone(exposed));
    vec![
        Tool::local("search_tools", move |input, _| search(Arc::clone(&searched), input))
            .with_description("Finds the tools that fit a task, best first.")
            .with_read_only_hint(true)
            .with_input_schema(json!({
                "type": "object",
                "properties": {
                    "query": { "type": "string", "description": "What you want to do, in plain words" },
                    "limit": { "type": "integer", "minimum": 1, "maximum": MOST_HITS, "default": DEFAULT_HITS },
                },
                "required": ["query"],
            })),
        Tool::local("describe_tool", move |input, _| std::future::ready(describe(&described, &input)))
            .with_description("Gives a tool's whole description and its schemas.")
            .with_read_only_hint(true)
            .with_input_schema(json!({ "type": "object", "properties": { "name": name }, "required": ["name"] })),
        Tool::local("call_tool", move |input: Choice, context| {
            let tool = chosen(&called, &input).cloned();
            async move { Ok(tool?.run(input.arguments.unwrap_or_default(), context).await?) }
        })
        .with_description("Calls a tool, and returns its result.")
        .with_input_schema(json!({
            "type": "object",
            "properties": { "name": name, "arguments": { "type": "object", "description": "As its input schema says" } },
            "required": ["name"],
        })),
    ]
}

async fn search(exposed: Arc<Exposed>, input: Search) -> Result<Value, BoxError> {
    let limit = input.limit.unwrap_or(DEFAULT_HITS).min(MOST_HITS);
    let hits = exposed.catalog.search(&input.query, limit).await?;
    let tools = hits.iter().map(|hit| {
        let summary: String = hit
            .tool()
            .description()
            .trim()
            .chars()
            .take(SUMMARY_CHARS)
            .collect();
        json!({ "name": exposed.name_of(hit.tool()), "description": summary })
    });
    Ok(json!({ "tools": tools.collect::<Vec<_>>() }))
}

fn describe(exposed: &Exposed, input: &Choice) -> Result<Value, BoxError> {
    let mut definition = chosen(exposed, input)?.as_json().clone();
    definition.insert("name".into(), input.name.as_str().into());
    Ok(definition.into())
}

fn chosen<'a>(exposed: &'a Exposed, input: &Choice) -> Result<&'a Tool, BoxError> {
    let unknown = || {
        format!(
            "unknown tool {:?}; search_tools gives the names",
            input.name
        )
        .into()
    };
    exposed.tools.get(&input.name).ok_or_else(unknown)
}
