use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde_json::Value;

use crate::{Error, ErrorKind};

/// One block of a tool's result.
///
/// It displays as its text, or else as a line such as `[image image/png]`. An unknown block with no
/// binary data displays as its JSON.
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
    pub(crate) fn from_json(mut block: Value) -> Self {
        if let Value::String(text) = block {
            return Self::Text(text);
        }
        let has = |key: &str| block[key].is_string();
        match block["type"].as_str() {
            Some("text") | None if has("text") => Self::Text(text(&mut block, "text")),
            Some("image") if has("data") => Self::Image {
                data: text(&mut block, "data"),
                mime_type: media_type(&mut block).unwrap_or_default(),
            },
            Some("audio") if has("data") => Self::Audio {
                data: text(&mut block, "data"),
                mime_type: media_type(&mut block).unwrap_or_default(),
            },
            Some("resource_link") if has("uri") => Self::Link {
                uri: text(&mut block, "uri"),
                name: take(&mut block, "name"),
                description: take(&mut block, "description"),
                mime_type: media_type(&mut block),
            },
            Some("resource") if block["resource"]["uri"].is_string() => {
                let resource = &mut block["resource"];
                Self::Resource {
                    uri: text(resource, "uri"),
                    mime_type: media_type(resource),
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

    /// What the block holds: binary data decoded from base64, and text as UTF-8.
    ///
    /// # Errors
    ///
    /// [`Decode`](ErrorKind::Decode) for a link, a block of an unknown type, or damaged base64.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Image { data, .. }
            | Self::Audio { data, .. }
            | Self::Resource {
                blob: Some(data), ..
            } => decode_base64(data),
            Self::Text(text)
            | Self::Resource {
                text: Some(text), ..
            } => Ok(text.clone().into_bytes()),
            Self::Link { .. } => Err(misfit(
                "a link has no bytes; read the resource that it names",
            )),
            _ => Err(misfit("the block has neither text nor binary data")),
        }
    }

    /// True for an image, a sound or an embedded resource.
    pub(super) fn is_file(&self) -> bool {
        matches!(
            self,
            Self::Image { .. } | Self::Audio { .. } | Self::Resource { .. }
        )
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, mime_type, uri) = match self {
            Self::Text(text)
            | Self::Resource {
                text: Some(text), ..
            } => return f.write_str(text),
            Self::Image { mime_type, .. } => ("image", Some(mime_type), None),
            Self::Audio { mime_type, .. } => ("audio", Some(mime_type), None),
            Self::Link { uri, mime_type, .. } => ("resource_link", mime_type.as_ref(), Some(uri)),
            Self::Resource { uri, mime_type, .. } => ("resource", mime_type.as_ref(), Some(uri)),
            Self::Other(block) if !block["data"].is_string() => return write!(f, "{block}"),
            Self::Other(block) => (block["type"].as_str().unwrap_or("unknown"), None, None),
        };
        write!(f, "[{kind}")?;
        for word in mime_type.into_iter().chain(uri).filter(|it| !it.is_empty()) {
            write!(f, " {word}")?;
        }
        f.write_str("]")
    }
}

/// Servers also send it wrapped in lines, unpadded, in the URL alphabet, or as a `data:` address.
fn decode_base64(data: &str) -> Result<Vec<u8>, Error> {
    let address = data
        .strip_prefix("data:")
        .and_then(|it| it.split_once(";base64,"));
    let digits = address.map_or(data, |(_, digits)| digits).bytes();
    let standard = |digit| match digit {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        _ => (!digit.is_ascii_whitespace()).then_some(digit),
    };
    STANDARD_PAD_INDIFFERENT
        .decode(Vec::from_iter(digits.filter_map(standard)))
        .map_err(|error| misfit(format!("the data is not base64: {error}")))
}

fn misfit(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Decode, cause)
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

fn media_type(object: &mut Value) -> Option<String> {
    take(object, "mimeType").or_else(|| take(object, "mime_type"))
}
