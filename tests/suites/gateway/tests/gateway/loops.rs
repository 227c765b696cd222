use mcp_bindgen::{Connection, Era, Value, json};
use mcp_bindgen_bridge::{Context, Gateway, Mount, Registry, Tool};
use test_servers::{Spec, TestServer, eventually};

use crate::support::*;

/// A tool called `hop` that calls `hop` on another server.
fn hop_to(next: Connection) -> Tool {
    Tool::local("hop", move |_: Value, context: Context| {
        let call = context.pass_to(next.call("hop", ()));
        async move { Ok(call.await?) }
    })
}

#[tokio::test]
async fn a_call_that_comes_back_is_stopped_with_its_path() {
    let (in_a, in_b) = (Registry::new(), Registry::new());
    let (a, b) = (
        serve(Gateway::new(in_a.clone()).name("A")).await,
        serve(Gateway::new(in_b.clone()).name("B")).await,
    );
    in_a.add(hop_to(b.client(Era::Legacy))).unwrap();
    in_b.add(hop_to(a.client(Era::Modern))).unwrap();
    let error = a.client(Era::Modern).call("hop", ()).await.unwrap_err();
    assert_eq!(
        error.message(),
        "the call has come round in a loop: A (hop) → B (hop) → A (hop)"
    );
    assert_eq!(error.data().unwrap()["callStack"][1]["gateway"], "B");
    assert_eq!(
        [in_a, in_b].map(|registry| registry.describe("").unwrap().calls()),
        [1, 1]
    );
}

#[tokio::test]
async fn a_chain_of_gateways_with_one_name_works_up_to_the_depth_limit() {
    let server = TestServer::http(Spec::new().tools([listed("hop")]));
    let mut next = Connection::new(mcp_bindgen::Server::http(server.url()));
    let mut chain = Vec::new();
    for _ in 0..3 {
        let registry = Registry::new();
        registry.add(hop_to(next)).unwrap();
        let gateway = serve(Gateway::new(registry).max_depth(2)).await;
        next = gateway.client(Era::Modern);
        chain.push(gateway);
    }
    chain[1].client(Era::Modern).call("hop", ()).await.unwrap();
    assert_eq!(
        server.calls("hop")[0].meta()["mcp-bindgen/callStack"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_has(
        next.call("hop", ()).await.unwrap_err(),
        "over the depth limit of 2",
    );
    assert_has(
        next.call("hop", ())
            .meta("mcp-bindgen/callStack", 7)
            .await
            .unwrap_err(),
        "is not a call stack",
    );
    assert_eq!(server.runs("hop"), 1);
}

#[tokio::test]
async fn a_denied_prefix_is_refused_with_the_path() {
    let server = TestServer::http(Spec::new());
    let gateway = serve(
        Gateway::new(over(&server).await)
            .name("A")
            .deny_prefix("o://up/wr"),
    )
    .await;
    let error = gateway
        .client(Era::Modern)
        .call("up.write", ())
        .await
        .unwrap_err();
    assert_eq!(
        error.message(),
        r#"calls to "up.wr" are denied: A (up.write)"#
    );
    assert_eq!(server.runs("write"), 0);
}

#[tokio::test]
async fn lists_do_not_grow_when_gateways_mount_themselves_and_each_other() {
    let (in_a, in_b) = (Registry::new(), Registry::new());
    let (a, b) = (
        serve(Gateway::new(in_a.clone())).await,
        serve(Gateway::new(in_b.clone())).await,
    );
    for (registry, name, gateway) in [(&in_a, "me", &a), (&in_a, "b", &b), (&in_b, "a", &a)] {
        registry
            .mount(Mount::new(gateway.client(Era::Modern)).name(name))
            .await
            .unwrap();
    }
    in_a.add(constant("x")).unwrap();
    in_b.add(constant("y")).unwrap();
    let came_back = ["b.a.x", "b.y", "me.b.y", "me.x", "x"];
    eventually("the lists to go round", || {
        addresses(&in_a) == came_back && in_b.tool("a.x").is_some()
    })
    .await;

    assert_eq!(names(&a.client(Era::Modern)).await, ["b.y", "x"]);
    assert_eq!(names(&b.client(Era::Modern)).await, ["a.x", "y"]);
    assert_eq!(
        a.client(Era::Modern)
            .call("b.y", json!({}))
            .await
            .unwrap()
            .text(),
        "y"
    );
    assert_has(
        a.client(Era::Modern).call("me.x", ()).await.unwrap_err(),
        "unknown tool",
    );
}
