//! Adds a member to an object in JSON with comments, or removes one, and changes no other byte.

use jsonc_parser::ast::{Object, ObjectProp};
use jsonc_parser::common::Range;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value};

pub(super) struct JsonText<'a> {
    text: &'a str,
    /// `None` if the text has no value, or one that is no object.
    pub(super) root: Option<Object<'a>>,
    pub(super) value: Value,
    commas: Vec<usize>,
}

impl<'a> JsonText<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, ParseError> {
        let collect = CollectOptions {
            tokens: true,
            ..CollectOptions::default()
        };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &ParseOptions::default())?;
        let tokens = parsed.tokens.iter().flatten();
        let commas = tokens.filter(|it| it.token == Token::Comma);
        Ok(Self {
            text,
            commas: commas.map(|it| it.range.start).collect(),
            root: parsed.value.as_ref().and_then(|it| it.as_object()).cloned(),
            value: parsed.value.map(Value::from).unwrap_or_default(),
        })
    }

    /// The object that these keys lead to. Of two members with one name, the last counts.
    pub(super) fn object(&self, path: &[&str]) -> Option<&Object<'a>> {
        path.iter().try_fold(self.root.as_ref()?, |object, key| {
            member(object, key)?.value.as_object()
        })
    }

    /// The text with a last member in `object`, laid out as its neighbours are.
    pub(super) fn with_member(&self, object: &Object<'_>, name: &str, value: &Value) -> String {
        let (text, name, close) = (self.text, Value::from(name), object.range.end - 1);
        let last = object.properties.last().map(|it| it.range);
        let end = last.map_or(object.range.start + 1, |it| it.end);
        let after_comments = text[..close].trim_end().len();
        let has_comma = self.comma_in(end, close).is_some();
        let [before, after] = match (last, has_comma) {
            (Some(_), false) => [",", ""],
            (_, true) => ["", ","],
            (None, false) => ["", ""],
        };
        // An empty object has no layout of its own, so it takes that of the file.
        let laid_out = last.map_or(self.root.as_ref(), |_| Some(object));
        let is_one_line = |it: &Object<'_>| !self.slice(it.range).contains('\n');
        let mut added = format!("{name}:{value}{after}");
        if !laid_out.is_some_and(|it| is_one_line(it) && !it.properties.is_empty()) {
            let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let first = self.root.iter().flat_map(|it| &it.properties).next();
            let unit = first.map(|it| self.indent(it.range.start));
            let unit = unit.filter(|it| !it.is_empty()).unwrap_or("  ");
            let outer = self.indent(object.range.start);
            let inner = last.map_or(format!("{outer}{unit}"), |it| self.indent(it.start).into());
            added = format!("\n{name}: {}{after}", pretty(value, unit))
                .replace('\n', &format!("{newline}{inner}"));
            if is_one_line(object) {
                added.extend([newline, outer]);
            }
        }
        let (comments, rest) = (&text[end..after_comments], &text[after_comments..]);
        [&text[..end], before, comments, &added, rest].concat()
    }

    /// The text without a member of `object`, if it has one of this name. Comments stay.
    pub(super) fn without_member(&self, object: &Object<'_>, name: &str) -> Option<String> {
        let Range { start, end } = member(object, name)?.range;
        let ranges = || object.properties.iter().map(|it| it.range);
        let next = ranges().find(|it| it.start >= end);
        let previous = ranges().rfind(|it| it.end <= start);
        let (mut before, mut after) = (self.text[..start].to_owned(), self.text[end..].to_owned());
        if let Some(comma) = self.comma_in(end, next.map_or(object.range.end, |it| it.start)) {
            after.remove(comma - end);
        } else if let Some(comma) = previous.and_then(|it| self.comma_in(it.end, start)) {
            before.remove(comma);
        }
        // A member that ended its line takes the line with it.
        Some(match after.trim_start_matches([' ', '\t']) {
            rest if rest.starts_with(['\r', '\n']) => [before.trim_end(), rest].concat(),
            rest if next.is_some() => before + rest,
            _ => before + &after,
        })
    }

    fn slice(&self, range: Range) -> &'a str {
        &self.text[range.start..range.end]
    }

    fn comma_in(&self, start: usize, end: usize) -> Option<usize> {
        let mut commas = self.commas.iter().copied();
        commas.find(|at| (start..end).contains(at))
    }

    /// Of the line that holds this position.
    fn indent(&self, at: usize) -> &'a str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }
}

fn member<'b, 'a>(object: &'b Object<'a>, name: &str) -> Option<&'b ObjectProp<'a>> {
    object
        .properties
        .iter()
        .rfind(|it| it.name.as_str() == name)
}

fn pretty(value: &Value, indent: &str) -> String {
    let (mut bytes, formatter) = (Vec::new(), PrettyFormatter::with_indent(indent.as_bytes()));
    let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    written.expect("a value is JSON");
    String::from_utf8_lossy(&bytes).into_owned()
}
