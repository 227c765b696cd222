//! One alternative of a schema: keyword objects that all apply at once.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use serde_json::{Map, Value};

use super::json::canonical;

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
    match value {
        Value::Null => NULL,
        Value::Bool(_) => BOOLEAN,
        Value::Number(number) if number.as_f64().is_some_and(|real| real.fract() == 0.0) => INTEGER,
        Value::Number(_) => NUMBER,
        Value::String(_) => STRING,
        Value::Array(_) => ARRAY,
        Value::Object(_) => OBJECT,
    }
}

/// Values by their canonical text.
pub(super) type Literals<'a> = BTreeMap<String, &'a Value>;

/// Tells arms apart by where their parts are in the document.
pub(super) type Identity = Vec<*const Map<String, Value>>;

#[derive(Clone, Default)]
pub(super) struct Arm<'a> {
    parts: Vec<&'a Map<String, Value>>,
}

impl<'a> Arm<'a> {
    pub(super) fn of(keywords: &'a Map<String, Value>) -> Self {
        Self {
            parts: vec![keywords],
        }
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        let mut parts = [self.parts.as_slice(), &other.parts].concat();
        parts.sort_by_key(|&part| ptr::from_ref(part));
        parts.dedup_by_key(|part| ptr::from_ref(*part));
        Self { parts }
    }

    pub(super) fn identity(&self) -> Identity {
        self.parts.iter().map(|&part| ptr::from_ref(part)).collect()
    }

    /// About how many steps it takes to read the arm through.
    pub(super) fn weight(&self) -> usize {
        let entries = |value: &Value| match value {
            Value::Array(items) => items.len(),
            Value::Object(fields) => fields.len(),
            _ => 1,
        };
        1 + self
            .parts
            .iter()
            .flat_map(|part| part.values())
            .map(entries)
            .sum::<usize>()
    }

    pub(super) fn parts(&self) -> &[&'a Map<String, Value>] {
        &self.parts
    }

    pub(super) fn get(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.get(keyword).next().is_some()
    }

    /// The types that the arm admits. Without `type`, its other keywords tell.
    pub(super) fn types(&self) -> Types {
        let declared = self.declared_types();
        if let Some(literals) = self.literals() {
            let found = literals
                .values()
                .fold(0, |types, value| types | type_of(value));
            let whole_number_as_real = self.has("type") && found & NUMBER != 0;
            return found
                | if whole_number_as_real {
                    declared & NUMBER
                } else {
                    0
                };
        }
        match declared {
            ANY if self.has("properties") || self.has("additionalProperties") => OBJECT,
            ANY if self.has("items") || self.has("prefixItems") => ARRAY,
            _ => declared,
        }
    }

    fn declared_types(&self) -> Types {
        let named = |name: &Value| {
            NAMES
                .iter()
                .find(|(_, known)| name == known)
                .map_or(ANY, |(bits, _)| *bits)
        };
        self.get("type")
            .fold(ANY, |types, declared| match declared {
                Value::Array(names) => types & names.iter().fold(0, |any, name| any | named(name)),
                name => types & named(name),
            })
    }

    /// The only values that the arm admits, if it lists them.
    pub(super) fn literals(&self) -> Option<Literals<'a>> {
        let declared = self.declared_types();
        let lists = self
            .get("enum")
            .filter_map(|list| Some(list.as_array()?.as_slice()));
        let lists = lists.chain(self.get("const").map(std::slice::from_ref));
        let sets = lists.map(|list| {
            let admitted = list.iter().filter(|value| type_of(value) & !declared == 0);
            admitted
                .map(|value| (canonical(value), value))
                .collect::<Literals<'a>>()
        });
        sets.reduce(|mut all, set| {
            all.retain(|text, _| set.contains_key(text));
            all
        })
    }

    /// The entries of a keyword such as `properties`, each with all the schemas given for it.
    pub(super) fn named(&self, keyword: &str) -> BTreeMap<&'a str, Vec<&'a Value>> {
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        for (name, schema) in self.get(keyword).filter_map(Value::as_object).flatten() {
            entries.entry(name.as_str()).or_default().push(schema);
        }
        entries
    }

    pub(super) fn required(&self) -> BTreeSet<&'a str> {
        let names = self.get("required").filter_map(Value::as_array).flatten();
        names.filter_map(Value::as_str).collect()
    }

    /// The schemas of a tuple's positions, and of the items after them, in either draft's words.
    pub(super) fn items(&self) -> (Vec<Vec<&'a Value>>, Vec<&'a Value>) {
        let (mut positions, mut rest) = (Vec::<Vec<_>>::new(), Vec::new());
        for part in &self.parts {
            let (tuple, others) = match part.get("items") {
                Some(Value::Array(tuple)) => (Some(tuple), part.get("additionalItems")),
                items => (part.get("prefixItems").and_then(Value::as_array), items),
            };
            for (index, schema) in tuple.into_iter().flatten().enumerate() {
                positions.resize_with(positions.len().max(index + 1), Vec::new);
                positions[index].push(schema);
            }
            rest.extend(others.or(part.get("unevaluatedItems")));
        }
        (positions, rest)
    }
}
