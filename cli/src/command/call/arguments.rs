//! A call's arguments: a JSON object, `key=value` pairs, or both.

use std::collections::HashSet;
use std::io::{self, Read};

use mcp_bindgen::__private::dynamic::decode;
use mcp_bindgen::Tool;
use mcp_bindgen_manifest::schema::arms;
use mcp_bindgen_manifest::{decode_text, read_text};
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::value::{self, Given};
use crate::error::{Error, Result};
use crate::similar::nearest;
use crate::usage;

/// The most fields that a key may lead through.
const MAX_PATH: usize = 64;

pub(super) struct Arguments<'a> {
    object: Value,
    /// Each key once, with its values in order.
    pairs: Vec<(&'a str, Vec<Given<'a>>)>,
}

impl<'a> Arguments<'a> {
    /// `flag` is the value of `--args`.
    pub(super) fn read(flag: &str, words: &'a [String]) -> Result<Self> {
        let text = match flag.strip_prefix('@') {
            Some(path) => read_text(path),
            None if flag == "-" => {
                let mut bytes = Vec::new();
                let read = io::stdin().read_to_end(&mut bytes);
                read.and_then(|_| Ok(decode_text(&bytes)?.into_owned()))
            }
            None => Ok(flag.to_owned()),
        };
        let text =
            text.map_err(|error| Error::new(format!("cannot read --args {flag}: {error}")))?;
        let (mut json, mut pairs) = (object(&text, "--args")?, Vec::<(_, Vec<_>)>::new());
        for (position, word) in (1..).zip(words) {
            if word.trim_start().starts_with('{') {
                json.extend(object(word, "an argument in braces")?);
                continue;
            }
            let (key, text) = word.split_once('=').filter(|it| !it.0.is_empty()).ok_or_else(|| {
                Error::new(format!(
                    "argument {position} is not key=value; put quotes around a value that has spaces"
                ))
            })?;
            let (key, given) = match key.strip_suffix(':') {
                Some(key) => match decode(text) {
                    Ok(json) => (key, Given::Json(json)),
                    Err(error) => {
                        return Err(Error::new(format!("{key}:= needs JSON after it: {error}")));
                    }
                },
                None => (key, Given::Text(text)),
            };
            match pairs.iter_mut().find(|(known, _)| *known == key) {
                Some((_, values)) => values.push(given),
                None => pairs.push((key, vec![given])),
            }
        }
        Ok(Self {
            object: json.into(),
            pairs,
        })
    }

    /// What was given as JSON objects.
    pub(super) fn json(&self) -> &Value {
        &self.object
    }

    pub(super) fn has_pairs(&self) -> bool {
        !self.pairs.is_empty()
    }

    /// The object to send, in which a pair replaces what the JSON had for its key.
    pub(super) fn typed(&self, tool: Option<&Tool>) -> Result<Value> {
        let mut arguments = self.object.clone();
        let Some(tool) = tool else {
            return Ok(arguments);
        };
        let (root, mut paths) = (usage::schema(tool), Vec::new());
        let mut set = |key: &'a str, values: &[Given<'_>]| {
            let (path, schema) = locate(&root, key, tool.name())?;
            let clashes = |other: &Vec<_>| other.starts_with(&path) || path.starts_with(other);
            if paths.iter().any(clashes) {
                return Err(Error::new(format!(
                    "{key} is given both as a whole and by its fields"
                )));
            }
            let value = value::typed(values, &schema)
                .map_err(|cause| Error::new(format!("{key} {cause}")))?;
            let place = path.iter().fold(&mut arguments, |place, name: &&str| {
                if !place.is_object() {
                    *place = json!({});
                }
                &mut place[*name]
            });
            *place = value;
            paths.push(path);
            Ok(())
        };
        let pairs = self.pairs.iter();
        Error::if_any(pairs.filter_map(|(key, values)| set(key, values).err()))?;
        Ok(arguments)
    }
}

fn object(text: &str, source: &str) -> Result<Map<String, Value>> {
    let example = r#"'{"id": 1}'"#;
    // This error has the line and the column, where that of `decode` has a path.
    let fault = match serde_json::from_str::<IgnoredAny>(text).map(|_| decode(text)) {
        Ok(Ok(Value::Object(object))) => return Ok(object),
        Ok(Ok(_)) => format!("must be a JSON object, such as {example}"),
        Ok(Err(cause)) => format!("cannot be sent: {cause}"),
        Err(error) => format!("is not valid JSON: {error}; write it like {example}"),
    };
    Err(Error::new(format!("{source} {fault}")))
}

/// The fields that a key such as `address.zip` leads through, and the schema of the last.
///
/// A dot leads into a field only where the schema names that field, so a key may have dots of its own.
fn locate<'k>(root: &Value, key: &'k str, tool: &str) -> Result<(Vec<&'k str>, Value)> {
    let (mut path, mut schema, mut rest) = (Vec::new(), root.clone(), key);
    loop {
        let holds_fields = |arm: &&Value| arm.get("type").is_none_or(|kind| kind == "object");
        let objects = Vec::from_iter(arms(&schema).iter().filter(holds_fields));
        let parent = key[..key.len() - rest.len()].trim_end_matches('.');
        if objects.is_empty() || path.len() == MAX_PATH {
            let kind = usage::kind(&schema);
            return Err(Error::new(format!(
                "{parent} takes {kind}, so it has no fields"
            )));
        }
        let declared = objects.iter().filter_map(|it| it["properties"].as_object());
        let declared = Vec::from_iter(declared.flatten());
        let names = HashSet::<_>::from_iter(declared.iter().map(|(name, _)| name.as_str()));
        let ends = rest.rmatch_indices('.').map(|(dot, _)| dot);
        let mut starts = [rest.len()].into_iter().chain(ends).map(|end| &rest[..end]);
        let Some(name) = starts.find(|name| names.contains(name)) else {
            let others = Vec::from_iter(objects.iter().filter_map(|it| other_keys(it)));
            if others.is_empty() {
                let known = declared.iter().map(|(name, _)| name.as_str());
                let nearest = nearest(rest, known);
                return Err(Error::new(match parent {
                    "" => format!("{tool} has no argument named {rest:?}{nearest}"),
                    _ => format!("{parent} has no field named {rest:?}{nearest}"),
                }));
            }
            path.push(rest);
            return Ok((path, any_of(others)));
        };
        let found = declared.iter().filter(|(known, _)| *known == name);
        schema = any_of(found.map(|(_, schema)| *schema));
        path.push(name);
        match rest.get(name.len() + 1..) {
            Some(after) => rest = after,
            None => return Ok((path, schema)),
        }
    }
}

/// The schema of the keys that an object does not name, if it invites any or names none.
pub(super) fn other_keys(object: &Value) -> Option<&Value> {
    let names_none = object["properties"].as_object().is_none_or(Map::is_empty);
    match &object["additionalProperties"] {
        Value::Bool(false) => None,
        Value::Null if !names_none => None,
        others => Some(others),
    }
}

fn any_of<'a>(schemas: impl IntoIterator<Item = &'a Value>) -> Value {
    json!({ "anyOf": Vec::from_iter(schemas.into_iter().flat_map(arms)) })
}
