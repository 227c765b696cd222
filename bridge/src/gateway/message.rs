//! JSON-RPC, as a server reads and writes it.

use mcp_bindgen::{Era, Map, Value, json};
use serde::Serialize;

pub(super) const MODERN: &str = "2026-07-28";
/// Newest first.
pub(super) const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

const PARSE_ERROR: i64 = -32700;
pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const METHOD_NOT_FOUND: i64 = -32601;
pub(super) const INVALID_PARAMS: i64 = -32602;
pub(super) const INTERNAL_ERROR: i64 = -32603;
pub(super) const HEADER_MISMATCH: i64 = -32020;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;

/// A JSON-RPC error.
#[derive(Debug, Serialize)]
pub(super) struct Fault {
    pub(super) code: i64,
    pub(super) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) data: Option<Box<Value>>,
}

impl Fault {
    pub(super) fn new(code: i64, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    pub(super) fn with_data(self, data: Value) -> Self {
        Self {
            data: Some(Box::new(data)),
            ..self
        }
    }

    pub(super) fn unsupported_version(requested: &Value) -> Self {
        let supported: Vec<_> = [MODERN].into_iter().chain(LEGACY).collect();
        let data = json!({ "requested": requested, "supported": supported });
        Self::new(UNSUPPORTED_VERSION, "unsupported protocol version").with_data(data)
    }

    pub(super) fn too_large(limit: usize) -> Self {
        Self::new(
            INVALID_REQUEST,
            format!("the message is over the limit of {limit} bytes"),
        )
    }

    pub(super) fn response(&self, id: &Value) -> String {
        json!({ "jsonrpc": "2.0", "id": id, "error": self }).to_string()
    }
}

/// The text of a result, or the error in its place.
pub(super) type Outcome = Result<String, Fault>;

pub(super) fn response(id: &Value, outcome: Outcome) -> String {
    match outcome {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(fault) => fault.response(id),
    }
}

pub(super) fn notification(method: &str, params: &Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}

pub(super) enum Message {
    Request(Request),
    /// The id of the request to cancel.
    Cancellation(Value),
    /// Any other notification, or a response.
    Ignored,
}

pub(super) struct Request {
    pub(super) id: Value,
    pub(super) method: String,
    /// An object, without its `_meta`.
    pub(super) params: Value,
    pub(super) meta: Map<String, Value>,
    pub(super) era: Era,
}

/// A message that cannot be served, with its id if it has one.
pub(super) type Rejection = (Value, Fault);

impl Message {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Rejection> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let invalid = |id, message| Err((id, Fault::new(INVALID_REQUEST, message)));
        let mut message = match serde_json::from_slice(bytes) {
            Ok(Value::Object(message)) => message,
            Ok(_) => {
                return invalid(
                    Value::Null,
                    "a message must be one JSON object, and not a batch",
                );
            }
            Err(error) => {
                return Err((
                    Value::Null,
                    Fault::new(PARSE_ERROR, format!("the message is not JSON: {error}")),
                ));
            }
        };
        let params = message.remove("params").unwrap_or_default();
        match (message.remove("id"), message.remove("method")) {
            (Some(id @ (Value::String(_) | Value::Number(_))), Some(Value::String(method))) => {
                Request::new(id.clone(), method, params)
                    .map(Self::Request)
                    .map_err(|fault| (id, fault))
            }
            (Some(_), Some(Value::String(_))) => {
                invalid(Value::Null, "an id must be a string or a number")
            }
            (None, Some(method)) if method == "notifications/cancelled" => {
                Ok(Self::Cancellation(params["requestId"].clone()))
            }
            (None, Some(Value::String(_))) => Ok(Self::Ignored),
            (_, None) if message.contains_key("result") || message.contains_key("error") => {
                Ok(Self::Ignored)
            }
            (id, _) => invalid(id.unwrap_or_default(), "the message names no method"),
        }
    }
}

impl Request {
    fn new(id: Value, method: String, params: Value) -> Result<Self, Fault> {
        let mut params = object("params", params)?;
        let meta = object("_meta", params.remove("_meta").unwrap_or_default())?;
        let era = match meta.get(VERSION_KEY) {
            _ if method == "initialize" => Era::Legacy,
            Some(version) if version == MODERN => Era::Modern,
            Some(version) if !LEGACY.iter().any(|known| version == known) => {
                return Err(Fault::unsupported_version(version));
            }
            _ => Era::Legacy,
        };
        Ok(Self {
            id,
            method,
            params: params.into(),
            meta,
            era,
        })
    }

    pub(super) fn text(&self, key: &str) -> Result<&str, Fault> {
        self.params[key]
            .as_str()
            .ok_or_else(|| Fault::new(INVALID_PARAMS, format!("`{key}` must be a string")))
    }

    pub(super) fn progress_token(&self) -> Option<&Value> {
        self.meta
            .get("progressToken")
            .filter(|token| !token.is_null())
    }

    /// Whether it lasts until the client or the gateway goes away.
    pub(super) fn is_subscription(&self) -> bool {
        self.method == "subscriptions/listen"
    }
}

pub(super) fn object(name: &str, value: Value) -> Result<Map<String, Value>, Fault> {
    match value {
        Value::Object(object) => Ok(object),
        Value::Null => Ok(Map::new()),
        _ => Err(Fault::new(
            INVALID_PARAMS,
            format!("`{name}` must be an object"),
        )),
    }
}
