//! The readers of values, one for each way in which a value is written.

use std::collections::{BTreeMap, HashSet};
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value;

use super::checks::{self, Check};
use super::choices::Choice;
use super::template::Text;
use super::written::{Fault, Faults, Reader, Written, all};
use crate::text::{Entry, EntryError, Fails};

fn string(written: &Written<'_>) -> Result<String, Faults> {
    let expected = match written.source.is_file() {
        true => "a string",
        false => r#"a string literal; write "${NAME}" to read a variable at run time"#,
    };
    written.string().ok_or_else(|| written.takes(expected))
}

/// A string that is not blank. A file's is checked when it is used, with its variables expanded.
fn checked(written: &Written<'_>, check: Check) -> Result<String, Faults> {
    let text = string(written)?;
    if written.source.is_file() {
        return Ok(text.trim().to_owned());
    }
    let problem = text
        .trim()
        .is_empty()
        .then_some("is empty")
        .or_else(|| check(&text));
    problem.map_or(Ok(text), |problem| Err(written.fault(problem)))
}

pub(super) fn text(written: &Written<'_>) -> Result<Text, Faults> {
    Ok(written.source.text(&checked(written, |_| None)?))
}

/// Text that may be blank, and that keeps its spaces.
pub(super) fn any_text(written: &Written<'_>) -> Result<Text, Faults> {
    Ok(written.source.text(&string(written)?))
}

pub(super) fn url(written: &Written<'_>) -> Result<Text, Faults> {
    Ok(written.source.text(&checked(written, checks::url)?))
}

pub(super) fn proxy(written: &Written<'_>) -> Result<Text, Faults> {
    match written.json {
        Value::Bool(false) => Ok(Text::literal("")),
        Value::String(_) => Ok(written.source.text(&checked(written, checks::proxy)?)),
        _ => Err(written.takes("an address, or `false` for none")),
    }
}

pub(super) fn path(written: &Written<'_>) -> Result<Text, Faults> {
    Ok(written.source.path(&checked(written, |_| None)?))
}

pub(super) fn program(written: &Written<'_>) -> Result<Text, Faults> {
    Ok(written.source.program(&checked(written, |_| None)?))
}

/// A flag or a number. A file may have it in quotes.
fn plain<T: FromStr>(written: &Written<'_>) -> Option<T> {
    match written.json {
        Value::String(text) if written.source.is_file() => text.trim().to_lowercase().parse().ok(),
        // Some programs write every number with a point.
        Value::Bool(_) | Value::Number(_) => {
            (written.json.to_string().trim_end_matches(".0").parse()).ok()
        }
        _ => None,
    }
}

pub(super) fn flag(written: &Written<'_>) -> Result<bool, Faults> {
    plain(written).ok_or_else(|| written.takes("`true` or `false`"))
}

pub(super) fn flag_or_text(written: &Written<'_>) -> Result<Text, Faults> {
    match written.json {
        Value::Bool(flag) => Ok(Text::literal(flag.to_string())),
        Value::String(_) => text(written),
        _ => Err(written.takes("`false`, or an address")),
    }
}

pub(super) fn number(written: &Written<'_>) -> Result<u32, Faults> {
    plain(written).ok_or_else(|| written.takes("a whole number"))
}

pub(super) fn count(written: &Written<'_>) -> Result<usize, Faults> {
    let count = plain(written).filter(|&count| count > 0);
    count.ok_or_else(|| written.takes("a whole number above zero"))
}

/// It stays text, since a file may take it from a variable.
pub(super) fn port(written: &Written<'_>) -> Result<Text, Faults> {
    match plain::<u16>(written) {
        Some(port) => Ok(Text::literal(port.to_string())),
        None if written.source.is_file() => text(written),
        None => Err(written.takes("a port, as in `8976`")),
    }
}

pub(super) fn duration(written: &Written<'_>) -> Result<Duration, Faults> {
    let time = written.json.as_str().and_then(parse_duration);
    time.ok_or_else(|| written.takes(r#"a time with its unit, as in "30s", "500ms" or "2m""#))
}

/// A time above zero, with its unit.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let time = humantime::parse_duration(text).ok();
    time.filter(|time| !time.is_zero())
}

pub(super) fn choice<T: Choice>(written: &Written<'_>) -> Result<T, Faults> {
    let is_chosen =
        |word| (written.json.as_str()).is_some_and(|it| written.source.spells(it, word));
    let chosen = T::WORDS.iter().find(|(word, _)| is_chosen(word));
    let words = || Vec::from_iter(T::WORDS.iter().map(|(word, _)| *word));
    chosen
        .map(|(_, value)| *value)
        .ok_or_else(|| written.takes(&any_of(&words())))
}

/// A choice that stays text, since a program or a variable may give it too.
pub(super) fn one_of(written: &Written<'_>, words: &[&str]) -> Result<Text, Faults> {
    match written.source.is_file() || words.iter().any(|word| written.json == word) {
        true => text(written),
        false => Err(written.takes(&any_of(words))),
    }
}

fn any_of(words: &[&str]) -> String {
    format!("\"{}\"", words.join("\" or \""))
}

pub(super) fn list<T>(written: &Written<'_>, item: Reader<T>) -> Result<Vec<T>, Faults> {
    let items = written.items(r#"a list of strings, as in `["a", "b"]`"#)?;
    all(items.iter().map(item))
}

/// Text, or a list that is joined by spaces.
pub(super) fn words(written: &Written<'_>) -> Result<Text, Faults> {
    match written.json.is_array() {
        true => Ok(written.source.text(&list(written, string)?.join(" "))),
        false => text(written),
    }
}

pub(super) fn headers(written: &Written<'_>) -> Result<Vec<(Text, Text)>, Faults> {
    let pairs = pairs(written, checks::header_name, str::to_lowercase)?.into_iter();
    Ok(Vec::from_iter(
        pairs.map(|(name, value)| (written.source.text(&name), value)),
    ))
}

pub(super) fn variable(written: &Written<'_>) -> Result<String, Faults> {
    let braced = |name: &str| {
        name.contains('$')
            .then_some("takes bare names, as in `\"NOTES\"`")
    };
    checked(written, braced)
}

pub(super) fn variables(written: &Written<'_>) -> Result<Vec<(String, Text)>, Faults> {
    pairs(written, checks::variable_name, str::to_owned)
}

pub(super) fn parameters(written: &Written<'_>) -> Result<Vec<(String, Text)>, Faults> {
    pairs(written, checks::parameter_name, str::to_owned)
}

pub(super) fn patterns(written: &Written<'_>) -> Result<Fails, Faults> {
    let patterns = Fails::from_json(written.json);
    patterns.map_err(|_| written.takes(r#"a list of patterns, as in `["Error: *"]`"#))
}

/// The entry of each tool under `results`.
pub(super) fn entries(written: &Written<'_>) -> Result<BTreeMap<String, Entry>, Faults> {
    let members = written.members("a table with an entry for each tool")?;
    let entries = members.into_iter().map(|(tool, entry)| {
        let fault = |error: EntryError| {
            let mut path = Vec::from_iter([tool.to_owned()].into_iter().chain(error.key.clone()));
            // A file has no spans to point with.
            let message = match written.source.is_file() {
                true => format!("in `results.{}`: {error}", path.join(".")),
                false => error.to_string(),
            };
            path.extend(error.index.map(|index| index.to_string()));
            Fault {
                path,
                is_in_name: error.key.is_some() && error.index.is_none(),
                message,
            }
        };
        match Entry::from_json(entry.json) {
            Ok(entry) => Ok((tool.to_owned(), entry)),
            Err(errors) => Err(errors.into_iter().map(fault).collect()),
        }
    });
    all(entries).map(BTreeMap::from_iter)
}

/// Two names are the same if `fold` makes them equal.
fn pairs(
    written: &Written<'_>,
    check: Check,
    fold: fn(&str) -> String,
) -> Result<Vec<(String, Text)>, Faults> {
    let is_file = written.source.is_file();
    let mut members = written.members(match is_file {
        true => "an object whose values are strings",
        false => r#"pairs, as in `{ "NAME" = "value" }`"#,
    })?;
    members.retain(|(_, value)| !(is_file && value.json.is_null()));
    let mut seen = HashSet::new();
    all(members.into_iter().map(|(name, value)| {
        let repeated = (!seen.insert(fold(name))).then_some("is given twice; remove one");
        match check(name).or(repeated).filter(|_| !is_file) {
            Some(problem) => Err(vec![value.fault_in_name(format!("{name:?} {problem}"))]),
            None => Ok((name.to_owned(), any_text(&value)?)),
        }
    }))
}
