//! Finds the keys that a schema neither names nor invites.
//!
//! JSON Schema admits them unless it says otherwise, and a server then ignores a misspelt argument.

use std::ptr;

use serde_json::Value;

use super::schema::{MAX_FAULTS, at};

/// How alike two names must be for one to be suggested for the other.
const LEAST_LIKENESS: f64 = 0.6;

const NAMES_LISTED: usize = 12;

/// `schema` is in the standard form, whose references all point into its own `$defs`.
pub(super) fn unknown_keys(schema: &Value, arguments: &Value) -> Vec<String> {
    let mut search = Search {
        root: schema,
        faults: Vec::new(),
    };
    search.visit(&[schema], arguments, "");
    search.faults
}

struct Search<'a> {
    root: &'a Value,
    faults: Vec<String>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, schemas: &[&'a Value], value: &Value, path: &str) {
        if !(value.is_object() || value.is_array()) || schemas.is_empty() {
            return;
        }
        let mut parts = Vec::new();
        schemas.iter().for_each(|it| self.gather(it, &mut parts));
        // One alternative that says nothing of its members admits any.
        if parts.iter().any(|part| admits_anything(part, value)) && !path.is_empty() {
            return;
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            let of_item = |part: &&'a Value| part["prefixItems"].get(index).or(part.get("items"));
            let schemas = Vec::from_iter(parts.iter().filter_map(of_item));
            self.visit(&schemas, item, &format!("{path}/{index}"));
        }
        let is_open = parts.iter().any(|part| invites_other_keys(part))
            || parts.iter().all(|part| part.get("properties").is_none());
        for (key, member) in value.as_object().into_iter().flatten() {
            let mut schemas =
                Vec::from_iter(parts.iter().filter_map(|it| it["properties"].get(key)));
            let is_required = |part: &&Value| list(&part["required"]).any(|name| name == key);
            if schemas.is_empty() {
                if !is_open && !parts.iter().any(is_required) && self.faults.len() < MAX_FAULTS {
                    self.faults.push(at(path, unknown(key, &parts)));
                }
                schemas.extend(parts.iter().filter_map(|it| it.get("additionalProperties")));
            }
            self.visit(&schemas, member, &format!("{path}/{key}"));
        }
    }

    /// Adds a schema, and all those that it refers to or is combined from.
    fn gather(&self, schema: &'a Value, parts: &mut Vec<&'a Value>) {
        if parts.iter().any(|part| ptr::eq(*part, schema)) {
            return;
        }
        parts.push(schema);
        for inner in inner_schemas(schema, self.root) {
            self.gather(inner, parts);
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn inner_schemas<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let reference = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
    let mut inner = Vec::from_iter(reference.and_then(|pointer| root.pointer(pointer)));
    inner.extend(
        ["allOf", "anyOf", "oneOf"]
            .iter()
            .flat_map(|key| list(&schema[key])),
    );
    inner.extend(["then", "else"].iter().filter_map(|key| schema.get(key)));
    let dependent = schema["dependentSchemas"].as_object();
    inner.extend(dependent.into_iter().flat_map(|it| it.values()));
    inner
}

/// Whether this is a bare `object`, as servers write for a map that takes whatever it is given.
fn admits_anything(part: &Value, value: &Value) -> bool {
    let is_object = part["type"] == "object" || list(&part["type"]).any(|it| it == "object");
    let has_names = part["properties"]
        .as_object()
        .is_some_and(|it| !it.is_empty());
    let says_more = ["$ref", "allOf", "anyOf", "oneOf", "additionalProperties"];
    value.is_object()
        && is_object
        && !has_names
        && says_more.iter().all(|key| part.get(key).is_none())
}

fn invites_other_keys(part: &Value) -> bool {
    let invitations = [
        "additionalProperties",
        "unevaluatedProperties",
        "patternProperties",
        "propertyNames",
    ];
    (invitations.iter()).any(|key| part.get(key).is_some_and(|it| it != false))
}

fn unknown(key: &str, parts: &[&Value]) -> String {
    let properties = parts.iter().filter_map(|it| it["properties"].as_object());
    let names = Vec::from_iter(properties.flat_map(|it| it.keys()));
    let likeness = |name: &str| strsim::jaro_winkler(&key.to_lowercase(), &name.to_lowercase());
    let nearest = names
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let remedy = match nearest {
        None => "it takes no keys".to_owned(),
        Some(name) if likeness(name) >= LEAST_LIKENESS || names.len() > NAMES_LISTED => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("it takes {names:?}"),
    };
    format!("`{key}` is not a key that the schema names ({remedy})")
}
