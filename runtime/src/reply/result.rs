//! A result as text, whose parts are parsed when they are asked for.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use mcp_bindgen_manifest::text::{Fails, Reading};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::content::Content;
use super::message::{self, Head, RawHead};
use super::{nesting, standard, tokens};
use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// A tool's result as it came: the output of a tool that declares no output schema.
///
/// Clones are cheap, and its parts are parsed when they are first asked for. It serialises to the
/// result object that the server sent, and displays as each of its blocks in turn.
#[derive(Clone)]
pub struct Reply {
    parts: Arc<Parts>,
    pub(super) origin: Option<Arc<AnsweredCall>>,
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

/// The call that a reply answers, for [`Reply::decode`] and its errors.
pub(crate) struct AnsweredCall {
    pub(crate) server: String,
    pub(crate) tool: Option<String>,
    pub(crate) secrets: Arc<Secrets>,
    /// What `results` says of the tool's text.
    pub(crate) reading: Option<Arc<Reading>>,
}

impl AnsweredCall {
    /// Makes `error` name this call, and show none of its secrets.
    pub(crate) fn claim(&self, error: Error) -> Error {
        let error = error.of_call(&self.server, self.tool.as_deref());
        error.masked(&self.secrets)
    }
}

impl Reply {
    /// A reply made from a `tools/call` result object, with `content` and `structuredContent`.
    pub fn from_json(result: Value) -> Self {
        Self::from_result(result.to_string()).with_protocol_keys("tools/call")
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

    /// Spells the protocol's keys as the protocol does, in the result of one of its methods.
    pub(crate) fn with_protocol_keys(self, method: &str) -> Self {
        const FAMILIES: [&str; 7] = [
            "completion",
            "initialize",
            "prompts",
            "resources",
            "server",
            "tasks",
            "tools",
        ];
        let may_differ = match method {
            // Most calls pay only for this test.
            "tools/call" => self.parts.head.has_snake_case,
            _ => FAMILIES.contains(&method.split('/').next().unwrap_or_default()),
        };
        let respelled = may_differ.then(|| standard::with_camel_case(self.as_json()));
        self.replaced(respelled.flatten())
    }

    /// Gives a tool's complete result the parts that its readers look for.
    ///
    /// One with no content gets what it has instead as its content, and one whose text matches
    /// `fails` gets `isError`.
    pub(crate) fn into_tool_result(self, fails: Option<&Fails>) -> Self {
        let mut reply = self.with_protocol_keys("tools/call");
        let head = &reply.parts.head;
        if !head.has_content && head.structured.is_none() && head.result_type.is_none() {
            let filled = standard::with_content(reply.as_json());
            reply = reply.replaced(filled);
        }
        let fails = fails.filter(|_| !reply.is_error() && reply.result_type().is_none());
        let has_failed = fails.is_some_and(|it| it.matches(&reply.whole_text()));
        let flagged = has_failed.then(|| standard::with_member(reply.as_json(), "isError", "true"));
        reply.replaced(flagged.flatten())
    }

    fn replaced(self, json: Option<String>) -> Self {
        match json {
            Some(json) => Self {
                origin: self.origin,
                ..Self::from_result(json)
            },
            None => self,
        }
    }

    /// The text that templates and patterns are matched against.
    ///
    /// That is the text blocks, unless they are missing beside a box of text, or only repeat the box.
    pub(super) fn whole_text(&self) -> Cow<'_, str> {
        let mut blocks = self.texts();
        let text = match (blocks.next(), blocks.next()) {
            (only, None) => Cow::from(only.unwrap_or_default()),
            _ => self.text().into(),
        };
        let string = |json: &str| serde_json::from_str::<String>(tokens::unboxed(json)).ok();
        let boxed = self
            .structured_json()
            .and_then(|structured| match text.trim() {
                "" => string(structured),
                json if json.starts_with('{') => {
                    string(json).filter(|it| string(structured).as_ref() == Some(it))
                }
                _ => None,
            });
        boxed.map_or(text, Cow::from)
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

    /// The text of `structuredContent`, unless it is absent or null.
    pub(super) fn structured_json(&self) -> Option<&str> {
        Some(&self.parts.text[self.parts.head.structured.clone()?])
    }

    /// The same, unless it is only a copy of the text blocks, as Python's SDK makes of a tool's own blocks.
    pub(super) fn structured_output(&self) -> Option<&str> {
        #[derive(Deserialize)]
        struct Block {
            #[serde(rename = "type")]
            kind: String,
            text: String,
        }

        let json = self.structured_json()?;
        // A large result is not parsed just to rule this out.
        let mut start = json.as_bytes().windows(6).take(64);
        let is_copy = start.any(|word| word == b"\"text\"")
            && serde_json::from_str::<Vec<Block>>(tokens::unboxed(json)).is_ok_and(|blocks| {
                let texts = blocks
                    .iter()
                    .map(|it| (it.kind == "text").then_some(&*it.text));
                texts.eq(self.texts().map(Some))
            });
        (!is_copy).then_some(json)
    }

    pub(crate) fn with_origin(mut self, origin: AnsweredCall) -> Self {
        self.origin = Some(Arc::new(origin));
        self
    }

    /// The text blocks, joined by line breaks.
    pub fn text(&self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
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

    pub(super) fn misfit(&self, cause: String) -> Error {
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
    /// A `Value` holds an integer past 64 bits as a float. [`decode`](Self::decode) never rounds one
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

    /// The whole result object, with its annotations and `_meta`.
    ///
    /// It is the text that was sent, unless that departs from the protocol or matches `fails`.
    pub fn as_json(&self) -> &str {
        let Parts {
            text, head, result, ..
        } = &*self.parts;
        let find = || result.get_or_init(|| message::result_span(text));
        &text[head.result.as_ref().unwrap_or_else(find).clone()]
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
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
            self.replaced(Some(result.to_string()))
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
