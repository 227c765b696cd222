//! The gateway on a pair of streams, line by line.

use std::time::Duration;

use mcp_bindgen::{Value, json};
use mcp_bindgen_bridge::{Gateway, Registry};
use test_servers::{Act, Spec, TestServer, eventually};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines};

use crate::support::*;

struct Pipes {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
}

impl Pipes {
    fn to(gateway: Gateway) -> Self {
        let ((input, read), (written, output)) =
            (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
        tokio::spawn(gateway.serve_streams(read, written, std::future::pending()));
        Self {
            input,
            output: BufReader::new(output).lines(),
        }
    }

    async fn send(&mut self, line: impl ToString) {
        self.input
            .write_all((line.to_string() + "\r\n").as_bytes())
            .await
            .unwrap();
    }

    async fn next(&mut self) -> Option<Value> {
        let line = tokio::time::timeout(Duration::from_secs(45), self.output.next_line()).await;
        line.unwrap()
            .unwrap()
            .map(|line| serde_json::from_str(&line).unwrap())
    }
}

#[tokio::test]
async fn bad_lines_are_answered_and_the_next_is_served() {
    let mut pipes = Pipes::to(Gateway::new(Registry::new()).max_body_bytes(100));
    pipes.send("").await;
    pipes.send("not json").await;
    assert_eq!(pipes.next().await.unwrap()["error"]["code"], -32700);
    pipes.send("x".repeat(1000)).await;
    assert_has(pipes.next().await.unwrap(), "limit of 100 bytes");
    pipes
        .send(format!("\u{feff}{}", request("ping", Value::Null)))
        .await;
    assert_eq!(
        pipes.next().await.unwrap(),
        json!({ "jsonrpc": "2.0", "id": 1, "result": {} })
    );
}

#[tokio::test]
async fn calls_overlap_can_be_cancelled_and_finish_after_the_input_ends() {
    let server = TestServer::http(
        Spec::new()
            .on("write", [Act::Hang])
            .on("echo", [Act::Progress(1).then(Act::Hold)]),
    );
    let mut pipes = Pipes::to(Gateway::new(over(&server).await));
    pipes
        .send(request("tools/call", json!({ "name": "up.write" })))
        .await;
    let params = json!({ "name": "up.echo", "_meta": { "progressToken": "p" } });
    pipes
        .send(json!({ "jsonrpc": "2.0", "id": "1", "method": "tools/call", "params": params }))
        .await;
    let progress = json!({ "progressToken": "p", "progress": 1, "total": 1, "message": "step 1" });
    assert_eq!(pipes.next().await.unwrap()["params"], progress);

    eventually("the first call", || server.runs("write") == 1).await;
    pipes.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } })).await;
    eventually("its cancellation", || server.cancellations("write") == 1).await;
    pipes.input.shutdown().await.unwrap();
    server.release();
    assert_eq!(pipes.next().await.unwrap()["id"], "1");
    assert_eq!(pipes.next().await, None);
}

#[tokio::test]
async fn a_call_that_outlasts_the_drain_is_cancelled() {
    let server = TestServer::http(Spec::new().on("write", [Act::Hang]));
    let mut pipes =
        Pipes::to(Gateway::new(over(&server).await).drain_timeout(Duration::from_millis(50)));
    pipes
        .send(request("tools/call", json!({ "name": "up.write" })))
        .await;
    eventually("the call", || server.runs("write") == 1).await;
    pipes.input.shutdown().await.unwrap();
    assert_eq!(pipes.next().await, None);
    eventually("its cancellation", || server.cancellations("write") == 1).await;
}

#[tokio::test]
async fn a_legacy_client_hears_only_of_changes_that_it_can_see() {
    let registry = Registry::new();
    let mut pipes = Pipes::to(Gateway::new(registry.clone()).hide("hidden"));
    pipes.send(request("tools/list", json!({}))).await;
    assert_eq!(
        pipes.next().await.unwrap()["result"],
        json!({ "tools": [] })
    );
    registry.add(constant("hidden")).unwrap();
    pipes.send(request("ping", json!({}))).await;
    assert_eq!(pipes.next().await.unwrap()["result"], json!({}));
    registry.add(constant("shown")).unwrap();
    assert_eq!(
        pipes.next().await.unwrap()["method"],
        "notifications/tools/list_changed"
    );
}
