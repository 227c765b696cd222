//! Comparing the live server with the manifest.

use std::time::Instant;

use mcp_bindgen::{Connection, ErrorKind, Manifest, Value, Verify, json, mcp_server};
use test_servers::{Act, Event, Spec, eventually};

use crate::faulty::Client;
use crate::support::*;

/// The manifest's tools, but `write` has a new required argument, `route` is gone, and `echo` and
/// the list have only grown.
fn drifted() -> Vec<Value> {
    let mut tools = tools();
    tools.retain(|tool| tool["name"] != "route");
    for tool in &mut tools {
        if tool["name"] == "write" || tool["name"] == "echo" {
            tool["inputSchema"]["properties"] = json!({"reason": {"type": "string"}});
        }
        if tool["name"] == "write" {
            tool["inputSchema"]["required"] = json!(["reason"]);
        }
    }
    tools.push(json!({"name": "brand_new", "inputSchema": {"type": "object"}}));
    tools
}

fn denying(rig: &Rig) -> Client {
    let manifest = Manifest::read(MANIFEST).unwrap();
    Client::new(rig.server().verify(Verify::Deny).expect_tools(manifest))
}

#[tokio::test]
async fn deny_stops_only_the_calls_to_tools_that_broke() {
    each(ALL, async |setup| {
        let rig = setup.start(Spec::new().tools(drifted()));
        let client = denying(&rig);
        let error = fails(
            client.write().call().await,
            ErrorKind::Drift,
            &["write", "reason"],
        );
        assert!(!error.may_have_run());
        fails(
            client.route().region("eu").call().await,
            ErrorKind::Drift,
            &["route"],
        );
        assert_eq!(rig.received("tools/call"), []);
        client.echo().call().await.unwrap();
        works(&client.connection()).await;
    })
    .await;
}

#[tokio::test]
async fn deny_follows_announced_changes_in_both_directions() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let client = denying(&rig);
        client.write().call().await.unwrap();
        eventually("a listener", || rig.count(&Event::Listening) >= 1).await;
        for (tools, expected) in [(drifted(), Some(ErrorKind::Drift)), (tools(), None)] {
            rig.set_tools(tools);
            rig.announce();
            let start = Instant::now();
            while client.write().call().await.err().map(|error| error.kind()) != expected {
                assert!(start.elapsed() < PATIENCE, "never came to {expected:?}");
            }
        }
    })
    .await;
}

#[tokio::test]
async fn deny_compares_each_new_session() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("put", [Act::Exit(1)]));
        let client = denying(&rig);
        client.put().call().await.unwrap_err();
        rig.set_tools(drifted());
        fails(client.write().call().await, ErrorKind::Drift, &[]);
    })
    .await;
}

#[tokio::test]
async fn deny_sends_nothing_when_it_cannot_compare() {
    let rig = STDIO[0].start(spec().on("tools/list", [Act::error(-32603, "no list today")]));
    let error = denying(&rig).write().call().await.unwrap_err();
    assert!(error.to_string().contains("no list today"), "{error}");
    assert_eq!(rig.runs("write"), 0);
}

#[tokio::test]
async fn without_verify_a_typed_call_lists_nothing() {
    each(ALL, async |setup| {
        let rig = setup.start(Spec::new().tools(drifted()));
        let client = rig.client();
        client.write().call().await.unwrap();
        assert_eq!(rig.received("tools/list"), []);

        // With no manifest, only a listing can tell which arguments go in headers.
        let connection: Connection = client.connection();
        works(&connection).await;
        works(&connection).await;
        let listings = usize::from(MODERN_HTTP.contains(&setup));
        assert_eq!(rig.received("tools/list").len(), listings);
    })
    .await;
}

mcp_server!(
    "watched",
    manifest = "mcp/faulty.json",
    url = "http://127.0.0.1:${TEST_PORT}/mcp",
    tools = ["write", "echo"],
    verify = "warn",
);

#[tokio::test]
async fn warn_logs_what_broke_among_the_bound_tools_and_calls_anyway() {
    if in_own_process() {
        log_everything();
        return drop(watched::write().call().await.unwrap());
    }
    let rig = HTTP[0].start(Spec::new().tools(drifted()));
    let test = warn_logs_what_broke_among_the_bound_tools_and_calls_anyway;
    let log = rerun(test, &[("TEST_PORT", &rig.port().to_string())]);
    let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("WARN"))).concat();
    assert!(
        warnings.contains("write") && warnings.contains("reason"),
        "{log}"
    );
    assert!(
        !warnings.contains("route") && !warnings.contains("echo"),
        "{warnings}"
    );
    assert_eq!(rig.runs("write"), 1);
}
