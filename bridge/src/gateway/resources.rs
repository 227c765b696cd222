//! Each tool's schemas, as resources.

use mcp_bindgen::{Era, Value, json};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::message::{Fault, INVALID_PARAMS, Request};
use super::view::View;
use crate::Tool;

const BASE: &str = "schema://tools/";
const MEDIA_TYPE: &str = "application/schema+json";
const SIDES: [&str; 2] = ["input", "output"];
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');

/// The code for an unknown resource before 2026-07-28.
const LEGACY_NOT_FOUND: i64 = -32002;

fn schema<'a>(tool: &'a Tool, side: &str) -> Option<&'a Value> {
    match side {
        "input" => Some(tool.input_schema()),
        "output" => tool.output_schema(),
        _ => None,
    }
}

pub(super) fn list(view: &View) -> Value {
    let mut resources = Vec::new();
    for (name, tool) in &view.exposed.tools {
        for side in SIDES
            .into_iter()
            .filter(|side| schema(tool, side).is_some())
        {
            let uri = format!("{BASE}{}/{side}", utf8_percent_encode(name, RESERVED));
            resources.push(json!({ "uri": uri, "name": format!("{name} {side} schema"), "mimeType": MEDIA_TYPE }));
        }
    }
    json!({ "resources": resources })
}

pub(super) fn templates() -> Value {
    let template = |side| json!({ "uriTemplate": format!("{BASE}{{tool}}/{side}"), "name": format!("A tool's {side} schema"), "mimeType": MEDIA_TYPE });
    json!({ "resourceTemplates": SIDES.map(template) })
}

pub(super) fn read(view: &View, request: &Request) -> Result<Value, Fault> {
    let uri = request.text("uri")?;
    let find = || {
        let (name, side) = uri.strip_prefix(BASE)?.rsplit_once('/')?;
        schema(
            view.exposed
                .tools
                .get(&*percent_decode_str(name).decode_utf8().ok()?)?,
            side,
        )
    };
    let code = if request.era == Era::Modern {
        INVALID_PARAMS
    } else {
        LEGACY_NOT_FOUND
    };
    let schema = find().ok_or_else(|| Fault::new(code, format!("unknown resource {uri:?}")))?;
    Ok(json!({ "contents": [{ "uri": uri, "mimeType": MEDIA_TYPE, "text": schema.to_string() }] }))
}
