//! The outcome of a call as the text that a model reads.

use std::slice;

use mcp_bindgen::{Content, Error, ErrorKind, Reply, Value};

/// What came of a model's tool call.
#[derive(Debug, Clone)]
pub struct ToolResult {
    name: String,
    arguments: Value,
    text: String,
    outcome: Result<Reply, Error>,
}

impl ToolResult {
    pub(super) fn new(
        name: &str,
        arguments: Value,
        outcome: Result<Reply, Error>,
        max_bytes: usize,
    ) -> Self {
        let (text, outcome) = match outcome.map(|reply| (reply.templated_json(), reply)) {
            Ok((Some(Ok(json)), reply)) => (record_text(json, &reply), Ok(reply)),
            Ok((None, reply)) => (reply_text(&reply), Ok(reply)),
            Ok((Some(Err(error)), _)) | Err(error) => (failure_text(&error), Err(error)),
        };
        Self {
            name: name.into(),
            arguments,
            text: capped(text, max_bytes),
            outcome,
        }
    }

    /// The name that the model gave. For a call through `call_tool`, it is the name inside.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments that the model gave.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// What to tell the model: the result, or else `Error: ` and what went wrong.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the call failed, or was not made.
    pub fn is_error(&self) -> bool {
        self.outcome.is_err()
    }

    /// The whole reply, with any images, or the error with its kind.
    pub fn outcome(&self) -> Result<&Reply, &Error> {
        self.outcome.as_ref()
    }
}

/// What a template read, and the blocks that it does not read.
fn record_text(json: String, reply: &Reply) -> String {
    let others = reply.content().iter().filter(|it| it.as_text().is_none());
    others.fold(json, |text, block| format!("{text}\n{block}"))
}

/// The blocks usually repeat the structured result, but some servers put only a summary there.
fn reply_text(reply: &Reply) -> String {
    let mut text = reply.to_string();
    if let Some(structured) = reply.structured()
        && !reply.content().is_empty()
        && !is_repeated(structured, &reply.text())
    {
        let structured = structured.to_string();
        // Base64 means nothing to a model, and would use up the cap.
        let data = reply.content().iter().find_map(base64_data);
        if data.is_none_or(|data| data.is_empty() || !structured.contains(data)) {
            text = format!("{text}\n{structured}");
        }
    }
    match text.trim().is_empty() {
        true => "The call succeeded, and gave no output.".into(),
        false => text,
    }
}

/// Whether `text` says all that `structured` does, or all that its only field does.
fn is_repeated(structured: &Value, text: &str) -> bool {
    let stream = serde_json::Deserializer::from_str(text).into_iter();
    let parsed: Vec<Value> = stream.collect::<Result<_, _>>().unwrap_or_default();
    let is_said = |data: &Value| match data {
        _ if data == text || parsed == slice::from_ref(data) => true,
        // Python's SDK gives each item of a list a block of its own.
        Value::Array(items) => {
            let lines = text.lines().map(Some);
            (!items.is_empty() && *items == parsed) || items.iter().map(Value::as_str).eq(lines)
        }
        _ => false,
    };
    let wrapper = structured.as_object().filter(|fields| fields.len() == 1);
    is_said(structured) || wrapper.is_some_and(|fields| fields.values().all(is_said))
}

fn base64_data(block: &Content) -> Option<&str> {
    match block {
        Content::Image { data, .. } | Content::Audio { data, .. } => Some(data),
        Content::Resource { blob, .. } => blob.as_deref(),
        _ => None,
    }
}

fn failure_text(error: &Error) -> String {
    if error.kind() == ErrorKind::Tool {
        let said = error.reply().map(Reply::to_string);
        let said = said.filter(|text| !text.trim().is_empty());
        return format!("Error: {}", said.as_deref().unwrap_or(error.message()));
    }
    if let Some(reply) = error.reply() {
        return format!(
            "Error: {}\nThe tool ran, and said:\n{reply}",
            error.message()
        );
    }
    let advice = if error.needs_login() {
        "The user has to log in first."
    } else if error.may_have_run() {
        "The tool may have run, so check before you repeat a change."
    } else {
        "The tool did not run."
    };
    format!("Error: {}\n{advice}", error.message())
}

fn capped(mut text: String, most: usize) -> String {
    if text.len() > most {
        let whole = text.len();
        let note = format!("\n[Cut: the whole result has {whole} bytes. Ask for less.]");
        let note = if note.len() <= most { &note } else { "" };
        let end = (0..=most - note.len()).rfind(|&end| text.is_char_boundary(end));
        text.truncate(end.unwrap_or(0));
        text += note;
    }
    text
}
