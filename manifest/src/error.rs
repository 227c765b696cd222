use std::io;

use crate::{FORMAT, MAX_FILE_BYTES, MAX_TOOLS};

/// Why a manifest could not be read. The caller adds the path and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ManifestError {
    /// There is no such file.
    #[error("the file does not exist")]
    Missing,
    /// The file could not be read.
    #[error("{0}")]
    Io(io::Error),
    /// The file holds nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The file is over [`MAX_FILE_BYTES`].
    #[error("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file is not JSON.
    #[error("the file is not valid JSON: {0}")]
    Syntax(serde_json::Error),
    /// The file is neither UTF-8 nor in the encoding that its byte order mark announces.
    #[error("the file is not UTF-8; save it again in that encoding")]
    Encoding,
    /// The file has a comment on this line. It is refused, since the next write would drop it.
    #[error(
        "line {0} has a comment, which JSON does not allow; put the note in a \"$comment\" or \"description\" key"
    )]
    Comment(usize),
    /// A later version wrote the file.
    #[error("the file has format {0}, and this version reads up to format {FORMAT}")]
    TooNew(u64),
    /// The list is over [`MAX_TOOLS`].
    #[error("the file lists {0} tools, over the limit of {MAX_TOOLS}")]
    TooManyTools(usize),
    /// The file is JSON, but not a manifest.
    #[error("the file is not a manifest: {0}")]
    Shape(String),
}
