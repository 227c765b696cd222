use std::{fmt, io};

use crate::{FORMAT, MAX_FILE_BYTES, MAX_TOOLS};

/// Why a manifest could not be read. The caller adds the path and the remedy.
#[derive(Debug)]
#[non_exhaustive]
pub enum ManifestError {
    /// There is no such file.
    Missing,
    /// The file could not be read.
    Io(io::Error),
    /// The file holds nothing but white space.
    Empty,
    /// The file is over [`MAX_FILE_BYTES`].
    TooLarge,
    /// The file is not JSON.
    Syntax(serde_json::Error),
    /// The file is neither UTF-8 nor in the encoding that its byte order mark announces.
    Encoding,
    /// The file has a comment on this line. It is refused, since the next write would drop it.
    Comment(usize),
    /// A later version wrote the file.
    TooNew(u64),
    /// The list is over [`MAX_TOOLS`].
    TooManyTools(usize),
    /// The file is JSON, but not a manifest.
    Shape(String),
}

impl fmt::Display for ManifestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("the file does not exist"),
            Self::Io(error) => error.fmt(f),
            Self::Empty => f.write_str("the file is empty"),
            Self::TooLarge => write!(
                f,
                "the file is over the limit of {} MiB",
                MAX_FILE_BYTES >> 20
            ),
            Self::Syntax(error) => write!(f, "the file is not valid JSON: {error}"),
            Self::Encoding => f.write_str("the file is not UTF-8; save it again in that encoding"),
            Self::Comment(line) => write!(
                f,
                "line {line} has a comment, which JSON does not allow; put the note in a \"$comment\" or \"description\" key"
            ),
            Self::TooNew(format) => write!(
                f,
                "the file has format {format}, and this version reads up to format {FORMAT}"
            ),
            Self::TooManyTools(count) => write!(
                f,
                "the file lists {count} tools, over the limit of {MAX_TOOLS}"
            ),
            Self::Shape(cause) => write!(f, "the file is not a manifest: {cause}"),
        }
    }
}

impl std::error::Error for ManifestError {}
