//! What the gateway says of itself.

use mcp_bindgen::protocol::{self, version};
use mcp_bindgen::{Value, json};

use crate::gateway::policy::caller::Caller;
use crate::gateway::policy::waiting;
use crate::gateway::route::compact;
use crate::gateway::route::request::{self, ClientRequest};
use crate::gateway::route::view::View;

/// Gateways that mount each other would otherwise repeat each other's at ever greater length.
const LONGEST_INSTRUCTIONS_CHARS: usize = 32_000;

/// Servers come and go, so every capability is announced whether or not one has it now.
fn introduction(view: &View) -> Value {
    let mut result = json!({ "capabilities": {
        "tools": { "listChanged": true },
        "prompts": { "listChanged": true },
        "resources": { "listChanged": true, "subscribe": true },
        "completions": {},
        "logging": {},
        "extensions": { protocol::APPS_EXTENSION: protocol::apps_capability() },
    } });
    if let Some(instructions) = instructions(view) {
        result["instructions"] = instructions.into();
    }
    result
}

/// The gateway's own, and then those of each server that the caller has a part of.
fn instructions(view: &View) -> Option<String> {
    let options = &view.options;
    let compact = options.is_compact.then_some(compact::INSTRUCTIONS);
    let own = options.instructions.as_deref().or(compact);
    let servers = view.sources.iter().filter(|it| it.is_offered);
    let servers = servers.filter_map(|source| {
        let text = source.instructions.as_deref()?.trim();
        let text = String::from_iter(text.chars().take(LONGEST_INSTRUCTIONS_CHARS));
        let name = &source.address;
        let start = options.naming.plain(&format!("{name}."));
        (!text.is_empty())
            .then(|| format!("# The server {name}, whose tools start with `{start}`\n\n{text}"))
    });
    let parts = Vec::from_iter(own.map(str::to_owned).into_iter().chain(servers));
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

pub(super) async fn initialize(caller: &Caller, request: &ClientRequest) -> Value {
    let view = waiting::view_for_handshake(caller).await;
    let mut result = introduction(&view);
    result["protocolVersion"] = request::agreed_revision(&request.params).into();
    result["serverInfo"] = view.options.identity();
    result["capabilities"]["tasks"] =
        json!({ "list": {}, "cancel": {}, "requests": { "tools": { "call": {} } } });
    result
}

pub(super) async fn discover(caller: &Caller) -> Value {
    let mut result = introduction(&*waiting::view_for_handshake(caller).await);
    result["supportedVersions"] = [version::MODERN]
        .into_iter()
        .chain(version::LEGACY)
        .collect();
    result["capabilities"]["extensions"][protocol::TASKS_EXTENSION] = json!({});
    result
}
