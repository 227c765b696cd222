//! A modern request repeats parts of its body in headers, for proxies to route by. They must agree,
//! or a proxy could approve one call and the gateway make another.

use std::borrow::Cow;

use http::HeaderMap;
use http::header::{ACCEPT, CONTENT_TYPE};
use mcp_bindgen::protocol::{RpcError, code, header, meta, version};
use mcp_bindgen::{Era, Map};

use crate::gateway::policy::caller::Caller;
use crate::gateway::route::request::{ClientRequest, Method, missing_meta};

pub(super) fn is_json(headers: &HeaderMap) -> bool {
    let media_type = headers
        .get(CONTENT_TYPE)
        .and_then(|it| it.to_str().ok()?.split(';').next());
    media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json"))
}

pub(super) fn accepts_events(headers: &HeaderMap) -> bool {
    let mut accepted = headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|it| it.to_str().ok());
    accepted.any(|types| types.contains("text/event-stream"))
}

/// Whether a GET is a legacy client's, for the stream that announces changes.
pub(super) fn wants_announcements(headers: &HeaderMap) -> bool {
    // A client of the older HTTP+SSE transport has neither header, and would wait for ever.
    let is_legacy = match headers.get(header::PROTOCOL_VERSION) {
        Some(version) => version != version::MODERN,
        None => headers.contains_key(header::SESSION_ID),
    };
    is_legacy && accepts_events(headers)
}

pub(super) fn check(
    headers: &HeaderMap,
    request: &ClientRequest,
    caller: &Caller,
) -> Result<(), RpcError> {
    let name = request.subject();
    let repeated = [
        (header::METHOD, Some(&*request.method_name)),
        (header::NAME, name),
    ];
    if request.era == Era::Legacy {
        check_legacy_version(headers, request)?;
        let mut given = repeated
            .into_iter()
            .filter(|(header, _)| headers.contains_key(*header));
        return given.try_for_each(|(header, expected)| agree(headers, header, expected));
    }
    agree(headers, header::PROTOCOL_VERSION, Some(version::MODERN))?;
    for (header, expected) in repeated.into_iter().filter(|(_, it)| it.is_some()) {
        agree(headers, header, expected)?;
    }
    let Some(name) = name.filter(|_| request.method == Method::CallTool) else {
        return Ok(());
    };
    let (view, none) = (caller.view(), Map::new());
    let arguments = request.params["arguments"].as_object().unwrap_or(&none);
    for argument in view
        .tool(name)
        .map_or(&[][..], |entry| entry.header_arguments())
    {
        let (given, expected) = (
            sole(headers, argument.header())?,
            argument.value_in(arguments),
        );
        let is_whole_number = |text: &&str| text.parse::<i128>().is_ok();
        let whole = expected
            .as_deref()
            .and_then(|it| it.strip_suffix(".0").filter(is_whole_number));
        if given.as_deref() != expected.as_deref() && (whole.is_none() || given.as_deref() != whole)
        {
            return Err(mismatch(argument.header()));
        }
    }
    Ok(())
}

/// A revision that is not spoken is a lesser fault than a header that names another.
pub(super) fn blame(headers: &HeaderMap, error: RpcError) -> RpcError {
    let requested = error.data().and_then(|data| data["requested"].as_str());
    match headers.get(header::PROTOCOL_VERSION).zip(requested) {
        Some((given, requested)) if given != requested => mismatch(header::PROTOCOL_VERSION),
        _ => error,
    }
}

fn check_legacy_version(headers: &HeaderMap, request: &ClientRequest) -> Result<(), RpcError> {
    let given = headers.get(header::PROTOCOL_VERSION);
    match given.map(|version| version.to_str().unwrap_or_default()) {
        _ if request.method == Method::Initialize => Ok(()),
        Some(version::MODERN) if !request.has_version => {
            Err(missing_meta(meta::PROTOCOL_VERSION, "a string"))
        }
        Some(version::MODERN) => Err(mismatch(header::PROTOCOL_VERSION)),
        Some(given) if !version::LEGACY.contains(&given) => {
            Err(RpcError::unsupported_version(&given.into()))
        }
        _ => Ok(()),
    }
}

fn agree(headers: &HeaderMap, header: &str, expected: Option<&str>) -> Result<(), RpcError> {
    if sole(headers, header)?.as_deref() == expected {
        Ok(())
    } else {
        Err(mismatch(header))
    }
}

/// The decoded value of a header that may appear once.
fn sole<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else {
        return Ok(None);
    };
    let text = value.to_str().ok().filter(|_| values.next().is_none());
    text.and_then(header::decode)
        .map(Some)
        .ok_or_else(|| mismatch(name))
}

fn mismatch(header: &str) -> RpcError {
    let message = format!("the {header} header is missing, or does not match the body");
    RpcError::new(code::HEADER_MISMATCH, message)
}
