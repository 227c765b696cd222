//! The tools that a model is shown. The list holds for a whole conversation, since a change to it
//! voids the provider's prompt cache and the signatures of earlier reasoning.

use std::fmt;

use mcp_bindgen::{Error, Reply, Value, json};

use super::call::{checked, parsed};
use super::inventory::{Inventory, Item};
use super::provider::{Provider, ToolCall};
use crate::Tool;

/// The most tools that one of the model's searches shows.
const FOUND_PER_SEARCH: usize = 8;

pub(super) struct Offer {
    pub(super) provider: Provider,
    pub(super) definitions: Vec<Value>,
    /// Present if only some of the tools are shown.
    finder: Option<Finder>,
}

/// The two tools through which a model reaches the others. Only their definitions are used.
struct Finder {
    search: Item,
    call: Item,
}

/// What a model's call asks for.
#[derive(Clone, PartialEq)]
pub(super) struct Wanted {
    pub(super) name: String,
    pub(super) arguments: Value,
}

impl Offer {
    /// All tools if there are at most `max_tools`, or else the finder and those that fit `request`.
    pub(super) async fn new(
        all: &Inventory,
        provider: Provider,
        max_tools: usize,
        request: &str,
    ) -> Result<Self, Error> {
        let (finder, shown) = match all.items().len() <= max_tools.min(provider.max_tools()) {
            true => (None, Vec::from_iter(all.items())),
            false => {
                let room = max_tools.min(provider.max_tools() - 2);
                (Some(Finder::new(all)), all.search(request, room).await?)
            }
        };
        let own = finder.iter().flat_map(|it| [&it.search, &it.call]);
        let definitions = provider.tools(own.chain(shown).map(Item::definition));
        Ok(Self {
            provider,
            definitions,
            finder,
        })
    }

    /// A well-formed call of the generic tool stands for the call inside it.
    pub(super) fn wanted(&self, call: &ToolCall) -> Wanted {
        let as_object = |given: &Value| parsed(given).unwrap_or_else(|_| given.clone());
        let arguments = as_object(&call.arguments);
        let is_generic =
            |it: &Finder| it.call.name == call.name && checked(&it.call, &arguments).is_ok();
        match arguments["name"].as_str() {
            Some(name) if self.finder.as_ref().is_some_and(is_generic) => Wanted {
                name: name.to_owned(),
                arguments: as_object(&arguments["arguments"]),
            },
            _ => Wanted {
                name: call.name.clone(),
                arguments,
            },
        }
    }

    /// The outcome, if the call is a search or a faulty use of the generic tool.
    pub(super) async fn answer(
        &self,
        all: &Inventory,
        wanted: &Wanted,
        max_bytes: usize,
    ) -> Option<Result<Reply, Error>> {
        let finder = self.finder.as_ref()?;
        if wanted.name == finder.search.name {
            return Some(finder.search(all, &wanted.arguments, max_bytes).await);
        }
        let fault =
            (wanted.name == finder.call.name).then(|| checked(&finder.call, &wanted.arguments));
        fault?.err().map(Err)
    }
}

impl Finder {
    fn new(all: &Inventory) -> Self {
        let unused = |name: &str| {
            let mut name = name.to_owned();
            while all.item(&name).is_some() {
                name.push('_');
            }
            name
        };
        let (search, call) = (unused("search_tools"), unused("call_tool"));
        let item = |name: &str, description: String, properties: Value, required: &str| {
            let schema =
                json!({ "type": "object", "properties": properties, "required": [required] });
            let tool = Tool::function(name, |_: Value, _| async { Ok(()) });
            Item::new(
                name.to_owned(),
                tool.with_description(description).with_input_schema(schema),
            )
        };
        let text = |description: &str| json!({ "type": "string", "description": description });
        // A model that is held to the schema could put nothing in an object with no properties.
        let arguments = json!({ "type": ["object", "string", "null"], "description": "As the tool's input schema says: an object, or its JSON text" });
        Self {
            search: item(
                &search,
                format!(
                    "Finds more tools, which you can then run with {call}. Use it when none of your tools fits a step of the task."
                ),
                json!({ "query": text("What you want to do, in a few words") }),
                "query",
            ),
            call: item(
                &call,
                format!("Runs a tool that {search} found."),
                json!({ "name": text("The tool's name"), "arguments": arguments }),
                "name",
            ),
        }
    }

    /// It shows fewer tools rather than half a schema.
    async fn search(
        &self,
        all: &Inventory,
        given: &Value,
        max_bytes: usize,
    ) -> Result<Reply, Error> {
        let arguments = checked(&self.search, given)?;
        let query = arguments["query"].as_str().unwrap_or_default();
        let found = all.search(query, FOUND_PER_SEARCH).await?;
        if found.is_empty() {
            return Ok(Reply::from_text("No tool was found. Try other words."));
        }
        let mut text = format!("Run any of these with {}:", self.call.name);
        for (place, tool) in found.into_iter().map(Item::definition).enumerate() {
            let line = json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema });
            let line = format!("\n{line}");
            if place == 0 || text.len() + line.len() <= max_bytes {
                text += &line;
            }
        }
        Ok(Reply::from_text(text))
    }
}

impl fmt::Debug for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offer")
            .field("provider", &self.provider)
            .finish_non_exhaustive()
    }
}
