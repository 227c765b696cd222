//! From the text after `=` to the JSON that a simplified schema asks for.

use mcp_bindgen::__private::dynamic::decode;
use mcp_bindgen_manifest::schema::arms;
use serde_json::{Number, Value};

use crate::similar::nearest;
use crate::usage;

pub(super) enum Given<'a> {
    /// From `key=value`.
    Text(&'a str),
    /// From `key:=JSON`.
    Json(Value),
}

/// The value of a key that was given once, or the list for one that was repeated.
///
/// The error completes a sentence that starts with the key. It leaves out the value, which may be
/// a secret.
pub(super) fn typed(values: &[Given<'_>], schema: &Value) -> Result<Value, String> {
    let one = |given: &Given<'_>, schema: &Value| match given {
        Given::Json(json) => Ok(json.clone()),
        Given::Text(text) => read(text, schema).ok_or_else(|| misfit(text, schema)),
    };
    if let [only] = values {
        return one(only, schema);
    }
    let is_list = |arm: &&Value| arm.get("type").is_none_or(|kind| kind == "array");
    let Some(list) = arms(schema).iter().find(is_list) else {
        return Err(format!(
            "is given {} times, but takes one value",
            values.len()
        ));
    };
    let item = |(index, given)| one(given, item_schema(list, index));
    values.iter().enumerate().map(item).collect()
}

pub(super) fn item_schema(list: &Value, index: usize) -> &Value {
    list["prefixItems"].get(index).unwrap_or(&list["items"])
}

fn read(text: &str, schema: &Value) -> Option<Value> {
    let arms = arms(schema);
    let open = |kind: &str| {
        let is_open = |arm: &&Value| arm["type"] == kind && arm.get("enum").is_none();
        arms.iter().find(is_open)
    };
    let is_text = |value: &&Value| match value {
        Value::String(listed) => listed == text,
        other => serde_json::from_str::<Value>(text).is_ok_and(|json| json == **other),
    };
    if let Some(value) = listed(schema).find(is_text) {
        return Some(value.clone());
    }
    let takes_any = arms.iter().any(|arm| arm.get("type").is_none());
    let takes = |kind| takes_any || open(kind).is_some();
    let takes_text = takes("string");
    // Where text would do too, only what reads back the same is taken for anything else.
    let json = decode(text).ok().filter(|json| match json {
        Value::Object(_) => takes("object"),
        Value::Array(_) => takes("array"),
        Value::Bool(_) => takes("boolean"),
        Value::Null => takes_any || (takes("null") && !takes_text),
        Value::Number(number) => {
            number.to_string() == text
                && (takes("number") || (takes("integer") && !number.is_f64()))
        }
        Value::String(_) => false,
    });
    if json.is_some() || takes_text {
        return json.or_else(|| Some(text.into()));
    }
    let word = text.trim().to_ascii_lowercase();
    let integer = || {
        let signed = word.parse::<i64>().map(Number::from);
        signed
            .or_else(|_| word.parse::<u64>().map(Number::from))
            .ok()
    };
    // Digits alone that no integer holds would be rounded.
    let is_whole = word.chars().all(|c| c.is_ascii_digit() || "+-".contains(c));
    let fraction = || {
        open("number")
            .filter(|_| !is_whole)
            .and(Number::from_f64(word.parse().ok()?))
    };
    let number = open("integer")
        .or(open("number"))
        .and_then(|_| integer().or_else(fraction));
    let boolean = open("boolean").and(match word.as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    });
    // Text in brackets that is not JSON is more likely a mistake than a list's one item.
    let list = || {
        let list = open("array").filter(|_| !(word.starts_with('[') && word.ends_with(']')))?;
        Some(Value::Array(vec![read(text, item_schema(list, 0))?]))
    };
    let scalar = number.map(Value::Number).or(boolean.map(Value::Bool));
    scalar.or_else(list)
}

fn listed(schema: &Value) -> impl Iterator<Item = &Value> {
    let lists = arms(schema).iter().filter_map(|arm| arm["enum"].as_array());
    lists.flatten()
}

fn misfit(text: &str, schema: &Value) -> String {
    let arms = arms(schema);
    let items = arms.iter().flat_map(|arm| listed(&arm["items"]));
    let choices = listed(schema).chain(items).filter_map(Value::as_str);
    let mut advice = nearest(text, choices);
    let has = |kind| arms.iter().any(|arm| arm["type"] == kind);
    if advice.is_empty() && has("array") {
        advice = "; repeat the key for each item, or write the list as JSON".into();
    } else if advice.is_empty() && has("object") {
        advice = "; write it as JSON, or give each field as key.field=value".into();
    }
    format!("takes {}{advice}", usage::kind(schema))
}
