//! The one dialect of `.env` and of a config entry's `envFile`.
//!
//! It is what dotenv tools agree on. A quote counts only at the start of a value, so an apostrophe
//! or a JSON value stays as it was written.

use serde::de::IgnoredAny;

/// A line that sets a variable.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// The variable.
    pub name: String,
    /// Without its quotes and its comment. No `$` in it has been substituted.
    pub value: String,
    /// Whether it was in single quotes or backticks, which keep a `$` plain.
    pub is_literal: bool,
}

impl Assignment {
    /// The value with `$NAME`, `${NAME}` and `${NAME:-default}` replaced, and the first name that
    /// has no value. In braces such a name gives nothing; a bare one stays, as in `pa$word`.
    pub fn substituted(&self, value_of: impl Fn(&str) -> Option<String>) -> (String, Option<&str>) {
        let (mut value, mut unset, mut rest) = (String::new(), None, self.value.as_str());
        while let Some((before, after)) = rest.split_once('$').filter(|_| !self.is_literal) {
            value += before.strip_suffix('\\').unwrap_or(before);
            let is_braced = after.starts_with('{');
            let start = &after[usize::from(is_braced)..];
            let tail = start.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let name = &start[..start.len() - tail.len()];
            let is_name =
                name.starts_with(|c: char| !c.is_ascii_digit()) && !before.ends_with('\\');
            let default = tail.strip_prefix(":-").filter(|_| is_braced);
            let default = default.and_then(|it| it.split_at_checked(it.find(['}', '$'])?));
            let (default, tail) = default.map_or((None, tail), |(it, tail)| (Some(it), tail));
            let tail = if is_braced {
                tail.strip_prefix('}')
            } else {
                Some(tail)
            };
            let Some(tail) = tail.filter(|_| is_name) else {
                value.push('$');
                rest = after;
                continue;
            };
            match (
                value_of(name).filter(|it| default.is_none() || !it.is_empty()),
                default,
            ) {
                (Some(found), _) => value += &found,
                (None, Some(default)) => value += default,
                (None, None) => {
                    unset = unset.or(Some(name));
                    value.extend(["$", name].into_iter().filter(|_| !is_braced));
                }
            }
            rest = tail;
        }
        (value + rest, unset)
    }
}

/// The file's assignments in order, and the number and cause of each line that had to be skipped.
pub fn parse(text: &str) -> (Vec<Assignment>, Vec<(usize, &'static str)>) {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut assignments, mut skipped) = (Vec::new(), Vec::new());
    let (mut rest, mut line) = (text.as_str(), 1);
    while !rest.is_empty() {
        let statement = first_line(rest).trim();
        // A file that shells read too has lines such as `set -a`.
        let is_for_shells = statement.starts_with("set -") || statement.starts_with("set +");
        let mut end = rest;
        if !(statement.is_empty() || statement.starts_with('#') || is_for_shells) {
            match assignment(rest, line) {
                Ok((found, after)) => {
                    assignments.push(found);
                    end = after;
                }
                Err(cause) => skipped.push((line, cause)),
            }
        }
        let next = end.split_once('\n').map_or("", |(_, next)| next);
        line += rest[..rest.len() - next.len()].matches('\n').count();
        rest = next;
    }
    (assignments, skipped)
}

/// The assignment that `text` starts with, and the text from somewhere on its last line.
fn assignment(text: &str, line: usize) -> Result<(Assignment, &str), &'static str> {
    const NO_ASSIGNMENT: &str = "it is not NAME=value";
    let separator = first_line(text).find(['=', ':']).ok_or(NO_ASSIGNMENT)?;
    let (name, written) = (text[..separator].trim(), &text[separator + 1..]);
    let name = match name.split_once([' ', '\t']) {
        Some(("export", name)) => name.trim_start(),
        _ => name,
    };
    let is_name = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let is_address = text[separator..].starts_with("://");
    if name.is_empty() || !name.chars().all(is_name) || is_address {
        return Err(NO_ASSIGNMENT);
    }
    let start = written.trim_start_matches([' ', '\t']);
    let quote = start.chars().next().filter(|c| "\"'`".contains(*c));
    let (value, after) = match quote {
        Some(quote) => quoted(&start[1..], quote)
            .ok_or("its closing quote is missing, or has more after it")?,
        None => (unquoted(first_line(written)).to_owned(), written),
    };
    let (name, is_literal) = (name.to_owned(), quote.is_some_and(|it| it != '"'));
    Ok((
        Assignment {
            line,
            name,
            value,
            is_literal,
        },
        after,
    ))
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// A comment starts at a `#` after white space, unless that is inside a JSON value.
fn unquoted(line: &str) -> &str {
    let is_json = line.trim_start().starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(line).is_ok();
    let comments = [" #", "\t#"].into_iter().filter_map(|it| line.find(it));
    line[..comments.min().filter(|_| !is_json).unwrap_or(line.len())].trim()
}

/// The value that follows an opening quote, over any number of lines, and what follows the value.
fn quoted(inside: &str, quote: char) -> Option<(String, &str)> {
    let (mut value, mut chars) = (String::new(), inside.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' if quote == '"' => match chars.next() {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some(plain @ ('"' | '\\')) => value.push(plain),
                other => value.extend(['\\'].into_iter().chain(other)),
            },
            _ if c != quote => value.push(c),
            _ => match first_line(chars.as_str()).trim_start().chars().next() {
                None | Some('#') => return Some((value, chars.as_str())),
                Some(_) => break,
            },
        }
    }
    // As in `'it's'` or `"{"a": 1}"`: the quotes around the line are the only ones that count.
    let value = first_line(inside).trim_end().strip_suffix(quote)?;
    Some((value.to_owned(), inside))
}
