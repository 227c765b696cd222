//! Probes, metrics, timeouts and servers that misbehave.

use std::time::Duration;

use mcp_bindgen::{Era, json};
use mcp_bindgen_bridge::{Gateway, Mount, Registry};
use test_servers::{Act, Spec, TestServer, eventually};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

async fn get(gateway: &Served, path: &str, headers: &[(&str, &str)]) -> Answer {
    send(
        "GET",
        &gateway.url.replace("/mcp", path),
        headers,
        String::new(),
    )
    .await
}

async fn connect(gateway: &Served) -> TcpStream {
    TcpStream::connect(gateway.url.split('/').nth(2).unwrap())
        .await
        .unwrap()
}

#[tokio::test]
async fn probes_need_no_token_and_metrics_name_nothing_without_one() {
    let (slow, mut dead) = (
        TestServer::http(Spec::new().on("tools/list", [Act::Hold])),
        TestServer::http(Spec::new()),
    );
    dead.stop();
    let registry = Registry::new();
    registry.mount_in_background(named("slow", &slow)).unwrap();
    registry.mount_in_background(named("dead", &dead)).unwrap();
    let gateway = serve(
        Gateway::new(registry.clone())
            .token(TOKEN)
            .start_wait(Duration::from_secs(3600)),
    )
    .await;
    assert_eq!(get(&gateway, "/healthz", &[]).await.status, 200);
    assert_eq!(get(&gateway, "/readyz", &[]).await.status, 503);
    slow.release();
    registry.settled().await;
    assert_eq!(get(&gateway, "/readyz", &[]).await.status, 200);
    assert_eq!(get(&gateway, "/other", &[]).await.status, 404);

    let client = gateway.client(Era::Modern);
    client.call("slow.echo", ()).await.unwrap();
    client.call("made-up", ()).await.unwrap_err();
    let open = get(&gateway, "/metrics", &[]).await.body;
    for line in [
        "calls_total{outcome=\"ok\"} 1",
        "calls_total{outcome=\"refused\"} 1",
        "servers{state=\"down\"} 1",
        "call_duration_seconds_count 2",
    ] {
        assert_has(&open, &format!("\nmcp_gateway_{line}\n"));
    }
    assert!(!open.contains("slow"));
    let named = get(
        &gateway,
        "/metrics",
        &[("authorization", &format!("Bearer {TOKEN}"))],
    )
    .await
    .body;
    assert_has(&named, "outcome=\"ok\",tool=\"slow.echo\"} 1");
    assert_has(&named, "server_up{server=\"dead\"} 0");
    assert!(!named.contains("made-up"));

    registry.remove("slow");
    assert_eq!(
        get(&gateway, "/readyz", &[]).await.body,
        "no server is up\n"
    );
}

#[tokio::test]
async fn sockets_that_stall_are_closed_and_a_slow_call_is_not() {
    let server = TestServer::http(Spec::new().on("write", [Act::Hold]));
    let gateway =
        serve(Gateway::new(over(&server).await).idle_timeout(Duration::from_millis(500))).await;
    let slow = gateway.ask("tools/call", json!({ "name": "up.write" }));
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n";
    let stall = async |sent: &str| {
        let mut socket = connect(&gateway).await;
        socket.write_all(sent.as_bytes()).await.unwrap();
        let closed =
            tokio::time::timeout(Duration::from_secs(45), socket.read_to_end(&mut Vec::new()))
                .await;
        assert!(closed.is_ok(), "still open after {sent:?}");
    };
    let stalls = async {
        let served = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
        futures::future::join_all(["", &head[..24], head, served].map(stall)).await;
        server.release();
    };
    assert!(tokio::join!(slow, stalls).0["result"].is_object());
}

#[tokio::test]
async fn a_calls_deadline_runs_on_while_its_client_is_not_reading() {
    // More than the socket's buffers hold.
    let filler = logs("info", &"x".repeat(1 << 20));
    let server =
        TestServer::http(Spec::new().on("write", [Act::Chain(vec![filler; 12]).then(Act::Hang)]));
    let registry = Registry::new();
    registry
        .mount(named("up", &server).relay().timeout(Duration::from_secs(3)))
        .await
        .unwrap();
    let gateway = serve(Gateway::new(registry).idle_timeout(Duration::from_secs(3600))).await;
    let body = request(
        "tools/call",
        json!({ "name": "up.write", "_meta": { "progressToken": 1 } }),
    )
    .to_string();
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: text/event-stream";
    let mut socket = connect(&gateway).await;
    socket
        .write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
        .await
        .unwrap();
    eventually("the call to be given up", || {
        server.cancellations("write") == 1
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_child_that_exits_after_each_listing_is_started_less_and_less_often() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"echo >>starts
        while read -r line; do
            id=$(printf %s "$line" | sed 's/.*"id":\([0-9]*\).*/\1/')
            case $line in
            *'"initialize"'*) echo "{\"id\":$id,\"jsonrpc\":\"2.0\",\"result\":{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{\"tools\":{}}}}" ;;
            *tools/list*) echo "{\"id\":$id,\"jsonrpc\":\"2.0\",\"result\":{\"tools\":[]}}"; exit ;;
            esac
        done"#;
    let server = mcp_bindgen::Server::stdio("sh")
        .args(["-c", script])
        .cwd(folder.path())
        .era(Era::Legacy);
    let (registry, started) = (Registry::new(), std::time::Instant::now());
    registry
        .mount_in_background(Mount::new(server).name("brief"))
        .unwrap();
    registry.settled().await;
    assert!(registry.describe("brief").unwrap().error().is_none());
    tokio::time::sleep(Duration::from_secs(3)).await;
    // The pauses double from a quarter of a second.
    let most = 4 + (started.elapsed().as_millis() / 250).ilog2() as usize;
    let starts = std::fs::read(folder.path().join("starts")).unwrap().len();
    assert!(starts <= most, "{starts} starts");
}

#[tokio::test]
async fn a_default_that_equals_a_variable_is_never_listed_as_another_value() {
    let stage = json!({ "type": "string", "default": "production" });
    let server = child(
        Spec::new()
            .tools([json!({ "name": "t", "inputSchema": { "properties": { "stage": stage } } })]),
    );
    let gateway = serve(Gateway::new(
        relaying([("up", stdio(&server).env("DB", "production"))]).await,
    ))
    .await;
    let list = gateway.ask("tools/list", json!({})).await;
    assert_eq!(
        list["result"]["tools"][0]["inputSchema"]["properties"]["stage"],
        json!({ "type": "string" })
    );
}

#[tokio::test]
async fn tools_that_a_server_adds_without_a_word_are_found() {
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} } });
    let spec = Spec::new()
        .era(test_servers::Era::Legacy)
        .tools([listed("enable")]);
    let server = TestServer::http(spec.on("initialize", [Act::result(hello)]));
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    let client = gateway.client(Era::Legacy);
    server.set_tools(["enable", "called"].map(listed));
    let called = async { while client.call("up.called", ()).await.is_err() {} };
    let patience = Duration::from_secs(45);
    tokio::time::timeout(patience, called).await.unwrap();

    server.set_tools(["enable", "listed"].map(listed));
    let is_listed = async { while names(&client).await != ["up.enable", "up.listed"] {} };
    tokio::time::timeout(patience, is_listed).await.unwrap();
    let listings = server.received("tools/list").len();
    names(&client).await;
    assert_eq!(server.received("tools/list").len(), listings);
}
