use mcp_bindgen::Value;

/// One argument of a tool.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Parameter<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

impl<'a> Parameter<'a> {
    /// Its key in the arguments.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What it means, or the empty string.
    pub fn description(&self) -> &'a str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    /// Its JSON Schema. A `$ref` in it points into the tool's input schema.
    pub fn schema(&self) -> &'a Value {
        self.schema
    }

    /// Whether every call must give it.
    pub fn is_required(&self) -> bool {
        self.is_required
    }
}

pub(super) fn all_of(root: &Value) -> Vec<Parameter<'_>> {
    // Some generators leave only a reference at the root, or split it with `allOf`.
    let resolved = |schema| {
        let pointer = Value::get(schema, "$ref")?.as_str()?.strip_prefix('#')?;
        root.pointer(pointer)
    };
    let parts = [root]
        .into_iter()
        .chain(root["allOf"].as_array().into_iter().flatten());
    let parts: Vec<_> = parts
        .flat_map(|part| [Some(part), resolved(part)])
        .flatten()
        .collect();
    let required = parts
        .iter()
        .filter_map(|part| part["required"].as_array())
        .flatten();
    let required: std::collections::HashSet<_> = required.filter_map(Value::as_str).collect();

    let properties = parts
        .iter()
        .filter_map(|part| part["properties"].as_object())
        .flatten();
    let mut parameters: Vec<_> = properties
        .map(|(name, schema)| Parameter {
            name,
            schema,
            is_required: required.contains(name.as_str()),
        })
        .collect();
    parameters.sort_by_key(|parameter| (!parameter.is_required, parameter.name));
    parameters.dedup_by_key(|parameter| parameter.name);
    parameters
}
