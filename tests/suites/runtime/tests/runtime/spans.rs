//! Spans as OpenTelemetry's SDK exports them, and the trace context that a server receives.

use std::collections::BTreeMap;

use mcp_bindgen::{Connection, json};
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use test_servers::Act;
use tracing::{Instrument, Span};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

use crate::support::*;

struct Exporter(Heard<SpanData>);

impl std::fmt::Debug for Exporter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Exporter")
    }
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        batch.into_iter().for_each(|span| self.0.push(span));
        Ok(())
    }
}

/// Sets up the whole process, so each test runs in its own.
fn export_spans() -> Heard<SpanData> {
    let spans = Heard::new();
    let provider = SdkTracerProvider::builder().with_simple_exporter(Exporter(spans.clone()));
    let layer = tracing_opentelemetry::layer().with_tracer(provider.build().tracer("test"));
    let is_ours = filter_fn(|span| ["mcp_call", "outer"].contains(&span.name()));
    let subscriber = tracing_subscriber::registry().with(layer.with_filter(is_ours));
    subscriber.init();
    opentelemetry::global::set_text_map_propagator(TraceContextPropagator::new());
    spans
}

fn last(spans: &Heard<SpanData>) -> (SpanData, BTreeMap<String, String>) {
    let span = spans.all().pop().unwrap();
    let attributes = span.attributes.iter();
    let attributes = attributes.map(|it| (it.key.to_string(), it.value.to_string()));
    (span.clone(), attributes.collect())
}

#[tokio::test]
async fn a_call_is_a_client_span_whose_context_reaches_the_server() {
    if !in_own_process() {
        return drop(rerun(
            a_call_is_a_client_span_whose_context_reaches_the_server,
            &[],
        ));
    }
    let spans = export_spans();
    for setup in ALL {
        let rig = setup.start(spec());
        let (connection, outer) = (rig.connection(), tracing::info_span!("outer"));
        let call = connection.call("put", json!({ "card": "confidential" }));
        call.instrument(outer.clone()).await.unwrap();
        let ((span, attributes), sent) = (last(&spans), rig.calls("put").remove(0));
        assert_eq!(span.name, "tools/call put");
        assert_eq!(
            (&span.span_kind, &span.status),
            (&SpanKind::Client, &Status::Unset)
        );
        let version = if sent.is_modern() {
            "2026-07-28"
        } else {
            "2025-11-25"
        };
        let mut expected = vec![
            ("mcp.method.name", "tools/call".to_owned()),
            ("gen_ai.operation.name", "execute_tool".into()),
            ("gen_ai.tool.name", "put".into()),
            ("mcp.protocol.version", version.into()),
            ("jsonrpc.request.id", sent.message["id"].to_string()),
        ];
        match setup.0 {
            Wire::Stdio => expected.push(("network.transport", "pipe".into())),
            _ => expected.extend([
                ("network.transport", "tcp".into()),
                ("network.protocol.name", "http".into()),
                ("server.address", "127.0.0.1".into()),
                ("server.port", rig.port().to_string()),
            ]),
        }
        for (key, value) in expected {
            assert_eq!(attributes.get(key), Some(&value), "{key} of {setup:?}");
        }
        assert!(!format!("{span:?}").contains("confidential"), "{span:?}");

        let (trace, id) = (span.span_context.trace_id(), span.span_context.span_id());
        assert_eq!(sent.meta()["traceparent"], format!("00-{trace}-{id}-01"));
        drop(outer);
        assert_eq!(last(&spans).0.span_context.span_id(), span.parent_span_id);

        write(&connection)
            .meta("traceparent", "mine")
            .await
            .unwrap();
        assert_eq!(rig.calls("write")[0].meta()["traceparent"], "mine");
    }
}

#[tokio::test]
async fn a_span_names_the_failure_the_prompt_and_the_resource() {
    if !in_own_process() {
        return drop(rerun(
            a_span_names_the_failure_the_prompt_and_the_resource,
            &[],
        ));
    }
    let spans = export_spans();
    let script = [
        Act::tool_error("confidential"),
        Act::error(-32602, "confidential"),
        Act::Hang,
    ];
    let rig = STDIO[0].start(spec().on("write", script));
    let connection = rig.connected().await;
    for (kind, code, timeout) in [
        ("tool_error", None, PATIENCE),
        ("-32602", Some("-32602"), PATIENCE),
        ("timeout", None, SHORT),
    ] {
        write(&connection).timeout(timeout).await.unwrap_err();
        let (span, attributes) = last(&spans);
        assert!(matches!(span.status, Status::Error { .. }));
        assert_eq!(attributes["error.type"], kind);
        assert_eq!(
            attributes
                .get("rpc.response.status_code")
                .map(String::as_str),
            code
        );
        assert!(!format!("{span:?}").contains("confidential"), "{span:?}");
    }

    connection.prompt("dunning", ()).await.unwrap_err();
    let (span, attributes) = last(&spans);
    assert_eq!(span.name, "prompts/get dunning");
    assert_eq!(attributes["gen_ai.prompt.name"], "dunning");
    assert!(!attributes.contains_key("gen_ai.operation.name"));

    connection.read_resource("file:///a").await.unwrap_err();
    let (span, attributes) = last(&spans);
    assert_eq!(span.name, "resources/read");
    assert_eq!(attributes["mcp.resource.uri"], "file:///a");

    let recording = Connection::new(rig.server().intercept(async |request, next| {
        let arguments = json!(request.arguments()).to_string();
        Span::current().record("gen_ai.tool.call.arguments", arguments);
        next.run(request).await
    }));
    works(&recording).await;
    assert_eq!(
        last(&spans).1["gen_ai.tool.call.arguments"],
        r#"{"still":"works"}"#
    );
}
