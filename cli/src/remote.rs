//! A remote server's URL and headers, as a command line gives them.

use crate::error::{Error, Result};

pub(crate) fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_ascii_lowercase()))
}

/// The value of `--header`. No message quotes it, since it is often a secret.
pub(crate) fn header(text: &str) -> Result<(&str, &str)> {
    let pair = text
        .split_once(':')
        .map(|(name, value)| (name.trim(), value.trim()));
    let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
    pair.filter(|(name, _)| is_name(name))
        .ok_or_else(|| Error::new("write a header as 'Name: value'"))
}
