//! One reply as a value to learn from.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcp_bindgen::__private::dynamic;
use mcp_bindgen::Reply;
use mcp_bindgen_codegen::wraps_result;
use serde_json::{Map, Value, json};

use super::schema::{self, has_type};

/// The JSON that a result holds.
pub(super) struct Sample {
    value: Value,
    /// How many text blocks it was read from. Several are the items of a list.
    blocks: usize,
}

/// Why a reply is no sample.
#[derive(Debug)]
pub(super) enum Unusable {
    Prose,
    /// Its JSON is damaged, or more than one value could be the output.
    Unclear(String),
    /// It is JSON, but cannot be held exactly.
    Unreadable(String),
}

impl Sample {
    /// Under `is_boxed`, an output that came as bare text is put where the server's schema has it.
    pub(super) fn of(reply: &Reply, is_boxed: bool) -> Result<Self, Unusable> {
        let found = dynamic::sample(reply).map_err(Unusable::Unclear)?;
        let (json, blocks) = match found.ok_or(Unusable::Prose)? {
            dynamic::Sample::Structured(json) => (json, 0),
            dynamic::Sample::Text(mut blocks) if blocks.len() == 1 => (blocks.remove(0), 1),
            dynamic::Sample::Text(blocks) => (format!("[{}]", blocks.join(",")), blocks.len()),
        };
        if is_quoted_in_prose(reply, &json) {
            return Err(Unusable::Prose);
        }
        let mut value = dynamic::decode(&json).map_err(Unusable::Unreadable)?;
        if is_boxed && blocks > 0 && lone_result(&value).is_none() {
            value = json!({ "result": value });
        }
        Ok(Self { value, blocks })
    }

    /// A digest that tells it from other samples, unless it is empty and so shows nothing.
    pub(super) fn digest(&self) -> Option<u64> {
        let output = lone_result(&self.value).unwrap_or(&self.value);
        let is_empty = output.as_array().is_some_and(Vec::is_empty)
            || output.as_object().is_some_and(Map::is_empty);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        (!is_empty).then(|| hasher.hash_one(output))
    }

    /// True for a string that holds no JSON: alone, under `result`, or under the schema's `field`.
    pub(super) fn is_text(&self, field: Option<&str>) -> bool {
        let only = self.value.as_object().filter(|it| it.len() == 1);
        let inner = only.and_then(|it| it.get(field.unwrap_or("result")));
        inner.unwrap_or(&self.value).is_string()
    }

    /// What was learned before, widened just enough to admit this sample too.
    pub(super) fn teach(self, before: Option<Value>) -> Value {
        let (mut value, mut schema) = (self.value, before.unwrap_or_else(schema::nothing));
        let is_boxed = lone_result(&value).is_some();
        // A typed call looks inside a lone `result`, so a server that began to send one still fits.
        let was_bare = schema["properties"].get("result").is_none()
            && schema.get("additionalProperties").is_none()
            && (schema.get("properties").is_some() || has_type(&schema, "array"));
        if is_boxed && was_bare && (value["result"].is_object() || value["result"].is_array()) {
            value = value["result"].take();
        }
        let (output, output_schema) = match is_boxed && self.blocks > 0 && wraps_result(&schema) {
            true if schema["properties"].get("result").is_some() => {
                (&mut value["result"], &mut schema["properties"]["result"])
            }
            _ => (&mut value, &mut schema),
        };
        // A server that sends a block for each item sends a list of one as a lone object.
        let [is_list, is_object] = ["array", "object"].map(|it| has_type(output_schema, it));
        if self.blocks == 1 && output.is_object() && is_list && !is_object {
            *output = json!([output.take()]);
        } else if self.blocks > 1 && is_object && !is_list {
            *output_schema = json!({ "type": "array", "items": output_schema.take() });
        }
        schema::admit(&mut schema, &value, 0);
        schema
    }
}

/// The JSON that a reply holds, out of its box. `None` for prose.
pub(crate) fn json_of(reply: &Reply) -> Option<Value> {
    let sample = Sample::of(reply, false).ok()?;
    let output = lone_result(&sample.value).unwrap_or(&sample.value);
    let is_boxed_text = own_data(reply).is_none() && reply.structured() == Some(&sample.value);
    (!output.is_string() && !is_boxed_text).then(|| output.clone())
}

/// Whether `json` is a small part of a longer text, as a line of a log or of a message may be.
fn is_quoted_in_prose(reply: &Reply, json: &str) -> bool {
    const MOST_LINES_AROUND: usize = 3;
    let text = reply.text();
    own_data(reply).is_none()
        && reply.content().len() <= 1
        && json.len() * 2 < text.len()
        && text.lines().count() > json.lines().count() + MOST_LINES_AROUND
}

/// The structured content, out of its box, unless it only repeats the text.
pub(in crate::learn) fn own_data(reply: &Reply) -> Option<&Value> {
    let structured = reply.structured().filter(|it| !it.is_null())?;
    let only = structured.as_object().filter(|it| it.len() == 1);
    let is_block = |item: &Value| item["type"] == "text" && item["text"].is_string();
    match only.and_then(|it| it.values().next()).unwrap_or(structured) {
        Value::String(text) if text.trim() == reply.text().trim() => None,
        Value::Array(items) if !items.is_empty() && items.iter().all(is_block) => None,
        _ => Some(lone_result(structured).unwrap_or(structured)),
    }
}

fn lone_result(value: &Value) -> Option<&Value> {
    let object = value.as_object().filter(|object| object.len() == 1)?;
    object.get("result")
}
