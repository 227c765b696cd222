//! What a client is told when a server's answer is an error, or when none came.

use std::ops::RangeInclusive;

use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{Era, Error, ErrorKind, json};

/// These ask the client to change how it speaks, which cannot help on another connection.
const ABOUT_THE_CONNECTION: RangeInclusive<i64> = code::UNSUPPORTED_VERSION..=code::HEADER_MISMATCH;

/// A modern client may be sent none of these that its revision does not define.
const RESERVED: RangeInclusive<i64> = -32099..=code::HEADER_MISMATCH;

/// A server's own JSON-RPC error as it came, or else ours, which says what became of the call.
pub(crate) fn to_rpc(error: &Error, era: Era) -> RpcError {
    let is_withheld = |code: &i64| {
        ABOUT_THE_CONNECTION.contains(code) || (era == Era::Modern && RESERVED.contains(code))
    };
    match error
        .code()
        .filter(|it| error.kind() == ErrorKind::Protocol && !is_withheld(it))
    {
        Some(code::RESOURCE_NOT_FOUND) => as_sent(error, resource_not_found(era)),
        Some(code) => as_sent(error, code),
        None => {
            let mut data = json!({ "kind": error.kind(), "tool": error.tool() });
            data["mayHaveRun"] = error.may_have_run().into();
            RpcError::new(code::INTERNAL_ERROR, error.to_string()).with_data(data)
        }
    }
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
