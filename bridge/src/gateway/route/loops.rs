//! Keeps requests and lists from going round between gateways.

use std::borrow::Cow;

use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{Map, Value, json};
use serde::{Deserialize, Serialize};

use crate::gateway::options::Options;

/// In a request's `_meta`: the gateways that it has passed through.
const CALL_STACK: &str = "mcp-bindgen/callStack";

/// In the `_meta` of a list's entry: the ids of the gateways that have listed it.
const LISTED_BY: &str = "mcp-bindgen/via";

#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    id: Cow<'a, str>,
    gateway: Cow<'a, str>,
    tool: Cow<'a, str>,
}

/// Adds this gateway to a request's stack, unless the request must stop here.
pub(crate) fn push_frame(
    options: &Options,
    name: &str,
    meta: &mut Map<String, Value>,
) -> Result<(), RpcError> {
    let stack = meta.shift_remove(CALL_STACK).map(serde_json::from_value);
    let stack = stack.transpose().map_err(|error| {
        let message = format!("`_meta[{CALL_STACK:?}]` is not a call stack: {error}");
        RpcError::new(code::INVALID_PARAMS, message)
    });
    let mut stack: Vec<Frame<'_>> = stack?.unwrap_or_default();
    let has_been_here = stack.iter().any(|frame| frame.id == options.id);
    stack.push(Frame {
        id: options.id.as_str().into(),
        gateway: options.name.as_str().into(),
        tool: name.into(),
    });

    let reason = if has_been_here {
        "the call has come round in a loop".to_owned()
    } else if stack.len() > options.max_depth {
        format!(
            "the call is over the depth limit of {} gateways",
            options.max_depth
        )
    } else if let Some(prefix) = denied_prefix(options, name) {
        format!("calls to {prefix:?} are denied")
    } else {
        meta.insert(CALL_STACK.to_owned(), json!(stack));
        return Ok(());
    };
    let path = stack
        .iter()
        .map(|it| format!("{} ({})", it.gateway, it.tool));
    let message = format!("{reason}: {}", Vec::from_iter(path).join(" → "));
    Err(RpcError::new(code::INTERNAL_ERROR, message).with_data(json!({ "callStack": stack })))
}

pub(crate) fn denied_prefix<'a>(options: &'a Options, name: &str) -> Option<&'a str> {
    let mut prefixes = options.denied_prefixes.iter().map(String::as_str);
    prefixes.find(|prefix| name.starts_with(&options.naming.plain(prefix)))
}

/// Whether an entry is one of this gateway's that has come back, or is too far away to reach.
pub(crate) fn has_listed(options: &Options, entry: &Map<String, Value>) -> bool {
    let ids = entry.get("_meta").and_then(|it| it[LISTED_BY].as_array());
    ids.is_some_and(|ids| ids.len() >= options.max_depth || ids.iter().any(|id| *id == options.id))
}

pub(crate) fn mark_listed(options: &Options, entry: &mut Value) {
    if !entry["_meta"].is_object() {
        entry["_meta"] = json!({});
    }
    match &mut entry["_meta"][LISTED_BY] {
        Value::Array(ids) => ids.push(options.id.as_str().into()),
        other => *other = json!([options.id]),
    }
}
