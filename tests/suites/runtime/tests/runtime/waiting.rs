//! Calls that wait when they should not.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::{Act, eventually};

use crate::support::*;

#[tokio::test]
async fn a_backlog_of_progress_does_not_extend_the_deadline() {
    const REPORTS: u32 = 2000;
    let rig = STDIO[0].start(spec().on("write", [Act::Progress(REPORTS).then(Act::Hang)]));
    let heard = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&heard);
    let call = write(&rig.connected().await)
        .timeout(SHORT)
        .on_progress(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(10));
        });
    fails(call.await, ErrorKind::Timeout, &[]);
    // At most 200 fit into the deadline, and fewer on a busy machine.
    let heard = heard.load(Ordering::Relaxed);
    assert!(heard < REPORTS / 4, "{heard} reports were heard");
}

#[tokio::test]
async fn a_user_who_gets_a_place_gets_it_for_all_their_waiting_calls() {
    let spec = spec().on("echo", [Act::Hold]).on("write", [Act::Hang]);
    let rig = LEGACY_HTTP[0].start(spec);
    let pool = Connection::new(rig.server().max_users(1));
    let _first = tokio::spawn(pool.for_user("ada").call("echo", json!({})));
    rig.has_run("echo", 1).await;
    let _long = tokio::spawn(write(&pool.for_user("bob")).timeout(PATIENCE * 2));
    eventually("a waiting call", || pool.metrics().in_flight() == 2).await;
    let quick = tokio::spawn(pool.for_user("bob").call("put", json!({})));
    eventually("two waiting calls", || pool.metrics().in_flight() == 3).await;
    rig.release();
    quick.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_numbered_stream_that_cannot_be_resumed_fails_its_call() {
    each(MODERN_HTTP, async |setup| {
        let events = [("content-type", "text/event-stream")];
        let cut = Act::refusal(200, &events, "id: 1\ndata: \n\n");
        let rig = setup.start(spec().on("write", [cut]));
        fails(write(&rig.connection()).await, ErrorKind::Transport, &[]);
    })
    .await;
}

#[tokio::test]
async fn closing_waits_for_a_child_that_is_still_starting() {
    let rig = STDIO[0].start(spec().on_start([Act::Stubborn.then(Act::Hang)]));
    let connection = rig.connection();
    fails(
        write(&connection).timeout(SHORT).await,
        ErrorKind::Timeout,
        &[],
    );
    eventually("a start", || rig.starts() == 1).await;
    connection.close().await;
    assert_eq!(process_state(rig.pids()[0]), None);
}

#[tokio::test]
async fn a_call_that_is_polled_once_and_left_does_not_hold_up_the_next() {
    let rig = STDIO[0].start(spec().on("write", [Act::Hang]));
    let connection = rig.connected().await;
    let _in_flight = tokio::spawn(write(&connection).timeout(PATIENCE * 2));
    rig.has_run("write", 1).await;
    // The second round finds the timer of the first spent.
    for _ in 0..2 {
        let mut left = connection.call("put", json!({}));
        assert!(futures::poll!(&mut left).is_pending());
        let next = connection.call("put", json!({}));
        next.timeout(PATIENCE / 4).await.unwrap();
    }
}
