//! The JSON that a result holds, when there is no type yet to search for.

use std::borrow::Cow;

use super::embedded::whole_value;
use super::result::Reply;
use super::tokens::lone_member;
use super::unwrap::json_in;

/// What a type can be learned from, as JSON text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sample {
    /// The structured content.
    Structured(String),
    /// The object or list in each text block that has one. There is at least one.
    Text(Vec<String>),
}

/// The JSON in `reply`, found by the rules of a typed call. `None` for prose.
///
/// A lone `result` stays around its value. The error says what is ambiguous or damaged.
pub fn sample(reply: &Reply) -> Result<Option<Sample>, String> {
    if let Some(json) = reply.structured_output() {
        return opened(json).map(|json| Some(Sample::Structured(json)));
    }
    let mut blocks = Vec::from_iter(reply.texts().filter_map(whole_value).map(String::from));
    if blocks.is_empty() {
        for text in reply.texts() {
            blocks.extend(json_in(text)?);
        }
    }
    if let [only] = &mut blocks[..] {
        *only = opened(only)?;
    }
    Ok((!blocks.is_empty()).then_some(Sample::Text(blocks)))
}

/// The JSON of a result that describes itself, for a tool that has no type. Prose is not searched.
///
/// If the tool `may_declare_a_box`, its structured content is given as it is.
pub fn described(reply: &Reply, may_declare_a_box: bool) -> Option<String> {
    let json = match reply.structured_output() {
        Some(json) if may_declare_a_box => return Some(json.into()),
        Some(json) => Cow::from(json),
        None => {
            let blocks = reply.content().iter().map(|it| whole_value(it.as_text()?));
            let mut blocks = blocks.collect::<Option<Vec<_>>>()?;
            match blocks.len() {
                0 | 1 => blocks.pop()?,
                _ => format!("[{}]", blocks.join(",")).into(),
            }
        }
    };
    Some(in_string_field(&json).unwrap_or_else(|| json.into()))
}

/// The object or list that is all of an object's only field, a string.
fn in_string_field(json: &str) -> Option<String> {
    let text: String = serde_json::from_str(lone_member(json)?.1).ok()?;
    whole_value(&text).map(String::from)
}

/// Puts the JSON that a string holds in its place, if the string is all there is.
fn opened(json: &str) -> Result<String, String> {
    let boxed = lone_member(json).filter(|(key, _)| key == "result");
    let value = boxed.as_ref().map_or(json, |(_, value)| value);
    let Ok(text) = serde_json::from_str::<String>(value) else {
        return Ok(in_string_field(json).unwrap_or_else(|| json.to_owned()));
    };
    Ok(match json_in(&text)? {
        Some(inner) if boxed.is_some() => format!(r#"{{"result":{inner}}}"#),
        Some(inner) => inner,
        None => json.to_owned(),
    })
}
