//! A learned schema on one line, for people.

use mcp_bindgen_codegen::wraps_result;
use serde_json::Value;

const DEEPEST: usize = 3;
const MOST_FIELDS: usize = 12;

/// Such as `[{ id: integer, note?: string | null }]`.
pub(crate) fn outline(schema: &Value) -> String {
    let inner = schema["properties"].get("result");
    text(inner.filter(|_| wraps_result(schema)).unwrap_or(schema), 0)
}

fn text(schema: &Value, depth: usize) -> String {
    let one = |name: &Value| match name.as_str() {
        Some("array") => format!("[{}]", text(&schema["items"], depth)),
        Some("object") => object(schema, depth),
        name => name.unwrap_or("any").to_owned(),
    };
    match &schema["type"] {
        Value::Array(names) => Vec::from_iter(names.iter().map(one)).join(" | "),
        name => one(name),
    }
}

fn object(schema: &Value, depth: usize) -> String {
    let Some(fields) = schema["properties"].as_object() else {
        return format!("map of {}", text(&schema["additionalProperties"], depth));
    };
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let shown = if depth < DEEPEST { MOST_FIELDS } else { 0 };
    let field = |(name, schema): (&String, &Value)| {
        let mark = if required.iter().any(|it| it == name) {
            ""
        } else {
            "?"
        };
        format!("{name}{mark}: {}", text(schema, depth + 1))
    };
    let mut parts: Vec<_> = fields.iter().take(shown).map(field).collect();
    parts.extend((fields.len() > shown).then(|| "…".to_owned()));
    format!("{{ {} }}", parts.join(", "))
}
