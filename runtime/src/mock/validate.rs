//! Checks arguments against a tool's input schema, read as tolerantly as the generator reads it.

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use crate::Tool;

pub(super) struct Check(Vec<Validator>);

impl Check {
    /// A schema that no validator takes whole, such as one with a remote `$ref` or a pattern in
    /// another dialect, is checked in those parts that one does take.
    pub(super) fn new(tool: &Tool) -> Self {
        let mut schema = tool.input_schema().cloned().unwrap_or(Value::Bool(true));
        repair(&mut schema);
        Self(match compile(&schema) {
            Some(whole) => vec![whole],
            None => parts(&schema).iter().filter_map(compile).collect(),
        })
    }

    pub(super) fn faults(&self, arguments: &Value) -> Vec<String> {
        let errors = self.0.iter().flat_map(|it| it.iter_errors(arguments));
        let described = errors.map(|error| match error.instance_path().as_str() {
            "" => error.to_string(),
            path => format!("at `{path}`: {error}"),
        });
        described.collect()
    }
}

fn compile(schema: &Value) -> Option<Validator> {
    let options = jsonschema::options().offline();
    let options = options.should_validate_formats(false);
    let build = |draft| options.clone().with_draft(draft).build(schema).ok();
    // Servers write one dialect's keywords under another's name, or under none.
    let drafts = [jsonschema::Draft::Draft202012, jsonschema::Draft::Draft7];
    drafts.into_iter().find_map(build)
}

fn parts(schema: &Value) -> Vec<Value> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let parts = properties.map(|(key, property)| {
        let mut part = json!({ "properties": { key: property } });
        for key in ["$defs", "definitions"] {
            if let Some(definitions) = schema.get(key) {
                part[key] = definitions.clone();
            }
        }
        part
    });
    let required = json!({ "required": schema["required"] });
    parts.chain([required]).collect()
}

fn repair(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(repair),
        Value::Object(keywords) => {
            keywords.retain(|key, value| match key.as_str() {
                "required" => value.is_array(),
                "enum" => value.as_array().is_some_and(|values| !values.is_empty()),
                _ => true,
            });
            for (key, value) in keywords.iter_mut() {
                match (key.as_str(), value) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    (
                        "properties" | "patternProperties" | "$defs" | "definitions",
                        Value::Object(by_name),
                    ) => by_name.values_mut().for_each(repair),
                    (_, value) => repair(value),
                }
            }
            admit_null(keywords);
        }
        _ => {}
    }
}

/// Makes every spelling of nullable one that JSON Schema knows.
fn admit_null(keywords: &mut Map<String, Value>) {
    let lists = |key: &str, item: Value| {
        let items = keywords.get(key).and_then(Value::as_array);
        items.is_some_and(|items| items.contains(&item))
    };
    let is_marked = |key: &str| keywords.get(key) == Some(&Value::Bool(true));
    let is_marked = is_marked("nullable") || is_marked("x-nullable");
    if !(is_marked || lists("type", "null".into()) || lists("enum", Value::Null)) {
        return;
    }
    // These move under a condition. The rest stay, since a `$ref` may point into them.
    let exclusive = ["type", "enum", "const", "$ref", "allOf", "anyOf", "oneOf"];
    let moved = exclusive.map(|key| keywords.remove_entry(key));
    let moved: Map<_, _> = moved.into_iter().flatten().collect();
    let unless_null = json!({ "if": { "type": "null" }, "else": moved });
    keywords.insert("allOf".into(), json!([unless_null]));
}
