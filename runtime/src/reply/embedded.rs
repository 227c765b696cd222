//! Finds the value that is all of a text, or the JSON that ends one of its lines.

use std::borrow::Cow;

use mcp_bindgen_manifest::text::literal;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::tokens::outside_strings;

/// The search goes on after this many brackets that never close, so that it stays linear.
const MOST_STRAY_BRACKETS: usize = 8;

const FENCES: [&str; 2] = ["```", "~~~"];

/// A part of a text that is JSON, or was meant to be.
pub(super) struct Candidate<'a> {
    /// With null for `NaN` and `Infinity`.
    pub(super) json: Cow<'a, str>,
    /// It is the whole text, or the whole of a fence.
    pub(super) is_set_apart: bool,
    is_whole: bool,
    starts_its_line: bool,
    pub(super) ends_the_text: bool,
    /// Why it is not JSON after all.
    pub(super) fault: Option<serde_json::Error>,
}

impl<'a> Candidate<'a> {
    fn new(json: Cow<'a, str>, before: &str, after: &str) -> Self {
        let starts_its_line = before.trim_end_matches([' ', '\t']).ends_with('\n');
        let (before, after) = (before.trim_end(), after.trim_start());
        let is_whole = before.is_empty() && after.is_empty();
        let is_fence = |line: &str| FENCES.iter().any(|fence| line.starts_with(fence));
        let is_fenced = is_fence(after)
            && is_fence(before.rsplit('\n').next().unwrap_or_default().trim_start());
        Self {
            fault: serde_json::from_str::<IgnoredAny>(&json).err(),
            json,
            is_set_apart: is_fenced || is_whole,
            is_whole,
            starts_its_line,
            ends_the_text: after.is_empty(),
        }
    }

    pub(super) fn is_list(&self) -> bool {
        self.json.starts_with('[')
    }

    pub(super) fn is_object(&self) -> bool {
        self.json.starts_with('{')
    }

    /// Whether it is all of the text, an object, or a list of objects.
    pub(super) fn is_plainly_data(&self) -> bool {
        if self.is_whole || self.is_object() {
            return true;
        }
        match serde_json::from_str::<Vec<&RawValue>>(&self.json) {
            Ok(items) if items.is_empty() => self.starts_its_line,
            Ok(items) => items.iter().all(|item| item.get().starts_with('{')),
            Err(_) => self.json[1..].trim_start().starts_with('{'),
        }
    }
}

/// The object or list that is all of `text`.
pub(super) fn whole_value(text: &str) -> Option<Cow<'_, str>> {
    literal(text).filter(|json| json.starts_with(['{', '[']))
}

/// The one value that is all of `text`, or else the outermost objects and lists that end a line.
///
/// Nothing inside other brackets counts, so a list that is cut off never gives its first item.
pub(super) fn candidates(text: &str) -> Vec<Candidate<'_>> {
    if let Some(json) = literal(text) {
        return vec![Candidate::new(json, "", "")];
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    let (mut found, mut position, mut stray) = (Vec::new(), 0, 0);
    // JSON earlier in a sentence is no result, but it makes the last one doubtful.
    let mut in_sentence = Vec::new();
    while let Some(offset) = text[position..].find(['{', '[']) {
        let (before, rest) = text.split_at(position + offset);
        let is_meant = opens_like_json(rest);
        let length = match bracketed_length(rest) {
            Some(length) => length,
            None if is_meant || stray == MOST_STRAY_BRACKETS => rest.len(),
            None => {
                stray += 1;
                rest.find('\n').unwrap_or(rest.len())
            }
        };
        let (span, after) = rest.split_at(length);
        if before[position..].contains('\n') {
            in_sentence.clear();
        }
        position = before.len() + length;
        // `{1}` in prose is no Python set.
        let json = || literal(span).filter(|json| json[..1] == span[..1]);
        let candidate = || Candidate::new(json().unwrap_or(span.into()), before, after);
        let rest_of_line = after.trim_start_matches([' ', '\t', '\r']);
        if !rest_of_line.is_empty() && !rest_of_line.starts_with('\n') {
            in_sentence.extend(is_meant.then(candidate));
            continue;
        }
        let candidate = candidate();
        if is_meant || (candidate.fault.is_none() && !is_notation(span, before)) {
            found.append(&mut in_sentence);
            found.push(candidate);
        }
    }
    found
}

fn opens_like_json(text: &str) -> bool {
    let inside = text[1..].trim_start();
    inside.starts_with(['"', '\'']) || (text.starts_with('[') && inside.starts_with(['{', '[']))
}

/// A Markdown check box, or an index as in `items[0]`.
fn is_notation(span: &str, before: &str) -> bool {
    let is_index = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    span == "[ ]" || (span.starts_with('[') && is_index)
}

/// How far it is to the bracket that closes the one that `text` starts with.
fn bracketed_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    outside_strings(text).find_map(|(index, byte)| {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        (depth == 0).then_some(index + 1)
    })
}
