//! What clients can see: names, filters, resources and compact mode.

use mcp_bindgen::{Era, ErrorKind, Value, json};
use mcp_bindgen_bridge::{Gateway, Registry};
use test_servers::{Act, Spec, TestServer};

use crate::support::*;

fn stocked() -> Registry {
    let registry = Registry::new();
    registry
        .add(
            constant("files.read")
                .with_category("safe")
                .with_output_schema(json!({ "type": "string" })),
        )
        .unwrap();
    for name in ["files.wipe", "filesystem.stat", "time.now"] {
        registry.add(constant(name)).unwrap();
    }
    registry
}

#[tokio::test]
async fn tools_are_exposed_by_name_group_and_category() {
    type Options = fn(Gateway) -> Gateway;
    let cases: [(Options, &[&str]); 7] = [
        (
            |gateway| gateway.expose("files"),
            &["files.read", "files.wipe"],
        ),
        (
            |gateway| gateway.expose("o://time").expose("*.stat"),
            &["filesystem.stat", "time.now"],
        ),
        (
            |gateway| gateway.expose_category("safe").expose("time.now"),
            &["files.read", "time.now"],
        ),
        (
            |gateway| gateway.expose("files").hide("*.wipe"),
            &["files.read"],
        ),
        (|gateway| gateway.expose_category("misspelt"), &[]),
        (|gateway| gateway.deny_prefix("file"), &["time.now"]),
        (
            |gateway| {
                gateway
                    .separator("__")
                    .hide("files__wipe")
                    .hide("filesystem.stat")
            },
            &["files__read", "time__now"],
        ),
    ];
    for (options, expected) in cases {
        let gateway = serve(options(Gateway::new(stocked()))).await;
        assert_eq!(names(&gateway.client(Era::Modern)).await, expected);
    }
}

#[tokio::test]
async fn a_hidden_tool_is_exactly_like_one_that_does_not_exist() {
    let without = stocked();
    without.remove("files.wipe");
    let questions = [
        ("tools/list", json!({})),
        ("resources/list", json!({})),
        (
            "resources/read",
            json!({ "uri": "schema://tools/files.wipe/input" }),
        ),
        ("tools/call", json!({ "name": "files.wipe" })),
        ("tools/call", json!({ "name": "o://files/wipe" })),
        (
            "tools/call",
            json!({ "name": "search_tools", "arguments": { "query": "wipe files" } }),
        ),
        (
            "tools/call",
            json!({ "name": "describe_tool", "arguments": { "name": "files.wipe" } }),
        ),
        (
            "tools/call",
            json!({ "name": "call_tool", "arguments": { "name": "files.wipe" } }),
        ),
    ];
    for is_compact in [false, true] {
        let hiding = serve(
            Gateway::new(stocked())
                .id("g")
                .compact(is_compact)
                .hide("files.wipe"),
        )
        .await;
        let lacking = serve(Gateway::new(without.clone()).id("g").compact(is_compact)).await;
        for (method, params) in &questions {
            assert_eq!(
                hiding.ask(method, params.clone()).await,
                lacking.ask(method, params.clone()).await
            );
        }
    }
}

#[tokio::test]
async fn names_that_a_separator_makes_equal_are_told_apart() {
    let registry = Registry::new();
    for name in ["a_b.c", "a.b_c", "a.d"] {
        registry.add(constant(name)).unwrap();
    }
    let gateway = serve(Gateway::new(registry.clone()).separator("_")).await;
    let client = gateway.client(Era::Legacy);
    let mut reached = Vec::new();
    for name in names(&client).await {
        assert!(name != "a_b_c" && !name.contains('.'));
        reached.push(client.call(name, ()).await.unwrap().text());
    }
    reached.sort();
    assert_eq!(reached, addresses(&registry));
    assert_has(
        Gateway::new(registry).separator("").service().unwrap_err(),
        "cannot be the separator",
    );
}

#[tokio::test]
async fn each_schema_is_a_resource() {
    let server = TestServer::http(Spec::new().tools([listed("odd name/é")]));
    let registry = stocked();
    registry.mount(named("up", &server)).await.unwrap();
    let gateway = serve(Gateway::new(registry).expose("files.read").expose("up")).await;
    let list = gateway.ask("resources/list", json!({})).await;
    let mut read = Vec::new();
    for uri in list["result"]["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| &resource["uri"])
    {
        let answer = gateway.ask("resources/read", json!({ "uri": uri })).await;
        let schema: Value =
            serde_json::from_str(answer["result"]["contents"][0]["text"].as_str().unwrap())
                .unwrap();
        read.push(json!([uri, schema["type"]]));
    }
    let expected = json!([
        ["schema://tools/files.read/input", "object"],
        ["schema://tools/files.read/output", "string"],
        ["schema://tools/up.odd%20name%2F%C3%A9/input", "object"],
    ]);
    assert_eq!(json!(read), expected);
    let missing = gateway
        .ask(
            "resources/read",
            json!({ "uri": "schema://tools/files.read/other" }),
        )
        .await;
    assert_eq!(missing["error"]["code"], -32002);
}

#[tokio::test]
async fn compact_mode_finds_describes_and_calls() {
    let tool = json!({ "name": "create_issue", "description": "Creates an issue", "inputSchema": { "type": "object", "required": ["title"] } });
    let acts = [
        Act::Progress(1),
        Act::tool_error("full"),
        Act::error(4711, "as sent"),
    ];
    let server = TestServer::http(
        Spec::new()
            .tools([tool.clone(), listed("other")])
            .on("create_issue", acts),
    );
    let gateway = serve(
        Gateway::new(over(&server).await)
            .compact(true)
            .separator("-"),
    )
    .await;
    let client = gateway.client(Era::Modern);
    assert_eq!(
        names(&client).await,
        [
            "search_tools",
            "describe_tool",
            "call_tool",
            "call_read_only_tool"
        ]
    );

    let found = client
        .call("search_tools", json!({ "query": "open a bug" }))
        .await
        .unwrap();
    assert_eq!(
        found.structured().unwrap()["tools"],
        json!([{ "name": "up-create_issue", "description": "Creates an issue" }])
    );
    let described = client
        .call("describe_tool", json!({ "name": "up-create_issue" }))
        .await
        .unwrap();
    assert_eq!(
        described.structured().unwrap()["inputSchema"],
        tool["inputSchema"]
    );

    let call = || {
        client.call(
            "call_tool",
            json!({ "name": "up-create_issue", "arguments": { "title": "t" } }),
        )
    };
    let (first, mut progress) = call().intent("why").with_progress();
    assert_eq!(
        first.await.unwrap().structured(),
        Some(&json!({ "title": "t" }))
    );
    assert_eq!(progress.next().await.unwrap().progress(), 1.0);
    assert_eq!(server.calls("create_issue")[0].meta()["intent"], "why");
    let failed = call().await.unwrap_err();
    assert_eq!((failed.kind(), failed.message()), (ErrorKind::Tool, "full"));
    assert_eq!(call().await.unwrap_err().code(), Some(4711));

    let flattened = client
        .call(
            "call_tool",
            json!({ "name": "up-create_issue", "title": "t" }),
        )
        .await;
    assert_has(flattened.unwrap_err(), "unknown field `title`");
}
