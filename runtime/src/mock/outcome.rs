//! What a mock does about a request.

use std::time::Duration;

use serde_json::Value;

use crate::Error;
use crate::protocol::RpcError;

#[derive(Clone)]
pub(super) enum Outcome {
    /// The JSON text of a result.
    Result(String),
    /// A JSON-RPC error.
    Refusal(RpcError),
    /// Reaches the caller as it is, and is not retried.
    Error(Error),
    Late(Duration, Box<Outcome>),
    NoAnswer,
}

impl Outcome {
    /// Gives this URI to each part of a resource that has none.
    pub(super) fn at_uri(self, uri: &str) -> Self {
        match self {
            Self::Late(delay, outcome) => Self::Late(delay, Box::new(outcome.at_uri(uri))),
            Self::Result(json) => {
                let mut result: Value = serde_json::from_str(&json).unwrap_or_default();
                let parts = result.get_mut("contents").and_then(Value::as_array_mut);
                for part in parts.into_iter().flatten().filter_map(Value::as_object_mut) {
                    part.entry("uri").or_insert(uri.into());
                }
                result.into()
            }
            other => other,
        }
    }
}

impl From<Value> for Outcome {
    fn from(result: Value) -> Self {
        Self::Result(result.to_string())
    }
}
