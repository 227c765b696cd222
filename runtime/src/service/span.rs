//! A call's span, with the names of OpenTelemetry's semantic conventions for MCP.

use std::sync::atomic::Ordering;

use tracing::Span;
use tracing::field::Empty;

use super::state::CallState;
use crate::protocol::name_key;
use crate::server::Target;
use crate::{Error, ErrorKind, Request};

pub(super) fn new(server: &str, request: &Request) -> Span {
    let method = request.method();
    let name_if = |wanted: &str| (method == wanted).then(|| request.name());
    tracing::info_span!(
        "mcp_call",
        otel.name = match name_key(method) {
            Some("name") => format!("{method} {}", request.name()),
            _ => method.to_owned(),
        },
        otel.kind = "client",
        otel.status_code = Empty,
        server,
        mcp.method.name = method,
        mcp.protocol.version = Empty,
        mcp.resource.uri = Empty,
        gen_ai.operation.name = request.is_tool_call().then_some("execute_tool"),
        gen_ai.tool.name = name_if("tools/call"),
        gen_ai.prompt.name = name_if("prompts/get"),
        // These two are for an interceptor to record, since they may hold anything.
        gen_ai.tool.call.arguments = Empty,
        gen_ai.tool.call.result = Empty,
        jsonrpc.request.id = Empty,
        network.transport = Empty,
        network.protocol.name = Empty,
        server.address = Empty,
        server.port = Empty,
        rpc.response.status_code = Empty,
        "error.type" = Empty,
    )
}

/// What is known only once the call has had its session. It is recorded even if the call is dropped.
pub(super) struct RecordOnDrop<'a> {
    span: &'a Span,
    state: &'a CallState,
    uri: Option<String>,
}

impl<'a> RecordOnDrop<'a> {
    pub(super) fn new(span: &'a Span, state: &'a CallState, request: &Request) -> Option<Self> {
        (!span.is_disabled()).then(|| {
            let has_uri = name_key(request.method()) == Some("uri");
            let uri = has_uri.then(|| request.name().to_owned());
            Self { span, state, uri }
        })
    }
}

impl Drop for RecordOnDrop<'_> {
    fn drop(&mut self) {
        let (span, state) = (self.span, self.state);
        if let Some(uri) = &mut self.uri {
            state.context.secrets.mask(uri);
            span.record("mcp.resource.uri", uri.as_str());
        }
        if let id @ 1.. = state.context.request_id.load(Ordering::Relaxed) {
            span.record("jsonrpc.request.id", id.to_string());
        }
        if let Some(session) = state.handle.sessions().and_then(|it| it.running().next()) {
            span.record("mcp.protocol.version", session.greeting.version.as_str());
        }
        match &state.server.target {
            Target::Command(_) => _ = span.record("network.transport", "pipe"),
            #[cfg(feature = "http")]
            Target::Http(url) | Target::Sse(url) => {
                span.record("network.transport", "tcp");
                span.record("network.protocol.name", "http");
                // As it was written, since a variable may be a secret.
                if let Ok(url) = url::Url::parse(&url.unexpanded()) {
                    span.record("server.address", url.host_str());
                    span.record("server.port", url.port_or_known_default().map(i64::from));
                }
            }
            _ => {}
        }
    }
}

/// The message is left out, since a server may repeat the arguments in it.
pub(super) fn record_error(span: &Span, error: &Error) {
    if span.is_disabled() {
        return;
    }
    let code = error.code().map(|code| code.to_string());
    let kind = serde_json::json!(error.kind());
    let kind = match error.kind() {
        ErrorKind::Tool => Some("tool_error"),
        _ => code.as_deref().or(kind.as_str()),
    };
    span.record("error.type", kind);
    span.record("rpc.response.status_code", code.as_deref());
    span.record("otel.status_code", "error");
}

/// Has the program's propagator write the current span into `_meta`, unless the caller has.
#[cfg(feature = "opentelemetry")]
pub(super) fn inject_context(request: &mut Request) {
    use tracing_opentelemetry::OpenTelemetrySpanExt;

    if request.meta().contains_key("traceparent") {
        return;
    }
    let mut entries = std::collections::HashMap::<String, String>::new();
    opentelemetry::global::get_text_map_propagator(|propagator| {
        // The call's own span, or its parent if that one is filtered out.
        propagator.inject_context(&Span::current().context(), &mut entries);
    });
    for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_empty()) {
        request.meta_mut().entry(key).or_insert(value.into());
    }
}
