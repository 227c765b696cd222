//! What each revision of the protocol, and MCP Apps, need of a gateway.

use mcp_bindgen::{Era, Manifest, Value, json};
use mcp_bindgen_bridge::{Client, Gateway, Mount, Registry};
use test_servers::{Act, Spec, TestServer};

use crate::support::*;

const APPS: &str = "io.modelcontextprotocol/ui";

/// The result of `initialize`, and the session's id.
async fn initialize(gateway: &Served, revision: &str, token: &str) -> (Value, String) {
    let hello = request("initialize", json!({ "protocolVersion": revision }));
    let answer = post(
        &gateway.url,
        &[("authorization", &format!("Bearer {token}"))],
        hello,
    )
    .await;
    let session = answer.headers["mcp-session-id"].to_str().unwrap();
    (answer.json()["result"].take(), session.to_owned())
}

async fn ask_in(gateway: &Served, session: &str, method: &str, params: Value) -> Value {
    let headers = [("mcp-session-id", session)];
    post(&gateway.url, &headers, request(method, params))
        .await
        .json()
}

#[tokio::test]
async fn a_caller_gets_the_instructions_of_the_servers_that_it_may_use() {
    let shop = child(Spec::new().instructions("Amounts are in cents."));
    let mail = TestServer::http(Spec::new().instructions("Never send twice."));
    // The handshake may come before the servers have answered.
    let registry = Registry::new();
    for (name, server) in [("shop", stdio(&shop)), ("mail", http(&mail))] {
        registry
            .mount_in_background(Mount::new(server).name(name))
            .unwrap();
    }
    let clients = [Client::new("ann", "ann-token").tools(["shop.echo"])];
    let gateway = Gateway::new(registry.clone())
        .instructions("Be brief.")
        .token(TOKEN);
    let served = serve(gateway.clone().separator("_").clients(clients)).await;
    assert_eq!(
        initialize(&served, "2025-06-18", "ann-token").await.0["instructions"],
        "Be brief.\n\n# The server shop, whose tools start with `shop_`\n\nAmounts are in cents."
    );
    let all = served.client(Era::Modern).manifest().await.unwrap();
    for part in ["in cents", "send twice"] {
        assert_has(all.instructions.as_ref().unwrap(), part);
    }

    let mut reviewed = Manifest::default();
    reviewed.instructions = Some("Reviewed.".into());
    let locked = serve(gateway.locked([("shop", reviewed)])).await;
    let (hello, _) = initialize(&locked, "2025-06-18", TOKEN).await;
    assert!(
        hello["instructions"]
            .as_str()
            .unwrap()
            .ends_with("`shop.`\n\nReviewed.")
    );
}

#[tokio::test]
async fn an_older_client_gets_only_the_content_that_its_revision_has() {
    let link = json!({ "type": "resource_link", "uri": "report://7", "name": "Q3", "annotations": { "priority": 1 } });
    let audio = json!({ "type": "audio", "data": "AAAA", "mimeType": "audio/wav" });
    let spec = Spec::new().on("echo", [Act::result(json!({ "content": [link, audio] }))]);
    let server = TestServer::http(spec.on("write", [Act::structured(json!({ "id": 7 }))]));
    let gateway = serve(Gateway::new(over(&server).await)).await;
    let text = json!({ "type": "text", "text": "A resource\nname: Q3\nuri: report://7", "annotations": { "priority": 1 } });
    let blob = json!({ "type": "resource", "resource": { "uri": "audio:clip", "mimeType": "audio/wav", "blob": "AAAA" } });
    let as_text = json!([{ "type": "text", "text": r#"{"id":7}"# }]);
    for (revision, blocks, structure) in [
        ("2025-06-18", json!([link, audio]), json!([])),
        ("2025-03-26", json!([text, audio]), as_text.clone()),
        ("2024-11-05", json!([text, blob]), as_text.clone()),
    ] {
        let (_, session) = initialize(&gateway, revision, TOKEN).await;
        for (tool, content) in [("up.echo", blocks), ("up.write", structure)] {
            let answer = ask_in(&gateway, &session, "tools/call", json!({ "name": tool })).await;
            assert_eq!(answer["result"]["content"], content, "{revision}");
        }
    }
}

#[tokio::test]
async fn a_modern_servers_url_reaches_a_legacy_client_with_an_id() {
    let params = json!({ "mode": "url", "message": "Sign in", "url": "https://example.com/in" });
    let question = Act::Ask(json!({ "method": "elicitation/create", "params": params }));
    let server = TestServer::http(
        Spec::new()
            .era(test_servers::Era::Modern)
            .on("write", [question]),
    );
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    let (asked, mut questions) = tokio::sync::mpsc::unbounded_channel();
    let client = gateway
        .server(Era::Legacy, TOKEN)
        .on_elicitation(move |question| {
            _ = asked.send(question.as_json().clone());
            async { mcp_bindgen::Answer::Decline }
        });
    mcp_bindgen::Connection::new(client)
        .call("up.write", ())
        .await
        .unwrap();
    let question = questions.try_recv().unwrap();
    assert!(question["url"] == params["url"] && question["elicitationId"].is_string());
}

#[tokio::test]
async fn an_app_calls_its_own_servers_tools_by_their_own_names() {
    let tool = |name, ui: Value| json!({ "name": name, "inputSchema": { "type": "object" }, "_meta": { "ui": ui } });
    let view = || tool("show", json!({ "resourceUri": "ui://view" }));
    let chart = TestServer::http(Spec::new().era(test_servers::Era::Legacy).tools([
        view(),
        tool("refresh", json!({ "visibility": ["app"] })),
        tool("plan", json!({ "visibility": ["model"] })),
        listed("wipe"),
    ]));
    let map = TestServer::http(Spec::new().tools([view()]));
    let plain = TestServer::http(Spec::new().tools(["refresh", "other"].map(listed)));
    let servers = [
        ("chart", http(&chart)),
        ("map", http(&map)),
        ("plain", http(&plain)),
    ];
    let gateway = serve(Gateway::new(relaying(servers).await).hide("chart.wipe")).await;
    for era in ERAS {
        let client = gateway.client(era);
        assert!(client.capabilities().await.unwrap()["extensions"][APPS].is_object());
        client.call("refresh", ()).await.unwrap();
        assert_has(
            client.call("show", ()).await.unwrap_err(),
            "chart.show or map.show",
        );
        for name in ["plan", "wipe", "other", "fresh"] {
            assert_has(client.call(name, ()).await.unwrap_err(), "unknown tool");
        }
    }
    assert_eq!([chart.runs("refresh"), plain.runs("refresh")], [2, 0]);
    assert_eq!(
        chart.received("initialize")[0].params()["capabilities"]["extensions"][APPS],
        json!({ "mimeTypes": ["text/html;profile=mcp-app"] })
    );
}

#[tokio::test]
async fn a_session_lists_its_own_tasks_and_no_others() {
    let task = json!({ "taskId": "t1", "status": "working" });
    let mut tool = listed("slow");
    tool["execution"] = json!({ "taskSupport": "required" });
    let capabilities = json!({ "tasks": { "requests": { "tools": { "call": {} } } } });
    let spec = capable(test_servers::Era::Legacy, capabilities).tools([tool]);
    let spec = spec.on("slow", [Act::result(json!({ "task": task }))]);
    let server = TestServer::http(spec.on("tasks/get", [Act::result(task)]));
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    ask_in(
        &gateway,
        "ann",
        "tools/call",
        json!({ "name": "up.slow", "task": {} }),
    )
    .await;
    let tasks =
        async |session| ask_in(&gateway, session, "tasks/list", json!({})).await["result"].take();
    assert_eq!(
        tasks("ann").await,
        json!({ "tasks": [{ "taskId": "up:t1", "status": "working" }] })
    );
    assert_eq!(tasks("bob").await, json!({ "tasks": [] }));
    let stolen = ask_in(&gateway, "bob", "tasks/get", json!({ "taskId": "up:t1" })).await;
    assert_has(stolen, "unknown task");
}

#[tokio::test]
async fn an_update_of_a_part_of_a_resource_reaches_its_subscriber() {
    let update = |uri: &str| {
        let params = json!({ "uri": uri });
        Act::Send(json!({ "jsonrpc": "2.0", "method": "notifications/resources/updated", "params": params }).to_string())
    };
    let spec = capable(
        test_servers::Era::Legacy,
        json!({ "resources": { "subscribe": true } }),
    )
    .on("resources/subscribe", [Act::result(json!({}))])
    .on(
        "echo",
        [update("file:///notes2").then(update("file:///notes/a.md"))],
    );
    let server = child(spec);
    let gateway = serve(Gateway::new(relaying([("up", stdio(&server))]).await)).await;
    let (heard, mut updates) = tokio::sync::mpsc::unbounded_channel();
    let client = gateway
        .server(Era::Legacy, TOKEN)
        .on_notification(move |_, params| {
            params["uri"]
                .as_str()
                .inspect(|uri| _ = heard.send((*uri).to_owned()));
        });
    let client = mcp_bindgen::Connection::new(client);
    let folder = json!({ "uri": "gateway://up/file:///notes" });
    client.request("resources/subscribe", folder).await.unwrap();
    // The client's stream opens in its own time.
    let updated = async {
        while updates.is_empty() {
            client.call("up.echo", ()).await.unwrap();
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(45), updated)
        .await
        .unwrap();
    assert_eq!(
        updates.recv().await.unwrap(),
        "gateway://up/file:///notes/a.md"
    );
}
