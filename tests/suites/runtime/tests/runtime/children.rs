//! Child processes that die, chatter or flood.

use std::time::{Duration, Instant};

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, json};
#[cfg(target_os = "linux")]
use test_servers::eventually;
use test_servers::{Act, Event};

use crate::support::*;

fn crash() -> Act {
    Act::log("fatal: out of cheese").then(Act::Exit(37))
}

#[tokio::test]
async fn a_death_mid_call_gives_the_status_and_stderr_and_the_next_call_works() {
    // A grandchild keeps stdout open, so that no end of file announces the death.
    let deaths = [crash(), Act::Grandchild.then(crash())];
    each(&pairs(STDIO, &deaths), async |(setup, death)| {
        let rig = setup.start(spec().on("write", [death]));
        let connection = rig.connection();
        let words = ["faulty", "write", "37", "out of cheese", "may have run"];
        assert!(fails(write(&connection).await, ErrorKind::Transport, &words).may_have_run());
        all_ended(&rig).await;
        works(&connection).await;
        assert_eq!((rig.starts(), rig.runs("write")), (2, 1));
    })
    .await;
}

#[tokio::test]
async fn a_death_fails_every_call_in_flight() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang]).on("echo", [crash()]));
        let connection = rig.connection();
        let calls = join_all((0..8).map(|_| tokio::spawn(write(&connection))));
        rig.has_run("write", 8).await;
        connection.call("echo", json!({})).await.unwrap_err();
        for result in calls.await {
            assert!(fails(result.unwrap(), ErrorKind::Transport, &["37"]).may_have_run());
        }
        assert_eq!(rig.runs("write"), 8);
    })
    .await;
}

#[tokio::test]
async fn an_answer_just_before_death_is_delivered() {
    each(STDIO, async |setup| {
        let last_words = Act::Hold.then(Act::Sleep(500)).then(Act::Exit(0));
        let rig = setup.start(spec().on("write", [Act::Hold]).on("echo", [last_words]));
        let connection = rig.connection();
        let (answered, doomed) = (write(&connection), connection.call("echo", json!({})));
        let (answered, doomed) = (tokio::spawn(answered), tokio::spawn(doomed));
        rig.has_run("write", 1).await;
        rig.has_run("echo", 1).await;
        rig.release();
        doomed.await.unwrap().unwrap_err();
        answered.await.unwrap().unwrap();
    })
    .await;
}

#[tokio::test]
async fn a_death_on_starting_gives_the_status_and_stderr() {
    let rig = STDIO[0].start(spec().on_start([crash()]));
    let words = ["faulty", "37", "out of cheese"];
    assert!(!fails(write(&rig.connection()).await, ErrorKind::Connect, &words).may_have_run());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_child_killed_between_calls_is_reaped_and_replaced() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec());
        let connection = rig.connected().await;
        let pid = rig.pids()[0];
        crate::exits::signal("KILL", pid.into());
        eventually("the child to be reaped", || process_state(pid).is_none()).await;
        eventually("the death to show", || {
            connection.state() != mcp_bindgen::State::Running
        })
        .await;
        write(&connection).await.unwrap();
        assert_eq!((rig.starts(), rig.runs("write")), (2, 1));
    })
    .await;
}

#[tokio::test]
async fn a_child_that_closes_stdout_and_lives_on_is_replaced() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Disconnect]));
        let connection = rig.connection();
        assert!(fails(write(&connection).await, ErrorKind::Transport, &[]).may_have_run());
        all_ended(&rig).await;
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn a_server_that_keeps_crashing_is_restarted_ever_more_slowly() {
    let on_start = spec().on_start([crash()]);
    let on_call = spec().on("write", [crash()]);
    each(&[on_start, on_call], async |spec| {
        let rig = STDIO[0].start(spec);
        let (connection, start) = (rig.connection(), Instant::now());
        while start.elapsed() < Duration::from_secs(3) {
            write(&connection).await.unwrap_err();
            tokio::task::yield_now().await;
        }
        // Without backoff there would be hundreds.
        assert!((2..=16).contains(&rig.starts()), "{} starts", rig.starts());
    })
    .await;
}

#[tokio::test]
async fn a_server_that_stops_crashing_is_used_again() {
    let rig = STDIO[0].start(spec().on_start([crash(), crash(), crash(), crash(), Act::Sleep(0)]));
    let (connection, start) = (rig.connection(), Instant::now());
    while let Err(error) = write(&connection).await {
        assert!(start.elapsed() < PATIENCE, "{error}");
    }
    assert_eq!((rig.starts(), rig.runs("write")), (5, 1));
}

#[tokio::test]
async fn without_reconnect_a_dead_child_stays_dead() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("echo", [crash()]));
        let client = crate::faulty::Client::new(rig.server().reconnect(false));
        let error = fails(
            client.echo().call().await,
            ErrorKind::SessionLost,
            &["37", "cheese"],
        );
        assert!(error.may_have_run());
        assert!(!fails(client.write().call().await, ErrorKind::SessionLost, &[]).may_have_run());
        assert_eq!((rig.starts(), rig.runs("echo")), (1, 1));
    })
    .await;
}

#[tokio::test]
async fn noise_on_stdout_is_skipped_and_not_answered() {
    let noises: [&[u8]; 7] = [
        b"Server listening on stdio\n",
        b"\xff\xfe not UTF-8\n",
        b"\n\r\n   \n",
        b"{\"level\":\"info\",\"msg\":\"handling a call\"}\n",
        b"{\"level\":\"info\",\"id\":1,\"msg\":\"a log with an id\"}\n",
        b"[1, 2]\n42\nnull\n",
        b"{ broken\n",
    ];
    each(&pairs(STDIO, &noises), async |(setup, noise)| {
        let noise = [Act::Stdout(noise.to_vec())];
        let rig = setup.start(spec().on_start(noise.clone()).on("put", noise));
        works(&rig.connected().await).await;
        assert_eq!(rig.received(""), [], "the noise was answered");
        assert_eq!(rig.starts(), 1);
    })
    .await;
}

#[tokio::test]
async fn text_on_the_same_line_as_the_answer_does_not_hang_the_call() {
    let strays: [&[u8]; 3] = [b"working... ", b"\xef\xbb\xbf", b"state: {a: 1} "];
    each(&pairs(STDIO, &strays), async |(setup, stray)| {
        let rig = setup.start(spec().on("write", [Act::Stdout(stray.to_vec())]));
        let connection = rig.connection();
        match connection.call("write", json!({"n": 1})).await {
            Ok(reply) => assert_eq!(reply.structured(), Some(&json!({"n": 1}))),
            Err(error) => assert_ne!(error.kind(), ErrorKind::Timeout, "{error}"),
        }
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn a_flood_on_stderr_is_drained_and_only_its_tail_is_kept() {
    if !in_own_process() {
        let output = rerun(a_flood_on_stderr_is_drained_and_only_its_tail_is_kept, &[]);
        return assert!(output.len() < 10_000, "the flood reached our stderr");
    }
    let lines = Act::Stderr("y".repeat(1023) + "\n", 50 << 10);
    let one_line = Act::Stderr("y".repeat(1024), 50 << 10);
    for flood in [lines, one_line] {
        let rig = STDIO[0].start(spec().on("put", [flood]).on("write", [crash()]));
        let error = write(&rig.connected().await).await.unwrap_err();
        assert!(error.to_string().contains("out of cheese"), "{error}");
        assert!(error.message().len() < 64 << 10);
    }
}

#[tokio::test]
async fn stderr_cannot_drive_the_terminal() {
    let death = Act::log("\x1b]0;title\x07\x1b[2Jgone").then(Act::Exit(1));
    let rig = STDIO[0].start(spec().on("write", [death]));
    let error = fails(
        write(&rig.connection()).await,
        ErrorKind::Transport,
        &["gone"],
    );
    assert!(!format!("{error} {error:?}").contains(['\x1b', '\x07']));
}

#[tokio::test]
async fn large_requests_and_answers_cross_without_deadlock() {
    let rig = STDIO[0].start(spec());
    let (connection, arguments) = (rig.connection(), json!({"text": "z".repeat(300_000)}));
    for reply in join_all((0..8).map(|_| connection.call("write", &arguments))).await {
        assert!(reply.unwrap().structured() == Some(&arguments));
    }
}

#[tokio::test]
async fn closing_ends_stdin_first_and_then_the_whole_group() {
    let stubborn = Act::Stubborn.then(Act::Grandchild);
    each(&[Act::Grandchild, stubborn], async |start| {
        let rig = STDIO[0].start(spec().on_start([start]));
        rig.connected().await.close().await;
        assert_eq!(rig.count(&Event::InputEnded), 1);
        all_ended(&rig).await;
    })
    .await;
}

#[tokio::test]
async fn dropping_the_last_handle_ends_the_child() {
    let rig = STDIO[0].start(spec().on_start([Act::Stubborn.then(Act::Grandchild)]));
    let connection: Connection = rig.connected().await;
    let clone = connection.clone();
    drop(connection);
    works(&clone).await;
    assert_eq!(rig.starts(), 1);
    drop(clone);
    all_ended(&rig).await;
}
