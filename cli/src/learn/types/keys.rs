//! Tells a record, whose keys are field names, from a map, whose keys are data.
//!
//! In doubt it is a map: that decodes just as well, and puts nobody's id in a committed file.

use std::mem::discriminant;

use serde_json::{Map, Value};

const LONGEST_FIELD_NAME: usize = 48;

/// This many keys with values of one type are a table rather than a record.
const MOST_UNIFORM_FIELDS: usize = 24;

const NUMBERED_STANDARDS: &[&str] = &[
    "sha224", "sha256", "sha384", "sha512", "x509", "iso8601", "rfc3339", "e164",
];

/// Whether a key looks like an id, an address, a path, a date or a phrase.
pub(crate) fn is_data(key: &str, value: &Value) -> bool {
    let name = key.strip_prefix('$').unwrap_or(key);
    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if !is_word || name.len() > LONGEST_FIELD_NAME {
        return true;
    }
    let plain = NUMBERED_STANDARDS
        .iter()
        .fold(name.to_ascii_lowercase(), |name, standard| {
            name.replace(standard, "x")
        });
    let numbers: Vec<_> = plain
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty())
        .collect();
    let serial = plain.rsplit_once(['-', '_']).is_some_and(|(stem, tail)| {
        !tail.is_empty()
            && tail.bytes().all(|c| c.is_ascii_digit())
            && (tail.len() > 1 || plain[stem.len()..].starts_with('-'))
    });
    let hexadecimal = name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit());
    let capitals = name.chars().filter(char::is_ascii_uppercase).count();
    let random = capitals >= 6 && name.chars().any(|c| c.is_ascii_lowercase());
    // `{"alice": {"login": "alice"}}`
    let names_its_value = value.as_object().is_some_and(|fields| {
        ["id", "key", "name", "login", "username", "slug"]
            .iter()
            .any(|field| fields.get(*field).is_some_and(|id| id == key))
    });
    numbers.len() > 1
        || numbers.iter().any(|run| run.len() > 2)
        || serial
        || hexadecimal
        || random
        || names_its_value
}

/// Whether the keys themselves show that this is a map.
pub(super) fn is_surely_map(object: &Map<String, Value>) -> bool {
    let data = object
        .iter()
        .filter(|(key, value)| is_data(key, value))
        .count();
    // A record may have an odd key or two, such as `+1`, among fields of several types.
    data > 0 && (data * 2 >= object.len() || is_uniform(object))
}

/// Whether a first sample is better taken as a map.
pub(super) fn is_likely_map(object: &Map<String, Value>) -> bool {
    let Some((first_key, first)) = object.iter().next() else {
        return false;
    };
    let all_keys = |test: &dyn Fn(&str) -> bool| object.keys().all(|key| test(key));
    let stem = |key: &str| {
        key.trim_end_matches(|c: char| c.is_ascii_digit())
            .to_owned()
    };
    let same_fields = |value: &Value| {
        value
            .as_object()
            .zip(first.as_object())
            .is_some_and(|(a, b)| {
                !a.is_empty() && a.len() == b.len() && a.keys().all(|key| b.contains_key(key))
            })
    };
    let table = || {
        object.len() > MOST_UNIFORM_FIELDS
            || object.values().all(same_fields)
            || all_keys(&|key| key.starts_with(char::is_uppercase))
            || all_keys(&|key| stem(key) == stem(first_key))
    };
    is_surely_map(object) || (object.len() > 1 && is_uniform(object) && table())
}

fn is_uniform(object: &Map<String, Value>) -> bool {
    let mut kinds = object
        .values()
        .filter(|value| !value.is_null())
        .map(discriminant);
    kinds
        .next()
        .is_none_or(|first| kinds.all(|kind| kind == first))
}
