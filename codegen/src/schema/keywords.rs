//! What the keywords of one schema object say about the type of a value.

use serde_json::{Map, Value};

/// One schema object, whose `$ref`, `allOf` and `anyOf` are accounted for elsewhere.
pub(super) type Part<'a> = &'a Map<String, Value>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Json {
    Null,
    Bool,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Json {
    pub(super) const ALL: [Self; 7] = [
        Self::Null,
        Self::Bool,
        Self::Integer,
        Self::Number,
        Self::String,
        Self::Array,
        Self::Object,
    ];

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Bool,
            Value::Number(n) if n.as_f64().is_some_and(|n| n.fract() == 0.0) => Self::Integer,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub(super) fn is_within(self, types: &[Self]) -> bool {
        types.contains(&self) || (self == Self::Integer && types.contains(&Self::Number))
    }

    /// Reads a type's name, also as hand-written schemas spell it.
    fn named(name: &Value) -> Option<Self> {
        if name.is_null() {
            return Some(Self::Null);
        }
        Some(match name.as_str()?.to_ascii_lowercase().as_str() {
            "null" => Self::Null,
            "boolean" | "bool" => Self::Bool,
            "integer" | "int" => Self::Integer,
            "number" | "float" => Self::Number,
            "string" | "str" => Self::String,
            "array" | "list" => Self::Array,
            "object" | "dict" => Self::Object,
            _ => return None,
        })
    }
}

/// Keywords that give a type to a schema with no `type`.
const TELLING: [(&str, Json); 12] = [
    ("properties", Json::Object),
    ("additionalProperties", Json::Object),
    ("patternProperties", Json::Object),
    ("items", Json::Array),
    ("prefixItems", Json::Array),
    ("pattern", Json::String),
    ("minLength", Json::String),
    ("maxLength", Json::String),
    ("minimum", Json::Number),
    ("maximum", Json::Number),
    ("exclusiveMinimum", Json::Number),
    ("exclusiveMaximum", Json::Number),
];

pub(super) fn declared_types(part: Part) -> Option<Vec<Json>> {
    match part.get("type")? {
        Value::Null => None,
        Value::Array(names) if names.is_empty() => None,
        Value::Array(names) => names.iter().map(Json::named).collect(),
        name => Some(vec![Json::named(name)?]),
    }
}

pub(super) fn implied_type(part: Part) -> Option<Json> {
    let told = TELLING.iter().find(|(key, _)| part.contains_key(*key));
    told.map(|(_, json)| *json).or_else(|| {
        Some(match part.get("format")?.as_str()? {
            "int32" | "int64" | "uint32" | "uint64" => Json::Integer,
            "float" | "double" => Json::Number,
            _ => Json::String,
        })
    })
}

/// The values of `const` or `enum`. An empty `enum` is a server's list that happens to be empty.
pub(super) fn literals(part: Part<'_>) -> Option<&[Value]> {
    let constant = part.get("const").map(std::slice::from_ref);
    let listed = || Some(part.get("enum")?.as_array()?.as_slice());
    constant.or_else(listed).filter(|values| !values.is_empty())
}

pub(super) fn is_marked_nullable(part: Part) -> bool {
    let marked = |key: &&str| part.get(*key) == Some(&Value::Bool(true));
    ["nullable", "x-nullable"].iter().any(marked)
}

/// Whether the part bears on a Rust type, unlike one that only describes or refers.
pub(super) fn gives_shape(part: Part) -> bool {
    let keys = ["type", "const", "enum", "required", "then", "else"];
    keys.iter().any(|key| part.contains_key(*key)) || implied_type(part).is_some()
}

/// Whether a schema is `false`, in any spelling.
pub(super) fn forbids_all(schema: &Value) -> bool {
    match schema.get("not") {
        Some(Value::Object(negated)) => negated.is_empty(),
        Some(negated) => *negated == Value::Bool(true),
        None => *schema == Value::Bool(false),
    }
}

/// The values that the parts give for one keyword.
pub(super) fn each<'a>(parts: &[Part<'a>], key: &str) -> Vec<&'a Value> {
    parts.iter().filter_map(|part| part.get(key)).collect()
}
