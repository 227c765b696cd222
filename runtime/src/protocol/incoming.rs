//! Sorts a message from the server, without decoding its result.

use serde_json::Value;
use serde_json::value::RawValue;

use super::envelope::{Envelope, integer};
use super::{RpcError, repair};
use crate::reply::{RawHead, unreadable, with_camel_case};
use crate::{Error, ErrorKind, Reply};

pub(crate) enum Incoming {
    /// The result of a request of ours.
    Result(i64, Reply),
    /// A JSON-RPC error. A server that could not read the request gives no id.
    Error(Option<i64>, RpcError),
    FromServer(ServerMessage),
    /// Several messages in one, each still as text.
    Batch(Vec<Vec<u8>>),
    /// JSON that is of no use to us, such as a log record.
    Ignored,
}

/// A request of the server's own, or with no id a notification.
pub(crate) struct ServerMessage {
    pub(crate) id: Option<Value>,
    pub(crate) method: String,
    pub(crate) params: Value,
    /// The length of the message.
    pub(crate) size: usize,
}

/// Bytes that are not a message, given back so that a reply can be looked for in them.
pub(crate) struct Unreadable {
    pub(crate) bytes: Vec<u8>,
    pub(crate) error: Error,
}

impl Incoming {
    pub(crate) fn parse(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let text = repair::into_text(bytes);
        if let Some((id, result)) = usual_frame(&text)
            && let Ok(head) = serde_json::from_str::<RawHead<'_>>(result)
        {
            let head = head.locate(&text, Some(result));
            return Ok(Self::Result(id, Reply::from_message(text, head)));
        }
        let sorted = if text.trim_start().starts_with('[') {
            batch(&text)
        } else {
            match serde_json::from_str::<Envelope<'_, RawHead<'_>>>(&text) {
                Ok(envelope) => match (&envelope.result, envelope.numeric_id()) {
                    (Some(result), Some(id)) if !envelope.has_error() => {
                        let head = result.locate(&text, None);
                        return Ok(Self::Result(id, Reply::from_message(text, head)));
                    }
                    _ => envelope.sort(text.len()),
                },
                Err(error) => Err(error),
            }
        };
        sorted.map_err(|error| Unreadable {
            bytes: text.into_bytes(),
            error: unreadable(error),
        })
    }
}

/// The id and what may be the result, if the text around it is just what the official SDKs write.
///
/// Then only the result is parsed, and nothing has to find it again.
fn usual_frame(text: &str) -> Option<(i64, &str)> {
    let members = text.trim_ascii_end().strip_suffix('}')?;
    let (id, result) = match members.strip_prefix(r#"{"jsonrpc":"2.0","id":"#) {
        Some(rest) => {
            let (id, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            (id, rest.strip_prefix(r#","result":"#)?)
        }
        None => {
            let rest = members.strip_prefix(r#"{"result":"#)?;
            let digits = rest.bytes().rev().take_while(u8::is_ascii_digit).count();
            let (rest, id) = rest.split_at(rest.len() - digits);
            (id, rest.strip_suffix(r#","jsonrpc":"2.0","id":"#)?)
        }
    };
    (result.starts_with('{') && result.ends_with('}')).then_some((id.parse().ok()?, result))
}

fn batch(text: &str) -> serde_json::Result<Incoming> {
    let messages: Vec<&RawValue> = serde_json::from_str(text)?;
    let objects = messages.into_iter().map(RawValue::get);
    let objects = objects.filter(|message| message.starts_with('{'));
    Ok(Incoming::Batch(objects.map(Vec::from).collect()))
}

impl Envelope<'_, RawHead<'_>> {
    fn numeric_id(&self) -> Option<i64> {
        integer(self.id?.get())
    }

    /// Servers in some languages write an empty value for the half of a reply that is unused.
    fn has_error(&self) -> bool {
        let is_empty = |error: &RawValue| matches!(error.get(), "{}" | "\"\"" | "[]" | "false");
        self.error.is_some_and(|error| !is_empty(error))
    }

    /// Sorts everything but results, which keep the text.
    fn sort(&self, size: usize) -> serde_json::Result<Incoming> {
        let value = |part: &RawValue| serde_json::from_str::<Value>(part.get());
        let params = |part: &RawValue| match with_camel_case(part.get()) {
            Some(respelled) => serde_json::from_str(&respelled),
            None => value(part),
        };
        let id = self.id.filter(|id| id.get() != "null");
        Ok(match (self.method.as_deref(), id, self.error) {
            // A log record has an `error` too, but not beside the id of a request of ours.
            (None, _, Some(error)) if self.jsonrpc.is_some() || self.numeric_id().is_some() => {
                Incoming::Error(self.numeric_id(), RpcError::from_json(value(error)?))
            }
            _ if self.jsonrpc.is_none() => Incoming::Ignored,
            (None, Some(_), _) if self.result.is_none() && self.numeric_id().is_some() => {
                let empty = "it has neither a result nor an error";
                return Err(serde::de::Error::custom(empty));
            }
            (None, ..) => Incoming::Ignored,
            (Some(method), id, _) => match self.params.map_or(Ok(Value::Null), params) {
                // No call depends on a notification, so one that cannot be read fails none.
                Err(_) if id.is_none() => Incoming::Ignored,
                params => Incoming::FromServer(ServerMessage {
                    id: id.map(value).transpose()?,
                    method: method.to_owned(),
                    params: params?,
                    size,
                }),
            },
        })
    }
}

pub(crate) fn too_large(limit: usize) -> Error {
    let limit = match limit % (1 << 20) {
        0 => format!("{} MiB", limit >> 20),
        _ => format!("{limit} bytes"),
    };
    let message =
        format!("the reply is over the limit of {limit}, which `Server::max_message_bytes` sets");
    Error::new(ErrorKind::Transport, message).with_may_have_run(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(message: &str) -> String {
        match Incoming::parse(message.into()) {
            Ok(Incoming::Result(id, reply)) => {
                format!("{id} {} {}", reply.is_error(), reply.as_json())
            }
            Ok(Incoming::Error(id, error)) => format!("{id:?} {}", error.code()),
            Ok(_) => "other".into(),
            Err(_) => "unreadable".into(),
        }
    }

    #[test]
    fn the_usual_frames_are_read_as_any_other() {
        let results = [
            r#"{"isError":true,"content":[]}"#,
            r#"{"structuredContent":{"id":8}}"#,
            r#"{},"error":{}"#,
            r#"{},"error":{"code":-1,"message":"no"}"#,
            r#"{"a":1}}{"b":{}"#,
            r#"{"a":"#,
            "[]",
            "null",
        ];
        for result in results {
            for id in ["7", "7.0", "\"7\"", "-7", "99999999999999999999", ""] {
                for message in [
                    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
                    format!(r#"{{"result":{result},"jsonrpc":"2.0","id":{id}}}"#),
                ] {
                    assert_eq!(
                        outcome(&message),
                        outcome(&format!(" {message}")),
                        "{message}"
                    );
                }
            }
        }
        let usual = usual_frame("{\"result\":{},\"jsonrpc\":\"2.0\",\"id\":7}\r");
        assert_eq!(usual, Some((7, "{}")));
    }
}
