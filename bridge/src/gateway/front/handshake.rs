//! What the gateway says of itself.

use mcp_bindgen::protocol::{self, version};
use mcp_bindgen::{Value, json};

use crate::gateway::options::Options;
use crate::gateway::route::compact;
use crate::gateway::route::request::ClientRequest;

/// Servers come and go, so every capability is announced whether or not one has it now.
fn introduction(options: &Options) -> Value {
    let mut result = json!({ "capabilities": {
        "tools": { "listChanged": true },
        "prompts": { "listChanged": true },
        "resources": { "listChanged": true, "subscribe": true },
        "completions": {},
        "logging": {},
    } });
    let compact = options.is_compact.then_some(compact::INSTRUCTIONS);
    if let Some(instructions) = options.instructions.as_deref().or(compact) {
        result["instructions"] = instructions.into();
    }
    result
}

pub(super) fn initialize(options: &Options, request: &ClientRequest) -> Value {
    let mut result = introduction(options);
    let mut versions = version::LEGACY.into_iter();
    let agreed = versions.find(|version| request.params["protocolVersion"] == *version);
    result["protocolVersion"] = agreed.unwrap_or(version::LEGACY[0]).into();
    result["serverInfo"] = options.identity();
    result["capabilities"]["tasks"] =
        json!({ "list": {}, "cancel": {}, "requests": { "tools": { "call": {} } } });
    result
}

pub(super) fn discover(options: &Options) -> Value {
    let mut result = introduction(options);
    result["supportedVersions"] = [version::MODERN]
        .into_iter()
        .chain(version::LEGACY)
        .collect();
    result["capabilities"]["extensions"] = json!({ protocol::TASKS_EXTENSION: {} });
    result
}
