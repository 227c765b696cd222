//! A server's resources, prompts and completions, through the gateway.

use std::time::Duration;

use mcp_bindgen::{Connection, Era, Value, json};
use mcp_bindgen_bridge::{Client, Gateway, Mount};
use test_servers::{Act, Spec, TestServer, eventually};
use tokio::sync::mpsc;

use crate::support::*;

/// Lists `uri`, has a template and a prompt, and answers every read with `text`.
fn library(era: test_servers::Era, uri: &str, text: &str) -> Spec {
    let capabilities =
        json!({ "resources": { "subscribe": true }, "prompts": {}, "completions": {} });
    let links = json!({ "content": [
        { "type": "resource_link", "uri": "report://7", "name": "report" },
        { "type": "resource_link", "uri": "https://example.com/7", "name": "page" },
    ] });
    let mut chart = listed("chart");
    chart["_meta"] = json!({ "ui": { "resourceUri": "ui://chart/view.html" } });
    let greeting = json!({ "role": "user", "content": { "type": "resource", "resource": { "uri": uri, "text": text } } });
    let results = [
        (
            "resources/list",
            json!({ "resources": [{ "uri": uri, "name": "a", "x-vendor": 1 }] }),
        ),
        (
            "resources/templates/list",
            json!({ "resourceTemplates": [{ "uriTemplate": "note://{id}", "name": "n" }] }),
        ),
        (
            "resources/read",
            json!({ "contents": [{ "uri": uri, "text": text }] }),
        ),
        (
            "prompts/list",
            json!({ "prompts": [{ "name": "greet", "arguments": [{ "name": "who" }] }] }),
        ),
        ("prompts/get", json!({ "messages": [greeting] })),
        (
            "completion/complete",
            json!({ "completion": { "values": [text] } }),
        ),
        ("link", links),
    ];
    let spec = capable(era, capabilities).tools([listed("link"), chart]);
    results.into_iter().fold(spec, |spec, (name, result)| {
        spec.on(name, [Act::result(result)])
    })
}

async fn result(client: &Connection, method: &'static str, params: Value) -> Value {
    json!(client.request(method, params).await.unwrap())
}

async fn read(client: &Connection, uri: &Value) -> Value {
    result(client, "resources/read", json!({ "uri": uri })).await["contents"][0]["text"].clone()
}

fn last_read(server: &TestServer) -> Value {
    server.received("resources/read").pop().unwrap().params()["uri"].clone()
}

#[tokio::test]
async fn one_servers_uris_pass_unchanged_in_every_pair_of_eras() {
    for upstream_era in UPSTREAM_ERAS {
        let server = TestServer::http(library(upstream_era, "file:///a", "A"));
        let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await).id("g")).await;
        for era in ERAS {
            let client = gateway.client(era);
            let via = json!({ "mcp-bindgen/via": ["g"] });
            let listed = json!({ "uri": "file:///a", "name": "a", "x-vendor": 1, "_meta": via });
            assert_eq!(json!(client.resources().await.unwrap()[0]), listed);
            assert_eq!(
                client.resource_templates().await.unwrap()[0].uri_template(),
                "note://{id}"
            );
            let links = json!(client.call("up.link", ()).await.unwrap());
            assert_eq!(links["content"][0]["uri"], "report://7");
            for uri in [
                "file:///a",
                "note://3",
                "report://7",
                "ui://chart/view.html",
            ] {
                assert_eq!(read(&client, &uri.into()).await, "A");
                assert_eq!(last_read(&server), uri);
            }

            assert_eq!(client.prompts().await.unwrap()[0].name(), "up.greet");
            let params = json!({ "name": "up.greet", "arguments": { "who": "me" } });
            let prompt = result(&client, "prompts/get", params).await;
            assert_eq!(prompt["messages"][0]["content"]["resource"]["text"], "A");
            let sent = server.received("prompts/get").pop().unwrap();
            assert_eq!(
                (&sent.params()["name"], sent.arguments()),
                (&json!("greet"), &json!({ "who": "me" }))
            );
            let params = json!({ "ref": { "type": "ref/prompt", "name": "up.greet" }, "argument": { "name": "who", "value": "" } });
            assert_eq!(
                result(&client, "completion/complete", params).await["completion"]["values"],
                json!(["A"])
            );
            assert_eq!(
                server
                    .received("completion/complete")
                    .pop()
                    .unwrap()
                    .params()["ref"]["name"],
                "greet"
            );
            assert_eq!(
                client.prompt("greet", ()).await.unwrap_err().code(),
                Some(-32602)
            );
        }
    }
}

#[tokio::test]
async fn uris_that_two_servers_share_lead_each_to_its_own_on_any_replica() {
    let servers = ["a", "b"]
        .map(|it| TestServer::http(library(test_servers::Era::Legacy, "file:///same", it)));
    let start = async || {
        serve(Gateway::new(
            relaying([("a", http(&servers[0])), ("b", http(&servers[1]))]).await,
        ))
        .await
    };
    let (first, second) = (start().await, start().await);
    let (client, replica) = (first.client(Era::Modern), second.client(Era::Legacy));
    let (resources, templates) = (
        client.resources().await.unwrap(),
        client.resource_templates().await.unwrap(),
    );
    let tools = client.tools().await.unwrap();
    for (index, name) in ["a", "b"].into_iter().enumerate() {
        let links = json!(client.call(format!("{name}.link"), ()).await.unwrap());
        let ui = &tools[2 * index].as_json()["_meta"]["ui"]["resourceUri"];
        assert!(ui.as_str().unwrap().starts_with("ui://"));
        assert_eq!(links["content"][1]["uri"], "https://example.com/7");
        let cases = [
            (json!(resources[index].uri()), "file:///same"),
            (
                json!(templates[index].uri_template().replace("{id}", "3")),
                "note://3",
            ),
            (links["content"][0]["uri"].clone(), "report://7"),
            (ui.clone(), "ui://chart/view.html"),
        ];
        for (given, own) in cases {
            assert_eq!(read(&replica, &given).await, name);
            assert_eq!(last_read(&servers[index]), own);
        }
        if index == 0 {
            assert_eq!(read(&client, &links["content"][1]["uri"]).await, "a");
        }
        let contents = result(
            &client,
            "resources/read",
            json!({ "uri": resources[index].uri() }),
        )
        .await;
        assert_eq!(contents["contents"][0]["uri"], resources[index].uri());
        let reference = json!({ "type": "ref/resource", "uri": templates[index].uri_template() });
        let params = json!({ "ref": reference, "argument": { "name": "id", "value": "" } });
        assert_eq!(
            result(&client, "completion/complete", params).await["completion"]["values"][0],
            name
        );
    }
    let ambiguous = client.read_resource("file:///same").await.unwrap_err();
    assert_has(
        ambiguous,
        "gateway://a/file:///same or gateway://b/file:///same",
    );
    assert_eq!(
        replica.read_resource("other://1").await.unwrap_err().code(),
        Some(-32002)
    );
    assert_eq!(
        client.read_resource("other://1").await.unwrap_err().code(),
        Some(-32602)
    );
}

#[tokio::test]
async fn of_a_server_that_is_partly_exposed_only_what_its_tools_point_at_can_be_read() {
    let server = TestServer::http(library(test_servers::Era::Legacy, "file:///a", "A"));
    let registry = relaying([("up", http(&server))]).await;
    let gateway = serve(
        Gateway::new(registry.clone())
            .expose("up.link")
            .expose("up.chart"),
    )
    .await;
    let client = gateway.client(Era::Modern);
    assert!(
        client
            .resources()
            .await
            .unwrap()
            .iter()
            .all(|it| it.uri().starts_with("schema://"))
    );
    assert!(client.prompts().await.unwrap().is_empty());
    for uri in [
        "file:///a",
        "gateway://up/file:///a",
        "report://7",
        "gateway://up/report://7",
    ] {
        assert_has(
            client.read_resource(uri).await.unwrap_err(),
            "unknown resource",
        );
    }
    assert_eq!(read(&client, &json!("ui://chart/view.html")).await, "A");
    let links = json!(client.call("up.link", ()).await.unwrap());
    assert_eq!(read(&client, &links["content"][0]["uri"]).await, "A");

    let hiding = serve(Gateway::new(registry).hide("up")).await;
    for uri in [
        "file:///a",
        "gateway://up/file:///a",
        "ui://chart/view.html",
    ] {
        assert_has(
            hiding
                .client(Era::Modern)
                .read_resource(uri)
                .await
                .unwrap_err(),
            "unknown resource",
        );
    }
    assert_eq!(server.received("resources/read").len(), 2);
}

#[tokio::test]
async fn a_server_that_never_lists_its_resources_holds_up_no_other() {
    let good = TestServer::http(library(test_servers::Era::Legacy, "file:///a", "A"));
    let stuck = TestServer::http(
        library(test_servers::Era::Legacy, "file:///b", "B").on("resources/list", [Act::Hang]),
    );
    let silent = TestServer::http(Spec::new().on("tools/list", [Act::Hang]));
    let registry = relaying([("good", http(&good)), ("stuck", http(&stuck))]).await;
    registry
        .mount_in_background(Mount::new(http(&silent)).name("silent"))
        .unwrap();
    let patient = serve(Gateway::new(registry.clone()).start_wait(Duration::from_secs(3600))).await;
    let client = patient.client(Era::Legacy);
    assert_eq!(read(&client, &json!("file:///a")).await, "A");
    client.call("good.link", ()).await.unwrap();
    client.prompt("good.greet", ()).await.unwrap();
    assert_has(
        client.call("good.absent", ()).await.unwrap_err(),
        "unknown tool",
    );

    let started = serve(Gateway::new(registry).start_wait(Duration::ZERO)).await;
    assert_eq!(
        started.client(Era::Legacy).resources().await.unwrap()[0].uri(),
        "file:///a"
    );
}

#[tokio::test]
async fn an_update_reaches_a_subscriber_until_it_unsubscribes() {
    let params = json!({ "uri": "file:///a" });
    let update =
        json!({ "jsonrpc": "2.0", "method": "notifications/resources/updated", "params": params });
    let spec = library(test_servers::Era::Legacy, "file:///a", "A")
        .on("link", [Act::Send(update.to_string())]);
    let done = [Act::result(json!({}))];
    let server = child(
        spec.on("resources/subscribe", done.clone())
            .on("resources/unsubscribe", done),
    );
    let gateway = Gateway::new(relaying([("up", stdio(&server))]).await);
    let gateway = serve(gateway.clients([Client::new("ann", TOKEN)])).await;
    for (round, era) in ERAS.into_iter().enumerate() {
        let (heard, mut updates) = mpsc::unbounded_channel();
        let listener = move |method: &str, params: &Value| {
            if method == "notifications/resources/updated" {
                _ = heard.send(params["uri"].clone());
            }
        };
        let client = Connection::new(gateway.server(era, TOKEN).on_notification(listener));
        let filter = json!({ "notifications": { "resourceSubscriptions": ["file:///a"] } });
        let subscribing = tokio::spawn(match era {
            Era::Modern => client.request("subscriptions/listen", filter),
            _ => client.request("resources/subscribe", &params),
        });
        // The client's stream opens in its own time.
        let updated = async {
            while updates.is_empty() {
                client.call("up.link", ()).await.unwrap();
            }
        };
        tokio::time::timeout(Duration::from_secs(45), updated)
            .await
            .unwrap();
        assert_eq!(updates.recv().await.unwrap(), "file:///a");
        subscribing.abort();
        if era == Era::Legacy {
            client
                .request("resources/unsubscribe", &params)
                .await
                .unwrap();
        }
        eventually("the server to be told", || {
            server.received("resources/unsubscribe").len() > round
        })
        .await;
    }
}

#[tokio::test]
async fn what_a_reload_takes_from_a_client_takes_its_links_and_its_child_with_it() {
    let spec = library(test_servers::Era::Legacy, "file:///a", "A");
    let server = child(spec.on("resources/subscribe", [Act::result(json!({}))]));
    let registry = relaying([("up", stdio(&server))]).await;
    let with = |ann: Client| Gateway::new(registry.clone()).clients([ann]);
    let ann = || Client::new("ann", TOKEN);
    let gateway = with(ann());
    let reloader = gateway.reloader();
    let gateway = serve(gateway).await;
    let client = gateway.client(Era::Legacy);
    client.call("up.link", ()).await.unwrap();
    result(
        &client,
        "resources/subscribe",
        json!({ "uri": "report://7" }),
    )
    .await;

    reloader.reload(with(ann().tools(["up.link"]))).unwrap();
    assert_eq!(read(&client, &json!("report://7")).await, "A");
    for narrowed in [ann().tools(["other.*"]), ann().servers(["other"])] {
        reloader.reload(with(narrowed)).unwrap();
        for uri in ["report://7", "gateway://up/report://7"] {
            assert_has(
                client.read_resource(uri).await.unwrap_err(),
                "unknown resource",
            );
        }
    }
    let own = server.pids()[1];
    eventually("the client's child to end", || !is_running(own)).await;
}
