//! Subscriptions of the modern era, which stay open beside the calls.

use std::time::Duration;

use mcp_bindgen::{Call, Connection, ErrorKind, Reply, json};
use test_servers::{Act, Event, eventually};

use crate::support::*;

const LISTEN: &str = "subscriptions/listen";

fn listen(connection: &Connection) -> Call<Reply> {
    let filter = json!({ "notifications": { "resourceSubscriptions": ["file:///a"] } });
    connection.request(LISTEN, filter).timeout(Duration::MAX)
}

/// Cancels the request, and never gives it a result.
fn cancel() -> Act {
    let message = r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":$ID,"reason":"rebalancing"}}"#;
    Act::Send(message.into())
}

#[tokio::test]
async fn a_subscription_that_the_server_cancels_is_reopened() {
    each(MODERN, async |setup| {
        let rig = setup.start(spec().on(LISTEN, [cancel().then(Act::Hang), Act::Normal]));
        let connection = rig.connection();
        let mut changes = connection.tool_changes();
        connection.tools().await.unwrap();
        eventually("a second one", || rig.count(&Event::Listening) == 1).await;
        rig.announce();
        assert_eq!(changes.next().await, Some(()));
    })
    .await;
}

#[tokio::test]
async fn a_server_can_cancel_a_callers_subscription_and_no_other_call() {
    each(MODERN, async |setup| {
        let script = spec().on(LISTEN, [cancel().then(Act::Hang)]);
        let rig = setup.start(script.on("put", [cancel()]));
        let connection = rig.connected().await;
        fails(
            listen(&connection).await,
            ErrorKind::Protocol,
            &["rebalancing"],
        );
    })
    .await;
}

#[tokio::test]
async fn a_subscription_does_not_keep_a_stuck_child() {
    let rig = MODERN[0].start(spec().on("write", [Act::Freeze]));
    let connection = rig.connected().await;
    let listening = tokio::spawn(listen(&connection));
    eventually("a subscription", || rig.count(&Event::Listening) == 1).await;
    let stuck = write(&connection).timeout(SHORT).await;
    fails(stuck, ErrorKind::Timeout, &[]);
    works(&connection).await;
    fails(
        listening.await.unwrap(),
        ErrorKind::Transport,
        &["stopped answering"],
    );
}

#[tokio::test]
async fn a_subscription_holds_up_neither_calls_nor_closing() {
    each(MODERN, async |setup| {
        let rig = setup.start(spec());
        let connection = Connection::new(rig.server().max_in_flight(1));
        let listening = tokio::spawn(listen(&connection));
        eventually("a subscription", || rig.count(&Event::Listening) == 1).await;
        works(&connection).await;
        connection.close().await;
        fails(listening.await.unwrap(), ErrorKind::Transport, &["closed"]);
    })
    .await;
}
