//! How each provider's API takes tools, messages and results.

use std::borrow::Cow;

use mcp_bindgen::{Value, json};

use super::result::ToolResult;

/// Azure's and some of OpenAI's models refuse a request that has a longer description.
const MAX_CHAT_DESCRIPTION_CHARS: usize = 1024;

/// The format of a model's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions API, which most other hosts and local servers speak too.
    OpenAi,
    /// OpenAI's Responses API.
    OpenAiResponses,
    /// Anthropic's Messages API.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
}

pub(super) struct Definition<'a> {
    pub(super) name: &'a str,
    pub(super) description: &'a str,
    pub(super) schema: &'a Value,
}

pub(super) struct ToolCall {
    /// Null if the provider gave none.
    pub(super) id: Value,
    pub(super) name: String,
    /// An object, or JSON text.
    pub(super) arguments: Value,
}

impl Provider {
    pub(super) fn max_tools(self) -> usize {
        match self {
            Self::OpenAi => 128,
            Self::Gemini => 512,
            Self::OpenAiResponses | Self::Anthropic => usize::MAX,
        }
    }

    /// Gemini's names start with a letter or an underscore, and may be long enough for one more.
    pub(super) fn name(self, portable: &str) -> Cow<'_, str> {
        let is_valid = portable.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        match self {
            Self::Gemini if !is_valid => format!("_{portable}").into(),
            _ => portable.into(),
        }
    }

    pub(super) fn tools<'a>(self, tools: impl IntoIterator<Item = Definition<'a>>) -> Vec<Value> {
        let tools = Vec::from_iter(tools.into_iter().map(|tool| self.tool(&tool)));
        match self {
            Self::Gemini if !tools.is_empty() => vec![json!({ "functionDeclarations": tools })],
            _ => tools,
        }
    }

    fn tool(self, tool: &Definition<'_>) -> Value {
        let (name, about, schema) = (self.name(tool.name), tool.description, tool.schema);
        match self {
            Self::OpenAi => {
                let (about, rest) = split_description(about);
                let mut function =
                    json!({ "name": name, "description": about, "parameters": schema });
                if !rest.is_empty() {
                    function["parameters"]["description"] = rest.into();
                }
                json!({ "type": "function", "function": function })
            }
            // Strict mode would make every argument required.
            Self::OpenAiResponses => {
                json!({ "type": "function", "name": name, "description": about, "parameters": schema, "strict": false })
            }
            Self::Anthropic => {
                json!({ "name": name, "description": about, "input_schema": schema })
            }
            Self::Gemini => {
                json!({ "name": name, "description": about, "parametersJsonSchema": schema })
            }
        }
    }

    pub(super) fn user_message(self, text: &str) -> Value {
        match self {
            Self::Gemini => json!({ "role": "user", "parts": [{ "text": text }] }),
            _ => json!({ "role": "user", "content": text }),
        }
    }

    pub(super) fn request(self, messages: Value, tools: &[Value]) -> Value {
        let key = match self {
            Self::OpenAi | Self::Anthropic => "messages",
            Self::OpenAiResponses => "input",
            Self::Gemini => "contents",
        };
        let mut body = json!({ key: messages });
        if !tools.is_empty() {
            body["tools"] = tools.into();
        }
        body
    }

    /// The messages that answer one response's calls.
    pub(super) fn results(self, calls: &[ToolCall], results: &[ToolResult]) -> Vec<Value> {
        let answer = |(call, result): (&ToolCall, &ToolResult)| {
            let (id, text, is_error) = (&call.id, result.text(), result.is_error());
            match self {
                Self::OpenAi => json!({ "role": "tool", "tool_call_id": id, "content": text }),
                Self::OpenAiResponses => {
                    json!({ "type": "function_call_output", "call_id": id, "output": text })
                }
                Self::Anthropic => {
                    json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error })
                }
                Self::Gemini => {
                    let key = if is_error { "error" } else { "output" };
                    let mut answer = json!({ "name": call.name, "response": { key: text } });
                    if !id.is_null() {
                        answer["id"] = id.clone();
                    }
                    json!({ "functionResponse": answer })
                }
            }
        };
        let answers = Vec::from_iter(calls.iter().zip(results).map(answer));
        match self {
            Self::OpenAi | Self::OpenAiResponses => answers,
            Self::Anthropic => vec![json!({ "role": "user", "content": answers })],
            Self::Gemini => vec![json!({ "role": "user", "parts": answers })],
        }
    }
}

/// As much of a description as every host of Chat Completions takes, in whole words, and the rest.
fn split_description(text: &str) -> (&str, &str) {
    let Some((limit, _)) = text.char_indices().nth(MAX_CHAT_DESCRIPTION_CHARS) else {
        return (text, "");
    };
    let space = text[..limit].rfind(char::is_whitespace);
    text.split_at(space.filter(|&space| space > 0).unwrap_or(limit))
}
