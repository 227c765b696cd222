//! One connection's trouble stays its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mcp_bindgen::{Answer, Connection, ErrorKind, Server};
use test_servers::{Act, eventually};

use crate::support::*;

#[tokio::test]
async fn a_child_that_floods_its_output_stops_no_other_connection() {
    each(
        &["yes", "yes '{\"level\":1}'", "cat /dev/zero", "yes >&2"],
        async |flood| {
            let flooding = Connection::new(shell_server(flood).max_message_bytes(1 << 20));
            let rig = STDIO[0].start(spec());
            let (other, endless) = (rig.connected().await, write(&flooding).timeout(SHORT));
            let endless = tokio::spawn(endless);
            while !endless.is_finished() {
                works(&other).await;
            }
            fails(endless.await.unwrap(), ErrorKind::Timeout, &[]);
            flooding.close().await;
        },
    )
    .await;
}

#[tokio::test]
async fn open_questions_hold_no_threads() {
    const QUESTIONS: usize = 600;
    if !in_own_process() {
        return drop(rerun(open_questions_hold_no_threads, &[]));
    }
    let rig = STDIO[0].start(spec().on("write", [Act::Elicit]));
    let asked = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&asked);
    let connection = Connection::new(rig.server().on_elicitation(move |_| {
        counter.fetch_add(1, Ordering::Relaxed);
        std::future::pending::<Answer>()
    }));
    let _calls = Vec::from_iter((0..QUESTIONS).map(|_| tokio::spawn(write(&connection))));
    eventually("every question", || {
        asked.load(Ordering::Relaxed) == QUESTIONS
    })
    .await;
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    eventually("idle threads to end", || threads() < 20).await;
    let other = HTTP[0].start(spec());
    let by_name = Server::http(other.url().replace("127.0.0.1", "localhost"));
    works(&Connection::new(by_name)).await;
}

#[test]
fn with_no_free_file_descriptor_a_call_fails_and_the_next_works() {
    if !in_own_process() {
        return drop(rerun(
            with_no_free_file_descriptor_a_call_fails_and_the_next_works,
            &[],
        ));
    }
    let limit = rustix::process::Rlimit {
        current: Some(128),
        maximum: Some(128),
    };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, limit).unwrap();
    let rig = STDIO[0].start(spec());
    let connection = rig.connection();
    let mut files = Vec::from_iter(std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()));
    // Each step of starting is the one that finds none, in turn.
    let mut failures = 0;
    while let Err(error) = write(&connection).retries(0).blocking() {
        assert_eq!(error.kind(), ErrorKind::Connect, "{error}");
        assert!(error.to_string().contains("open files"), "{error}");
        failures += 1;
        files.pop().unwrap();
    }
    assert!(failures > 0);
}

#[tokio::test]
async fn a_child_that_wants_the_terminal_fails_with_the_cause() {
    // These are the signals with which a terminal stops a group that it does not belong to.
    each(&["TTIN", "TTOU"], async |signal| {
        let connection = Connection::new(shell_server(&format!("sleep 1; kill -s {signal} 0")));
        fails(
            write(&connection).await,
            ErrorKind::Connect,
            &["terminal", "BatchMode"],
        );
    })
    .await;
}
