//! What revision 2026-07-28 asks of a server.

use mcp_bindgen::{Answer, Connection, Era, json};
use mcp_bindgen_bridge::{Gateway, Registry};
use test_servers::{Act, Spec, TestServer};

use crate::support::*;

#[tokio::test]
async fn malformed_requests_get_the_statuses_that_it_names() {
    let server = TestServer::http(Spec::new().on("write", [Act::Error(json!({
        "code": -32021, "message": "needs more", "data": { "requiredCapabilities": { "roots": {} } },
    }))]));
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    let call = |name| json!({ "name": name });
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let cases = [
        ("no/such", json!({}), json!({}), 404, -32601),
        (
            "logging/setLevel",
            json!({ "level": "info" }),
            json!({}),
            404,
            -32601,
        ),
        ("ping", json!({}), json!({}), 404, -32601),
        ("initialize", json!({}), json!({}), 404, -32601),
        ("tools/call", call("up.echo"), json!(null), 400, -32602),
        ("tools/call", call("up.absent"), json!({}), 200, -32602),
        ("tools/call", call("up.write"), tasks, 400, -32021),
    ];
    for (method, params, capabilities, status, code) in cases {
        let answer = gateway.ask_modern(method, params, capabilities).await;
        assert_eq!(
            (answer.status, &answer.json()["error"]["code"]),
            (status, &json!(code)),
            "{method}"
        );
    }
    let future = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } });
    for (header, params, code) in [
        ("2026-07-28", json!({}), -32602),
        ("2026-07-28", future.clone(), -32020),
        ("2099-01-01", future, -32022),
    ] {
        let headers = [("mcp-protocol-version", header)];
        let answer = post(&gateway.url, &headers, request("tools/list", params)).await;
        assert_eq!(
            (answer.status, &answer.json()["error"]["code"]),
            (400, &json!(code))
        );
    }
    assert_eq!(server.runs("echo"), 0);
    assert_eq!(
        post(&gateway.url, &[], request("no/such", json!({})))
            .await
            .status,
        200
    );
}

#[tokio::test]
async fn codes_of_the_legacy_era_are_translated() {
    let page = json!({ "mode": "url", "elicitationId": "1", "url": "https://example.com/pay", "message": "Pay" });
    let refusal = Act::Error(
        json!({ "code": -32042, "message": "visit", "data": { "elicitations": [page] } }),
    );
    let acts = [refusal.clone(), refusal.clone(), refusal, Act::Normal];
    let spec = Spec::new().era(test_servers::Era::Legacy).on("write", acts);
    let server = TestServer::http(spec.on("echo", [Act::error(-32002, "gone")]));
    let gateway = serve(Gateway::new(over(&server).await)).await;
    let error = async |era, tool| gateway.client(era).call(tool, ()).await.unwrap_err();
    assert_eq!(error(Era::Legacy, "up.echo").await.code(), Some(-32002));
    assert_eq!(error(Era::Modern, "up.echo").await.code(), Some(-32602));
    assert_eq!(error(Era::Legacy, "up.write").await.code(), Some(-32042));
    let unable = error(Era::Modern, "up.write").await;
    assert_eq!(unable.code(), Some(-32603));
    assert_has(unable, "https://example.com/pay");

    let visiting = gateway
        .server(Era::Modern, TOKEN)
        .on_elicitation(|page| async move {
            assert_eq!(page.url(), Some("https://example.com/pay"));
            Answer::Accept(json!({}))
        });
    Connection::new(visiting)
        .call("up.write", ())
        .await
        .unwrap();
    assert_eq!(server.runs("write"), 4);
}

#[tokio::test]
async fn results_name_the_gateway_and_never_its_servers() {
    const KEY: &str = "io.modelcontextprotocol/serverInfo";
    let result =
        json!({ "content": [], "_meta": { KEY: { "name": "inner", "version": "9" }, "k": 1 } });
    let server = TestServer::http(Spec::new().on("echo", [Act::result(result)]));
    let gateway = serve(Gateway::new(over(&server).await).name("front").version("2")).await;
    let ours = json!({ "name": "front", "version": "2" });
    let called = gateway
        .ask_modern("tools/call", json!({ "name": "up.echo" }), json!({}))
        .await;
    assert_eq!(
        called.json()["result"]["_meta"],
        json!({ KEY: ours, "k": 1 })
    );
    let list = gateway.ask_modern("tools/list", json!({}), json!({})).await;
    assert_eq!(list.json()["result"]["_meta"][KEY], ours);
}

#[tokio::test]
async fn a_subscription_that_the_gateway_ends_is_cancelled_and_answered() {
    let service = Gateway::new(Registry::new()).service().unwrap();
    service.drain();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let app = axum::Router::new().route_service("/mcp", service);
    tokio::spawn(axum::serve(listener, app).into_future());
    let params =
        json!({ "notifications": { "promptsListChanged": true }, "_meta": modern_meta(json!({})) });
    let headers = [
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", "subscriptions/listen"),
    ];
    let events = post(&url, &headers, request("subscriptions/listen", params))
        .await
        .body;
    let events = events
        .lines()
        .filter_map(|line| line.strip_prefix("data: "));
    let events = Vec::from_iter(events.map(|it| it.parse::<mcp_bindgen::Value>().unwrap()));
    assert_eq!(
        events[0]["params"]["notifications"],
        json!({ "promptsListChanged": true })
    );
    assert_eq!(
        (&events[1]["method"], &events[1]["params"]["requestId"]),
        (&json!("notifications/cancelled"), &json!(1))
    );
    assert_eq!(events[2]["result"]["resultType"], "complete");
}

#[tokio::test]
async fn a_servers_roots_are_the_operators_and_never_a_clients() {
    const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    let asks = json!({ "resultType": "input_required", "inputRequests": { "r": { "method": "roots/list" } } });
    let rooted = TestServer::http(Spec::new().on("echo", [Act::result(asks), Act::Normal]));
    let bare = TestServer::http(Spec::new());
    let servers = [
        ("rooted", http(&rooted).roots(["file:///srv"])),
        ("bare", http(&bare)),
    ];
    let gateway = serve(Gateway::new(relaying(servers).await)).await;
    for name in ["rooted.echo", "bare.echo"] {
        let own = json!({ "r": { "roots": [{ "uri": "file:///other" }] } });
        let params = json!({ "name": name, "inputResponses": own });
        let announced =
            json!({ "roots": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
        let answer = gateway.ask_modern("tools/call", params, announced).await;
        assert_eq!(answer.json()["result"]["resultType"], "complete");
    }
    let (rooted, bare) = (rooted.calls("echo"), bare.calls("echo"));
    assert!(rooted[0].meta()[CAPABILITIES]["roots"].is_object());
    assert_eq!(
        rooted[1].params()["inputResponses"]["r"]["roots"],
        json!([{ "uri": "file:///srv" }])
    );
    assert!(!bare[0].params().to_string().contains("roots"));
}
