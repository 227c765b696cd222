//! From a tool's text to JSON, and back.

use std::ops::Range;

use serde_json::{Value, json};

use super::literal::literal;
use super::matcher::{End, Matcher, line_end, space_at};
use super::misfit::Misfit;
use super::template::{Kind, Template, record_schema, with_line_feeds};
use super::{number, print};

/// How a tool's text is read: the keys `text`, `each`, `under` and `empty` of its entry.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub(super) text: Vec<Template>,
    pub(super) under: Vec<Template>,
    pub(super) each: Vec<Template>,
    pub(super) empty: Vec<Template>,
}

impl Reading {
    /// Whether it gives a list, as all but `text` do.
    pub fn is_list(&self) -> bool {
        self.text.is_empty()
    }

    /// False where `empty` stands alone, and the other replies are lists that describe themselves.
    pub fn has_template(&self) -> bool {
        !self.text.is_empty() || !self.each.is_empty()
    }

    /// The JSON Schema of what [`read`](Self::read) gives.
    pub fn schema(&self) -> Value {
        match (self.is_list(), self.has_template()) {
            (false, _) => record_schema(&self.text),
            (true, true) => json!({ "type": "array", "items": record_schema(&self.each) }),
            (true, false) => json!({ "type": "array" }),
        }
    }

    /// Whether `text` is one that `empty` stands for.
    pub fn means_empty(&self, text: &str) -> bool {
        !self.empty.is_empty() && whole(&self.empty, &with_line_feeds(text)).is_some()
    }

    /// The JSON text of what `text` holds.
    ///
    /// An `f64` that is not finite is the string `Infinity`, `-Infinity` or `NaN`.
    ///
    /// # Errors
    ///
    /// If any of the text does not fit.
    pub fn read(&self, text: &str) -> Result<String, Misfit> {
        let text = &*with_line_feeds(text);
        let start = space_at(text, 0);
        let mut json = Vec::with_capacity(text.len());
        if !self.is_list() {
            let found = whole(&self.text, text);
            let found = found.ok_or_else(|| Misfit::among(&self.text, text, start))?;
            write_record(found.template, &found.values, text, &mut json);
        } else if start.end == text.len() || whole(&self.empty, text).is_some() {
            json.extend(b"[]");
        } else if self.has_template() {
            self.read_records(text, &mut json)?;
        } else {
            let list = literal(text).filter(|json| json.starts_with('['));
            let empty = self.empty.iter().map(|it| format!(" or `{}`", it.source));
            let misfit = || {
                Misfit::at(
                    text,
                    start.end,
                    format!("a list{}", String::from_iter(empty)),
                )
            };
            return list.map(String::from).ok_or_else(misfit);
        }
        Ok(String::from_utf8(json).expect("it is made of whole strings"))
    }

    fn read_records(&self, text: &str, json: &mut Vec<u8>) -> Result<(), Misfit> {
        let mut records = Records::new(&self.each, text);
        let mut next = match self.under.is_empty() {
            true => records.next(0)?,
            false => match Records::new(&self.under, text).next(0)? {
                Some(heading) if self.under[heading.alternative].is_open_ended() => {
                    records.search(heading.end)
                }
                Some(heading) => records.next(heading.end)?,
                None => None,
            },
        };
        json.push(b'[');
        let mut values = Vec::new();
        while let Some(record) = next {
            let template = &self.each[record.alternative];
            values.clone_from(&records.matchers[record.alternative].values);
            if let Some(last) = values.last_mut().filter(|_| template.is_open_ended()) {
                // A record that is nothing but this slot takes at least its first line.
                next = records.search(record.end.max(record.start + 1));
                last.end = next.map_or(text.len(), |next| next.start);
            } else {
                next = records.next(record.end)?;
            }
            write_record(template, &values, text, json);
            json.extend(next.map(|_| b','));
        }
        json.push(b']');
        Ok(())
    }

    /// A text that [`read`](Self::read) turns into `value`.
    ///
    /// # Errors
    ///
    /// Says why there is none, as for a line break in a slot of one line.
    pub fn print(&self, value: &Value) -> Result<String, String> {
        let text = match value.as_array() {
            _ if !self.is_list() => print::record(&self.text, value)?,
            None => return Err(format!("the tool gives a list, and {value} is none")),
            Some(items) if items.is_empty() && !self.empty.is_empty() => print::fixed(&self.empty),
            Some(_) if !self.has_template() => return Ok(value.to_string()),
            Some(items) => {
                let heading = (!self.under.is_empty()).then(|| Ok(print::fixed(&self.under)));
                let records = items.iter().map(|item| print::record(&self.each, item));
                let lines = heading.into_iter().chain(records);
                lines.collect::<Result<Vec<_>, _>>()?.join("\n")
            }
        };
        let cause = match self.read(&text) {
            Ok(json) if serde_json::from_str(&json).is_ok_and(|it| print::is_same(value, &it)) => {
                return Ok(text);
            }
            Ok(json) => format!("reads as {json}"),
            Err(misfit) => format!("does not fit at {misfit}"),
        };
        Err(format!(
            "the template cannot hold {value}: its text {text:?} {cause}"
        ))
    }
}

/// The first of `alternatives` that matches all of `text`.
fn whole<'a>(alternatives: &'a [Template], text: &'a str) -> Option<Matcher<'a>> {
    alternatives.iter().find_map(|template| {
        let mut matcher = Matcher::new(template, text, End::OfText);
        matcher.after(space_at(text, 0)).map(|_| matcher)
    })
}

#[derive(Clone, Copy)]
struct Record {
    alternative: usize,
    start: usize,
    /// The end of its last line, or the start of its last slot if that is `:lines`.
    end: usize,
}

struct Records<'a> {
    alternatives: &'a [Template],
    matchers: Vec<Matcher<'a>>,
    text: &'a str,
}

impl<'a> Records<'a> {
    fn new(alternatives: &'a [Template], text: &'a str) -> Self {
        let matcher = |template| Matcher::new(template, text, End::OfLine);
        Self {
            alternatives,
            matchers: alternatives.iter().map(matcher).collect(),
            text,
        }
    }

    fn after(&mut self, space: Range<usize>) -> Option<Record> {
        let mut matchers = self.matchers.iter_mut().enumerate();
        matchers.find_map(|(alternative, matcher)| {
            Some(Record {
                alternative,
                start: space.end,
                end: matcher.after(space.clone())?,
            })
        })
    }

    /// The record that must follow `at`, unless the text ends there.
    fn next(&mut self, at: usize) -> Result<Option<Record>, Misfit> {
        // The line break that ends one record is no part of the next.
        let at = at + usize::from(at > 0 && at < self.text.len());
        let space = space_at(self.text, at);
        if space.end == self.text.len() {
            return Ok(None);
        }
        let record = self.after(space.clone()).map(Some);
        record.ok_or_else(|| Misfit::among(self.alternatives, self.text, space))
    }

    /// The first record on a line that starts at `from` or later.
    fn search(&mut self, from: usize) -> Option<Record> {
        let bytes = self.text.as_bytes();
        let before = from.saturating_sub(1);
        let mut at = before + memchr::memchr(b'\n', &bytes[before..])? + 1;
        loop {
            let space = space_at(self.text, at);
            if space.end == self.text.len() {
                return None;
            }
            if let Some(record) = self.after(space.clone()) {
                return Some(record);
            }
            at = self.text.len().min(line_end(self.text, space.end) + 1);
        }
    }
}

fn write_record(template: &Template, values: &[Range<usize>], text: &str, json: &mut Vec<u8>) {
    json.push(b'{');
    for (index, (slot, value)) in template.slots.iter().zip(values).enumerate() {
        let Some(name) = &slot.name else { continue };
        // A name needs no escapes.
        for part in ["\"", name, "\":"] {
            json.extend_from_slice(part.as_bytes());
        }
        let value = &text[value.clone()];
        let ends_record = slot.after.is_empty() && index + 1 == values.len();
        match slot.kind {
            Kind::Line if !ends_record => write_string(value, json),
            Kind::Line | Kind::Lines => write_string(value.trim_end(), json),
            kind => number::write_json(kind, value, json),
        }
        json.push(b',');
    }
    json.pop_if(|last| *last == b',');
    json.push(b'}');
}

fn write_string(text: &str, json: &mut Vec<u8>) {
    serde_json::to_writer(json, text).expect("a `Vec` takes any string");
}
