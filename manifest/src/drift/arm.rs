//! One alternative of a schema, in the terms that comparing needs.

use std::collections::BTreeMap;

use serde_json::Value;

use super::json::canonical;
use crate::schema::{self, Addresses, Alternative, Items, Json};

/// A set of JSON types.
pub(super) type Types = u8;
pub(super) const STRING: Types = 1;
pub(super) const INTEGER: Types = 2;
pub(super) const NUMBER: Types = INTEGER | 4;
pub(super) const BOOLEAN: Types = 8;
pub(super) const ARRAY: Types = 16;
pub(super) const OBJECT: Types = 32;
pub(super) const NULL: Types = 64;
pub(super) const ANY: Types = 127;

const NAMES: [(Types, &str); 7] = [
    (STRING, "string"),
    (NUMBER, "number"),
    (INTEGER, "integer"),
    (BOOLEAN, "boolean"),
    (ARRAY, "array"),
    (OBJECT, "object"),
    (NULL, "null"),
];

/// Such as `string or null`.
pub(super) fn type_name(mut types: Types) -> String {
    match types {
        0 => return "nothing".into(),
        ANY => return "any".into(),
        _ => {}
    }
    let mut names = Vec::new();
    for (bits, name) in NAMES {
        if types & bits == bits {
            names.push(name);
            types &= !bits;
        }
    }
    names.join(" or ")
}

pub(super) fn type_of(value: &Value) -> Types {
    bits(Json::of(value))
}

fn bits(json: Json) -> Types {
    match json {
        Json::Null => NULL,
        Json::Bool => BOOLEAN,
        Json::Integer => INTEGER,
        Json::Number => NUMBER,
        Json::String => STRING,
        Json::Array => ARRAY,
        Json::Object => OBJECT,
    }
}

/// Values by their canonical text.
pub(super) type Literals<'a> = BTreeMap<String, &'a Value>;

/// Tells arms apart by where their parts are in the document.
pub(super) type Identity = (Option<Json>, Addresses);

pub(super) type Arm<'a> = Alternative<'a>;

impl<'a> Arm<'a> {
    /// About how many steps it takes to read the arm through.
    pub(super) fn weight(&self) -> usize {
        let entries = |value: &Value| match value {
            Value::Array(items) => items.len(),
            Value::Object(fields) => fields.len(),
            _ => 1,
        };
        let keywords = self.parts.iter().copied().flatten();
        let keywords = keywords.filter(|(key, _)| schema::is_rule(key));
        1 + keywords.map(|(_, value)| entries(value)).sum::<usize>()
    }

    pub(super) fn types(&self) -> Types {
        self.json.map_or(ANY, bits)
    }

    /// The only values that the arm admits, if it lists them.
    pub(super) fn literals(&self) -> Option<Literals<'a>> {
        let listed = self.listed.as_ref()?.iter();
        Some(listed.map(|&value| (canonical(value), value)).collect())
    }

    pub(super) fn items(&self) -> Items<'a> {
        let mut items = Items::of(&self.parts);
        // No type depends on this keyword, and yet a server checks it.
        if items.rest.is_empty() {
            items
                .rest
                .extend(schema::each(&self.parts, "unevaluatedItems"));
        }
        items
    }
}
