//! Writes a request as JSON, straight from what the caller holds.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Request;
use crate::protocol::{meta, name_key};

/// A borrowed [`Request`], and what one attempt adds to it.
#[derive(Clone, Copy)]
pub(crate) struct OutgoingRequest<'a> {
    request: &'a Request,
    /// Parameters that join or replace the caller's, such as a cursor or the answers to a round.
    pub(crate) added: Option<&'a Map<String, Value>>,
    /// Only a modern request has one.
    pub(crate) sender: Option<&'a SenderMeta>,
    /// These take the place of the sender's capabilities.
    pub(crate) capabilities: Option<&'a Value>,
    pub(crate) progress_token: Option<i64>,
    /// The arguments that a tool wants repeated in HTTP headers.
    pub(crate) argument_headers: &'a [(String, String)],
}

/// What every modern request says of its sender in `_meta`: each key, and its value as JSON text.
pub(crate) struct SenderMeta(Vec<(&'static str, String)>);

impl SenderMeta {
    pub(crate) fn new(entries: Vec<(&'static str, Value)>) -> Self {
        let entries = entries.iter().map(|(key, value)| (*key, value.to_string()));
        Self(entries.collect())
    }
}

impl<'a> OutgoingRequest<'a> {
    pub(crate) fn new(request: &'a Request, sender: Option<&'a SenderMeta>) -> Self {
        Self {
            request,
            added: None,
            sender,
            capabilities: None,
            progress_token: None,
            argument_headers: &[],
        }
    }

    pub(crate) fn method(&self) -> &'a str {
        &self.request.method
    }

    /// The value of the method's [`name_key`].
    pub(crate) fn name(&self) -> Option<&'a str> {
        self.request.name.as_deref()
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = &'a (String, String)> {
        self.request.headers.iter().chain(self.argument_headers)
    }

    pub(crate) fn to_json(self, id: i64) -> Vec<u8> {
        let mut json = Json(Vec::with_capacity(1024));
        json.text(r#"{"jsonrpc":"2.0""#).key("id").value(&id);
        json.key("method").value(self.method());
        json.key("params").text("{");
        if let Some((key, name)) = name_key(self.method()).zip(self.name()) {
            json.key(key).value(name);
        }
        if let Some(arguments) = self.request.sent_arguments() {
            json.key("arguments").value(arguments);
        }
        let is_kept = |key| !self.added.is_some_and(|added| added.contains_key(key));
        let others = self.request.others.iter().filter(|&(key, _)| is_kept(key));
        for (key, value) in others.chain(self.added.into_iter().flatten()) {
            json.member(key, value);
        }
        if self.sender.is_some() || self.progress_token.is_some() || !self.request.meta.is_empty() {
            self.write_meta(json.key("_meta").text("{"));
            json.text("}");
        }
        json.text("}}");
        json.0
    }

    /// The sender's `_meta` and the caller's, which takes precedence.
    fn write_meta(&self, json: &mut Json) {
        let callers = &self.request.meta;
        for (key, text) in self.sender.map_or(&[][..], |sender| &sender.0) {
            match self.capabilities {
                _ if callers.contains_key(*key) => {}
                Some(own) if *key == meta::CLIENT_CAPABILITIES => _ = json.key(key).value(own),
                _ => _ = json.key(key).text(text),
            }
        }
        if let Some(token) = self.progress_token {
            json.key(meta::PROGRESS_TOKEN).value(&token);
        }
        for (key, value) in callers {
            if key != meta::PROGRESS_TOKEN {
                json.member(key, value);
            }
        }
    }
}

/// The protocol's own keys are copied as they stand, which is quicker than having serde escape them.
struct Json(Vec<u8>);

impl Json {
    fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        serde_json::to_writer(&mut self.0, value).expect("JSON values serialise");
        self
    }

    fn comma(&mut self) -> &mut Self {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        self
    }

    fn key(&mut self, key: &'static str) -> &mut Self {
        self.comma().text("\"").text(key).text("\":")
    }

    fn member(&mut self, key: &str, value: &Value) {
        self.comma().value(key).text(":").value(value);
    }
}
