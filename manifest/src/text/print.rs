//! Fills a template's slots with values.

use serde_json::Value;

use super::template::{Kind, Template};

/// The text of the first alternative whose slots are just the fields that `value` has.
pub(super) fn record(alternatives: &[Template], value: &Value) -> Result<String, String> {
    let fields = value.as_object().into_iter().flatten();
    let count = fields.filter(|(_, value)| !value.is_null()).count();
    let has_its_fields = |template: &&Template| {
        template.fields().count() == count && template.fields().all(|it| !value[it.0].is_null())
    };
    let template = alternatives.iter().find(has_its_fields);
    let template = template.ok_or_else(|| format!("no template has just the fields of {value}"))?;
    Ok(filled(template, value))
}

/// The text of the first alternative, which has no fields.
pub(super) fn fixed(alternatives: &[Template]) -> String {
    filled(&alternatives[0], &Value::Null)
}

fn filled(template: &Template, record: &Value) -> String {
    let mut text = template.before.clone();
    for slot in &template.slots {
        match (slot.name.as_ref().map(|name| &record[name]), slot.kind) {
            (Some(Value::String(value)), _) => text += value,
            (Some(value), _) => text += &value.to_string(),
            (None, Kind::Line | Kind::Lines) => text += "_",
            (None, Kind::Integer | Kind::Float) => text += "0",
            (None, Kind::Bool) => text += "false",
        }
        text += &slot.after;
    }
    text
}

/// Whether `read` says what `given` does. A null field is an absent one.
pub(super) fn is_same(given: &Value, read: &Value) -> bool {
    match (given, read) {
        (Value::Array(given), Value::Array(read)) => {
            given.len() == read.len() && given.iter().zip(read).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(fields), Value::Object(others)) => {
            (fields.keys().chain(others.keys())).all(|name| given[name] == read[name])
        }
        _ => false,
    }
}
