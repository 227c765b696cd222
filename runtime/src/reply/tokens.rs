//! Work on JSON as text, where a parsed value would lose digits or run out of depth.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

/// `-9223372036854775809`, the shortest integer that 64 bits do not hold, has this many.
const FEWEST_DIGITS: usize = 19;

/// The bytes of `json` with their positions, leaving out strings and their quotes.
pub(super) fn outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut is_escaped) = (false, false);
    json.bytes().enumerate().filter(move |&(_, byte)| {
        let was_in_string = in_string;
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = in_string && byte == b'\\' && !is_escaped;
        !was_in_string && !in_string
    })
}

/// The key and the value of an object that has just one.
pub(super) fn lone_member(json: &str) -> Option<(Cow<'_, str>, &str)> {
    struct FirstMember;

    impl<'de> Visitor<'de> for FirstMember {
        type Value = Option<(Cow<'de, str>, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        // serde_json refuses an object whose other members are left unread.
        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            map.next_entry()
        }
    }

    if !json.starts_with('{') {
        return None;
    }
    let mut reader = serde_json::Deserializer::from_str(json);
    let (key, value) = reader.deserialize_map(FirstMember).ok()??;
    reader.end().ok()?;
    Some((key, value.get()))
}

/// The value of an object that has just one, or else `json` itself.
pub(super) fn unboxed(json: &str) -> &str {
    lone_member(json).map_or(json, |(_, value)| value)
}

/// What a decoder cannot see of the numbers in some JSON.
pub(super) struct Numbers<'a> {
    json: &'a str,
    /// Its [`rounded_integers`], which are looked for only once a float is large enough to be one.
    rounded: OnceCell<Vec<f64>>,
    /// Whether a float may be the string `Infinity`, `-Infinity` or `NaN`.
    pub(super) has_words: bool,
}

impl<'a> Numbers<'a> {
    pub(super) fn of(json: &'a str) -> Self {
        Self {
            json,
            rounded: OnceCell::new(),
            has_words: false,
        }
    }

    pub(super) fn is_rounded(&self, float: f64) -> bool {
        let sorted = || self.rounded.get_or_init(|| rounded_integers(self.json));
        float.abs() >= i64::MAX as f64
            && sorted().binary_search_by(|it| it.total_cmp(&float)).is_ok()
    }
}

/// The floats that `serde_json` gives for those integers in `json` whose digits it loses.
pub(crate) fn rounded_integers(json: &str) -> Vec<f64> {
    if !has_long_run_of_digits(json.as_bytes()) {
        return Vec::new();
    }
    let is_in_number = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    let (mut rounded, mut end) = (Vec::new(), 0);
    for (start, byte) in outside_strings(json) {
        if start < end || !is_in_number(byte) {
            continue;
        }
        let rest = json.as_bytes()[start..].iter();
        end = start + rest.take_while(|&&byte| is_in_number(byte)).count();
        let number = &json[start..end];
        if number.contains(['.', 'e', 'E'])
            || number.parse::<i64>().is_ok()
            || number.parse::<u64>().is_ok()
        {
            continue;
        }
        // JavaScript writes a float below 1e21 as an integer, and that loses nothing.
        let float = number.parse::<f64>().ok();
        rounded.extend(float.filter(|float| float.to_string() != number));
    }
    rounded.sort_by(f64::total_cmp);
    rounded
}

/// It looks at few of the bytes, since few results have one.
fn has_long_run_of_digits(bytes: &[u8]) -> bool {
    let mut start = 0;
    while let Some(window) = bytes.get(start..start + FEWEST_DIGITS) {
        match window.iter().rposition(|byte| !byte.is_ascii_digit()) {
            Some(index) => start += index + 1,
            None => return true,
        }
    }
    false
}

/// Valid JSON, laid out as `serde_json` would, with every number and key as it was.
pub fn indented(json: &str) -> String {
    // Past this, indentation would grow with the square of the depth.
    const DEEPEST_INDENT: usize = 128;

    let (mut text, mut depth, mut copied) = (String::new(), 0_usize, 0);
    let new_line = |text: &mut String, depth: usize| {
        text.push('\n');
        text.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
    };
    let mut has_just_opened = false;
    for (index, byte) in outside_strings(json).filter(|(_, byte)| b"{}[],:".contains(byte)) {
        let value = json[copied..index].trim();
        copied = index + 1;
        let closes = matches!(byte, b'}' | b']');
        let is_empty = has_just_opened && closes && value.is_empty();
        if has_just_opened && !is_empty {
            new_line(&mut text, depth);
        }
        text += value;
        has_just_opened = matches!(byte, b'{' | b'[');
        depth = (depth + usize::from(has_just_opened)).saturating_sub(closes.into());
        if closes && !is_empty {
            new_line(&mut text, depth);
        }
        text.push(byte.into());
        match byte {
            b',' => new_line(&mut text, depth),
            b':' => text.push(' '),
            _ => {}
        }
    }
    text + json[copied..].trim()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_layout_is_that_of_serde_json() {
        for value in [
            json!({ "z": [1, { "a\\": "\"{[,:" }, [], {}, [[]]], "a": null }),
            json!("a, b"),
            json!(1.5),
        ] {
            assert_eq!(indented(&value.to_string()), format!("{value:#}"));
            assert_eq!(indented(&format!("{value:#}")), format!("{value:#}"));
        }
    }

    #[test]
    fn only_integers_that_lose_digits_count_as_rounded() {
        let kept = r#"[18446744073709551615, -9223372036854775808, 100000000000000000000,
            0.12345678901234567890123, 1e30, "18446744073709551617"]"#;
        assert!(rounded_integers(kept).is_empty());
        let lost = "[18446744073709551617,-9223372036854775809]";
        assert_eq!(rounded_integers(lost), [-(2_f64.powi(63)), 2_f64.powi(64)]);
        let lost = Numbers::of(lost);
        assert!(lost.is_rounded(-(2_f64.powi(63))) && !lost.is_rounded(2_f64.powi(63)));
    }
}
