//! How a recording writes the place of a variable's value, and how a replay fills it.
//!
//! `${NAME}` stands for the value, and `${NAME:url}` for the value in that spelling. Each `$` of the
//! text's own that comes right before a `{` or a placeholder is doubled.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Number, Value};

use super::tokens::{is_json, rewrite_tokens, unquoted};

/// The variables that a server's keys name, each with its value if it has one.
pub type Variables = BTreeMap<String, Option<String>>;

/// Stands for a secret that is no variable's value, and so cannot be put back.
pub const HIDDEN: &str = "[hidden]";

const NUMBER: &str = "number";

/// Tried in this order. Encodings that are joined by a colon apply in turn.
const SPELLINGS: [&str; 12] = [
    "",
    "raw",
    "json",
    "ascii",
    "ascii:slash",
    "json:json",
    "ascii:json",
    "json:json:json",
    "path",
    "uri",
    "url",
    "form",
];

const URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
const PATH: &AsciiSet = &URL.remove(b'/');
const URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'{')
    .add(b'}');

/// The place of a variable's value. It displays as it is written.
#[derive(Debug, Clone, Copy)]
pub struct Placeholder<'a> {
    name: &'a str,
    spelling: &'a str,
}

impl<'a> Placeholder<'a> {
    /// For a `value` that was found in `text`, spelled as `found`. In an unknown spelling, it stands for the
    /// plain value.
    pub fn of_text(name: &'a str, value: &str, found: &str, text: &str) -> Self {
        // A plain placeholder is filled with escapes in a text that reads as JSON.
        let needs_raw = text.trim_start().starts_with(['{', '[']) && json_escaped(value) != value;
        let mut spellings = SPELLINGS.into_iter().skip(needs_raw.into());
        let spelling = spellings.find(|it| spelled(value, it) == found);
        Self {
            name,
            spelling: spelling.unwrap_or_default(),
        }
    }

    /// For a value that was a number in JSON.
    pub fn of_number(name: &'a str) -> Self {
        Self {
            name,
            spelling: NUMBER,
        }
    }

    /// Reads what follows a `${`, and gives the rest too.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let (inside, rest) = text.split_at(text.find(['}', '{', '$'])?);
        let (name, spelling) = inside.split_once(':').unwrap_or((inside, ""));
        let is_known = spelling == NUMBER || SPELLINGS.contains(&spelling);
        Some((
            Self { name, spelling },
            rest.strip_prefix('}').filter(|_| is_known)?,
        ))
    }
}

impl fmt::Display for Placeholder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.spelling.is_empty() { "" } else { ":" };
        write!(f, "${{{}{colon}{}}}", self.name, self.spelling)
    }
}

/// A text as it stands between the quotes of a JSON string.
pub fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn spelled(value: &str, spelling: &str) -> String {
    let encode = |text: String, encoding: &str| match encoding {
        "json" => json_escaped(&text),
        "ascii" => json_escaped(&text)
            .encode_utf16()
            .fold(String::new(), |mut text, unit| {
                match u8::try_from(unit).ok().filter(u8::is_ascii) {
                    Some(byte) => text.push(byte.into()),
                    None => _ = write!(text, "\\u{unit:04x}"),
                }
                text
            }),
        "slash" => text.replace('/', "\\/"),
        "path" => utf8_percent_encode(&text, PATH).to_string(),
        "uri" => utf8_percent_encode(&text, URI).to_string(),
        "url" => utf8_percent_encode(&text, URL).to_string(),
        "form" => utf8_percent_encode(&text, URL)
            .to_string()
            .replace("%20", "+"),
        _ => text,
    };
    spelling.split(':').fold(value.to_owned(), encode)
}

/// Adds a text of the server's or the program's own to `written`, and then a placeholder.
pub fn push_escaped(written: &mut String, text: &str, placeholder: Option<Placeholder<'_>>) {
    let dollars = |text: &str| "$".repeat(text.len() - text.trim_end_matches('$').len());
    for piece in text.split_inclusive('{') {
        match piece.strip_suffix('{') {
            Some(before) => written.extend([before, &dollars(before), "{"]),
            None => written.push_str(piece),
        }
    }
    if let Some(placeholder) = placeholder {
        _ = write!(written, "{}{placeholder}", dollars(text));
    }
}

/// The pieces of a filled text around the gaps that are left. There is one more than there are gaps.
pub fn around_placeholders(filled: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for mut rest in filled.split(HIDDEN) {
        while let Some((before, after)) = rest.split_once("${")
            && let Some((_name, after)) = after.split_once('}')
        {
            pieces.push(before);
            rest = after;
        }
        pieces.push(rest);
    }
    pieces
}

/// The placeholder of a number stands outside any quotes.
fn is_json_once_filled(text: &str) -> bool {
    let with_zero = |piece: &str| match piece.rsplit_once("${") {
        Some((before, _)) if piece.ends_with(":number}") => format!("{before}0"),
        _ => piece.to_owned(),
    };
    is_json(&String::from_iter(
        text.split_inclusive(":number}").map(with_zero),
    ))
}

/// Fills the `params` of one record, and then its outcome.
pub(super) struct Filler<'a> {
    variables: &'a Variables,
    /// Format 1 has neither escapes nor `${NAME:number}`.
    is_format_1: bool,
    is_in_outcome: bool,
    unset: BTreeSet<String>,
}

impl<'a> Filler<'a> {
    pub(super) fn new(variables: &'a Variables, format: u64) -> Self {
        Self {
            variables,
            is_format_1: format <= 1,
            is_in_outcome: false,
            unset: BTreeSet::new(),
        }
    }

    /// Gives the variables that had no value in the `params`.
    pub(super) fn start_outcome(&mut self) -> BTreeSet<String> {
        self.is_in_outcome = true;
        std::mem::take(&mut self.unset)
    }

    pub(super) fn fill_value(&mut self, value: &mut Value) {
        if let Ok(filled) = serde_json::from_str(&self.fill_json(&value.to_string())) {
            *value = filled;
        }
    }

    pub(super) fn fill_json(&mut self, json: &str) -> String {
        rewrite_tokens(json, |token, is_key| {
            let text = unquoted(Some(token).filter(|it| it.contains("${"))?)?;
            let filled = self.fill_text(&text);
            let whole = text.strip_prefix("${").and_then(Placeholder::parse);
            let whole = whole.filter(|(_, rest)| rest.is_empty() && !is_key);
            match whole.filter(|_| filled.trim() == filled && filled.parse::<Number>().is_ok()) {
                Some((placeholder, _)) if placeholder.spelling == NUMBER => Some(filled),
                // It may have been a number or a string, and a gap matches both.
                Some((placeholder, _)) if self.is_format_1 && !self.is_in_outcome => {
                    self.unset.insert(placeholder.name.to_owned());
                    None
                }
                _ => Some(Value::from(filled).to_string()),
            }
        })
    }

    pub(super) fn fill_text(&mut self, text: &str) -> String {
        let (mut filled, mut rest, is_json) = (String::new(), text, is_json_once_filled(text));
        while let Some((before, after)) = rest.split_once("${") {
            let more = match self.is_format_1 {
                true => 0,
                false => before.len() - before.trim_end_matches('$').len(),
            };
            filled += &before[..before.len() - more.div_ceil(2)];
            match Placeholder::parse(after).filter(|_| more % 2 == 0) {
                Some((placeholder, after)) => {
                    filled += &self.value(placeholder, is_json);
                    rest = after;
                }
                None => {
                    filled += "${";
                    rest = after;
                }
            }
        }
        filled + rest
    }

    fn value(
        &mut self,
        Placeholder { name, spelling }: Placeholder<'_>,
        is_in_json: bool,
    ) -> String {
        match self.variables.get(name).and_then(Option::as_deref) {
            // The recorded value needed no escapes there, and today's may.
            Some(value) if is_in_json && spelling.is_empty() => json_escaped(value),
            Some(value) => spelled(value, spelling),
            None if spelling == NUMBER && self.is_in_outcome => "0".to_owned(),
            None => {
                self.unset.insert(name.to_owned());
                format!("${{{name}}}")
            }
        }
    }
}
