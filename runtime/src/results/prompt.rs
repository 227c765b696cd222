use serde_json::Value;

use super::take_list;
use crate::{Content, Error, Reply};

/// A prompt with its arguments filled in, from [`Connection::prompt`](crate::Connection::prompt).
#[derive(Debug, Clone, PartialEq)]
pub struct PromptResult {
    description: Option<String>,
    messages: Vec<Message>,
    #[cfg(feature = "rmcp")]
    pub(crate) reply: Reply,
}

/// One turn of a conversation, in a prompt or a sampling request.
#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    role: String,
    content: Vec<Content>,
}

impl PromptResult {
    pub(crate) fn from_reply(reply: &Reply) -> Result<Self, Error> {
        let mut result: Value = reply.parse()?;
        Ok(Self {
            messages: Message::all_in(take_list(&mut result, "messages")?.into()),
            description: result["description"].as_str().map(str::to_owned),
            #[cfg(feature = "rmcp")]
            reply: reply.clone(),
        })
    }

    /// What the prompt is for, in the server's words.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The messages to give a model, in order.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The text of all the messages, joined by line breaks.
    pub fn text(&self) -> String {
        text_of(self.messages.iter().flat_map(Message::content))
    }
}

impl Message {
    pub(crate) fn all_in(messages: Value) -> Vec<Self> {
        let Value::Array(messages) = messages else {
            return Vec::new();
        };
        messages.into_iter().map(Self::from_json).collect()
    }

    fn from_json(mut message: Value) -> Self {
        let content = match message.get_mut("content").map(Value::take) {
            Some(Value::Array(blocks)) => blocks.into_iter().map(Content::from_json).collect(),
            Some(Value::String(text)) => vec![Content::Text(text)],
            Some(Value::Null) | None => Vec::new(),
            Some(block) => vec![Content::from_json(block)],
        };
        let role = message["role"].as_str().unwrap_or("user").to_owned();
        Self { role, content }
    }

    /// Who speaks: `user` or `assistant`.
    pub fn role(&self) -> &str {
        &self.role
    }

    /// Its blocks. A prompt's message has one.
    pub fn content(&self) -> &[Content] {
        &self.content
    }

    /// Its text blocks, joined by line breaks.
    pub fn text(&self) -> String {
        text_of(&self.content)
    }
}

fn text_of<'a>(blocks: impl IntoIterator<Item = &'a Content>) -> String {
    Vec::from_iter(blocks.into_iter().filter_map(Content::as_text)).join("\n")
}
