//! A connection as a tower service, and tower's own layers around typed calls.

use std::error::Error as _;
use std::time::Duration;

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, Request, json};
use test_servers::Act;
use tower::limit::{ConcurrencyLimitLayer, RateLimitLayer};
use tower::load_shed::error::Overloaded;
use tower::timeout::TimeoutLayer;
use tower::util::MapRequestLayer;
use tower::{Service, ServiceBuilder, ServiceExt};

use crate::faulty;
use crate::support::*;

#[tokio::test]
async fn a_connection_is_a_service() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::tool_error("no room")]));
        let stack = ServiceBuilder::new().concurrency_limit(1);
        let mut service = stack.service(rig.connection());
        let request = Request::call_tool("put", json!({ "a": 1 })).unwrap();
        let reply = service.ready().await.unwrap().call(request).await.unwrap();
        assert_eq!(reply.structured(), Some(&json!({ "a": 1 })));

        let request = Request::with_method("tools/call", json!({ "name": "write" })).unwrap();
        fails(
            service.oneshot(request).await,
            ErrorKind::Tool,
            &["no room"],
        );
    })
    .await;
    fails(
        Request::call_tool("put", [1]),
        ErrorKind::Config,
        &["object"],
    );
}

#[tokio::test]
async fn a_concurrency_limit_holds_for_all_of_a_typed_clients_calls() {
    let rig = STDIO[0].start(spec().on("write", [Act::Hold]));
    let client = faulty::Client::new(rig.server().layer(ConcurrencyLimitLayer::new(2)));
    let calls = Vec::from_iter((0..5).map(|_| tokio::spawn(client.write().call())));
    rig.has_run("write", 2).await;
    let waiting = client.write().call().timeout(SHORT).await;
    assert!(!fails(waiting, ErrorKind::Timeout, &["layer"]).may_have_run());
    assert_eq!(rig.runs("write"), 2);
    rig.release();
    for call in join_all(calls).await {
        call.unwrap().unwrap();
    }
    assert_eq!(rig.runs("write"), 5);
}

#[test]
fn a_rate_limit_and_a_timeout_need_no_runtime_of_the_callers() {
    let rig = STDIO[0].start(spec());
    let limit = RateLimitLayer::new(2, Duration::from_secs(3600));
    let server = rig.server().layer(TimeoutLayer::new(PATIENCE)).layer(limit);
    let client = faulty::Client::new(server);
    for _ in 0..2 {
        client.write().call().blocking().unwrap();
    }
    let third = client.write().call().timeout(SHORT).blocking();
    fails(third, ErrorKind::Timeout, &["layer"]);
    assert_eq!(rig.runs("write"), 2);
}

#[tokio::test]
async fn a_calls_error_passes_through_a_layer_and_a_layers_own_is_the_source() {
    let script = [Act::tool_error("no room"), Act::Hang];
    let rig = STDIO[0].start(spec().on("write", script));
    let stack = ServiceBuilder::new().load_shed().concurrency_limit(1);
    let connection = Connection::new(rig.server().layer(stack));
    let failed = fails(write(&connection).await, ErrorKind::Tool, &["no room"]);
    assert!(failed.reply().is_some());

    let _hanging = tokio::spawn(write(&connection));
    rig.has_run("write", 2).await;
    let shed = fails(
        write(&connection).await,
        ErrorKind::Transport,
        &["overloaded"],
    );
    assert!(shed.source().unwrap().is::<Overloaded>() && !shed.may_have_run());
}

#[tokio::test]
async fn a_call_that_a_layer_gives_up_is_cancelled_and_may_have_run() {
    let rig = STDIO[0].start(spec().on("write", [Act::Hang]));
    let connection = Connection::new(rig.server().layer(TimeoutLayer::new(SHORT)));
    connection.capabilities().await.unwrap();
    let error = fails(
        write(&connection).await,
        ErrorKind::Transport,
        &["timed out"],
    );
    assert!(error.may_have_run());
    rig.has_cancelled("write").await;
}

#[tokio::test]
async fn a_layer_can_change_its_request_but_not_replace_it() {
    let rig = STDIO[0].start(spec());
    let change = MapRequestLayer::new(|mut request: Request| {
        request.arguments_mut().insert("by".into(), "layer".into());
        request
    });
    let reply = write(&Connection::new(rig.server().layer(change))).await;
    assert_eq!(reply.unwrap().structured(), Some(&json!({ "by": "layer" })));

    let replace = MapRequestLayer::new(|_: Request| Request::call_tool("put", ()).unwrap());
    let outcome = write(&Connection::new(rig.server().layer(replace))).await;
    fails(outcome, ErrorKind::Config, &["pass on the request"]);
}
