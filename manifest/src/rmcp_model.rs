//! Conversions to and from `rmcp::model`, the types of the official SDK.
//!
//! rmcp drops the keys that it does not know. They travel in `_meta` instead, and the way back
//! puts them where they were. Each conversion is `#[inline]`, so that only its users compile it.

use std::fmt;

use rmcp::model;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Prompt, Resource, ResourceTemplate, Tool};

/// The key in `_meta` of what rmcp has no field for, each under its JSON pointer.
const UNKNOWN_KEYS: &str = "mcp-bindgen/unknownKeys";

/// A value that rmcp's type cannot hold as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConversionError(String);

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rmcp's type cannot hold this value: {}", self.0)
    }
}

impl std::error::Error for ConversionError {}

impl ConversionError {
    #[doc(hidden)]
    pub fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// An object of the protocol as rmcp's type for it.
pub fn to_model<T: Serialize + DeserializeOwned>(mut json: Value) -> Result<T, ConversionError> {
    let model = T::deserialize(&json).map_err(ConversionError::new)?;
    let mut unknown = Map::new();
    find_unknown(&json, &as_json(&model), "", &mut unknown)?;
    if unknown.is_empty() {
        return Ok(model);
    }
    json["_meta"][UNKNOWN_KEYS] = unknown.into();
    T::deserialize(&json).map_err(ConversionError::new)
}

/// One of rmcp's values as an object of the protocol.
pub fn from_model(model: &impl Serialize) -> Value {
    let mut json = as_json(model);
    let meta = json.get_mut("_meta").and_then(Value::as_object_mut);
    let Some(Value::Object(unknown)) = meta.and_then(|meta| meta.shift_remove(UNKNOWN_KEYS)) else {
        return json;
    };
    if let Value::Object(fields) = &mut json {
        fields.retain(|key, value| key != "_meta" || *value != Value::Object(Map::new()));
    }
    for (pointer, value) in unknown {
        // The program may have changed the value since, and what it set or removed stands.
        if let Some((parent, key)) = pointer.rsplit_once('/')
            && let Some(Value::Object(fields)) = json.pointer_mut(parent)
        {
            fields
                .entry(key.replace("~1", "/").replace("~0", "~"))
                .or_insert(value);
        }
    }
    json
}

/// Goes through text, in which an `f32` such as a priority keeps its short spelling.
fn as_json(model: &impl Serialize) -> Value {
    let text = serde_json::to_string(model).expect("rmcp's types serialise");
    let parsed = serde_json::from_str(&text);
    parsed
        .or_else(|_too_deep| serde_json::to_value(model))
        .expect("rmcp's types serialise")
}

/// Adds what `sent` has and `kept` lacks, and refuses a value that was altered.
fn find_unknown(
    sent: &Value,
    kept: &Value,
    pointer: &str,
    unknown: &mut Map<String, Value>,
) -> Result<(), ConversionError> {
    match (sent, kept) {
        _ if sent == kept => {}
        (Value::Object(sent), Value::Object(kept)) => {
            for (key, value) in sent.iter().filter(|(_, value)| !value.is_null()) {
                let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                match kept.get(key) {
                    Some(kept) => find_unknown(value, kept, &pointer, unknown)?,
                    None => _ = unknown.insert(pointer, value.clone()),
                }
            }
        }
        (Value::Array(sent), Value::Array(kept)) if sent.len() == kept.len() => {
            for (index, (sent, kept)) in sent.iter().zip(kept).enumerate() {
                find_unknown(sent, kept, &format!("{pointer}/{index}"), unknown)?;
            }
        }
        (Value::Number(sent), Value::Number(kept)) if sent.as_f64() == kept.as_f64() => {}
        _ => return Err(ConversionError::new(format!("it would alter {pointer:?}"))),
    }
    Ok(())
}

macro_rules! conversions {
    ($($name:ident),*) => {$(
        impl TryFrom<$name> for model::$name {
            type Error = ConversionError;

            #[inline]
            fn try_from(ours: $name) -> Result<Self, ConversionError> {
                to_model(ours.as_json().clone().into())
            }
        }

        impl From<model::$name> for $name {
            #[inline]
            fn from(theirs: model::$name) -> Self {
                Self::from_json(from_model(&theirs)).expect("rmcp's type has the required keys")
            }
        }
    )*};
}

conversions!(Tool, Prompt, Resource, ResourceTemplate);
