use serde_json::Value;

/// One block of a tool's result.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Content {
    /// Text.
    Text(String),
    /// An image.
    #[non_exhaustive]
    Image {
        /// Its bytes, in base64.
        data: String,
        /// Such as `image/png`.
        mime_type: String,
    },
    /// Sound.
    #[non_exhaustive]
    Audio {
        /// Its bytes, in base64.
        data: String,
        /// Such as `audio/wav`.
        mime_type: String,
    },
    /// A link to a resource.
    #[non_exhaustive]
    Link {
        /// Where the resource is.
        uri: String,
        /// What it is called.
        name: Option<String>,
        /// What it holds.
        description: Option<String>,
        /// Its media type.
        mime_type: Option<String>,
    },
    /// A resource, with its contents.
    #[non_exhaustive]
    Resource {
        /// Where the resource is.
        uri: String,
        /// Its media type.
        mime_type: Option<String>,
        /// Its contents, if they are text.
        text: Option<String>,
        /// Its contents otherwise, in base64.
        blob: Option<String>,
    },
    /// A block of an unknown type, or one that lacks what its type needs, as it was sent.
    Other(Value),
}

impl Content {
    pub(super) fn from_json(mut block: Value) -> Self {
        let has = |key: &str| block[key].is_string();
        match block["type"].as_str() {
            Some("text") if has("text") => Self::Text(text(&mut block, "text")),
            Some("image") if has("data") => Self::Image {
                data: text(&mut block, "data"),
                mime_type: text(&mut block, "mimeType"),
            },
            Some("audio") if has("data") => Self::Audio {
                data: text(&mut block, "data"),
                mime_type: text(&mut block, "mimeType"),
            },
            Some("resource_link") if has("uri") => Self::Link {
                uri: text(&mut block, "uri"),
                name: take(&mut block, "name"),
                description: take(&mut block, "description"),
                mime_type: take(&mut block, "mimeType"),
            },
            Some("resource") if block["resource"]["uri"].is_string() => {
                let resource = &mut block["resource"];
                Self::Resource {
                    uri: text(resource, "uri"),
                    mime_type: take(resource, "mimeType"),
                    text: take(resource, "text"),
                    blob: take(resource, "blob"),
                }
            }
            _ => Self::Other(block),
        }
    }

    /// The text of a text block.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

fn take(object: &mut Value, key: &str) -> Option<String> {
    match object.get_mut(key)?.take() {
        Value::String(text) => Some(text),
        _ => None,
    }
}

fn text(object: &mut Value, key: &str) -> String {
    take(object, key).unwrap_or_default()
}
