//! State, metrics, spans, limits and shutting down.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, Server, State, json};
use test_servers::{Act, Event, eventually};

use crate::support::*;

async fn reaches(connection: &Connection, state: State) {
    eventually(&format!("{state:?}"), || connection.state() == state).await;
}

#[tokio::test]
async fn the_state_follows_the_server() {
    let rig = STDIO[0].start(spec().on_start([Act::Stubborn.then(Act::Hold), Act::Exit(1)]));
    let connection = rig.connection();
    assert_eq!(connection.state(), State::Stopped);
    let call = tokio::spawn(write(&connection));
    reaches(&connection, State::Starting).await;
    rig.release();
    call.await.unwrap().unwrap();
    assert_eq!(connection.state(), State::Running);
    tokio::join!(connection.close(), reaches(&connection, State::Stopping));
    assert_eq!(connection.state(), State::Stopped);
    write(&connection).await.unwrap_err();
    assert_eq!(connection.state(), State::Failed);
}

#[tokio::test]
async fn calls_are_counted_and_timed_per_tool() {
    let rig = STDIO[0].start(spec().on(
        "write",
        [Act::Sleep(50), Act::tool_error("no"), Act::Normal],
    ));
    let connection = rig.connected().await;
    for _ in 0..3 {
        _ = write(&connection).await;
    }
    let metrics = connection.metrics();
    let (write, put) = (metrics.tool("write").unwrap(), metrics.tool("put").unwrap());
    assert_eq!(
        (write.calls(), write.errors(), put.calls(), put.errors()),
        (3, 1, 1, 0)
    );
    assert!(write.max_latency() >= Duration::from_millis(50));
    assert!(write.mean_latency() < write.max_latency());
    assert!(metrics.tool("echo").is_none());
}

#[tokio::test]
async fn each_call_has_a_span_inside_its_callers() {
    if !in_own_process() {
        let log = rerun(each_call_has_a_span_inside_its_callers, &[]);
        let is_ours = |line: &&str| {
            ["outer", "faulty", "put", "close"]
                .iter()
                .all(|word| line.contains(word))
        };
        return assert_eq!(log.lines().filter(is_ours).count(), 2, "{log}");
    }
    log_everything();
    let rig = STDIO[0].start(spec());
    let calls = async { works(&rig.connected().await).await };
    tracing::Instrument::instrument(calls, tracing::info_span!("outer")).await;
}

#[tokio::test]
async fn an_idle_server_is_stopped_but_a_busy_one_is_not() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Sleep(600)]));
        let connection = Connection::new(rig.server().idle_timeout(Duration::from_millis(100)));
        write(&connection).await.unwrap();
        assert_eq!(rig.starts(), 1);
        reaches(&connection, State::Stopped).await;
        all_ended(&rig).await;
        works(&connection).await;
        assert_eq!(rig.starts(), 2);
    })
    .await;
}

#[tokio::test]
async fn calls_that_race_the_idle_timer_all_succeed() {
    let rig = STDIO[0].start(spec());
    let connection = Connection::new(rig.server().idle_timeout(Duration::from_millis(5)));
    for pause in 0..40 {
        write(&connection).await.unwrap();
        tokio::time::sleep(Duration::from_micros(3000 + pause * 100)).await;
    }
    assert_eq!(rig.runs("write"), 40);
}

#[tokio::test]
async fn calls_beyond_the_cap_wait_inside_their_deadline() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hold]));
        let connection = Connection::new(rig.server().max_in_flight(3));
        let calls = join_all((0..8).map(|_| tokio::spawn(write(&connection))));
        rig.has_run("write", 3).await;
        let queued = connection.call("echo", json!({})).timeout(SHORT / 4).await;
        assert!(!fails(queued, ErrorKind::Timeout, &[]).may_have_run());
        assert_eq!(rig.runs("write"), 3);
        rig.release();
        for result in calls.await {
            result.unwrap().unwrap();
        }
        assert_eq!((rig.runs("write"), rig.runs("echo")), (8, 0));
    })
    .await;
}

#[tokio::test]
async fn several_children_take_one_call_each() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hold]));
        let connection = Connection::new(rig.server().children(3));
        let calls = join_all((0..7).map(|_| tokio::spawn(write(&connection))));
        rig.has_run("write", 3).await;
        let pids: HashSet<u32> = rig.calls("write").iter().map(|call| call.pid).collect();
        assert_eq!((pids.len(), rig.runs("write")), (3, 3));
        rig.release();
        for result in calls.await {
            result.unwrap().unwrap();
        }
        assert_eq!(rig.starts(), 3);
        connection.close().await;
        all_ended(&rig).await;
    })
    .await;
}

#[tokio::test]
async fn shutdown_lets_calls_in_flight_finish_and_then_closes_everything() {
    if !in_own_process() {
        return drop(rerun(
            shutdown_lets_calls_in_flight_finish_and_then_closes_everything,
            &[],
        ));
    }
    let rigs = Vec::from_iter(
        ALL.iter()
            .map(|setup| setup.start(spec().on("write", [Act::Hold]))),
    );
    let connections = Vec::from_iter(rigs.iter().map(Rig::connection));
    let calls = join_all(
        connections
            .iter()
            .map(|connection| tokio::spawn(write(connection))),
    );
    join_all(rigs.iter().map(|rig| rig.has_run("write", 1))).await;

    let shutdown = tokio::spawn(mcp_bindgen::shutdown());
    join_all(
        connections
            .iter()
            .map(|connection| reaches(connection, State::Stopping)),
    )
    .await;
    assert!(!shutdown.is_finished());
    rigs.iter().for_each(|rig| rig.release());
    shutdown.await.unwrap();
    for result in calls.await {
        result.unwrap().unwrap();
    }
    assert!(
        connections
            .iter()
            .all(|connection| connection.state() == State::Stopped)
    );
    for rig in &rigs[..STDIO.len()] {
        assert_eq!(
            (rig.count(&Event::InputEnded), process_state(rig.pids()[0])),
            (1, None)
        );
    }
}

#[tokio::test]
async fn a_custom_transport_gets_typed_calls_cancellation_and_reconnection() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang, Act::Exit(1)]));
        let args = rig.args();
        let client = crate::faulty::Client::new(Server::custom_transport(move || {
            let mut command = tokio::process::Command::new(SERVER);
            command
                .args(&args)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped());
            async move {
                let child = command.spawn()?;
                std::io::Result::Ok((child.stdout.unwrap(), child.stdin.unwrap()))
            }
        }));
        assert_eq!(
            client
                .measure()
                .count(2)
                .ratio(0.5)
                .call()
                .await
                .unwrap()
                .ratio,
            0.5
        );
        fails(
            client.write().call().timeout(SHORT).await,
            ErrorKind::Timeout,
            &[],
        );
        rig.has_cancelled("write").await;
        assert!(fails(client.write().call().await, ErrorKind::Transport, &[]).may_have_run());
        works(&client.connection()).await;
        assert_eq!((rig.starts(), rig.runs("write")), (2, 2));
    })
    .await;
}
