use mcp_bindgen::Value;
use mcp_bindgen_manifest::schema::{Expander, Focus, Properties};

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
    let whole = Expander::new(root, Focus::Types).conjunction(&[root]);
    let properties = Properties::of(&whole.parts);
    let parameters = properties
        .declared
        .into_iter()
        .map(|(name, schemas)| Parameter {
            name,
            schema: schemas[0],
            is_required: properties.required.contains(name),
        });
    let mut parameters = Vec::from_iter(parameters);
    parameters.sort_by_key(|parameter| !parameter.is_required);
    parameters
}
