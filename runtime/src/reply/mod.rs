//! A tool's result, and the way from it to a typed value.

mod content;
mod embedded;
mod failure;
mod in_error;
mod lenient;
mod message;
mod nesting;
mod sample;
mod shape;
mod tokens;
mod unwrap;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use content::Content;
pub use lenient::from_value;
pub(crate) use message::{Head, RawHead};
pub(crate) use unwrap::Boxing;

use self::unwrap::{from_structured, from_text};
use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// The search for a tool's output, for the command, whose types are known only at run time.
pub mod dynamic {
    pub use super::lenient::from_str as decode;
    pub use super::sample::{Sample, sample};
    pub use super::shape::{Scalar, Shape};
    pub use super::tokens::indented;
    pub use super::unwrap::find_output;

    /// The reply whose result object is this JSON text, with no digit lost.
    pub fn reply(result: String) -> super::Reply {
        super::Reply::from_result(result)
    }
}

/// A tool's result as it came: the output of a tool that declares no output schema.
///
/// Clones are cheap, and its parts are parsed when they are first asked for. It serialises to the
/// result object that the server sent, and displays as each of its blocks in turn.
#[derive(Clone)]
pub struct Reply {
    parts: Arc<Parts>,
    origin: Option<Arc<Origin>>,
}

struct Parts {
    /// The whole message that brought the result, or else just the result.
    text: String,
    head: Head,
    /// Where the result is in `text`, unless the head says.
    result: OnceLock<Range<usize>>,
    /// Why the result cannot be read as a `Value`, if it cannot.
    fault: OnceLock<Option<String>>,
    content: OnceLock<Vec<Content>>,
    structured: OnceLock<Option<Value>>,
}

/// The call that a reply answers, for the errors of [`Reply::json`].
pub(crate) struct Origin {
    pub(crate) server: String,
    pub(crate) tool: Option<String>,
    pub(crate) secrets: Arc<Secrets>,
}

impl Origin {
    /// Makes `error` name this call, and show none of its secrets.
    pub(crate) fn claim(&self, error: Error) -> Error {
        let error = error.with_server(&self.server).masked(&self.secrets);
        match &self.tool {
            Some(tool) => error.with_tool(tool),
            None => error,
        }
    }
}

impl Reply {
    /// A reply made from a `tools/call` result object, with `content` and `structuredContent`.
    pub fn from_json(result: Value) -> Self {
        Self::from_result(result.to_string())
    }

    /// A reply of one text block.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self::from_json(json!({ "content": [{ "type": "text", "text": text.into() }] }))
    }

    /// Takes the JSON text of a result.
    pub(crate) fn from_result(json: String) -> Self {
        let head = serde_json::from_str::<RawHead<'_>>(&json);
        let mut head = head.map_or_else(|_| Head::default(), |head| head.locate(&json, None));
        head.result = Some(0..json.len());
        Self::from_message(json, head)
    }

    /// Takes a JSON-RPC response whose result has this head.
    pub(crate) fn from_message(text: String, head: Head) -> Self {
        let parts = Parts {
            text,
            head,
            result: OnceLock::new(),
            fault: OnceLock::new(),
            content: OnceLock::new(),
            structured: OnceLock::new(),
        };
        Self {
            parts: Arc::new(parts),
            origin: None,
        }
    }

    /// The `resultType`, unless the result is complete.
    pub(crate) fn result_type(&self) -> Option<&str> {
        self.parts.head.result_type.as_deref()
    }

    /// The whole result as a type of the protocol's.
    pub(crate) fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        self.check()?;
        T::deserialize(&mut nesting::unlimited(self.as_json())).map_err(unreadable)
    }

    /// A reply must pass this before a user gets it, since its accessors cannot fail.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let check = || {
            nesting::check(self.as_json())
                .err()
                .map(|it| it.to_string())
        };
        let fault = self.parts.fault.get_or_init(check);
        fault
            .as_ref()
            .map_or(Ok(()), |fault| Err(unreadable(fault)))
    }

    /// Finds a tool's output: in the structured content, or else in the text.
    pub(crate) fn decode<T: DeserializeOwned>(&self, boxing: Boxing) -> Result<T, String> {
        match self.structured_json() {
            Some(json) => from_structured(json, boxing),
            None => from_text(self, boxing),
        }
    }

    /// The text of `structuredContent`, unless it is absent or null.
    fn structured_json(&self) -> Option<&str> {
        Some(&self.parts.text[self.parts.head.structured.clone()?])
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
    /// As in a typed call, the value may be under a lone `result`, inside a lone string, in a
    /// Markdown fence or after prose.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode), with the JSON path, if the result does not fit `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decode(Boxing::Json)
            .map_err(|cause| self.misfit(cause))
    }

    /// The bytes of the one image, sound or embedded resource, or if there is none, of the text.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode) if there are several, which each have [`Content::bytes`], if
    /// there is only a link, or if the base64 is damaged.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        let files: Vec<_> = self.content().iter().filter(|it| it.is_file()).collect();
        let is_text = |block: &Content| block.as_text().is_some();
        let bytes = match (&files[..], self.content().iter().find(|it| !is_text(it))) {
            ([only], _) => only.bytes(),
            ([], Some(other)) => other.bytes(),
            ([], None) if self.content().is_empty() => {
                return Err(self.misfit("the result has no content blocks".into()));
            }
            ([], None) => Ok(self.text().into_bytes()),
            (several, _) => {
                let count = several.len();
                let cause = format!("{count} blocks have bytes; take each from `.content()`");
                return Err(self.misfit(cause));
            }
        };
        bytes.map_err(|error| self.misfit(error.message().to_owned()))
    }

    fn misfit(&self, cause: String) -> Error {
        self.blame(Error::new(ErrorKind::Decode, cause).with_reply(self.clone()))
    }

    /// Makes an error about this reply name its call.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match &self.origin {
            Some(origin) => origin.claim(error),
            None => error,
        }
    }

    /// The `structuredContent`, which may be any JSON value.
    ///
    /// A `Value` holds an integer past 64 bits as a float. [`json`](Self::json) never rounds one
    /// into a `Value`, and gives it exactly as a `u128` or an `i128`.
    pub fn structured(&self) -> Option<&Value> {
        #[derive(Deserialize)]
        struct Structured {
            // Keeps null apart from absent.
            #[serde(rename = "structuredContent", deserialize_with = "Value::deserialize")]
            content: Value,
        }

        let parse = || self.parse::<Structured>().ok().map(|it| it.content);
        self.parts.structured.get_or_init(parse).as_ref()
    }

    /// Every content block, in order.
    pub fn content(&self) -> &[Content] {
        #[derive(Deserialize, Default)]
        struct Blocks {
            content: Value,
        }

        self.parts.content.get_or_init(|| {
            let blocks = match self.parse::<Blocks>().unwrap_or_default().content {
                Value::Array(blocks) => blocks,
                Value::Null => Vec::new(),
                block => vec![block],
            };
            blocks.into_iter().map(Content::from_json).collect()
        })
    }

    /// Whether the tool reported a failure. Such a reply is found in [`Error::reply`].
    pub fn is_error(&self) -> bool {
        self.parts.head.is_error
    }

    /// The whole result object as it was sent, with its annotations and `_meta`.
    pub fn as_json(&self) -> &str {
        let Parts {
            text, head, result, ..
        } = &*self.parts;
        let find = || result.get_or_init(|| message::result_span(text));
        &text[head.result.as_ref().unwrap_or_else(find).clone()]
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.content().iter().filter_map(Content::as_text)
    }

    fn to_value(&self) -> Value {
        self.parse().unwrap_or_default()
    }

    pub(crate) fn masked(self, secrets: &Secrets) -> Self {
        // A large result takes many times its size as a `Value`.
        if !secrets.may_occur_in(self.as_json()) {
            return self;
        }
        let mut result = self.to_value();
        if secrets.mask_json(&mut result) {
            Self::from_json(result)
        } else {
            self
        }
    }
}

pub(crate) fn unreadable(cause: impl fmt::Display) -> Error {
    let message = format!("the reply cannot be read: {cause}");
    Error::new(ErrorKind::Protocol, message).with_may_have_run(true)
}

impl PartialEq for Reply {
    fn eq(&self, other: &Self) -> bool {
        self.to_value() == other.to_value()
    }
}

/// Each block on its own lines, or the structured content if there is no block.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.content().split_first() else {
            return f.write_str(self.structured_json().unwrap_or_default());
        };
        write!(f, "{first}")?;
        others.iter().try_for_each(|block| write!(f, "\n{block}"))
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
        // A raw value survives only serde_json's own serialiser, so it is the last resort.
        if tokens::rounded_integers(self.as_json()).is_empty() {
            return self.to_value().serialize(serializer);
        }
        let raw = serde_json::from_str::<&RawValue>(self.as_json());
        raw.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reply {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::from_json)
    }
}
