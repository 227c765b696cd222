//! A modern request repeats parts of its body in headers, for proxies to route by. They must agree,
//! or a proxy could approve one call and the gateway make another.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderMap;
use http::header::ACCEPT;
use mcp_bindgen::{Era, Value};

use crate::gateway::core::Core;
use crate::gateway::message::{Fault, HEADER_MISMATCH, LEGACY, MODERN, Request};

const VERSION: &str = "mcp-protocol-version";

pub(super) fn accepts_events(headers: &HeaderMap) -> bool {
    let mut accepted = headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|value| value.to_str().ok());
    accepted.any(|types| types.contains("text/event-stream"))
}

/// Whether a GET is a legacy client's, for the stream that announces changes.
pub(super) fn wants_announcements(headers: &HeaderMap) -> bool {
    // A client of the older HTTP+SSE transport has neither header, and would wait for ever.
    let is_legacy = match headers.get(VERSION) {
        Some(version) => version != MODERN,
        None => headers.contains_key(super::cancel::LABEL_HEADER),
    };
    is_legacy && accepts_events(headers)
}

pub(super) fn check(headers: &HeaderMap, request: &Request, core: &Core) -> Result<(), Fault> {
    if request.era == Era::Legacy {
        return check_legacy(headers, request);
    }
    agree(headers, VERSION, Some(MODERN))?;
    agree(headers, "mcp-method", Some(&request.method))?;
    match request.method.as_str() {
        "resources/read" => agree(headers, "mcp-name", request.params["uri"].as_str()),
        "tools/call" => {
            let name = request.params["name"].as_str();
            agree(headers, "mcp-name", name)?;
            let view = core.view();
            let tool = name.and_then(|name| view.tool(name));
            tool.map_or(Ok(()), |tool| {
                check_arguments(headers, tool.input_schema(), &request.params["arguments"])
            })
        }
        _ => Ok(()),
    }
}

fn check_legacy(headers: &HeaderMap, request: &Request) -> Result<(), Fault> {
    match headers
        .get(VERSION)
        .map(|version| version.to_str().unwrap_or_default())
    {
        _ if request.method == "initialize" => {}
        Some(MODERN) => return Err(mismatch(VERSION)),
        Some(version) if !LEGACY.contains(&version) => {
            return Err(Fault::unsupported_version(&version.into()));
        }
        _ => {}
    }
    let name = request.params["name"]
        .as_str()
        .or(request.params["uri"].as_str());
    let repeated = [
        ("mcp-method", Some(request.method.as_str())),
        ("mcp-name", name),
    ];
    let mut given = repeated
        .into_iter()
        .filter(|(header, _)| headers.contains_key(*header));
    given.try_for_each(|(header, expected)| agree(headers, header, expected))
}

fn check_arguments(headers: &HeaderMap, schema: &Value, arguments: &Value) -> Result<(), Fault> {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let value = &arguments[key];
        if let Some(header) = property["x-mcp-header"].as_str() {
            let header = format!("mcp-param-{}", header.to_ascii_lowercase());
            let given = sole(headers, &header)?;
            let agrees = match (value, given) {
                (Value::String(text), Some(given)) => *text == given,
                (Value::Bool(flag), Some(given)) => flag.to_string() == given,
                (Value::Number(number), Some(given)) => whole(&number.to_string()) == whole(&given),
                (Value::Null | Value::Array(_) | Value::Object(_), None) => true,
                _ => false,
            };
            if !agrees {
                return Err(mismatch(&header));
            }
        }
        check_arguments(headers, property, value)?;
    }
    Ok(())
}

fn whole(number: &str) -> &str {
    number.strip_suffix(".0").unwrap_or(number)
}

fn agree(headers: &HeaderMap, header: &str, expected: Option<&str>) -> Result<(), Fault> {
    if sole(headers, header)?.as_deref() == expected {
        Ok(())
    } else {
        Err(mismatch(header))
    }
}

/// The decoded value of a header that may appear once.
fn sole(headers: &HeaderMap, header: &str) -> Result<Option<String>, Fault> {
    let mut values = headers.get_all(header).iter();
    let Some(value) = values.next() else {
        return Ok(None);
    };
    let text = value.to_str().ok().filter(|_| values.next().is_none());
    let decoded = text.and_then(|text| {
        match text
            .strip_prefix("=?base64?")
            .and_then(|rest| rest.strip_suffix("?="))
        {
            Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
            None => Some(text.to_owned()),
        }
    });
    decoded.map(Some).ok_or_else(|| mismatch(header))
}

fn mismatch(header: &str) -> Fault {
    Fault::new(
        HEADER_MISMATCH,
        format!("the {header} header is missing, or does not match the body"),
    )
}
