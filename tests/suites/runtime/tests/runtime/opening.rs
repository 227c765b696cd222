//! What opening a session must get right the first time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use mcp_bindgen::{Connection, ErrorKind, Server};
use test_servers::{Act, Event, eventually};

use crate::support::*;

#[tokio::test]
async fn changes_are_heard_after_a_listing_with_no_call() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let connection = rig.connection();
        let mut changes = connection.tool_changes();
        connection.tools().await.unwrap();
        eventually("a listener", || rig.count(&Event::Listening) == 1).await;
        rig.announce();
        changes.next().await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn a_probe_that_is_turned_away_is_sent_again_after_retry_after() {
    each(&[429, 503], async |status| {
        let busy = Act::refusal(status, &[("retry-after", "1")], "");
        let rig = MODERN_HTTP[0].start(spec().on("server/discover", [busy, Act::Normal]));
        let started = Instant::now();
        works(&rig.connection()).await;
        assert!(started.elapsed() >= Duration::from_secs(1));
    })
    .await;
}

#[tokio::test]
async fn a_server_that_never_opens_is_reported_with_its_stderr() {
    let start = Act::log("open the link to log in").then(Act::Hang);
    let rig = STDIO[0].start(spec().on_start([start]));
    let connection = Connection::new(rig.server().connect_timeout(SHORT * 2));
    fails(write(&connection).await, ErrorKind::Connect, &["log in"]);
}

#[tokio::test]
async fn a_panic_while_opening_is_not_remembered_for_ever() {
    let opens = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&opens);
    let connection = Connection::new(Server::custom_transport(move || {
        assert_ne!(counter.fetch_add(1, Ordering::SeqCst), 0, "the first fails");
        async { Err::<tokio::io::DuplexStream, _>("not today") }
    }));
    fails(write(&connection).await, ErrorKind::Connect, &[]);
    fails(write(&connection).await, ErrorKind::Connect, &["not today"]);
}

#[tokio::test]
async fn without_reconnect_a_users_idle_session_is_not_silently_replaced() {
    let rig = LEGACY_HTTP[0].start(spec());
    let server = rig.server().reconnect(false);
    let pool = Connection::new(server.user_idle_timeout(Duration::from_millis(100)));
    let user = pool.for_user("ada");
    works(&user).await;
    eventually("the session to end", || {
        rig.count(&Event::SessionEnded) == 1
    })
    .await;
    fails(write(&user).await, ErrorKind::SessionLost, &[]);
    user.close().await;
    works(&user).await;
}
