//! What a client is told when a server's answer is an error, or when none came.

use std::ops::RangeInclusive;

use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{Era, Error, ErrorKind, json};

use super::source::Source;
use crate::outage;

/// These ask the client to change how it speaks, which cannot help on another connection.
const ABOUT_THE_CONNECTION: RangeInclusive<i64> = code::UNSUPPORTED_VERSION..=code::HEADER_MISMATCH;

/// A modern client may be sent none of these that its revision does not define.
const RESERVED: RangeInclusive<i64> = -32099..=code::HEADER_MISMATCH;

/// A server's own JSON-RPC error as it came, or else ours. A local tool has no `source`.
pub(crate) fn to_rpc(error: &Error, source: Option<&Source>, era: Era) -> RpcError {
    let is_withheld = |code| {
        ABOUT_THE_CONNECTION.contains(&code) || (era == Era::Modern && RESERVED.contains(&code))
    };
    match error.code().filter(|_| error.kind() == ErrorKind::Protocol) {
        Some(code) if is_withheld(code) => internal(error, error.to_string()),
        Some(code::RESOURCE_NOT_FOUND) => as_sent(error, resource_not_found(era)),
        Some(code) => as_sent(error, code),
        // These are a local tool's own words.
        None if source.is_none() && error.server().is_empty() => internal(error, error.to_string()),
        None => failed(error, source),
    }
}

/// Says which server failed and how, and what became of the call.
pub(crate) fn failed(error: &Error, source: Option<&Source>) -> RpcError {
    let mut told = Error::new(error.kind(), outage::report(error))
        .with_server(source.map_or("", |it| &it.address))
        .with_may_have_run(error.may_have_run());
    told = error.tool().into_iter().fold(told, Error::with_tool);
    internal(error, told.to_string())
}

fn internal(error: &Error, message: String) -> RpcError {
    let data =
        json!({ "kind": error.kind(), "tool": error.tool(), "mayHaveRun": error.may_have_run() });
    RpcError::new(code::INTERNAL_ERROR, message).with_data(data)
}

pub(crate) fn as_sent(error: &Error, code: i64) -> RpcError {
    let bare = RpcError::new(code, error.message());
    error
        .data()
        .cloned()
        .into_iter()
        .fold(bare, RpcError::with_data)
}

pub(crate) fn resource_not_found(era: Era) -> i64 {
    match era {
        Era::Modern => code::INVALID_PARAMS,
        _ => code::RESOURCE_NOT_FOUND,
    }
}
