//! Each tool's schemas, as resources.

use mcp_bindgen::{Value, json};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::view::View;
use crate::Tool;

const BASE: &str = "schema://tools/";
const MEDIA_TYPE: &str = "application/schema+json";
const SIDES: [&str; 2] = ["input", "output"];
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');

pub(crate) fn is_schema(uri: &str) -> bool {
    uri.starts_with(BASE)
}

fn schema<'a>(tool: &'a Tool, side: &str) -> Option<&'a Value> {
    match side {
        "input" => Some(tool.input_schema()),
        "output" => tool.output_schema(),
        _ => None,
    }
}

pub(crate) fn list(view: &View) -> Vec<Value> {
    let mut resources = Vec::new();
    for (name, entry) in &view.tools {
        for side in SIDES
            .into_iter()
            .filter(|it| schema(&entry.tool, it).is_some())
        {
            resources.push(json!({
                "uri": format!("{BASE}{}/{side}", utf8_percent_encode(name, RESERVED)),
                "name": format!("{name} {side} schema"),
                "description": format!("The JSON Schema of the tool's {side}"),
                "mimeType": MEDIA_TYPE,
            }));
        }
    }
    resources
}

pub(crate) fn templates() -> [Value; 2] {
    SIDES.map(|side| {
        json!({
            "uriTemplate": format!("{BASE}{{tool}}/{side}"),
            "name": format!("A tool's {side} schema"),
            "mimeType": MEDIA_TYPE,
        })
    })
}

pub(crate) fn read(view: &View, uri: &str) -> Option<Value> {
    let (name, side) = uri.strip_prefix(BASE)?.rsplit_once('/')?;
    let entry = view
        .tools
        .get(&*percent_decode_str(name).decode_utf8().ok()?)?;
    let text = schema(&entry.tool, side)?.to_string();
    Some(json!({ "contents": [{ "uri": uri, "mimeType": MEDIA_TYPE, "text": text }] }))
}
