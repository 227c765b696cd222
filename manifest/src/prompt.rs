use serde_json::{Map, Value};

use crate::listed::listed;

listed! {
    /// One prompt, whole, as its server described it.
    Prompt, "prompts/list", "name"
}

/// One argument of a [`Prompt`]. Its value is always text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PromptArgument<'a> {
    fields: &'a Map<String, Value>,
}

impl Prompt {
    /// The name to get it by.
    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.text("title")
    }

    /// Its arguments, in the server's order. Of two with one name, the first is kept.
    pub fn arguments(&self) -> Vec<PromptArgument<'_>> {
        let listed = self.fields.get("arguments").and_then(Value::as_array);
        let objects = listed.into_iter().flatten().filter_map(Value::as_object);
        let mut seen = std::collections::HashSet::new();
        objects
            .filter(|fields| text(fields, "name").is_some_and(|name| seen.insert(name)))
            .map(|fields| PromptArgument { fields })
            .collect()
    }
}

impl<'a> PromptArgument<'a> {
    /// Every key that the server sent, unknown ones too.
    pub fn as_json(&self) -> &'a Map<String, Value> {
        self.fields
    }

    /// The name to send it under.
    pub fn name(&self) -> &'a str {
        text(self.fields, "name").unwrap_or_default()
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&'a str> {
        text(self.fields, "title")
    }

    /// What it means, in the server's words.
    pub fn description(&self) -> Option<&'a str> {
        text(self.fields, "description")
    }

    /// Whether the prompt needs it.
    pub fn is_required(&self) -> bool {
        self.fields.get("required") == Some(&Value::Bool(true))
    }
}

fn text<'a>(fields: &'a Map<String, Value>, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str()
}
