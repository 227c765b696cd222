//! Listing tools, and hearing that the list has changed.

use futures::StreamExt;
use mcp_bindgen::{Connection, ErrorKind, Value, json};
use test_servers::{Cursors, Event, Spec, eventually};

use crate::support::*;

fn numbered(count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(|n| json!({"name": format!("t{n}"), "inputSchema": {"type": "object"}}))
}

async fn names(connection: &Connection) -> Vec<String> {
    let tools = connection.tools().await.unwrap();
    let mut names = Vec::from_iter(tools.iter().map(|tool| tool.name().to_owned()));
    names.sort();
    names
}

#[tokio::test]
async fn every_page_is_read_once() {
    let cursors = [Cursors::Plain, Cursors::Empty, Cursors::Loop];
    each(&pairs(ALL, &cursors), async |(setup, cursors)| {
        let rig = setup.start(Spec::new().tools(numbered(5)).pages(2, cursors));
        assert_eq!(
            names(&rig.connection()).await,
            ["t0", "t1", "t2", "t3", "t4"]
        );
    })
    .await;
}

#[tokio::test]
async fn a_list_may_have_more_pages_than_rmcp_follows() {
    let rig = STDIO[0].start(Spec::new().tools(numbered(100)).pages(1, Cursors::Plain));
    assert_eq!(names(&rig.connection()).await.len(), 100);
}

#[tokio::test]
async fn a_list_without_end_is_refused() {
    let endless = Spec::new().pages(1, Cursors::Endless);
    let too_long = Spec::new().tools(numbered(10_001));
    for spec in [endless, too_long] {
        let rig = STDIO[0].start(spec);
        fails(
            rig.connection().tools().await,
            ErrorKind::Protocol,
            &["faulty"],
        );
    }
}

#[tokio::test]
async fn malformed_tools_do_not_lose_the_list_and_unknown_keys_are_kept() {
    let whole = json!({
        "name": "whole",
        "inputSchema": {"type": "object"},
        "execution": {"taskSupport": "optional"},
        "annotations": {"x-cost": 0.25},
    });
    let tools = [
        json!({"name": "no_schema"}),
        json!({"name": "odd", "inputSchema": true, "description": 7, "annotations": []}),
        json!({"description": "no name"}),
        json!(null),
        whole.clone(),
        whole.clone(),
    ];
    each(ALL, async |setup| {
        let rig = setup.start(Spec::new().tools(tools.clone()));
        let connection = rig.connection();
        assert_eq!(names(&connection).await, ["no_schema", "odd", "whole"]);
        let manifest = connection.manifest().await.unwrap();
        assert_eq!(json!(manifest.tool("whole")), whole);
        connection.call("no_schema", json!({})).await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn a_malformed_tool_does_not_cost_another_its_header_arguments() {
    each(MODERN_HTTP, async |setup| {
        let tools = tools().into_iter().chain([json!({"name": "no_schema"})]);
        let rig = setup.start(Spec::new().tools(tools).pages(2, Cursors::Plain));
        rig.client().route().region("eu").call().await.unwrap();
        assert_eq!(rig.calls("route").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn the_manifest_is_live() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().identity("thing", "4.2").instructions("Be kind."));
        let connection = rig.connection();
        let manifest = connection.manifest().await.unwrap();
        let server = manifest.server.as_ref().unwrap();
        assert_eq!((&*server.name, &*server.version), ("thing", "4.2"));
        assert_eq!(manifest.instructions.as_deref(), Some("Be kind."));
        assert_eq!(json!(manifest.tools()), json!(tools()));

        rig.set_tools(numbered(1));
        assert_eq!(connection.manifest().await.unwrap().tools().len(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_change_of_the_list_is_heard_even_after_reconnecting() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let connection = rig.connection();
        let mut changes = std::pin::pin!(connection.tool_changes());
        for session in 1..=2 {
            works(&connection).await;
            eventually("a listener", || rig.count(&Event::Listening) >= session).await;
            // A new session may count as a change by itself.
            while futures::FutureExt::now_or_never(changes.next()).is_some() {}
            rig.set_tools(tools().into_iter().chain(numbered(session)));
            rig.announce();
            changes.next().await.unwrap();
            assert_eq!(names(&connection).await.len(), tools().len() + session);
            connection.close().await;
        }
    })
    .await;
}

#[tokio::test]
async fn listening_resumes_by_itself_when_a_stateless_server_restarts() {
    each(MODERN_HTTP, async |setup| {
        let mut rig = setup.start(spec());
        let connection = rig.connected().await;
        let mut changes = std::pin::pin!(connection.tool_changes());
        eventually("a listener", || rig.count(&Event::Listening) == 1).await;
        rig.restart();
        eventually("a new listener", || rig.count(&Event::Listening) == 2).await;
        rig.announce();
        changes.next().await.unwrap();
    })
    .await;
}
