//! Widens a schema in place, so that what a person added to it stays.

use serde_json::{Map, Value, json};

use super::keys;
use crate::learn::words::is_count;

/// Each level is two in the schema, and the manifest must stay within the parser's 128.
const MAX_DEPTH: usize = 48;

/// Marks a place with no type yet. Typing it as null would refuse the first real value.
const ONLY_NULL: &str = "only null has been seen here";

/// Marks a place that has no type, since neither `i64` nor `f64` would hold its values exactly.
const LARGE_INTEGER: &str = "an integer above 2^63 has been seen here";

/// Marks an integer's place, so that a later fraction does not make it an `f64`.
const WIDE_INTEGER: &str = "an integer above 2^53 has been seen here";

/// Marks a place that has no type, since `f64` would round the integer.
const WIDE_AND_FRACTION: &str = "a fraction and an integer above 2^53 have been seen here";

/// An object that gains more fields than this is keyed by data after all.
const MOST_FIELDS: usize = 512;

pub(super) fn has_type(schema: &Value, name: &str) -> bool {
    match &schema["type"] {
        Value::Array(types) => types.iter().any(|known| known == name),
        only => only == name,
    }
}

/// True for the schema of a string, alone or under `result`.
pub(super) fn is_only_text(schema: &Value) -> bool {
    let fields = schema["properties"].as_object().filter(|it| it.len() == 1);
    fields.and_then(|it| it.get("result")).unwrap_or(schema)["type"] == "string"
}

/// The schema that admits no value yet.
pub(super) fn nothing() -> Value {
    json!({ "type": [] })
}

pub(super) fn admit(schema: &mut Value, value: &Value, depth: usize) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    let mut types = match keywords.get("type") {
        Some(Value::Array(types)) => types.clone(),
        Some(only) => vec![only.clone()],
        None if keywords
            .get("$comment")
            .is_some_and(|comment| comment == ONLY_NULL) =>
        {
            keywords.remove("$comment");
            vec!["null".into()]
        }
        // `{}`, a `$ref` or a union: a person's choice.
        None => return,
    };
    if depth > MAX_DEPTH {
        return keywords.clear();
    }
    let is_unsigned = keywords.get("format").is_some_and(|it| it == "uint64");
    if value.is_u64() && !value.is_i64() && !is_unsigned {
        keywords.retain(|keyword, _| keyword == "description");
        keywords.insert("$comment".into(), LARGE_INTEGER.into());
        return;
    } else if is_unsigned && value.is_i64() && !value.is_u64() {
        return keywords.retain(|keyword, _| keyword == "description");
    }
    let found = type_of(value);
    let is_wide = value.as_i64().is_some_and(|it| it.unsigned_abs() > 1 << 53)
        || keywords
            .get("$comment")
            .is_some_and(|it| it == WIDE_INTEGER);
    if is_wide && (found == "number" || types.iter().any(|known| known == "number")) {
        keywords.retain(|keyword, _| keyword == "description");
        keywords.insert("$comment".into(), WIDE_AND_FRACTION.into());
        return;
    } else if is_wide {
        keywords.insert("$comment".into(), WIDE_INTEGER.into());
    }
    let is_new = !types
        .iter()
        .any(|known| known == found || (known == "number" && found == "integer"));
    if is_new {
        types.retain(|known| !(known == "integer" && found == "number"));
        types.push(found.into());
        types.sort_by_key(|known| (known == "null", known.to_string()));
    }
    match &types[..] {
        [only] if only == "null" => {
            keywords.remove("type");
            keywords.insert("$comment".into(), ONLY_NULL.into());
        }
        [only] => _ = keywords.insert("type".into(), only.clone()),
        _ => _ = keywords.insert("type".into(), types.into()),
    }
    match value {
        Value::Array(items) => {
            if let (Some(Value::Object(row)), Some(Value::Object(first))) =
                (keywords.get_mut("items"), items.first())
                && has_other_columns(row, first)
            {
                make_map(row, json!({}));
            }
            for item in items {
                admit(
                    keywords.entry("items").or_insert_with(nothing),
                    item,
                    depth + 1,
                );
            }
        }
        Value::Object(object) if is_map(keywords, object, depth) => {
            for value in object.values() {
                admit(
                    keywords
                        .entry("additionalProperties")
                        .or_insert_with(nothing),
                    value,
                    depth + 1,
                );
            }
        }
        Value::Object(object) => admit_record(keywords, object, is_new, depth),
        _ => {}
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if !number.is_f64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Decides, and turns a record into a map when this sample shows that it was one all along.
fn is_map(keywords: &mut Map<String, Value>, object: &Map<String, Value>, depth: usize) -> bool {
    let Some(fields) = keywords.get("properties").and_then(Value::as_object) else {
        return keywords
            .get("additionalProperties")
            .is_some_and(Value::is_object)
            || keys::is_likely_map(object);
    };
    if fields.len() > MOST_FIELDS && object.keys().any(|key| !fields.contains_key(key)) {
        make_map(keywords, json!({}));
        return true;
    }
    let Some(first) = fields.values().next().cloned() else {
        return false;
    };
    let other_keys = || {
        !object.is_empty()
            && object
                .iter()
                .all(|(key, value)| !fields.contains_key(key) && first["type"] == type_of(value))
    };
    let was_map = (keys::is_surely_map(object) || other_keys())
        && fields.values().all(|field| *field == first);
    let shares_no_key = !object.is_empty() && !object.keys().any(|key| fields.contains_key(key));
    // Further in, that is how a server says which of several things a value is.
    let is_other_row = shares_no_key && depth <= 1;
    if was_map || is_other_row {
        make_map(keywords, if was_map { first } else { json!({}) });
    }
    was_map || is_other_row
}

fn make_map(keywords: &mut Map<String, Value>, values: Value) {
    keywords.retain(|keyword, _| keyword != "properties" && keyword != "required");
    keywords.insert("additionalProperties".into(), values);
}

/// Whether a row is of another table than those before it, and not one with optional fields.
fn has_other_columns(keywords: &Map<String, Value>, row: &Map<String, Value>) -> bool {
    let Some(fields) = keywords.get("properties").and_then(Value::as_object) else {
        return false;
    };
    let shared = Vec::from_iter(row.keys().filter(|key| fields.contains_key(*key)));
    let is_tagged = shared.iter().any(|key| *key == "type" || *key == "kind");
    let fewest = row.len().min(fields.len());
    !is_tagged && fewest > 0 && shared.len() * 2 <= fewest
}

/// Leaves the columns of rows open, for a tool whose caller chooses them.
pub(super) fn open_rows(schema: &mut Value) {
    fn has_list(schema: &Value) -> bool {
        let mut fields = schema["properties"].as_object().into_iter().flatten();
        has_type(schema, "array") || fields.any(|(_, field)| has_list(field))
    }
    let is_row = has_type(schema, "object") && !has_list(schema);
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    if is_row {
        return make_map(keywords, json!({}));
    }
    let fields = keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut);
    let fields = fields.into_iter().flat_map(Map::values_mut);
    fields.filter(|field| has_list(field)).for_each(open_rows);
    if let Some(row) = keywords.get_mut("items") {
        if has_type(row, "object") {
            *row = json!({ "type": "object", "additionalProperties": {} });
        } else if has_type(row, "array") {
            *row = json!({ "type": "array" });
        }
    }
}

/// Takes back what one reply cannot show: that a field is always there, that a number is always
/// whole, and what the cells of a row hold. `name` is that of the field with this schema.
pub(super) fn allow_for_others(schema: &mut Value, name: &str) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.remove("required");
    let may_have_fraction = !is_count(name) && !keywords.contains_key("$comment");
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("type", Value::Array(types)) if may_have_fraction => types.iter_mut().for_each(widen),
            ("type", only) if may_have_fraction => widen(only),
            ("properties", Value::Object(fields)) => {
                (fields.iter_mut()).for_each(|(name, field)| allow_for_others(field, name));
            }
            ("items", row) if row["type"] == "array" => *row = json!({ "type": "array" }),
            ("items" | "additionalProperties", inner) => {
                allow_for_others(inner, name.trim_end_matches('s'));
            }
            _ => {}
        }
    }
}

fn widen(kind: &mut Value) {
    if kind == "integer" {
        *kind = "number".into();
    }
}

fn admit_record(
    keywords: &mut Map<String, Value>,
    object: &Map<String, Value>,
    is_first: bool,
    depth: usize,
) {
    let mut names = Vec::new();
    for (key, value) in object {
        let known = keywords
            .get("properties")
            .is_some_and(|fields| fields.get(key).is_some());
        if (known || !keys::is_data(key, value))
            && let Value::Object(fields) = keywords.entry("properties").or_insert_with(|| json!({}))
        {
            admit(fields.entry(key).or_insert_with(nothing), value, depth + 1);
            names.push(key.as_str());
        }
    }
    if is_first && !names.is_empty() {
        names.sort_unstable();
        keywords.insert("required".into(), names.into());
    } else if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|name| name.as_str().is_some_and(|name| object.contains_key(name)));
    }
}
