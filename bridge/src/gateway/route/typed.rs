//! The types that a typed gateway gives to tools that answer in text.

use std::sync::Arc;

use mcp_bindgen::{Reply, Value, json};

use crate::registry::{Mounted, ResultReader};

pub(crate) struct ResultType {
    read: ResultReader,
    /// A legacy client takes only an object, so any other value goes under `result`.
    is_boxed: bool,
}

impl ResultType {
    /// The type of the tool that `server` knows as `name`, with its output schema.
    pub(crate) fn of(server: &Mounted, name: &str) -> Option<(Self, Value)> {
        let (mut schema, read) = match server.options.result_types.get(name) {
            Some((schema, read)) => (Value::clone(schema), Arc::clone(read)),
            None => (
                server.connection.template_schema(name)?,
                Arc::new(by_template) as _,
            ),
        };
        let is_boxed = schema["type"] != "object";
        if is_boxed {
            // References start at the root.
            let definitions = schema
                .as_object_mut()
                .and_then(|it| it.shift_remove("$defs"));
            schema = json!({ "type": "object", "properties": { "result": schema }, "required": ["result"] });
            if let Some(definitions) = definitions {
                schema["$defs"] = definitions;
            }
        }
        Some((Self { read, is_boxed }, schema))
    }

    /// The text of the reply's structured content, or why it does not fit.
    pub(crate) fn read(&self, reply: &Reply) -> Result<String, String> {
        let json = (self.read)(reply)?;
        Ok(match self.is_boxed {
            true => format!(r#"{{"result":{json}}}"#),
            false => json,
        })
    }
}

fn by_template(reply: &Reply) -> Result<String, String> {
    let json = reply.templated_json().ok_or("the tool has no template")?;
    json.map_err(|error| error.message().to_owned())
}
