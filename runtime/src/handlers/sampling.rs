//! A server's requests for a completion from the client's model.

use std::sync::Arc;

use serde_json::{Value, json};

use super::AsyncHandler;
use crate::protocol::{RpcError, code};
use crate::{Error, Message};

/// A server's request to have the client's model continue a conversation.
#[derive(Debug, Clone)]
pub struct SamplingRequest {
    params: Value,
    messages: Vec<Message>,
    user: Option<Arc<str>>,
}

impl SamplingRequest {
    /// The conversation so far.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The system prompt that the server suggests.
    pub fn system_prompt(&self) -> Option<&str> {
        self.params["systemPrompt"].as_str()
    }

    /// The most tokens that the server wants.
    pub fn max_tokens(&self) -> Option<u64> {
        self.params["maxTokens"].as_u64()
    }

    /// The end user whose call this is for, on a connection from
    /// [`for_user`](crate::Connection::for_user).
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// The request's parameters, as the server sent them.
    pub fn as_json(&self) -> &Value {
        &self.params
    }
}

/// The model's answer to a [`SamplingRequest`]. Text converts into one.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct SamplingReply(Value);

impl SamplingReply {
    /// An answer of one text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self(json!({
            "role": "assistant",
            "content": { "type": "text", "text": text.into() },
            "model": "unknown",
            "stopReason": "endTurn",
        }))
    }

    /// An answer made from a whole `sampling/createMessage` result.
    pub fn from_json(result: Value) -> Self {
        Self(result)
    }

    /// Names the model that answered.
    pub fn model(mut self, name: impl Into<String>) -> Self {
        if let Value::Object(result) = &mut self.0 {
            result.insert("model".into(), name.into().into());
        }
        self
    }
}

impl From<String> for SamplingReply {
    fn from(text: String) -> Self {
        Self::text(text)
    }
}

impl From<&str> for SamplingReply {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

/// Puts a request to the handler, and gives the result to send back.
pub(crate) async fn sample(
    handler: &AsyncHandler<SamplingRequest, Result<SamplingReply, Error>>,
    params: Value,
    user: Option<Arc<str>>,
) -> Result<Value, RpcError> {
    /// The code that the specification gives for a request that the user rejects.
    const REJECTED: i64 = -1;

    let request = SamplingRequest {
        messages: Message::all_in(params["messages"].clone()),
        params,
        user,
    };
    match handler.run(request).await {
        Some(Ok(reply)) => Ok(reply.0),
        Some(Err(error)) => Err(RpcError::new(
            error.code().unwrap_or(REJECTED),
            error.message(),
        )),
        None => Err(RpcError::new(
            code::INTERNAL_ERROR,
            "the sampling handler panicked",
        )),
    }
}
