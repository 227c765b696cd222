//! From a reply to a value of the caller's type.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::result::Reply;
use super::templated;
use super::unwrap::{Boxing, from_structured, from_text};
use crate::Error;

impl Reply {
    /// Decodes the result as a typed call would.
    ///
    /// The value is what the tool's template in `results` reads. With none, it is the structured
    /// content, or else the JSON or Python literal in the text. That may be under a lone `result`,
    /// inside a lone string, in a Markdown fence, or at the end of a line of prose.
    ///
    /// # Errors
    ///
    /// [`Decode`](crate::ErrorKind::Decode), with the JSON path, if the result does not fit `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let decoded = match self.templated_json() {
            Some(json) => templated::decode(&json?),
            None => self.output(Boxing::Json),
        };
        decoded.map_err(|cause| self.misfit(cause))
    }

    /// The record or the list that the tool's entry in `results` reads, as JSON with every digit.
    ///
    /// `None` if there is no such entry or the tool failed, and a
    /// [`Decode`](crate::ErrorKind::Decode) error if the text does not fit.
    pub fn templated_json(&self) -> Option<Result<String, Error>> {
        let call = self.origin.as_ref().filter(|_| !self.is_error())?;
        let reading = call.reading.as_ref()?;
        Some(templated::read(self, reading).map_err(|cause| self.misfit(cause)))
    }

    /// The same as [`decode`](Self::decode).
    ///
    /// # Errors
    ///
    /// As that has.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.decode()
    }

    /// Finds a tool's output: in the structured content, or else in the text.
    pub(crate) fn output<T: DeserializeOwned>(&self, boxing: Boxing) -> Result<T, String> {
        match self.structured_json() {
            Some(json) => from_structured(json, boxing),
            None => from_text(self, boxing),
        }
    }
}

/// The reply whose tool result is this JSON text, with no digit lost.
pub fn reply(result: String) -> Reply {
    Reply::from_result(result).into_tool_result(None)
}

/// The text that templates and patterns are matched against.
pub fn text(reply: &Reply) -> Cow<'_, str> {
    reply.whole_text()
}
