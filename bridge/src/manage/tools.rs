//! The management tools, as a model sees them.

use std::sync::Arc;

use mcp_bindgen::{Error, Value, json};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::management::{GROUP, Management};
use super::manager::Manager;
use crate::{BoxError, Registry, Tool};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    query: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

/// Mounts the saved servers, and gives the tools.
#[inline]
pub(crate) fn start(rules: Management, registry: Registry) -> Result<Vec<Tool>, Error> {
    let manager = &Manager::start(rules, registry)?;
    let text = |description: &str| json!({ "type": "string", "description": description });
    let place = json!({
        "url": text("A remote server's address"),
        "transport": { "type": "string", "enum": ["http", "sse"], "default": "http" },
        "headers": { "type": "object", "additionalProperties": { "type": "string" } },
        "command": text("A local server's program"),
        "args": { "type": "array", "items": { "type": "string" } },
    });
    let mut named_place = place.clone();
    named_place["name"] = text("The group that its tools will be in");
    named_place["description"] = text("What it is for");

    Ok(vec![
        tool(manager, "search_servers", |manager, input: Query| async move { manager.search(&input.query).await })
            .with_description("Searches the MCP Registry for servers, by words in their names.")
            .with_input_schema(schema(json!({ "query": text("Such as `weather`") }), &["query"]))
            .with_read_only_hint(true),
        tool(manager, "validate_server", |manager, wanted| async move { manager.validate(wanted).await })
            .with_description("Connects to a URL or starts a command, and says whether it is an MCP server. Adds nothing.")
            .with_input_schema(schema(place, &[]))
            .with_destructive_hint(false),
        tool(manager, "add_server", |manager, wanted| async move { manager.add(wanted).await })
            .with_description("Adds a remote or local server's tools to this gateway. list_servers says which are allowed.")
            .with_input_schema(schema(named_place, &["name"]))
            .with_destructive_hint(false),
        tool(manager, "remove_server", |manager, input: Named| async move { manager.remove(&input.name) })
            .with_description("Removes a server that add_server added.")
            .with_input_schema(schema(json!({ "name": text("The name that it was added with") }), &["name"]))
            .with_destructive_hint(true),
        tool(manager, "list_servers", |manager, _: Value| async move { Ok(manager.list()) })
            .with_description("Lists the servers that were added, and the hosts and command lines that may be.")
            .with_read_only_hint(true),
    ])
}

fn tool<A, F>(manager: &Arc<Manager>, name: &str, run: fn(Arc<Manager>, A) -> F) -> Tool
where
    A: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<Value, BoxError>> + Send + 'static,
{
    let manager = Arc::clone(manager);
    Tool::function(name, move |input, _| run(Arc::clone(&manager), input))
        .with_category(GROUP)
        .within(GROUP)
}

fn schema(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}
