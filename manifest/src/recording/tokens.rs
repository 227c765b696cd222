//! Changes strings and numbers in JSON text, and leaves all else as it was written, digits too.

use serde::de::IgnoredAny;

/// Replaces each string or number for which `rewrite` gives new JSON text. It is given the token,
/// with its quotes, and whether that is a key.
pub fn rewrite_tokens(json: &str, mut rewrite: impl FnMut(&str, bool) -> Option<String>) -> String {
    let (mut rewritten, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find(|c: char| c == '"' || c == '-' || c.is_ascii_digit()) {
        let (before, from_token) = rest.split_at(start);
        let (token, after) = from_token.split_at(token_length(from_token));
        let replacement = rewrite(token, after.trim_start().starts_with(':'));
        rewritten.extend([before, replacement.as_deref().unwrap_or(token)]);
        rest = after;
    }
    rewritten + rest
}

/// The text of a token that is a string. One with half a surrogate pair keeps its escapes.
pub fn unquoted(token: &str) -> Option<String> {
    let inside = token.strip_prefix('"')?.strip_suffix('"')?;
    Some(serde_json::from_str(token).unwrap_or_else(|_| inside.to_owned()))
}

/// Whether a text is a JSON object or list.
pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The length of the string or number at the start of `json`.
fn token_length(json: &str) -> usize {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    let end = match json.strip_prefix('"') {
        Some(inside) => inside.bytes().position(closes).map(|at| at + 2),
        None => json.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)),
    };
    end.unwrap_or(json.len())
}
