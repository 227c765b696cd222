//! A result inside the text of the message that brought it.

use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// What is noted about a result on the one pass that finds the message's id.
#[derive(Default)]
pub(crate) struct Head {
    /// `None` for a complete result.
    pub(super) result_type: Option<String>,
    pub(super) is_error: bool,
    /// `content` is there, and is not null or an empty list.
    pub(super) has_content: bool,
    /// One of the keys of a tool's result is in snake case.
    pub(super) has_snake_case: bool,
    /// Where `structuredContent` is in the message, unless it is absent or null.
    pub(super) structured: Option<Range<usize>>,
    /// Where the whole result is, if that was seen.
    pub(super) result: Option<Range<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct RawHead<'a> {
    #[serde(borrow)]
    result_type: Option<&'a RawValue>,
    #[serde(borrow)]
    is_error: Option<&'a RawValue>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(rename = "is_error")]
    snake_error: Option<IgnoredAny>,
    #[serde(rename = "result_type")]
    snake_type: Option<IgnoredAny>,
    #[serde(rename = "structured_content")]
    snake_structured: Option<IgnoredAny>,
}

impl RawHead<'_> {
    /// `message` is the text that this was parsed from, and `result` a slice of it.
    pub(crate) fn locate(&self, message: &str, result: Option<&str>) -> Head {
        let result_type = self.result_type.map(|raw| raw.get().trim_matches('"'));
        // Some servers send the flag as a string or a number.
        let flag = self.is_error.map(|raw| raw.get().trim_matches('"'));
        let is_empty =
            |list: &str| (list.strip_prefix('[')).is_some_and(|it| it.trim_start() == "]");
        Head {
            result_type: result_type
                .filter(|&name| name != "complete")
                .map(str::to_owned),
            is_error: flag.is_some_and(|it| it.eq_ignore_ascii_case("true") || it == "1"),
            has_content: self.content.is_some_and(|raw| !is_empty(raw.get())),
            has_snake_case: (self
                .snake_error
                .or(self.snake_type)
                .or(self.snake_structured))
            .is_some(),
            structured: self.structured_content.map(|raw| span(raw.get(), message)),
            result: result.map(|result| span(result, message)),
        }
    }
}

/// Where the `result` of a JSON-RPC response is.
pub(super) fn result_span(message: &str) -> Range<usize> {
    #[derive(Deserialize)]
    struct Response<'a> {
        #[serde(borrow)]
        result: &'a RawValue,
    }

    let response = serde_json::from_str::<Response<'_>>(message);
    span(
        response.expect("it was read on arrival").result.get(),
        message,
    )
}

/// Where `part` is in `whole`, of which it is a slice.
fn span(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
