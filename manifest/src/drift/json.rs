//! JSON values and paths, independent of key order and of how a number is written.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

/// Text that is equal exactly when two values are: `1.0` is `1`.
pub(super) fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (Some(whole), _) => whole.to_string(),
            (None, Some(real)) => real.to_string(),
            (None, None) => number.to_string(),
        },
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(canonical).collect::<Vec<_>>().join(",")
        ),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| format!("{key:?}:{}", canonical(value)));
            format!(
                "{{{}}}",
                Vec::from_iter(fields.collect::<BTreeSet<_>>()).join(",")
            )
        }
        _ => value.to_string(),
    }
}

pub(super) fn sorted(value: &Value) -> Value {
    let mut value = value.clone();
    value.sort_all_objects();
    value
}

/// Nothing, the one value, or a list of several.
pub(super) fn gathered<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    let mut values: Vec<_> = values.into_iter().map(sorted).collect();
    match values.len() {
        0 | 1 => values.pop(),
        _ => Some(values.into()),
    }
}

pub(super) fn keys_of_either<'a>(
    a: &'a Map<String, Value>,
    b: &'a Map<String, Value>,
) -> BTreeSet<&'a str> {
    a.keys().chain(b.keys()).map(String::as_str).collect()
}

/// The path of a member: `a.b`, or `a["b c"]`.
pub(super) fn child(path: &str, name: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
    if !name.is_empty() && name.chars().all(plain) {
        format!("{path}.{name}")
    } else {
        format!("{path}[{}]", Value::from(name))
    }
}

pub(super) fn verb(was_there: bool, is_there: bool) -> &'static str {
    match (was_there, is_there) {
        (false, _) => "added",
        (_, false) => "removed",
        _ => "changed",
    }
}
