//! Generated types that are strings on the wire.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::Value;

use super::order::refuse;

/// Text that is none of the values of a generated enum.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseEnumError {
    found: String,
    expected: Vec<&'static str>,
}

impl fmt::Display for ParseEnumError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not one of {:?}", self.found, self.expected)
    }
}

impl std::error::Error for ParseEnumError {}

/// The one of `values` that has this text. This compiles faster than a `match`.
pub fn parse_text<T: Copy, const N: usize>(
    text: &str,
    values: [T; N],
    text_of: fn(&T) -> &'static str,
) -> Result<T, ParseEnumError> {
    let value = values.iter().find(|value| text_of(value) == text);
    value.copied().ok_or_else(|| ParseEnumError {
        found: text.into(),
        expected: values.iter().map(text_of).collect(),
    })
}

/// Writes the word at `place`, for a variant's `Debug`. This too compiles faster than a `match`.
pub fn write_word(f: &mut fmt::Formatter<'_>, words: &str, place: usize) -> fmt::Result {
    f.write_str(words.split_whitespace().nth(place).unwrap_or_default())
}

/// Parses a string in place.
pub fn deserialize_text<'de, D: Deserializer<'de>, T: FromStr<Err = ParseEnumError>>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_str(Parse(PhantomData))
}

struct Parse<T>(PhantomData<T>);

impl<T: FromStr<Err = ParseEnumError>> Visitor<'_> for Parse<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// The string that a value of one of the declaration's `formats` serialises as.
pub fn format_text<T: Serialize>(value: &T) -> String {
    let name = std::any::type_name::<T>();
    match serde_json::to_value(value) {
        Ok(Value::String(text)) => return text,
        Ok(_) => refuse(format!("`{name}` does not serialise as a string")),
        Err(error) => refuse(format!("`{name}` does not serialise: {error}")),
    }
    String::new()
}
