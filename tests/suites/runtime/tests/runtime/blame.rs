//! A fault in one message must not fail a call that it has nothing to do with.

use mcp_bindgen::{Connection, Verify, json};
use test_servers::Act;

use crate::support::*;

/// The TypeScript SDK writes the id last.
#[tokio::test]
async fn an_oversized_reply_to_a_dropped_call_fails_no_other() {
    each(STDIO, async |setup| {
        let text = "x".repeat(300_000);
        let late = format!(
            r#"{{"result":{{"content":[{{"type":"text","text":"{text}"}}]}},"jsonrpc":"2.0","id":199999999}}"#
        );
        let rig = setup.start(spec().on("write", [Act::Hang]).on("put", [Act::Send(late)]));
        let connection = Connection::new(rig.server().max_message_bytes(10_000));
        let dropped = tokio::spawn(write(&connection));
        rig.has_run("write", 1).await;
        dropped.abort();
        rig.has_cancelled("write").await;
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn an_oversized_log_record_fails_no_call() {
    each(STDIO, async |setup| {
        let record = json!({"error": "x".repeat(300_000), "level": "warn"});
        let rig = setup.start(spec().on("put", [Act::Send(record.to_string())]));
        works(&Connection::new(rig.server().max_message_bytes(10_000))).await;
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_answers_notifications_with_an_error_can_be_called() {
    // A hand-written loop whose last branch refuses all that it does not know.
    let script = r#"
        while read -r line; do
            id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
            case $line in
                *'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"s","version":"1"}}' ;;
                *'"tools/call"'*) body='"result":{"content":[]}' ;;
                *) sleep 0.3; body='"error":{"code":-32601,"message":"Method not found"}' ;;
            esac
            printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id:-null}" "$body"
        done"#;
    let connection = Connection::new(mcp_bindgen::Server::stdio("sh").args(["-c", script]));
    write(&connection).await.unwrap();
}

/// JavaScript makes a lone surrogate whenever it shortens a text in the middle of an emoji.
#[tokio::test]
async fn an_unreadable_progress_report_does_not_fail_the_call() {
    let report = r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1,"message":"cut \ud83d"}}"#;
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("put", [Act::Send(report.to_owned())]));
        works(&rig.connection()).await;
    })
    .await;
}

#[tokio::test]
async fn warn_makes_calls_even_when_the_list_is_broken() {
    each(&ALL[..3], async |setup| {
        let rig = setup.start(spec().on("tools/list", [Act::result(json!({}))]));
        let manifest = include_bytes!("../../mcp/faulty.json");
        let manifest = mcp_bindgen::Manifest::from_slice(manifest).unwrap();
        let server = rig.server().verify(Verify::Warn).expect_tools(manifest);
        works(&Connection::new(server)).await;
    })
    .await;
}

#[tokio::test]
async fn an_untyped_call_does_not_depend_on_the_list() {
    each(&[403, 500], async |status| {
        let rig = MODERN_HTTP[0].start(spec().on("tools/list", [Act::status(status)]));
        works(&rig.connection()).await;
    })
    .await;
}
