//! One line of a recording.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::placeholder::{Filler, HIDDEN, Variables};

/// The newest recording format that this version reads, and the one that it writes.
pub const FORMAT: u64 = 2;

/// The longest line that is read or written.
pub const MAX_LINE_BYTES: u64 = 256 << 20;

/// One request and its outcome. Its texts are as they were written until it is [`filled`](Self::filled).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub(super) format: u64,
    server: String,
    method: String,
    #[serde(default)]
    params: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    params_masked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
    #[serde(skip)]
    unset: BTreeSet<String>,
}

/// Why a request had no result. A tool's own error is a result, with `isError`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The kind of error, such as `timeout` or `protocol`.
    pub kind: String,
    /// The cause, in words.
    pub message: String,
    /// The code of a JSON-RPC error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<i64>,
    /// The `data` of a JSON-RPC error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    /// The HTTP status with which the request was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Whether the server may have acted on the request.
    #[serde(default)]
    pub may_have_run: bool,
    /// Whether a person had to log in first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_login: bool,
}

impl Failure {
    /// The `kind` of a request that its caller gave up before the deadline.
    pub const CANCELLED: &str = "cancelled";
}

impl Record {
    /// A request with these `params`, and its result object or its failure.
    pub fn new(
        server: &str,
        method: &str,
        params: Value,
        outcome: Result<Box<RawValue>, Failure>,
    ) -> Self {
        let (result, error) = match outcome {
            Ok(result) => (Some(result), None),
            Err(failure) => (None, Some(failure)),
        };
        Self {
            format: FORMAT,
            server: server.to_owned(),
            method: method.to_owned(),
            params,
            params_masked: false,
            result,
            error,
            unset: BTreeSet::new(),
        }
    }

    /// Says whether a secret was taken out of the `params`.
    #[must_use]
    pub fn with_params_masked(mut self, is_masked: bool) -> Self {
        self.params_masked = is_masked;
        self
    }

    /// The request and its outcome as they would be with these values of the variables.
    ///
    /// A variable with no value stays as `${NAME}`, or becomes `0` where a result had a number.
    #[must_use]
    pub fn filled(&self, variables: &Variables) -> Self {
        let (mut filled, mut filler) = (self.clone(), Filler::new(variables, self.format));
        // Format 1 has no escapes, so only this flag tells a placeholder from a text that looks like one.
        if self.params_masked || self.format > 1 {
            filler.fill_value(&mut filled.params);
        }
        filled.unset = filler.start_outcome();
        filled.params_masked &= !filled.unset.is_empty()
            || self.params.to_string().contains(HIDDEN)
            || filled.params == self.params;
        if let Some(result) = &mut filled.result
            && result.get().contains("${")
            && let Ok(json) = RawValue::from_string(filler.fill_json(result.get()))
        {
            *result = json;
        }
        if let Some(failure) = &mut filled.error {
            failure.message = filler.fill_text(&failure.message);
            failure
                .data
                .iter_mut()
                .for_each(|data| filler.fill_value(data));
        }
        filled
    }

    /// Once it is [`filled`](Self::filled): the variables in its `params` that had no value.
    pub fn variables_in_params(&self) -> impl Iterator<Item = &str> {
        self.unset.iter().map(String::as_str)
    }

    /// The program's name for the server.
    pub fn server(&self) -> &str {
        &self.server
    }

    /// The JSON-RPC method, such as `tools/call`.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The request's `params`, without `_meta`.
    pub fn params(&self) -> &Value {
        &self.params
    }

    /// Whether a secret was taken out of the `params`, and is not back in them.
    pub fn params_masked(&self) -> bool {
        self.params_masked
    }

    /// The tool, if the request is a tool call.
    pub fn tool(&self) -> Option<&str> {
        let name = self.params["name"].as_str();
        name.filter(|_| self.method == "tools/call")
    }

    /// The arguments of a tool or a prompt, or null.
    pub fn arguments(&self) -> &Value {
        &self.params["arguments"]
    }

    /// The result object as the server wrote it, unless the request failed.
    pub fn result(&self) -> Option<&RawValue> {
        self.result.as_deref()
    }

    /// Why there is no result.
    pub fn failure(&self) -> Option<&Failure> {
        self.error.as_ref()
    }
}

/// Whether a line with no line break is the start of a record whose writer was killed.
///
/// One that is wrong before its end was edited, and must be neither skipped nor removed.
pub(super) fn is_cut_off(line: &[u8]) -> bool {
    // A file system may pad with zeros, and the parser takes half a number for a mistake.
    let kept = line.iter().rposition(|byte| !b"\0+-.eE".contains(byte));
    let line = &line[..kept.map_or(0, |at| at + 1)];
    let parsed = serde_json::from_slice::<serde::de::IgnoredAny>(line);
    line.starts_with(b"{") && parsed.is_err_and(|error| error.is_eof())
}
