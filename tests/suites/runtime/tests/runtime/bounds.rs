//! Queues and lists that a server cannot make grow without end.

use futures::FutureExt;
use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::Act;

use crate::support::*;

const LIMIT: usize = 1 << 20;

#[tokio::test]
async fn unread_progress_keeps_its_last_report_and_counts_the_rest() {
    const REPORTS: u32 = 40_000;
    let rig = STDIO[0].start(spec().on("write", [Act::Progress(REPORTS)]));
    let (call, mut progress) = write(&rig.connection()).with_progress();
    call.await.unwrap();
    let mut reports = Vec::new();
    while let Some(report) = progress.next().await {
        reports.push(report);
    }
    let skipped: u64 = reports.iter().map(|report| report.skipped()).sum();
    assert!(skipped > 0);
    assert_eq!(skipped + reports.len() as u64, u64::from(REPORTS));
    assert_eq!(reports.last().unwrap().progress(), f64::from(REPORTS));
}

#[tokio::test]
async fn the_limit_on_a_message_holds_for_all_pages_of_a_list() {
    let tool = |n| json!({"name": format!("t{n}"), "description": "x".repeat(LIMIT / 4)});
    let spec = spec()
        .tools((0..12).map(tool))
        .pages(1, test_servers::Cursors::Plain);
    let rig = STDIO[0].start(spec);
    let connection = Connection::new(rig.server().max_message_bytes(LIMIT));
    fails(
        connection.tools().await,
        ErrorKind::Protocol,
        &["max_message_bytes"],
    );
    assert_eq!(rig.received("tools/list").len(), 4);
}

#[tokio::test]
async fn a_child_that_asks_and_never_reads_fills_no_memory() {
    if !in_own_process() {
        return drop(rerun(
            a_child_that_asks_and_never_reads_fills_no_memory,
            &[],
        ));
    }
    // 30,000 answers that each repeat an id of 2 KB.
    let ping = json!({"jsonrpc": "2.0", "id": "i".repeat(2000), "method": "ping"});
    let asking = format!("yes '{ping}' | head -n 30000; answer '{{}}'");
    let connection = Connection::new(shell_server(&asking).max_message_bytes(LIMIT));
    let before = peak_megabytes();
    _ = write(&connection).await;
    let grown = peak_megabytes() - before;
    assert!(grown < 30, "it took {grown} MB");
}

#[tokio::test]
async fn many_queued_calls_can_be_dropped() {
    const CALLS: usize = 20_000;
    let rig = STDIO[0].start(spec().on("echo", [Act::Freeze]));
    let connection = Connection::new(rig.server().reconnect(false));
    let _frozen = tokio::spawn(connection.call("echo", ()));
    rig.has_run("echo", 1).await;
    let mut calls = Vec::from_iter((0..CALLS).map(|_| write(&connection)));
    for call in &mut calls {
        assert!(
            tokio::task::coop::unconstrained(call)
                .now_or_never()
                .is_none()
        );
    }
    assert_eq!(connection.metrics().in_flight(), CALLS + 1);
    drop(calls);
    assert_eq!(connection.metrics().in_flight(), 1);
}
