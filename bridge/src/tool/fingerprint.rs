//! A name for a tool's contract. Users store these, so what is hashed must never change.

use mcp_bindgen::{Value, json};
use sha2::{Digest, Sha256};

use super::Tool;

/// A new way to hash would get a new prefix. No name that a user chooses has a colon.
pub(crate) const FINGERPRINT_PREFIX: &str = "fp1:";

const WORDING: [&str; 6] = [
    "description",
    "title",
    "examples",
    "example",
    "$comment",
    "$schema",
];

impl Tool {
    /// A hash of its contract: its name, schemas and hints, without their wording or key order.
    ///
    /// It is `fp1:` and 32 hex digits, and a [`Registry`](crate::Registry) takes it as an address.
    pub fn fingerprint(&self) -> String {
        let contract = json!([
            self.name(),
            without_wording(self.input_schema()),
            self.output_schema().map(without_wording),
            self.read_only_hint(),
            self.destructive_hint(),
            self.idempotent_hint(),
            self.open_world_hint(),
        ]);
        let digest = Sha256::digest(sorted(contract).to_string());
        format!("{FINGERPRINT_PREFIX}{digest:.32x}")
    }
}

fn sorted(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}

/// A property that is named `title`, or a default that has such a key, is no wording.
fn without_wording(schema: &Value) -> Value {
    let keywords = match schema {
        Value::Array(schemas) => return schemas.iter().map(without_wording).collect(),
        Value::Object(keywords) => keywords.iter(),
        other => return other.clone(),
    };
    let kept = keywords.filter(|(keyword, _)| !WORDING.contains(&keyword.as_str()));
    let rewritten = kept.map(|(keyword, value)| {
        let value = match (keyword.as_str(), value) {
            ("const" | "default", _) => value.clone(),
            ("enum" | "required" | "type", Value::Array(set)) => {
                let mut set = Vec::from_iter(set.iter().cloned().map(sorted));
                set.sort_by_cached_key(Value::to_string);
                set.into()
            }
            (
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependencies"
                | "dependentRequired" | "dependentSchemas",
                Value::Object(named),
            ) => (named.iter().map(|(name, it)| (name, without_wording(it)))).collect(),
            _ => without_wording(value),
        };
        (keyword, value)
    });
    rewritten.collect()
}
