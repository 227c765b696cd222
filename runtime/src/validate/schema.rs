//! Checks arguments against a tool's input schema, read as tolerantly as the generator reads it.

use jsonschema::Validator;
use mcp_bindgen_manifest::schema::standardize;
use serde_json::{Value, json};

use crate::Tool;

/// How many faults of each kind an error lists.
pub(super) const MAX_FAULTS: usize = 20;

const QUOTED_BYTES: usize = 24;

#[derive(Debug)]
pub(crate) struct SchemaCheck {
    validators: Vec<Validator>,
    /// As plain JSON Schema 2020-12.
    pub(super) schema: Value,
}

impl SchemaCheck {
    /// A schema that no validator takes whole, such as one with a pattern in another dialect,
    /// is checked in those parts that one does take.
    pub(crate) fn new(tool: &Tool) -> Self {
        let schema = standardize(tool.input_schema().unwrap_or(&Value::Bool(true)));
        let validators = match compile(&schema) {
            Some(whole) => vec![whole],
            None => parts(&schema).iter().filter_map(compile).collect(),
        };
        Self { validators, schema }
    }

    pub(crate) fn faults(&self, arguments: &Value) -> Vec<String> {
        let errors = self
            .validators
            .iter()
            .flat_map(|it| it.iter_errors(arguments));
        let described = errors.take(MAX_FAULTS).map(|error| {
            // The value is quoted only if it is short, and so neither a document nor a key.
            let text = match error.instance().to_string().len() <= QUOTED_BYTES {
                true => error.to_string(),
                false => error.masked_with("the value").to_string(),
            };
            at(error.instance_path().as_str(), text)
        });
        described.collect()
    }
}

pub(super) fn at(path: &str, fault: String) -> String {
    match path {
        "" => fault,
        path => format!("at `{path}`: {fault}"),
    }
}

fn compile(schema: &Value) -> Option<Validator> {
    let options = jsonschema::options().offline();
    let options = options.should_validate_formats(false);
    options
        .with_draft(jsonschema::Draft::Draft202012)
        .build(schema)
        .ok()
}

fn parts(schema: &Value) -> Vec<Value> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let parts = properties.map(|(key, property)| {
        let mut part = json!({ "properties": { key: property } });
        if let Some(definitions) = schema.get("$defs") {
            part["$defs"] = definitions.clone();
        }
        part
    });
    let required = json!({ "required": schema["required"] });
    parts.chain([required]).collect()
}
