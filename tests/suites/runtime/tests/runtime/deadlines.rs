//! Deadlines and cancellation, as the server sees them.

use std::time::Duration;

use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::{Act, Era};

use crate::support::*;

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_on_the_server() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang]));
        let connection = rig.connected().await;
        let result = write(&connection).timeout(SHORT).await;
        assert!(fails(result, ErrorKind::Timeout, &["faulty", "write"]).may_have_run());
        rig.has_cancelled("write").await;
        works(&connection).await;
        assert_eq!((rig.starts(), rig.runs("write")), (1, 1));
    })
    .await;
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_on_the_server_and_no_other_is() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang]).on("echo", [Act::Hold]));
        let connection = rig.connection();
        let dropped = tokio::spawn(write(&connection));
        let kept = tokio::spawn(connection.call("echo", json!({})));
        rig.has_run("write", 1).await;
        rig.has_run("echo", 1).await;
        dropped.abort();
        rig.has_cancelled("write").await;
        rig.release();
        kept.await.unwrap().unwrap();
        assert_eq!((rig.runs("write"), rig.cancellations("echo")), (1, 0));
    })
    .await;
}

#[tokio::test]
async fn a_finished_call_is_not_cancelled() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let connection = rig.connected().await;
        works(&connection).await;
        connection.close().await;
        assert_eq!(rig.received("notifications/cancelled"), []);
    })
    .await;
}

#[tokio::test]
async fn the_servers_deadline_is_the_default_and_progress_does_not_extend_it() {
    each(ALL, async |setup| {
        let busy = Act::Chain(vec![Act::Progress(1).then(Act::Sleep(100)); 600]);
        let rig = setup.start(spec().on("write", [busy]));
        let connection = Connection::new(rig.server().timeout(SHORT));
        connection
            .call("echo", json!({}))
            .timeout(PATIENCE)
            .await
            .unwrap();
        let call = tokio::time::timeout(PATIENCE, write(&connection).on_progress(|_| {}));
        fails(call.await.unwrap(), ErrorKind::Timeout, &[]);
    })
    .await;
}

#[tokio::test]
async fn a_server_that_never_answers_the_opening_fails_at_the_connect_deadline() {
    each(ALL, async |Setup(wire, _)| {
        let spec = spec()
            .on("server/discover", [Act::Hang])
            .on("initialize", [Act::Hang]);
        let rig = Setup(wire, Era::Both).start(spec);
        let server = rig.server().connect_timeout(Duration::from_millis(500));
        let error = fails(
            write(&Connection::new(server)).await,
            ErrorKind::Connect,
            &["500"],
        );
        assert!(!error.may_have_run());
        if wire == Wire::Stdio {
            all_ended(&rig).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_call_that_times_out_while_connecting_is_never_sent() {
    let rig = STDIO[0].start(spec().on_start([Act::Hold]));
    let connection = rig.connection();
    let result = write(&connection).timeout(Duration::from_millis(200)).await;
    assert!(!fails(result, ErrorKind::Timeout, &[]).may_have_run());
    rig.release();
    works(&connection).await;
    assert_eq!(rig.runs("write"), 0);
}

#[tokio::test]
async fn a_list_that_never_comes_times_out() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("tools/list", [Act::Hang]));
        let connection = Connection::new(rig.server().timeout(SHORT));
        fails(connection.tools().await, ErrorKind::Timeout, &["faulty"]);
    })
    .await;
}

#[tokio::test]
async fn the_longest_deadline_means_none() {
    let rig = STDIO[0].start(spec());
    let server = rig
        .server()
        .timeout(Duration::MAX)
        .connect_timeout(Duration::MAX);
    works(&Connection::new(server.idle_timeout(Duration::MAX))).await;
}

#[tokio::test]
async fn a_deadline_that_ran_out_in_the_queue_says_so() {
    let rig = STDIO[0].start(spec().on("echo", [Act::Hold]).on("write", [Act::Hang]));
    let connection = Connection::new(rig.server().max_in_flight(1));
    let ahead = tokio::spawn(connection.call("echo", json!({})));
    rig.has_run("echo", 1).await;
    let sent_late = tokio::spawn(write(&connection).timeout(SHORT * 3));

    let unsent = write(&connection).timeout(SHORT).await;
    let words = ["its turn in the queue", "`max_in_flight` is 1"];
    assert!(!fails(unsent, ErrorKind::Timeout, &words).may_have_run());
    rig.release();
    ahead.await.unwrap().unwrap();
    let words = ["the server's reply", "in the queue (`max_in_flight` is 1)"];
    assert!(fails(sent_late.await.unwrap(), ErrorKind::Timeout, &words).may_have_run());

    let never_queued = write(&connection).timeout(SHORT).await.unwrap_err();
    assert!(!never_queued.message().contains("queue"), "{never_queued}");
}
