use serde_json::Value;

use crate::listed::listed;

listed! {
    /// One tool, whole, as its server described it.
    Tool, "tools/list", "name"
}

impl Tool {
    /// The name to call it by.
    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.text("title")
            .or_else(|| self.annotation("title")?.as_str())
    }

    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> Option<&Value> {
        self.schema("inputSchema")
    }

    /// The JSON Schema of its structured result.
    pub fn output_schema(&self) -> Option<&Value> {
        self.schema("outputSchema")
    }

    /// Whether the server says that the tool changes nothing.
    pub fn read_only_hint(&self) -> Option<bool> {
        self.annotation("readOnlyHint")?.as_bool()
    }

    /// Whether the server says that the tool may destroy data.
    pub fn destructive_hint(&self) -> Option<bool> {
        self.annotation("destructiveHint")?.as_bool()
    }

    /// Whether the server says that repeating a call has no further effect.
    pub fn idempotent_hint(&self) -> Option<bool> {
        self.annotation("idempotentHint")?.as_bool()
    }

    /// Whether the server says that the tool reaches beyond its own data.
    pub fn open_world_hint(&self) -> Option<bool> {
        self.annotation("openWorldHint")?.as_bool()
    }

    /// Whether an argument is marked `x-mcp-header`, and so travels in an HTTP header too.
    pub fn has_header_arguments(&self) -> bool {
        fn marked(schema: &Value) -> bool {
            let properties = schema.get("properties").and_then(Value::as_object);
            schema.get("x-mcp-header").is_some()
                || properties.is_some_and(|properties| properties.values().any(marked))
        }
        self.input_schema().is_some_and(marked)
    }

    pub(crate) fn sort_keys(&mut self) {
        self.fields.sort_keys();
        self.fields.values_mut().for_each(Value::sort_all_objects);
    }

    fn schema(&self, key: &str) -> Option<&Value> {
        self.fields.get(key).filter(|schema| !schema.is_null())
    }

    fn annotation(&self, key: &str) -> Option<&Value> {
        self.fields.get("annotations")?.get(key)
    }
}
