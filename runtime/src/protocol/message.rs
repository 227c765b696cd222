//! Messages as a server reads and writes them.

use serde_json::Value;
use serde_json::value::RawValue;

use super::envelope::Envelope;
use super::{RpcError, code};

const OPENING: &str = r#"{"jsonrpc":"2.0""#;

/// A JSON-RPC message. Parameters that are absent are null.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// A message that wants a response.
    Request {
        /// A string or a number, which the response repeats.
        id: Value,
        /// Such as `tools/call`.
        method: String,
        /// Its parameters.
        params: Value,
    },
    /// A message that wants none.
    Notification {
        /// Such as `notifications/cancelled`.
        method: String,
        /// Its parameters.
        params: Value,
    },
    /// The answer to a request.
    Response {
        /// The request's id, or null if that could not be read.
        id: Value,
        /// Its result, or the error in its place.
        outcome: Result<Value, RpcError>,
    },
}

/// What to answer a message that cannot be read with: its id or null, and the error.
pub type Rejection = (Value, RpcError);

impl Message {
    /// Reads one message, which may start with a byte order mark.
    ///
    /// # Errors
    ///
    /// If it is not JSON, is a batch, or is none of the three kinds.
    pub fn parse(bytes: &[u8]) -> Result<Self, Rejection> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
        let invalid = |id, message: &str| (id, RpcError::new(code::INVALID_REQUEST, message));
        let not_json = |error| {
            let message = format!("the message is not JSON: {error}");
            (Value::Null, RpcError::new(code::PARSE_ERROR, message))
        };
        if !bytes.trim_ascii_start().starts_with(b"{") {
            serde_json::from_slice::<&RawValue>(bytes).map_err(not_json)?;
            let message = "a message must be one JSON object, and not a batch";
            return Err(invalid(Value::Null, message));
        }
        let envelope = serde_json::from_slice::<Envelope<'_, Value, Value>>(bytes);
        let envelope = envelope.map_err(|error| match error.is_data() {
            true => invalid(Value::Null, &format!("this is no message: {error}")),
            false => not_json(error),
        })?;
        let value = |part: Option<&RawValue>| {
            let value = part.map(|part| serde_json::from_str::<Value>(part.get()));
            value.transpose().map_err(not_json)
        };
        let params = envelope.params.unwrap_or_default();
        let outcome = match value(envelope.error)? {
            Some(error) => Some(Err(RpcError::from_json(error))),
            None => envelope.result.map(Ok),
        };
        match (value(envelope.id)?, envelope.method, outcome) {
            (Some(id @ (Value::String(_) | Value::Number(_))), Some(method), _) => {
                let method = method.into_owned();
                Ok(Self::Request { id, method, params })
            }
            (Some(_), Some(_), _) => {
                Err(invalid(Value::Null, "an id must be a string or a number"))
            }
            (None, Some(method), _) => {
                let method = method.into_owned();
                Ok(Self::Notification { method, params })
            }
            (id, None, Some(outcome)) => {
                let id = id.unwrap_or_default();
                Ok(Self::Response { id, outcome })
            }
            (id, None, None) => Err(invalid(
                id.unwrap_or_default(),
                "the message names no method",
            )),
        }
    }
}

/// The text of a request. Null parameters are left out.
pub fn request(id: &Value, method: &str, params: &Value) -> String {
    write(&format!(r#","id":{id}"#), method, params)
}

/// The text of a notification. Null parameters are left out.
pub fn notification(method: &str, params: &Value) -> String {
    write("", method, params)
}

/// The text of a response, from the JSON text of its result or from an error.
pub fn response(id: &Value, outcome: Result<&str, &RpcError>) -> String {
    // `concat` copies a result once, however large.
    let write = |key, json: &str| [OPENING, r#","id":"#, &id.to_string(), key, json, "}"].concat();
    match outcome {
        Ok(result) => write(r#","result":"#, result),
        Err(error) => write(r#","error":"#, &serde_json::json!(error).to_string()),
    }
}

fn write(id: &str, method: &str, params: &Value) -> String {
    let method = Value::from(method);
    match params {
        Value::Null => format!(r#"{OPENING}{id},"method":{method}}}"#),
        _ => format!(r#"{OPENING}{id},"method":{method},"params":{params}}}"#),
    }
}
