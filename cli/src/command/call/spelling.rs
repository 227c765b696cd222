//! Keys in JSON arguments that the tool does not name. Most servers ignore them without a word, so a
//! misspelt `dry_run` would make a real change.

use mcp_bindgen_manifest::schema::arms;
use serde_json::Value;

use super::arguments::other_keys;
use crate::similar::{likeness, nearest};

/// A key that is this much like a name which the call lacks is taken for a mistake.
const MISSPELT_LIKENESS: f64 = 0.75;

pub(super) struct UnknownKey {
    pub(super) message: String,
    pub(super) is_misspelt: bool,
}

/// The keys at any depth that a simplified schema neither names nor invites.
pub(super) fn unknown_keys(arguments: &Value, schema: &Value, tool: &str) -> Vec<UnknownKey> {
    let mut found = Vec::new();
    search(arguments, &[schema], tool, "", &mut found);
    found
}

fn search(value: &Value, schemas: &[&Value], tool: &str, path: &str, found: &mut Vec<UnknownKey>) {
    let arms = Vec::from_iter(schemas.iter().flat_map(|schema| arms(schema)));
    if arms.iter().any(|arm| arm.get("type").is_none()) {
        return;
    }
    let of_type = |kind: &'static str| arms.iter().copied().filter(move |arm| arm["type"] == kind);
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        let schemas = of_type("array").map(|list| super::value::item_schema(list, index));
        let path = format!("{path}[{index}]");
        search(item, &Vec::from_iter(schemas), tool, &path, found);
    }
    let object = value.as_object().filter(|_| of_type("object").count() > 0);
    for (key, field) in object.into_iter().flatten() {
        let schemas =
            of_type("object").filter_map(|it| it["properties"].get(key).or(other_keys(it)));
        let schemas = Vec::from_iter(schemas);
        let path = format!("{path}{}{key}", if path.is_empty() { "" } else { "." });
        if !schemas.is_empty() {
            search(field, &schemas, tool, &path, found);
            continue;
        }
        let declared = of_type("object").filter_map(|it| it["properties"].as_object());
        let names = declared.flat_map(|it| it.keys()).map(String::as_str);
        let absent = Vec::from_iter(names.filter(|name| value.get(name).is_none()));
        found.push(UnknownKey {
            is_misspelt: (absent.iter()).any(|name| likeness(key, name) >= MISSPELT_LIKENESS),
            message: format!(
                "{tool} has no argument named {path:?}{}",
                nearest(key, absent)
            ),
        });
    }
}
