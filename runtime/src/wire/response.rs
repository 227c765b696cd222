use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Error, ErrorKind, Reply};

/// A successful JSON-RPC response, still as text.
pub(crate) struct Response {
    message: String,
    head: Head,
}

/// What is noted about a result on the one pass that finds the message's id.
#[derive(Default)]
pub(super) struct Head {
    /// `None` for a complete result.
    result_type: Option<String>,
    is_error: bool,
    structured: Option<Range<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RawHead<'a> {
    #[serde(borrow)]
    result_type: Option<&'a RawValue>,
    #[serde(borrow)]
    is_error: Option<&'a RawValue>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
}

impl RawHead<'_> {
    /// `message` is the text that this was parsed from.
    pub(super) fn locate(&self, message: &str) -> Head {
        let span = |raw: &RawValue| {
            let start = raw.get().as_ptr().addr() - message.as_ptr().addr();
            start..start + raw.get().len()
        };
        let result_type = self.result_type.map(|raw| raw.get().trim_matches('"'));
        Head {
            result_type: result_type
                .filter(|&name| name != "complete")
                .map(str::to_owned),
            is_error: self.is_error.is_some_and(|raw| raw.get() == "true"),
            structured: self.structured_content.map(span),
        }
    }
}

#[derive(Deserialize)]
struct WithResult<T> {
    result: T,
}

impl Response {
    pub(super) fn new(message: String, head: Head) -> Self {
        Self { message, head }
    }

    /// The result that a finished task holds, under a `result` key like a response's.
    pub(crate) fn of_task(&self) -> Result<Self, Error> {
        let message = self.result::<&RawValue>()?.get().to_owned();
        let task: WithResult<RawHead<'_>> = serde_json::from_str(&message).map_err(unreadable)?;
        let head = task.result.locate(&message);
        Ok(Self { message, head })
    }

    /// The `resultType`, unless the result is complete.
    pub(crate) fn result_type(&self) -> Option<&str> {
        self.head.result_type.as_deref()
    }

    pub(crate) fn is_error(&self) -> bool {
        self.head.is_error
    }

    /// The text of `structuredContent`, unless it is absent or null.
    pub(crate) fn structured(&self) -> Option<&str> {
        self.head.structured.clone().map(|span| &self.message[span])
    }

    pub(crate) fn value(&self) -> Result<Value, Error> {
        self.result()
    }

    pub(crate) fn reply(&self) -> Result<Reply, Error> {
        Reply::parse(self.result()?).map_err(unreadable)
    }

    pub(crate) fn result<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        let message: WithResult<T> = serde_json::from_str(&self.message).map_err(unreadable)?;
        Ok(message.result)
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    let message = format!("the reply cannot be read: {cause}");
    Error::new(ErrorKind::Protocol, message).with_may_have_run(true)
}
