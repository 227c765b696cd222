//! Errors that look like refusals, but come after the tool has run.

use std::sync::atomic::{AtomicUsize, Ordering};

use mcp_bindgen::{Connection, ErrorKind};
use test_servers::{Act, Event, eventually};
use tokio::sync::watch;

use crate::support::*;

/// Before 2026-07-28 these codes were any server's to use.
#[tokio::test]
async fn a_legacy_servers_own_error_code_does_not_repeat_a_write() {
    each(&pairs(LEGACY, &[-32020, -32022]), async |(setup, code)| {
        let failure = Act::error(code, "the order was saved, but the mail bounced");
        let rig = setup.start(spec().on("write", [failure, Act::Normal]));
        let outcome = rig.client().write().call().await;
        assert_eq!(rig.runs("write"), 1);
        assert!(outcome.unwrap_err().may_have_run());
    })
    .await;
}

/// The TypeScript SDK sends this when a handler's result is malformed.
#[tokio::test]
async fn invalid_params_can_come_after_the_tool_has_run() {
    each(&ALL[..1], async |setup| {
        let failure = Act::error(-32602, "MCP error -32602: Invalid tools/call result: []");
        let rig = setup.start(spec().on("write", [failure]));
        let error = rig.client().write().call().await.unwrap_err();
        assert!(error.may_have_run(), "{error}");
    })
    .await;
}

fn rpc_error(id: &str, code: i64, message: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":"{message}"}}}}"#)
}

#[tokio::test]
async fn a_failure_that_mentions_a_session_does_not_repeat_the_write() {
    let crashed = "clicked, then the browser session crashed";
    // With each, how many sessions there have been after the next call.
    let cases = [
        (400, rpc_error("$ID", -32603, "Session not found"), 1),
        (400, rpc_error("$ID", -32000, crashed), 1),
        (400, rpc_error("$ID", -32001, "checkout session expired"), 1),
        (401, rpc_error("$ID", -32000, crashed), 1),
        (
            404,
            rpc_error("$ID", -32000, "paid, but no receipt found"),
            2,
        ),
        (404, rpc_error("$ID", -32603, "Client 42 not found"), 2),
        (404, rpc_error("$ID", -32002, "Not found"), 2),
        (400, rpc_error("null", -32000, crashed), 2),
        (400, crashed.to_owned(), 2),
    ];
    each(&cases, async |(status, body, sessions)| {
        let failure = Act::Sleep(0).then(Act::refusal(status, &[], &body));
        let rig = LEGACY_HTTP[0].start(spec().on("write", [failure, Act::Normal]));
        let connection = rig.connection();
        let error = write(&connection).await.unwrap_err();
        assert!(error.may_have_run() || status == 401, "{error}");
        works(&connection).await;
        assert_eq!(
            (rig.runs("write"), rig.received("initialize").len()),
            (1, sessions)
        );
    })
    .await;
}

#[tokio::test]
async fn a_write_that_an_sdk_turns_away_for_its_session_runs_on_a_new_one() {
    let cases = [
        (
            400,
            rpc_error("$ID", -32000, "Bad Request: No valid session ID provided"),
        ),
        (
            400,
            rpc_error("null", -32000, "Bad Request: Server not initialized"),
        ),
        (400, "Invalid or missing session ID".to_owned()),
        (404, rpc_error("$ID", -32001, "Session not found: 6f1c-aa")),
        (404, rpc_error("null", -32001, "whatever it says")),
    ];
    each(&cases, async |(status, body)| {
        let refusal = Act::refusal(status, &[], &body);
        let rig = LEGACY_HTTP[0].start(spec().on("write", [refusal, Act::Normal]));
        write(&rig.connection()).await.unwrap();
        assert_eq!(
            (rig.runs("write"), rig.received("initialize").len()),
            (1, 2)
        );
    })
    .await;
}

#[tokio::test]
async fn a_call_dropped_before_it_is_sent_never_runs() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang]));
        // The first request for a token after `is_slow` is set waits, as for a refresh.
        let (slow, is_slow) = watch::channel(false);
        let waited = std::sync::Arc::new(AtomicUsize::new(0));
        let waiting = waited.clone();
        let connection = Connection::new(rig.server().bearer_with(move |_| {
            let mut is_slow = is_slow.clone();
            let waits = *is_slow.borrow() && waiting.fetch_add(1, Ordering::SeqCst) == 0;
            async move {
                if waits {
                    _ = is_slow.wait_for(|is_slow| !is_slow).await;
                }
                std::io::Result::Ok("token".to_owned())
            }
        }));
        let _changes = connection.tool_changes();
        works(&connection).await;
        // The GET of a legacy session asks for a token too, and must not be the one that waits.
        if [ALL[3], ALL[5]].contains(&setup) {
            eventually("the server's stream", || rig.count(&Event::Listening) == 1).await;
        }
        slow.send_replace(true);
        fails(
            write(&connection).timeout(SHORT).await,
            ErrorKind::Timeout,
            &[],
        );
        works(&connection).await;
        slow.send_replace(false);
        // The request that waited would be ahead of this one.
        works(&connection).await;
        assert_ne!(waited.load(Ordering::SeqCst), 0);
        assert!(rig.calls("write").is_empty());
    })
    .await;
}
