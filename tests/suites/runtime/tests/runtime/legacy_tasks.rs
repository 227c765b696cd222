//! Tasks as revision 2025-11-25 has them.

use mcp_bindgen::{ErrorKind, Value, json};
use test_servers::{Act, Spec, eventually};

use crate::support::*;

fn task(status: &str) -> Value {
    json!({"taskId": "t1", "status": status, "statusMessage": "as scripted", "pollInterval": 10})
}

/// Its `measure` runs only as a task, which goes through these states.
fn with_task(states: &[&str]) -> Spec {
    let capabilities = json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}});
    let greeting = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities});
    let mut tools = tools();
    for tool in tools.iter_mut().filter(|tool| tool["name"] == "measure") {
        tool["execution"] = json!({"taskSupport": "required"});
    }
    Spec::new()
        .tools(tools)
        .on("initialize", [Act::result(greeting)])
        .on("measure", [Act::result(json!({"task": task("working")}))])
        .on("tasks/get", states.iter().map(|it| Act::result(task(it))))
}

#[tokio::test]
async fn a_tool_that_needs_a_task_is_called_as_one_and_no_other_is() {
    each(
        &pairs(LEGACY, &["completed", "input_required"]),
        async |(setup, last)| {
            let result = Act::structured(json!({"count": 3, "ratio": 0.5}));
            let rig = setup.start(with_task(&["working", last]).on("tasks/result", [result]));
            let client = rig.client();
            assert_eq!(client.measure().call().await.unwrap().count, 3);
            client.write().call().await.unwrap();
            assert_eq!(rig.calls("measure")[0].params()["task"], json!({}));
            assert_eq!(rig.calls("write")[0].params().get("task"), None);
            assert_eq!(rig.received("tasks/result")[0].params()["taskId"], "t1");
            assert!(rig.received("tasks/cancel").is_empty());
        },
    )
    .await;
}

#[tokio::test]
async fn a_task_that_fails_or_is_cancelled_says_why() {
    each(
        &pairs(LEGACY, &["failed", "cancelled"]),
        async |(setup, last)| {
            let rig = setup.start(with_task(&[last]));
            let outcome = rig.client().measure().call().await;
            assert!(fails(outcome, ErrorKind::Protocol, &[last, "as scripted"]).may_have_run());
        },
    )
    .await;
}

#[tokio::test]
async fn a_task_whose_call_is_dropped_is_cancelled() {
    each(LEGACY, async |setup| {
        let rig = setup.start(with_task(&["working"]));
        let client = rig.client();
        let call = tokio::spawn(client.measure().call());
        eventually("a poll", || !rig.received("tasks/get").is_empty()).await;
        call.abort();
        eventually("a cancellation", || rig.received("tasks/cancel").len() == 1).await;
        assert_eq!(rig.received("tasks/cancel")[0].params()["taskId"], "t1");
    })
    .await;
}
