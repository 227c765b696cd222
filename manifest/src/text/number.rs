//! The text that typed slots take.

use super::template::Kind;

/// No number is longer, which bounds the work at each place where one might start.
const MAX_LENGTH: usize = 400;

/// The floats that JSON has no number for, and the strings that stand for them.
const NOT_FINITE: [(&str, &str); 6] = [
    ("inf", "Infinity"),
    ("-inf", "-Infinity"),
    ("nan", "NaN"),
    ("Infinity", "Infinity"),
    ("-Infinity", "-Infinity"),
    ("NaN", "NaN"),
];

/// The length of the longest start of `text` that has the form of a `kind`, or 0.
pub(super) fn longest(kind: Kind, text: &[u8]) -> usize {
    let text = &text[..text.len().min(MAX_LENGTH + 3)];
    if kind == Kind::Bool {
        let starts_with = |word: &&str| {
            (text.get(..word.len())).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        return ["true", "false"]
            .into_iter()
            .find(starts_with)
            .map_or(0, str::len);
    }
    // The end of the digits that follow `mark` and perhaps one of `signs`.
    let digits_after = |at: usize, mark: &[u8], signs: &[u8]| {
        let has = |at: usize, any: &[u8]| text.get(at).is_some_and(|byte| any.contains(byte));
        let start = at + usize::from(!mark.is_empty());
        let start = start + usize::from(has(start, signs));
        let digits = text.iter().skip(start).take_while(|it| it.is_ascii_digit());
        match digits.count() {
            count @ 1.. if mark.is_empty() || has(at, mark) => start + count,
            _ => at,
        }
    };
    let end = match (kind, digits_after(0, b"", b"-")) {
        (Kind::Float, 0) => (NOT_FINITE.iter())
            .find(|(word, _)| text.starts_with(word.as_bytes()))
            .map_or(0, |(word, _)| word.len()),
        (Kind::Float, end) => digits_after(digits_after(end, b".", b""), b"eE", b"+-"),
        (_, end) => end,
    };
    if end > MAX_LENGTH { 0 } else { end }
}

/// Whether all of `text` is a `kind`, and within its range.
pub(super) fn fits(kind: Kind, text: &str) -> bool {
    let is_in_range = || match kind {
        Kind::Integer => text.parse::<i64>().is_ok(),
        Kind::Float => not_finite(text).is_some() || text.parse().is_ok_and(f64::is_finite),
        _ => true,
    };
    !text.is_empty() && longest(kind, text.as_bytes()) == text.len() && is_in_range()
}

fn not_finite(text: &str) -> Option<&'static str> {
    NOT_FINITE.iter().find(|it| it.0 == text).map(|it| it.1)
}

/// Adds a value that [`fits`] to `json`, with every digit that counts.
pub(super) fn write_json(kind: Kind, text: &str, json: &mut Vec<u8>) {
    if kind == Kind::Bool {
        return json.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
    }
    if let Some(word) = not_finite(text) {
        return json.extend(format!("\"{word}\"").bytes());
    }
    let digits = text.trim_start_matches('-').trim_start_matches('0');
    if text.starts_with('-') && !(kind == Kind::Integer && digits.is_empty()) {
        json.push(b'-');
    }
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        json.push(b'0');
    }
    json.extend_from_slice(digits.as_bytes());
}
