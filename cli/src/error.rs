use std::fmt;

use crate::terminal::printable;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done: one message for each server or file that failed.
///
/// `Debug` shows the same text as `Display`, so that a build script can return it from `main`.
#[derive(Clone)]
pub struct Error {
    messages: Vec<String>,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self {
            messages: vec![message.to_string()],
        }
    }

    /// One failure does not stop other work, so several may be left to report at the end.
    pub(crate) fn if_any(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let messages: Vec<_> = errors
            .into_iter()
            .flat_map(|error| error.messages)
            .collect();
        if messages.is_empty() {
            Ok(())
        } else {
            Err(Self { messages })
        }
    }

    pub(crate) fn messages(&self) -> &[String] {
        &self.messages
    }
}

impl From<mcp_bindgen::Error> for Error {
    fn from(error: mcp_bindgen::Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.messages().join("\n")))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
