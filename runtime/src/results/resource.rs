use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::take_list;
use crate::{Content, Error, ErrorKind, Reply};

/// What a resource holds, from [`Connection::read_resource`](crate::Connection::read_resource).
///
/// Most have one part. A folder may have one for each file.
#[derive(Debug, Clone, PartialEq)]
pub struct ResourceContents {
    parts: Vec<Content>,
    /// Names the server in errors, and keeps its secrets out of them.
    pub(crate) reply: Reply,
}

impl ResourceContents {
    pub(crate) fn from_reply(reply: &Reply) -> Result<Self, Error> {
        let parts = take_list(&mut reply.parse()?, "contents")?;
        let part = |mut resource: Value| {
            if let Value::Object(fields) = &mut resource {
                fields.entry("uri").or_insert_with(|| "".into());
            }
            let mut block = json!({ "type": "resource" });
            block["resource"] = resource;
            Content::from_json(block)
        };
        Ok(Self {
            parts: parts.into_iter().map(part).collect(),
            reply: reply.clone(),
        })
    }

    /// Its parts, each a [`Content::Resource`].
    pub fn contents(&self) -> &[Content] {
        &self.parts
    }

    /// The media type of its first part.
    pub fn mime_type(&self) -> Option<&str> {
        match self.parts.first()? {
            Content::Resource { mime_type, .. } => mime_type.as_deref(),
            _ => None,
        }
    }

    /// Its text parts, joined by line breaks.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Content::Resource { text, .. } => text.as_deref(),
            _ => None,
        });
        Vec::from_iter(texts).join("\n")
    }

    /// The bytes of its one part: a blob decoded, or text as UTF-8.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode) if it has more parts or none, or the blob is not base64.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        let bytes = match self.parts.as_slice() {
            [part] => part.bytes(),
            parts => Err(Error::new(
                ErrorKind::Decode,
                format!(
                    "the resource has {} parts, not one; `contents()` gives each",
                    parts.len()
                ),
            )),
        };
        bytes.map_err(|error| self.blame(error))
    }

    /// Decodes the JSON in it, by the rules for a tool's text.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode), with the JSON path, if it does not fit `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let block = |part: &Content| {
            let text = String::from_utf8(part.bytes()?);
            let text = text.map_err(|_| Error::new(ErrorKind::Decode, "it is not text"))?;
            Ok(json!({ "type": "text", "text": text }))
        };
        let blocks: Result<Vec<_>, Error> = self.parts.iter().map(block).collect();
        let decoded = blocks.and_then(|it| Reply::from_json(json!({ "content": it })).json());
        decoded.map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Error) -> Error {
        self.reply.blame(error.with_may_have_run(false))
    }
}
