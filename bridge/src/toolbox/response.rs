//! What a model answered and why it stopped, read from each provider's format.

use mcp_bindgen::{Value, json};

use super::provider::{Provider, ToolCall};

/// Why a [`Run`](crate::Run) ended. Unless it is `Answered`, no call of the last response was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The model finished a response without calling a tool.
    Answered,
    /// It still wanted calls at [`max_steps`](crate::Toolbox::max_steps).
    StepLimit,
    /// It repeated a call more than [`max_repeats`](crate::Toolbox::max_repeats) times.
    RepeatedCall,
    /// The response ran into a limit, such as the most tokens or the context window.
    CutOff,
    /// The model refused, or the provider's filter blocked the request or the response.
    Refused,
    /// The provider paused the turn, and it was still paused at
    /// [`max_steps`](crate::Toolbox::max_steps).
    Paused,
    /// The provider ended the response for another [reason](crate::Run::reason), such as a
    /// malformed call.
    Failed,
}

impl Stop {
    /// No two providers use one word in different senses, so one table serves them all, and the
    /// hosts that pass on another provider's word. An unknown word must not let a call run.
    fn of(reason: Option<&str>) -> Option<Self> {
        Some(match &*reason?.to_ascii_lowercase() {
            "" | "stop" | "tool_calls" | "function_call" | "completed" | "end_turn"
            | "tool_use" | "stop_sequence" | "eos" | "eos_token" => return None,
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_length"
            | "incomplete"
            | "model_context_window_exceeded"
            | "continuation" => Self::CutOff,
            "refusal"
            | "content_filter"
            | "safety"
            | "recitation"
            | "language"
            | "blocklist"
            | "prohibited_content"
            | "spii"
            | "image_safety"
            | "image_prohibited_content"
            | "image_recitation"
            | "escalation"
            | "pup_limited_disabled"
            | "model_armor" => Self::Refused,
            "pause_turn" | "compaction" => Self::Paused,
            _ => Self::Failed,
        })
    }
}

#[derive(Default)]
pub(super) struct Response {
    /// Blocks, parts or items, as they came: reasoning in them may be signed.
    parts: Vec<Value>,
    pub(super) text: String,
    pub(super) calls: Vec<ToolCall>,
    /// The provider's word for why it ended.
    pub(super) reason: Option<String>,
    /// `None` if the model finished it.
    pub(super) stop: Option<Stop>,
    /// Gemini resumes a paused turn from this, and not from the turn's parts.
    pub(super) continuation: Option<Value>,
}

impl Response {
    /// `None` if the body is no response in this format, as an error's is not.
    pub(super) fn read(provider: Provider, body: &Value) -> Option<Self> {
        match provider {
            Provider::OpenAi => Self::of_chat(&body["choices"][0]),
            Provider::OpenAiResponses => Self::of_responses(body),
            Provider::Anthropic => Self::of_anthropic(body),
            Provider::Gemini => Self::of_gemini(body),
        }
    }

    fn ended(reason: &Value) -> Self {
        Self {
            reason: reason.as_str().map(str::to_owned),
            stop: Stop::of(reason.as_str()),
            ..Self::default()
        }
    }

    fn of_chat(choice: &Value) -> Option<Self> {
        let mut response = Self::ended(&choice["finish_reason"]);
        let message = &choice["message"];
        if !message.is_object() {
            return response.stop.is_some().then_some(response);
        }
        let parts = list(&message["content"]);
        response.text = (message["content"].as_str()).map_or_else(|| texts(parts), str::to_owned);
        response.note_refusals(parts.iter().chain([message]));
        let calls = list(&message["tool_calls"]).iter();
        response.calls = (calls.map(|it| call(&it["id"], &it["function"], "arguments"))).collect();
        if !response.calls.is_empty() || !response.text.trim().is_empty() {
            response.parts = vec![message.clone()];
        }
        Some(response)
    }

    fn of_responses(body: &Value) -> Option<Self> {
        let items = body["output"]
            .as_array()
            .filter(|_| body["error"].is_null())?;
        let detail = body
            .pointer("/incomplete_details/reason")
            .filter(|it| it.is_string());
        let mut response = Self::ended(detail.unwrap_or(&body["status"]));
        let mut own = of_type(items, "message").chain(of_type(items, "function_call"));
        let is_incomplete = detail.is_some() || own.any(|item| item["status"] == "incomplete");
        if is_incomplete && response.stop != Some(Stop::Refused) {
            response.stop = Some(Stop::CutOff);
        }
        let content = || of_type(items, "message").flat_map(|it| list(&it["content"]));
        response.text = texts(content());
        response.note_refusals(content());
        let calls = of_type(items, "function_call");
        response.calls = (calls.map(|it| call(&it["call_id"], it, "arguments"))).collect();
        response.parts.clone_from(items);
        Some(response)
    }

    fn of_anthropic(body: &Value) -> Option<Self> {
        let blocks = body["content"].as_array()?;
        let calls = of_type(blocks, "tool_use");
        let mut response = Self {
            // The API sends a blank text block at times, and refuses to be sent one.
            parts: blocks.iter().filter(|it| !is_blank(it)).cloned().collect(),
            text: texts(of_type(blocks, "text")),
            calls: calls.map(|it| call(&it["id"], it, "input")).collect(),
            ..Self::ended(&body["stop_reason"])
        };
        // A turn with calls of ours in it goes on only with their results.
        (response.stop).take_if(|stop| *stop == Stop::Paused && !response.calls.is_empty());
        Some(response)
    }

    fn of_gemini(body: &Value) -> Option<Self> {
        let Some(candidate) = body.pointer("/candidates/0") else {
            let blocked = Self::ended(body.pointer("/promptFeedback/blockReason")?);
            return Some(Self {
                stop: Some(Stop::Refused),
                ..blocked
            });
        };
        let parts = list(&candidate["content"]["parts"]);
        let calls = parts.iter().filter_map(|part| part.get("functionCall"));
        let mut response = Self {
            parts: parts.to_vec(),
            text: texts(parts.iter().filter(|part| !is_reasoning(part))),
            calls: calls.map(|it| call(&it["id"], it, "args")).collect(),
            ..Self::ended(&candidate["finishReason"])
        };
        if candidate["finishReason"] == "CONTINUATION" && candidate["continuationToken"].is_string()
        {
            response.continuation = Some(candidate["continuationToken"].clone());
            response.stop = Some(Stop::Paused);
        }
        Some(response)
    }

    /// OpenAI's models refuse in a field of its own, with the usual stop reason.
    fn note_refusals<'a>(&mut self, parts: impl Iterator<Item = &'a Value>) {
        let refusals = parts.filter_map(|part| part["refusal"].as_str());
        for refusal in refusals.filter(|text| !text.is_empty()) {
            self.text += refusal;
            self.stop = Some(Stop::Refused);
        }
    }

    /// Makes one turn of this response and the paused one that it continues.
    pub(super) fn continuing(mut self, paused: Self) -> Self {
        self.parts.splice(..0, paused.parts);
        self.calls.splice(..0, paused.calls);
        self.text.insert_str(0, &paused.text);
        self
    }

    /// The turn as messages of a later request. An empty turn gives none, since providers refuse
    /// a conversation that has one.
    pub(super) fn messages(&self, provider: Provider) -> Vec<Value> {
        let is_empty = self.parts.iter().all(|it| is_blank(it) || is_reasoning(it));
        match provider {
            _ if is_empty || self.continuation.is_some() => Vec::new(),
            Provider::OpenAi | Provider::OpenAiResponses => self.parts.clone(),
            Provider::Anthropic => vec![json!({ "role": "assistant", "content": self.parts })],
            Provider::Gemini => vec![json!({ "role": "model", "parts": self.parts })],
        }
    }
}

fn call(id: &Value, function: &Value, arguments: &str) -> ToolCall {
    ToolCall {
        id: id.clone(),
        name: function["name"].as_str().unwrap_or_default().into(),
        arguments: function[arguments].clone(),
    }
}

fn is_blank(part: &Value) -> bool {
    match part["type"].as_str() {
        Some("message") if part["content"].is_array() => {
            list(&part["content"]).iter().all(is_blank)
        }
        _ => part["text"]
            .as_str()
            .is_some_and(|text| text.trim().is_empty()),
    }
}

fn is_reasoning(part: &Value) -> bool {
    let kind = part["type"].as_str().unwrap_or_default();
    part["thought"] == true || ["thinking", "redacted_thinking", "reasoning"].contains(&kind)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn of_type<'a>(items: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    items.iter().filter(move |item| item["type"] == kind)
}

fn texts<'a>(parts: impl IntoIterator<Item = &'a Value>) -> String {
    parts
        .into_iter()
        .filter_map(|part| part["text"].as_str())
        .collect()
}
