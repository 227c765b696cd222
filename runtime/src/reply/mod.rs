//! A tool's result, and the way from it to a typed value.

mod content;
mod lenient;
mod shape;
mod unwrap;

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use content::Content;
pub use lenient::from_value;
pub(crate) use unwrap::{Boxing, from_structured, from_text};

use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// A tool's result as it came: the output of a tool that declares no output schema.
///
/// Clones are cheap. It serialises to the result object that the server sent.
#[derive(Clone)]
pub struct Reply {
    parts: Arc<Parts>,
    origin: Option<Arc<Origin>>,
}

struct Parts {
    json: Box<RawValue>,
    content: Vec<Content>,
    structured: Option<Value>,
    is_error: bool,
}

/// The call that a reply answers, for the errors of [`Reply::json`].
pub(crate) struct Origin {
    pub(crate) server: String,
    pub(crate) tool: String,
    pub(crate) secrets: Arc<Secrets>,
}

impl Origin {
    /// Makes `error` name this call, and show none of its secrets.
    pub(crate) fn claim(&self, error: Error) -> Error {
        let error = error.with_server(&self.server).with_tool(&self.tool);
        error.masked(&self.secrets)
    }
}

impl Reply {
    /// A reply made from a `tools/call` result object, with `content` and `structuredContent`.
    pub fn from_json(result: Value) -> Self {
        let json = serde_json::value::to_raw_value(&result).expect("JSON values serialise");
        Self::from_parts(json, result)
    }

    /// A reply of one text block.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::from_json(json!({ "content": [{ "type": "text", "text": text.into() }] }))
    }

    pub(crate) fn parse(json: &RawValue) -> serde_json::Result<Self> {
        let result = serde_json::from_str(json.get())?;
        Ok(Self::from_parts(json.to_owned(), result))
    }

    fn from_parts(json: Box<RawValue>, mut result: Value) -> Self {
        let mut take = |key: &str| result.get_mut(key).map(Value::take);
        let blocks = match take("content") {
            Some(Value::Array(blocks)) => blocks,
            None | Some(Value::Null) => Vec::new(),
            Some(block) => vec![block],
        };
        let parts = Parts {
            json,
            content: blocks.into_iter().map(Content::from_json).collect(),
            structured: take("structuredContent"),
            is_error: take("isError") == Some(Value::Bool(true)),
        };
        Self {
            parts: Arc::new(parts),
            origin: None,
        }
    }

    pub(crate) fn with_origin(mut self, origin: Origin) -> Self {
        self.origin = Some(Arc::new(origin));
        self
    }

    /// The text blocks, joined by line breaks.
    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    /// Decodes the structured content, or else the JSON in the text blocks.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode), with the JSON path, if the result does not fit `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let decoded = match self.structured().filter(|value| !value.is_null()) {
            Some(structured) => from_structured(&structured.to_string(), Boxing::Json),
            None => from_text(self, Boxing::Json),
        };
        decoded.map_err(|cause| {
            let error = Error::new(ErrorKind::Decode, cause).with_reply(self.clone());
            match &self.origin {
                Some(origin) => origin.claim(error),
                None => error,
            }
        })
    }

    /// The `structuredContent`, which may be any JSON value.
    pub fn structured(&self) -> Option<&Value> {
        self.parts.structured.as_ref()
    }

    /// Every content block, in order.
    pub fn content(&self) -> &[Content] {
        &self.parts.content
    }

    /// Whether the tool reported a failure. Such a reply is found in [`Error::reply`].
    pub fn is_error(&self) -> bool {
        self.parts.is_error
    }

    /// The whole result object as it was sent, with its annotations and `_meta`.
    pub fn as_json(&self) -> &str {
        self.parts.json.get()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.content().iter().filter_map(Content::as_text)
    }

    fn to_value(&self) -> Value {
        serde_json::from_str(self.as_json()).unwrap_or_default()
    }

    pub(crate) fn masked(self, secrets: &Secrets) -> Self {
        let mut result = self.to_value();
        if secrets.mask_json(&mut result) {
            Self::from_json(result)
        } else {
            self
        }
    }
}

impl PartialEq for Reply {
    fn eq(&self, other: &Self) -> bool {
        self.to_value() == other.to_value()
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply")
            .field("content", &self.content())
            .field("structured", &self.structured())
            .field("is_error", &self.is_error())
            .finish()
    }
}

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A raw value would only survive serde_json's own serialiser.
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reply {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::from_json)
    }
}
