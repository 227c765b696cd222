//! Paging a tool list, and checking a call's headers against it.

use serde_json::{Value, json};

use crate::{Cursors, Request, Spec};

pub(crate) fn page(spec: &Spec, tools: &[Value], cursor: Option<&str>) -> Value {
    let number = match cursor {
        None => 0,
        Some("") => 1,
        Some(cursor) => cursor.parse().expect("a cursor of ours"),
    };
    let mut pages = tools.chunks(spec.page_size).skip(number);
    let mut page = json!({"tools": pages.next().unwrap_or_default()});
    page["nextCursor"] = match (pages.next(), spec.cursors) {
        (Some(_), Cursors::Empty) if number == 0 => json!(""),
        (Some(_), _) | (None, Cursors::Endless) => json!((number + 1).to_string()),
        (None, Cursors::Loop) => json!("0"),
        (None, _) => return page,
    };
    page
}

/// The first header that a modern HTTP request should repeat from its body, and does not.
pub(crate) fn mismatched_header(request: &Request, tool: Option<&Value>) -> Option<String> {
    let mut wanted = vec![
        (
            "mcp-protocol-version".to_owned(),
            json!(crate::protocol::MODERN),
        ),
        ("mcp-method".to_owned(), json!(request.method())),
    ];
    if let Some(tool) = tool {
        wanted.push(("mcp-name".to_owned(), tool["name"].clone()));
        header_arguments(&tool["inputSchema"], request.arguments(), &mut wanted);
    }
    let sent = |name: &str, value: &Value| {
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        let header = request.header(name);
        header.is_some_and(|header| header == text || header.starts_with("=?base64?"))
    };
    let missing = wanted.into_iter().find(|(name, value)| !sent(name, value));
    missing.map(|(name, _)| name)
}

fn header_arguments(schema: &Value, value: &Value, wanted: &mut Vec<(String, Value)>) {
    if let Some(name) = schema["x-mcp-header"].as_str().filter(|_| !value.is_null()) {
        wanted.push((format!("mcp-param-{}", name.to_lowercase()), value.clone()));
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        header_arguments(property, &value[key], wanted);
    }
}
