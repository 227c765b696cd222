//! A server written with rmcp, in this process and behind the program's own rmcp session.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use mcp_bindgen::{
    Answer, Connection, Era, Error, ErrorKind, Manifest, Prompt, PromptResult, Reply, Resource,
    ResourceContents, ResourceTemplate, Server, Tool, Value, assert_manifest_is_current, json,
    write_manifest,
};
use rmcp::model::{self, ProgressNotificationParam, ProtocolVersion, ServerRequest};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService};
use rmcp::{RoleClient, RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use tokio::sync::Notify;

#[derive(Default)]
struct Signals {
    waiting: Notify,
    cancelled: Notify,
    dropped: Notify,
}

#[derive(Default)]
struct Counter {
    count: AtomicUsize,
    signals: Arc<Signals>,
}

#[tool_router]
impl Counter {
    #[tool]
    fn count(&self) -> String {
        (self.count.fetch_add(1, Ordering::Relaxed) + 1).to_string()
    }

    #[tool]
    fn crash(&self) -> String {
        panic!("out of {}", "cheese")
    }

    #[tool]
    fn block(&self) -> String {
        std::thread::sleep(Duration::from_secs(20));
        String::new()
    }

    #[tool]
    async fn wait(&self, context: RequestContext<RoleServer>) -> String {
        self.signals.waiting.notify_one();
        context.ct.cancelled().await;
        self.signals.cancelled.notify_one();
        String::new()
    }

    #[tool]
    async fn report(&self, context: RequestContext<RoleServer>) -> String {
        let token = context.meta.get_progress_token().unwrap();
        let progress = ProgressNotificationParam::new(token, 0.5);
        context.peer.notify_progress(progress).await.unwrap();
        "done".into()
    }

    #[tool]
    async fn ask(&self, context: RequestContext<RoleServer>) -> String {
        let schema = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
        let params = json!({ "message": "Who?", "requestedSchema": schema });
        let request = json!({ "method": "elicitation/create", "params": params });
        let request: ServerRequest = serde_json::from_value(request).unwrap();
        let answer = context.peer.send_request(request).await.unwrap();
        json!(answer)["content"]["name"].to_string()
    }
}

#[tool_handler(name = "counter", version = "1.0.0")]
impl ServerHandler for Counter {}

impl Drop for Counter {
    fn drop(&mut self) {
        self.signals.dropped.notify_one();
    }
}

fn counter(signals: &Arc<Signals>) -> Counter {
    Counter {
        count: 0.into(),
        signals: Arc::clone(signals),
    }
}

fn in_process(signals: &Arc<Signals>) -> Server {
    let signals = Arc::clone(signals);
    Server::in_process(move || counter(&signals))
}

async fn text(connection: &Connection, tool: &str) -> String {
    connection.call(tool, json!({})).await.unwrap().text()
}

async fn soon(signal: &Notify) {
    tokio::time::timeout(Duration::from_secs(30), signal.notified())
        .await
        .unwrap();
}

async fn a_dropped_call_is_cancelled(connection: &Connection, signals: &Signals) {
    tokio::select! {
        outcome = connection.call("wait", json!({})) => panic!("{outcome:?}"),
        () = soon(&signals.waiting) => {}
    }
    soon(&signals.cancelled).await;
}

#[tokio::test]
async fn an_in_process_server_has_progress_cancellation_and_a_handler_for_each_session() {
    for era in [Era::Legacy, Era::Modern] {
        let signals = Arc::default();
        let connection = Connection::new(in_process(&signals).era(era));
        assert_eq!(text(&connection, "count").await, "1");

        let (call, progress) = connection.call("report", json!({})).with_progress();
        assert_eq!(call.await.unwrap().text(), "done");
        let progress: Vec<_> = progress.map(|it| it.progress()).collect().await;
        assert_eq!(progress, [0.5]);
        a_dropped_call_is_cancelled(&connection, &signals).await;

        assert_eq!(text(&connection, "count").await, "2");
        assert_eq!(text(&connection.for_user("ann"), "count").await, "1");
        connection.close().await;
        soon(&signals.dropped).await;
        assert_eq!(text(&connection, "count").await, "1");
    }
}

#[tokio::test]
async fn an_in_process_server_can_ask_the_client() {
    let server = Server::in_process(Counter::default).era(Era::Legacy);
    let server = server.on_elicitation(|_| async { Answer::Accept(json!({ "name": "Ann" })) });
    assert_eq!(text(&Connection::new(server), "ask").await, "\"Ann\"");
}

#[tokio::test]
async fn a_panic_fails_only_its_call() {
    let connection = Connection::new(Server::in_process(Counter::default));
    assert_eq!(text(&connection, "count").await, "1");
    let error = connection.call("crash", json!({})).await.unwrap_err();
    assert!(
        error.to_string().contains("panicked: out of cheese"),
        "{error}"
    );
    assert_eq!(text(&connection, "count").await, "2");

    let server = Server::in_process(|| -> Counter { panic!("no database") });
    let error = Connection::new(server).tools().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Connect);
    assert!(error.to_string().contains("no database"), "{error}");
}

#[tokio::test]
async fn a_tool_that_blocks_does_not_stop_its_deadline() {
    let connection = Connection::new(Server::in_process(Counter::default));
    text(&connection, "count").await;
    let call = connection
        .call("block", json!({}))
        .timeout(Duration::from_millis(50));
    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Timeout);
}

async fn own_session(era: Era, signals: &Arc<Signals>) -> RunningService<RoleClient, ()> {
    let (client, server) = tokio::io::duplex(1 << 16);
    let serving = counter(signals).serve(server);
    tokio::spawn(async { serving.await.unwrap().waiting().await });
    let lifecycle = match era {
        Era::Modern => ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
        _ => ClientLifecycleMode::Initialize,
    };
    ().serve_with_lifecycle(client, lifecycle).await.unwrap()
}

#[tokio::test]
async fn a_peers_session_is_shared_and_never_closed_or_restarted() {
    for era in [Era::Legacy, Era::Modern] {
        let signals = Arc::default();
        let running = own_session(era, &signals).await;
        let connection = Connection::new(Server::from_peer(running.peer().clone()));
        assert_eq!(text(&connection, "count").await, "1");
        let manifest = connection.manifest().await.unwrap();
        assert_eq!(manifest.tools().len(), 6);
        assert_eq!(manifest.server.unwrap().name, "counter");
        let refusal = connection.call("absent", json!({})).await.unwrap_err();
        assert_eq!(refusal.code(), Some(-32602));
        a_dropped_call_is_cancelled(&connection, &signals).await;

        connection.close().await;
        let own = running.call_tool(model::CallToolRequestParams::new("count"));
        assert_eq!(Reply::from(own.await.unwrap()).text(), "2");
        assert_eq!(text(&connection, "count").await, "3");

        running.cancel().await.unwrap();
        connection.call("count", json!({})).await.unwrap_err();
        let error = connection.call("count", json!({})).await.unwrap_err();
        assert!(error.to_string().contains("session has closed"), "{error}");
    }
}

#[test]
fn a_reply_goes_to_rmcp_and_back_whole() -> Result<(), Error> {
    let sent = json!({
        "content": [
            { "type": "text", "text": "a", "annotations": { "priority": 0.1, "x/y~": 1 } },
            { "type": "image", "data": "AA==", "mimeType": "image/png", "width": 1 },
            { "type": "resource_link", "uri": "file:///a", "name": "a" },
        ],
        "structuredContent": { "id": u64::MAX, "note": null },
        "isError": true,
        "_meta": { "acme/trace": "1" },
        "vendor": { "cost": 2 },
    });
    let theirs: model::CallToolResult = Reply::from_json(sent.clone()).try_into()?;
    assert_eq!((theirs.content.len(), theirs.is_error), (3, Some(true)));
    assert_eq!(
        theirs.structured_content.as_ref(),
        Some(&sent["structuredContent"])
    );
    assert_eq!(json!(Reply::from(theirs)), sent);

    let unknown = Reply::from_json(json!({ "content": [{ "type": "hologram" }] }));
    let error = model::CallToolResult::try_from(unknown).unwrap_err();
    assert!(error.to_string().contains("hologram"), "{error}");
    Ok(())
}

#[test]
fn tools_prompts_and_resources_go_to_rmcp_and_back_whole() -> Result<(), Error> {
    macro_rules! entry {
        ($name:ident, $json:tt) => {
            let ours = $name::from_json(json!($json)).unwrap();
            let theirs: model::$name = ours.clone().try_into()?;
            assert_eq!(json!(theirs)["name"], "a");
            assert_eq!($name::from(theirs), ours);
        };
    }
    entry!(Tool, {
        "name": "a", "inputSchema": { "type": "object" }, "execution": { "taskSupport": "optional" },
        "annotations": { "readOnlyHint": true, "acme": 1 }
    });
    entry!(Prompt, { "name": "a", "arguments": [{ "name": "b", "required": true, "acme": 1 }] });
    entry!(Resource, { "name": "a", "uri": "file:///a", "size": 3, "acme": 1 });
    entry!(ResourceTemplate, { "name": "a", "uriTemplate": "file:///{a}", "acme": 1 });

    let block = json!({ "type": "text", "text": "hi", "_meta": { "acme/id": 1 } });
    let prompt = json!({ "description": "d", "messages": [{ "role": "user", "content": block }] });
    let theirs: model::GetPromptResult = serde_json::from_value(prompt).unwrap();
    let ours: PromptResult = theirs.clone().try_into()?;
    assert_eq!(ours.text(), "hi");
    assert_eq!(model::GetPromptResult::try_from(ours)?, theirs);

    let contents =
        json!({ "contents": [{ "uri": "file:///a", "blob": "AQI=", "_meta": { "a": 1 } }] });
    let theirs: model::ReadResourceResult = serde_json::from_value(contents).unwrap();
    let ours: ResourceContents = theirs.clone().try_into()?;
    assert_eq!(ours.bytes()?, [1, 2]);
    assert_eq!(model::ReadResourceResult::try_from(ours)?, theirs);
    Ok(())
}

#[tokio::test]
async fn a_stale_manifest_fails_with_its_changes_and_is_rewritten_with_what_was_learned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mcp/counter.json");
    let server = || Server::in_process(Counter::default);
    assert!(write_manifest(server(), &path).await.unwrap());
    assert!(!write_manifest(server(), &path).await.unwrap());
    assert_manifest_is_current(server(), &path).await;

    let mut stored: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    stored["tools"][0]["name"] = "reset".into();
    stored["learned"] = json!({ "count": { "type": "integer" } });
    std::fs::write(&path, stored.to_string()).unwrap();
    let assertion = std::panic::AssertUnwindSafe(assert_manifest_is_current(server(), &path));
    let report = assertion.catch_unwind().await.unwrap_err();
    let report = report.downcast_ref::<String>().unwrap();
    for part in ["is stale", "breaking    reset:", "compatible  ask:"] {
        assert!(report.contains(part), "{report}");
    }

    assert!(write_manifest(server(), &path).await.unwrap());
    assert_manifest_is_current(server(), &path).await;
    assert!(Manifest::read(&path).unwrap().learned.contains_key("count"));
}
