//! Our requests, serialised straight from what the caller holds.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub(crate) struct Request<'a> {
    pub(crate) id: i64,
    pub(crate) method: &'static str,
    pub(crate) params: Params<'a>,
}

/// The parameters of every method that we send.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) arguments: Option<&'a Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) input_responses: Option<&'a Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) request_state: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) task_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cursor: Option<&'a str>,
    #[serde(rename = "_meta", skip_serializing_if = "Meta::is_empty")]
    pub(crate) meta: Meta<'a>,
    /// Whether HTTP repeats some of the arguments in headers.
    #[serde(skip)]
    pub(crate) has_header_arguments: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Meta<'a> {
    /// What a modern session puts in every request, serialised once.
    pub(crate) session: &'a [(String, Box<RawValue>)],
    pub(crate) progress_token: Option<i64>,
    pub(crate) callers: Option<&'a Map<String, Value>>,
}

impl Meta<'_> {
    fn is_empty(&self) -> bool {
        self.session.is_empty()
            && self.progress_token.is_none()
            && self.callers.is_none_or(Map::is_empty)
    }
}

impl Serialize for Meta<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in self.session {
            map.serialize_entry(key, value)?;
        }
        if let Some(token) = self.progress_token {
            map.serialize_entry("progressToken", &token)?;
        }
        for (key, value) in self.callers.into_iter().flatten() {
            map.serialize_entry(key, value)?;
        }
        map.end()
    }
}

impl Request<'_> {
    pub(crate) fn to_json(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Message<'a> {
            jsonrpc: &'static str,
            id: i64,
            method: &'static str,
            params: &'a Params<'a>,
        }

        let message = Message {
            jsonrpc: "2.0",
            id: self.id,
            method: self.method,
            params: &self.params,
        };
        let mut json = Vec::with_capacity(512);
        serde_json::to_writer(&mut json, &message).expect("JSON values serialise");
        json
    }
}
