//! Lists and streams that go out of date without an announcement.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use mcp_bindgen::{Connection, Server, json};
use test_servers::{Act, Era, Event, TestServer, eventually};

use crate::support::*;

#[tokio::test]
async fn a_list_is_stale_when_its_time_to_live_ends() {
    each(MODERN, async |setup| {
        let listing = Act::result(json!({"tools": tools(), "ttlMs": 1}));
        let rig = setup.start(spec().on("tools/list", [listing]));
        let connection = rig.connection();
        let mut changes = connection.tool_changes();
        connection.tools().await.unwrap();
        assert_eq!(changes.next().await, Some(()));
    })
    .await;
}

#[tokio::test]
async fn a_restart_that_only_the_servers_stream_notices_is_a_change() {
    each(&[ALL[3], ALL[5]], async |setup| {
        let mut rig = setup.start(spec());
        let connection = rig.connection();
        let mut changes = connection.tool_changes();
        connection.tools().await.unwrap();
        eventually("a listener", || rig.count(&Event::Listening) == 1).await;
        rig.set_tools([json!({"name": "new"})]);
        rig.restart();
        assert_eq!(changes.next().await, Some(()));
        assert_eq!(connection.tools().await.unwrap()[0].name(), "new");
        assert_eq!(connection.metrics().sessions_opened(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_stream_that_asks_for_no_pause_still_gets_one() {
    let openings = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&openings);
    let cut_short = from_fn(move |request: Request, next: Next| {
        let counter = Arc::clone(&counter);
        async move {
            if request.method() != "GET" {
                return next.run(request).await;
            }
            counter.fetch_add(1, Ordering::Relaxed);
            ([("content-type", "text/event-stream")], "retry: 0\n\n").into_response()
        }
    });
    let server = TestServer::http_with(spec().era(Era::Legacy), move |it| {
        it.layer(cut_short.clone())
    });
    let (connection, start) = (Connection::new(Server::http(server.url())), Instant::now());
    let _changes = connection.tool_changes();
    works(&connection).await;
    eventually("five openings", || openings.load(Ordering::Relaxed) >= 5).await;
    // A busy machine only makes this longer.
    assert!(start.elapsed().as_millis() >= 4 * 250);
}
