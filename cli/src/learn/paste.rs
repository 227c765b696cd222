//! Proposals as the user writes them: keys of a declaration, or of a config file's entry.

use mcp_bindgen_manifest::text::Results;
use serde_json::Value;

/// A tool's entry stays on one line up to this width.
const WIDTH: usize = 100;

/// The lines to paste into `mcp_server!`, or else into JSON.
pub(crate) fn as_keys(results: &Results, is_declared: bool) -> String {
    let syntax = if is_declared {
        Syntax::Rust
    } else {
        Syntax::Json
    };
    let keys = results.to_json();
    let mut lines = syntax.members(&keys, 1);
    // Other keys come before these, and JSON takes no comma after the last.
    if is_declared {
        lines.push(',');
    }
    lines
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Rust,
    Json,
}

impl Syntax {
    /// The members of an object at this depth, a line or more for each.
    fn members(self, object: &Value, depth: usize) -> String {
        let indent = "    ".repeat(depth);
        let member = |(key, value): (&String, &Value)| {
            let start = format!("{indent}{}", self.key(key, depth));
            let short = self.on_one_line(value, depth);
            let fits = start.len() + short.len() < WIDTH && (depth > 1 || !value.is_object());
            let comma = if self == Self::Rust { "," } else { "" };
            match value {
                Value::Object(_) if !fits => {
                    let members = self.members(value, depth + 1);
                    format!("{start}{{\n{members}{comma}\n{indent}}}")
                }
                Value::Array(items) if !fits => {
                    let item = |it| format!("{indent}    {}", self.on_one_line(it, depth));
                    let items = Vec::from_iter(items.iter().map(item)).join(",\n");
                    format!("{start}[\n{items}{comma}\n{indent}]")
                }
                _ => start + &short,
            }
        };
        Vec::from_iter(object.as_object().into_iter().flatten().map(member)).join(",\n")
    }

    /// A tool's name, at depth 2, is a string in either syntax.
    fn key(self, key: &str, depth: usize) -> String {
        match self {
            Self::Rust if depth == 2 => format!("{key:?} = "),
            Self::Rust => format!("{key} = "),
            Self::Json => format!("{}: ", self.on_one_line(&key.into(), depth)),
        }
    }

    fn on_one_line(self, value: &Value, depth: usize) -> String {
        match value {
            Value::Array(items) => {
                let items = items.iter().map(|item| self.on_one_line(item, depth));
                format!("[{}]", Vec::from_iter(items).join(", "))
            }
            Value::Object(members) => {
                let member = |(key, value): (&String, &Value)| {
                    self.key(key, depth + 1) + &self.on_one_line(value, depth + 1)
                };
                format!(
                    "{{ {} }}",
                    Vec::from_iter(members.iter().map(member)).join(", ")
                )
            }
            Value::String(text) if self == Self::Rust => format!("{text:?}"),
            value => value.to_string(),
        }
    }
}
