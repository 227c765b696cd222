//! Writes a request as JSON, straight from what the caller holds.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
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

/// What every modern request says of its sender in `_meta`, serialised once.
pub(crate) struct SenderMeta {
    entries: Vec<(&'static str, Value)>,
    /// For the many requests that add nothing to it.
    whole: Box<RawValue>,
}

impl SenderMeta {
    pub(crate) fn new(entries: Vec<(&'static str, Value)>) -> Self {
        let whole = Value::from_iter(entries.iter().cloned());
        let whole = to_raw_value(&whole).expect("JSON values serialise");
        Self { entries, whole }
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
        // The keys are copied as they stand, which is quicker than having serde escape each.
        fn add(json: &mut Vec<u8>, text: &str, value: impl Serialize) {
            json.extend_from_slice(text.as_bytes());
            serde_json::to_writer(json, &value).expect("JSON values serialise");
        }

        let mut json = Vec::with_capacity(512);
        add(&mut json, r#"{"jsonrpc":"2.0","id":"#, id);
        add(&mut json, r#","method":"#, self.method());
        add(&mut json, r#","params":"#, self);
        json.push(b'}');
        json
    }
}

/// As its `params`.
impl Serialize for OutgoingRequest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some((key, name)) = name_key(self.method()).zip(self.name()) {
            map.serialize_entry(key, name)?;
        }
        if let Some(arguments) = self.request.sent_arguments() {
            map.serialize_entry("arguments", arguments)?;
        }
        let is_kept = |key| !self.added.is_some_and(|added| added.contains_key(key));
        let others = self.request.others.iter().filter(|&(key, _)| is_kept(key));
        for (key, value) in others.chain(self.added.into_iter().flatten()) {
            map.serialize_entry(key, value)?;
        }
        let adds_meta = self.progress_token.is_some() || !self.request.meta.is_empty();
        match self.sender {
            None if !adds_meta => {}
            Some(sender) if !adds_meta && self.capabilities.is_none() => {
                map.serialize_entry("_meta", &sender.whole)?;
            }
            _ => map.serialize_entry("_meta", &MergedMeta(self))?,
        }
        map.end()
    }
}

/// The sender's `_meta` and the caller's, which takes precedence.
struct MergedMeta<'a>(&'a OutgoingRequest<'a>);

impl Serialize for MergedMeta<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (outgoing, callers) = (self.0, &self.0.request.meta);
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in outgoing.sender.iter().flat_map(|sender| &sender.entries) {
            match outgoing.capabilities {
                _ if callers.contains_key(*key) => {}
                Some(own) if *key == meta::CLIENT_CAPABILITIES => map.serialize_entry(key, own)?,
                _ => map.serialize_entry(key, value)?,
            }
        }
        if let Some(token) = outgoing.progress_token {
            map.serialize_entry(meta::PROGRESS_TOKEN, &token)?;
        }
        for (key, value) in callers {
            if key != meta::PROGRESS_TOKEN {
                map.serialize_entry(key, value)?;
            }
        }
        map.end()
    }
}
