//! Recordings of a program's requests: a file with one JSON line for each.
//!
//! Every line stands alone and names its format, so that many programs can add to one file, and
//! files can be joined or cut with ordinary tools.

mod append;
mod placeholder;
mod read;
mod record;
mod tokens;

pub use append::append;
pub use placeholder::{
    HIDDEN, Placeholder, Variables, around_placeholders, json_escaped, push_escaped,
};
pub use read::{Reader, RecordingError};
pub use record::{FORMAT, Failure, MAX_LINE_BYTES, Record};
pub use tokens::{is_json, rewrite_tokens, unquoted};
