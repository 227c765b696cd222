//! The syntax of a template.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

/// The matcher takes a stack frame for each slot.
const MAX_SLOTS: usize = 256;

/// What a slot takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Line,
    Lines,
    Integer,
    Float,
    Bool,
}

impl Kind {
    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Line | Self::Lines)
    }

    fn json_type(self) -> &'static str {
        match self {
            Self::Line | Self::Lines => "string",
            Self::Integer => "integer",
            Self::Float => "number",
            Self::Bool => "boolean",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Slot {
    /// `None` for `{_}`.
    pub(super) name: Option<String>,
    pub(super) kind: Kind,
    /// The fixed text between this slot and the next, or the end.
    pub(super) after: String,
}

/// One way in which a text may be printed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Template {
    /// As it was written, without the white space around it.
    pub(super) source: String,
    /// The fixed text before the first slot.
    pub(super) before: String,
    pub(super) slots: Vec<Slot>,
}

impl Template {
    /// The error says what is wrong, and marks the place in the template.
    pub(super) fn parse(source: &str) -> Result<Self, String> {
        let source = with_line_feeds(source);
        let source = source.trim();
        let mut template = Self {
            source: source.to_owned(),
            before: String::new(),
            slots: Vec::new(),
        };
        let mut rest = source;
        while let Some(brace) = rest.find(['{', '}']) {
            template.last_text().push_str(&rest[..brace]);
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                template.last_text().push_str(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let start = source.len() - rest.len();
            let fault = |length, cause: &str| marked(source, start, length, cause);
            if rest.starts_with('}') {
                return Err(fault(1, "this `}` closes no slot; write `}}` for a brace"));
            }
            let end = rest[1..].find(['{', '}', '\n']).map(|end| end + 1);
            let Some(end) = end.filter(|&end| rest[end..].starts_with('}')) else {
                let cause = "this slot is not closed; add `}`, or write `{{` for a brace";
                return Err(fault(1, cause));
            };
            let added = template.add_slot(&rest[1..end]);
            added.map_err(|cause| fault(end + 1, &cause))?;
            rest = &rest[end + 1..];
        }
        template.last_text().push_str(rest);
        Ok(template)
    }

    fn last_text(&mut self) -> &mut String {
        match self.slots.last_mut() {
            Some(slot) => &mut slot.after,
            None => &mut self.before,
        }
    }

    fn add_slot(&mut self, inside: &str) -> Result<(), String> {
        let (name, kind) = match inside.split_once(':') {
            Some((name, kind)) => (name, Some(kind)),
            None => (inside, None),
        };
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name {
            return Err("a slot needs a name of letters, digits and `_`; \
                write `{_}` to drop the text, or `{{` for a brace"
                .into());
        }
        let kind = match kind {
            None => Kind::Line,
            Some("lines") => Kind::Lines,
            Some("i64") => Kind::Integer,
            Some("f64") => Kind::Float,
            Some("bool") => Kind::Bool,
            Some(other) => {
                return Err(format!(
                    "`{other}` is not a slot's type; write `i64`, `f64`, `bool` or `lines`, \
                     or `{{{name}}}` for text"
                ));
            }
        };
        if self.slot(name).is_some() {
            return Err(format!(
                "the slot `{name}` is repeated; rename one, or drop it with `{{_}}`"
            ));
        }
        let is_open = |last: &Slot| last.kind.is_text() && last.after.is_empty();
        if kind.is_text() && self.slots.last().is_some_and(is_open) {
            return Err("two text slots have nothing between them; \
                put the text that separates them there, or use one slot"
                .into());
        }
        if self.slots.len() == MAX_SLOTS {
            return Err(format!("a template has at most {MAX_SLOTS} slots"));
        }
        self.slots.push(Slot {
            name: (name != "_").then(|| name.to_owned()),
            kind,
            after: String::new(),
        });
        Ok(())
    }

    /// The slots that are kept.
    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, Kind)> {
        (self.slots.iter()).filter_map(|slot| Some((slot.name.as_deref()?, slot.kind)))
    }

    pub(super) fn slot(&self, name: &str) -> Option<Kind> {
        self.fields().find(|it| it.0 == name).map(|it| it.1)
    }

    /// A field to which `other` gives another type.
    pub(super) fn field_at_odds_with(&self, other: &Self) -> Option<&str> {
        self.fields().find_map(|(name, kind)| {
            (other.slot(name)?.json_type() != kind.json_type()).then_some(name)
        })
    }

    /// Whether it ends in a `:lines` slot, whose end only the next record shows.
    pub(super) fn is_open_ended(&self) -> bool {
        (self.slots.last()).is_some_and(|last| last.kind == Kind::Lines && last.after.is_empty())
    }
}

/// The schema of the object that any of `alternatives` gives.
pub(super) fn record_schema(alternatives: &[Template]) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for template in alternatives {
        for (name, kind) in template.fields() {
            if properties.contains_key(name) {
                continue;
            }
            let opens = [format!("{{{name}}}"), format!("{{{name}:")];
            let has_slot = |line: &&str| opens.iter().any(|open| line.contains(open));
            let line = template.source.lines().find(has_slot).unwrap_or_default();
            let description = format!("Read from {}.", code_span(line.trim()));
            let schema = json!({ "type": kind.json_type(), "description": description });
            properties.insert(name.to_owned(), schema);
            if alternatives.iter().all(|it| it.slot(name).is_some()) {
                required.push(name);
            }
        }
    }
    json!({
        "type": "object",
        "description": "What the template reads from the tool's text.",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest_run + 1), " ".repeat(longest_run.min(1)));
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The template that matches just this text.
pub fn escape(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// The text with LF for each CRLF, and no byte order mark.
pub(super) fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").into(),
        None => text.into(),
    }
}

/// `cause`, and under it the line of `source` with carets under the fault.
fn marked(source: &str, start: usize, length: usize, cause: &str) -> String {
    let line_start = source[..start].rfind('\n').map_or(0, |it| it + 1);
    let line = source[line_start..].lines().next().unwrap_or_default();
    let line = line.replace(char::is_control, " ");
    let indent = " ".repeat(source[line_start..start].chars().count());
    let carets = "^".repeat(source[start..start + length].chars().count());
    format!("{cause}\n    {line}\n    {indent}{carets}")
}
