//! What is tried again and what is not, counted on the server.

use std::time::{Duration, Instant};

use mcp_bindgen::{Connection, ErrorKind, State};
use test_servers::{Act, eventually};

use crate::faulty::Client;
use crate::support::*;

/// Each way to lose the answer of a tool that has run.
fn losses() -> Vec<(Setup, Act)> {
    let after_running = |status| Act::Sleep(0).then(Act::status(status));
    let statuses = [500, 502, 503, 504].map(after_running);
    let streamable = [
        Act::EndStream,
        Act::Progress(1).then(Act::Sleep(20)).then(Act::Disconnect),
    ];
    [
        pairs(STDIO, &[Act::Exit(1)]),
        pairs(HTTP, &[Act::Disconnect]),
        pairs(STREAMABLE, &streamable),
        pairs(&STREAMABLE[..2], &statuses),
    ]
    .concat()
}

#[tokio::test]
async fn a_write_that_may_have_run_is_never_repeated() {
    each(&losses(), async |(setup, loss)| {
        let script = [loss, Act::Normal];
        let rig = setup.start(spec().on("write", script.clone()).on("put", script));
        let client = rig.client();
        // On a reused socket, where HTTP clients like to try again by themselves.
        client.echo().call().await.unwrap();
        let error = client.write().call().await.unwrap_err();
        assert!(
            error.may_have_run() && error.kind() != ErrorKind::Timeout,
            "{error}"
        );
        assert!(error.to_string().contains("may have run"), "{error}");
        // An idempotent hint is not enough.
        assert!(client.put().call().await.unwrap_err().may_have_run());
        works(&client.connection()).await;
        assert_eq!((rig.runs("write"), rig.runs("put")), (1, 2));
    })
    .await;
}

#[tokio::test]
async fn a_read_only_tool_is_repeated() {
    each(&losses(), async |(setup, loss)| {
        let rig = setup.start(spec().on("echo", [loss, Act::Normal]));
        rig.client().echo().call().await.unwrap();
        assert_eq!(rig.runs("echo"), 2);
    })
    .await;
}

#[tokio::test]
async fn the_caller_has_the_last_word_on_repeating() {
    each(ALL, async |setup| {
        let script = [Act::Exit(1), Act::Exit(1), Act::Normal];
        let rig = setup.start(spec().on("write", script.clone()).on("echo", script));
        rig.client()
            .write()
            .call()
            .safe_to_repeat(true)
            .await
            .unwrap();
        assert_eq!(rig.runs("write"), 3);

        rig.client()
            .echo()
            .call()
            .safe_to_repeat(false)
            .await
            .unwrap_err();
        let cautious = Client::new(rig.server().retry_read_only(false));
        assert!(cautious.echo().call().await.unwrap_err().may_have_run());
        assert_eq!(rig.runs("echo"), 2);
    })
    .await;
}

#[tokio::test]
async fn a_servers_own_answer_is_final() {
    let answers = [Act::tool_error("no"), Act::error(-32603, "no")];
    each(&pairs(ALL, &answers), async |(setup, answer)| {
        let rig = setup.start(spec().on("echo", [answer]));
        rig.client().echo().call().await.unwrap_err();
        assert_eq!(rig.runs("echo"), 1);
    })
    .await;
}

#[tokio::test]
async fn retries_are_bounded_and_spaced_out() {
    each(&pairs(HTTP, &[0, 3]), async |(setup, retries)| {
        let rig = setup.start(spec().on("echo", [Act::status(503)]));
        let client = Client::new(rig.server().retries(retries));
        works(&client.connection()).await;
        let start = Instant::now();
        fails(client.echo().call().await, ErrorKind::Transport, &["503"]);
        assert_eq!(rig.calls("echo").len(), retries as usize + 1);
        assert!(start.elapsed() >= Duration::from_millis(30) * retries);
    })
    .await;
}

#[tokio::test]
async fn retry_after_is_honoured() {
    each(&pairs(HTTP, &[429, 503]), async |(setup, status)| {
        let busy = Act::refusal(status, &[("retry-after", "2")], "");
        let rig = setup.start(spec().on("echo", [busy, Act::Normal]));
        let start = Instant::now();
        rig.client().echo().call().await.unwrap();
        assert!(start.elapsed() >= Duration::from_secs(2));
        assert_eq!(rig.calls("echo").len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_retry_after_beyond_the_deadline_fails_at_once_with_the_status() {
    let waits = [
        "3600",
        "Fri, 31 Dec 2100 23:59:59 GMT",
        "18446744073709551615",
    ];
    each(&pairs(HTTP, &waits), async |(setup, wait)| {
        let rig = setup.start(spec().on("echo", [Act::refusal(429, &[("retry-after", wait)], "")]));
        fails(
            rig.client().echo().call().await,
            ErrorKind::Transport,
            &["429"],
        );
        assert_eq!(rig.calls("echo").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_write_that_was_turned_away_is_sent_again_and_runs_once() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::status(429), Act::Normal]));
        write(&rig.connection()).await.unwrap();
        assert_eq!((rig.calls("write").len(), rig.runs("write")), (2, 1));
    })
    .await;
}

#[tokio::test]
async fn a_write_that_was_never_sent_waits_for_the_server_to_come_back() {
    each(HTTP, async |setup| {
        let mut rig = setup.start(spec());
        rig.stop();
        let connection = Connection::new(rig.server().retries(20));
        let call = tokio::spawn(write(&connection));
        eventually("a failed attempt", || connection.state() == State::Failed).await;
        rig.restart();
        call.await.unwrap().unwrap();
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn retries_stay_inside_the_deadline() {
    let rig = HTTP[0].start(spec().on("echo", [Act::status(503)]));
    let call = Client::new(rig.server().retries(u32::MAX))
        .echo()
        .call()
        .timeout(SHORT);
    tokio::time::timeout(PATIENCE, call)
        .await
        .unwrap()
        .unwrap_err();
}
