//! What goes through the gateway, in either direction.

use std::time::Duration;

use mcp_bindgen::{Connection, Era, ErrorKind, Progress, Server, State, Value, json};
use mcp_bindgen_bridge::{Gateway, Mount, Registry};
use test_servers::{Act, Spec, TestServer, eventually};

use crate::support::*;

#[tokio::test]
async fn tools_are_listed_whole_under_the_gateways_identity() {
    let tool = json!({ "name": "a", "inputSchema": { "type": "object" }, "x-vendor": [1], "_meta": { "k": "v" } });
    let server = TestServer::http(Spec::new().tools([tool.clone()]));
    let gateway = serve(
        Gateway::new(over(&server).await)
            .name("front")
            .version("2.0")
            .id("g1")
            .instructions("Hello"),
    )
    .await;
    let mut expected = tool;
    expected["name"] = "up.a".into();
    expected["_meta"]["mcp-bindgen/via"] = json!(["g1"]);
    for era in ERAS {
        let manifest = gateway.client(era).manifest().await.unwrap();
        assert_eq!(json!(manifest.tools()), json!([expected]));
        assert_eq!(
            json!(manifest.server),
            json!({ "name": "front", "version": "2.0" })
        );
        assert_eq!(manifest.instructions.as_deref(), Some("Hello"));
    }
    let client = Connection::new(Server::http(&gateway.url));
    client.tools().await.unwrap();
    assert_eq!(client.era(), Some(Era::Modern));
}

#[tokio::test]
async fn results_errors_progress_and_meta_pass_in_every_pair_of_eras() {
    let result = json!({
        "content": [{ "type": "hologram", "depth": 3 }, { "type": "text", "text": "a\nb", "annotations": { "priority": 0.5 } }],
        "structuredContent": { "big": u64::MAX, "real": 7.0 }, "_meta": { "k": 1 }, "x-vendor": true,
    });
    let failure = json!({ "content": [{ "type": "text", "text": "no" }], "structuredContent": { "why": 1 }, "isError": true });
    for upstream_era in [test_servers::Era::Modern, test_servers::Era::Legacy] {
        let spec = Spec::new()
            .era(upstream_era)
            .tools(["odd", "fails", "errs", "steps"].map(listed));
        let spec = spec
            .on("odd", [Act::Raw(format!("{result:#}"))])
            .on("fails", [Act::result(failure.clone())]);
        let spec = spec.on(
            "errs",
            [Act::Error(
                json!({ "code": 4711, "message": "as sent", "data": [1] }),
            )],
        );
        let server = TestServer::http(spec.on("steps", [Act::Progress(3)]));
        let gateway = serve(Gateway::new(over(&server).await)).await;
        for era in ERAS {
            let client = gateway.client(era);
            let in_era = |mut result: Value| {
                if era == Era::Modern {
                    result["resultType"] = "complete".into();
                }
                result
            };
            // With progress it comes as an event, in which a line break would cut it.
            assert_eq!(
                json!(client.call("up.odd", ()).on_progress(drop).await.unwrap()),
                in_era(result.clone())
            );
            assert_eq!(
                json!(client.call("up.fails", ()).await.unwrap_err().reply()),
                in_era(failure.clone())
            );
            let error = client.call("up.errs", ()).await.unwrap_err();
            assert_eq!(
                (error.code(), error.message(), error.data()),
                (Some(4711), "as sent", Some(&json!([1])))
            );

            let arguments = json!({ "id": u64::MAX, "none": null, "list": [], "real": 7.0 });
            let (call, mut progress) = client
                .call("up.steps", &arguments)
                .intent("why")
                .meta("traceparent", "00-1")
                .with_progress();
            assert_eq!(call.await.unwrap().structured(), Some(&arguments));
            for step in 1..=3 {
                assert_eq!(
                    progress.next().await,
                    Some(Progress::new(
                        step.into(),
                        Some(3.0),
                        Some(format!("step {step}"))
                    ))
                );
            }
            let call = server.calls("steps").pop().unwrap();
            assert_eq!(
                (&call.meta()["intent"], &call.meta()["traceparent"]),
                (&json!("why"), &json!("00-1"))
            );
            assert_eq!(
                call.header("authorization"),
                None,
                "the caller's token stays here"
            );
        }
    }
}

#[tokio::test]
async fn a_cancellation_reaches_the_server_in_both_eras() {
    for era in ERAS {
        let server = TestServer::http(Spec::new().on("write", [Act::Hang]));
        let gateway = serve(Gateway::new(over(&server).await)).await;
        let client = gateway.client(era);
        tokio::select! {
            outcome = client.call("up.write", ()) => panic!("{outcome:?}"),
            () = eventually("the call", || server.runs("write") == 1) => {}
        }
        eventually("its cancellation", || server.cancellations("write") == 1).await;
    }
}

#[tokio::test]
async fn a_legacy_client_cancels_only_its_own_request() {
    let server = TestServer::http(Spec::new().on("write", [Act::Hold]));
    let gateway = serve(Gateway::new(over(&server).await)).await;
    let label = async || {
        let opened = post(
            &gateway.url,
            &[],
            request("initialize", json!({ "protocolVersion": "2025-06-18" })),
        )
        .await;
        assert_eq!(opened.json()["result"]["protocolVersion"], "2025-06-18");
        opened.headers["mcp-session-id"]
            .to_str()
            .unwrap()
            .to_owned()
    };
    let (first, second) = (label().await, label().await);
    let send = async |label: &str, message| {
        post(&gateway.url, &[("mcp-session-id", label)], message).await
    };
    let call = request("tools/call", json!({ "name": "up.write" }));
    let cancel_the_first = async {
        eventually("both calls", || server.runs("write") == 2).await;
        let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
        assert_eq!(send(&first, cancel).await.status, 202);
        eventually("a cancellation", || server.cancellations("write") == 1).await;
        server.release();
    };
    let (cancelled, finished, ()) = tokio::join!(
        send(&first, call.clone()),
        send(&second, call.clone()),
        cancel_the_first
    );
    assert_eq!(cancelled.body, "");
    assert_eq!(finished.json()["result"]["structuredContent"], json!({}));
}

#[tokio::test]
async fn what_a_strict_client_would_refuse_is_mended() {
    let tools = [
        json!({ "name": "bare", "description": null }),
        json!({ "name": "loose", "inputSchema": { "properties": { "a": true }, "required": null }, "outputSchema": { "type": "array" } }),
    ];
    let server = TestServer::http(
        Spec::new()
            .tools(tools)
            .on("loose", [Act::structured(json!([1, 2]))]),
    );
    let gateway = serve(Gateway::new(over(&server).await)).await;
    for era in ERAS {
        let client = gateway.client(era);
        let tools = client.tools().await.unwrap();
        assert_eq!(tools[0].input_schema(), Some(&json!({ "type": "object" })));
        assert!(!tools[0].as_json().contains_key("description"));
        assert_eq!(
            tools[1].input_schema(),
            Some(&json!({ "type": "object", "properties": { "a": {} } }))
        );
        assert_eq!(tools[1].output_schema().is_some(), era == Era::Modern);
        let reply = client.call("up.loose", ()).await.unwrap();
        assert_eq!(
            (
                reply.json::<Vec<u8>>().unwrap(),
                reply.structured().is_some()
            ),
            (vec![1, 2], era == Era::Modern)
        );
    }
}

#[tokio::test]
async fn header_arguments_are_checked_and_sent_on() {
    let schema = json!({ "type": "object", "properties": { "region": { "type": "string", "x-mcp-header": "Region" } } });
    let server =
        TestServer::http(Spec::new().tools([json!({ "name": "go", "inputSchema": schema })]));
    let gateway = serve(Gateway::new(over(&server).await)).await;
    for region in ["eu", "Zürich"] {
        gateway
            .client(Era::Modern)
            .call("up.go", json!({ "region": region }))
            .await
            .unwrap();
    }
    assert_eq!(server.calls("go")[0].header("mcp-param-region"), Some("eu"));

    let meta = modern_meta(json!({}));
    let call = request(
        "tools/call",
        json!({ "name": "up.go", "arguments": { "region": "eu" }, "_meta": meta }),
    );
    let right = [
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", "tools/call"),
        ("mcp-name", "up.go"),
        ("mcp-param-region", "eu"),
    ];
    assert_eq!(post(&gateway.url, &right, &call).await.status, 200);
    for index in 0..right.len() {
        let mut wrong = right;
        wrong[index].1 = "other";
        let answer = post(&gateway.url, &wrong, &call).await;
        assert_eq!(
            (answer.status, &answer.json()["error"]["code"]),
            (400, &json!(-32020)),
            "{wrong:?}"
        );
    }
    assert_eq!(server.runs("go"), 3);
}

#[tokio::test]
async fn an_intent_can_be_required() {
    let server = TestServer::http(Spec::new());
    let gateway = serve(Gateway::new(over(&server).await).require_intent(true)).await;
    let client = gateway.client(Era::Modern);
    for call in [
        client.call("up.echo", ()),
        client.call("up.echo", ()).intent(" "),
        client.call("up.echo", ()).meta("intent", 1),
    ] {
        assert_has(call.await.unwrap_err(), "needs `_meta.intent`");
    }
    client.call("up.echo", ()).intent("a test").await.unwrap();
    assert_eq!(server.runs("echo"), 1);
}

#[tokio::test]
async fn servers_that_are_down_or_stuck_leave_the_others_working() {
    let (good, mut dying, mut dead) = (
        TestServer::http(Spec::new()),
        TestServer::http(Spec::new()),
        TestServer::http(Spec::new()),
    );
    let stuck = TestServer::http(Spec::new().on("tools/list", [Act::Hang]));
    dead.stop();
    let registry = over(&good).await;
    registry
        .mount(named("dying", &dying).retries(0))
        .await
        .unwrap();
    registry.mount_in_background(named("dead", &dead)).unwrap();
    registry
        .mount_in_background(named("stuck", &stuck))
        .unwrap();
    eventually("a failure", || {
        registry.describe("dead").unwrap().state() == State::Failed
    })
    .await;
    dying.stop();

    let gateway =
        serve(Gateway::new(registry.clone()).start_wait(Duration::from_millis(100))).await;
    let client = gateway.client(Era::Modern);
    assert_eq!(
        names(&client).await,
        ["dying.echo", "dying.write", "up.echo", "up.write"]
    );
    assert_eq!(registry.describe("stuck").unwrap().state(), State::Starting);
    for tool in ["dying.echo", "dead.echo"] {
        let error = client.call(tool, ()).await.unwrap_err();
        assert_eq!(
            (error.kind(), &error.data().unwrap()["tool"]),
            (ErrorKind::Protocol, &json!(tool))
        );
    }
    client.call("up.echo", ()).await.unwrap();
}

#[tokio::test]
async fn a_first_list_waits_for_a_slow_start() {
    let server = TestServer::http(Spec::new().on("tools/list", [Act::Sleep(300)]));
    let registry = Registry::new();
    registry.mount_in_background(named("up", &server)).unwrap();
    let gateway = serve(Gateway::new(registry).start_wait(Duration::MAX)).await;
    assert_eq!(
        names(&gateway.client(Era::Legacy)).await,
        ["up.echo", "up.write"]
    );
}

#[tokio::test]
async fn clients_of_both_eras_hear_of_changes() {
    for era in ERAS {
        let (inner, outer) = (Registry::new(), Registry::new());
        let gateway = serve(Gateway::new(inner.clone())).await;
        outer
            .mount(Mount::new(gateway.client(era)).name("gw"))
            .await
            .unwrap();
        // The first two could be picked up by the listings that follow a new session.
        for name in ["a", "b", "c"] {
            inner.add(constant(name)).unwrap();
            eventually("the new tool", || {
                outer.tool(&format!("gw.{name}")).is_some()
            })
            .await;
        }
    }
}

#[tokio::test]
async fn shutdown_waits_for_calls_and_not_for_subscriptions() {
    let server = TestServer::http(Spec::new().on("write", [Act::Hold]));
    let gateway =
        serve(Gateway::new(over(&server).await).drain_timeout(Duration::from_secs(3600))).await;
    let followers = Registry::new();
    for (name, era) in ["a", "b"].into_iter().zip(ERAS) {
        followers
            .mount(Mount::new(gateway.client(era)).name(name).share_url())
            .await
            .unwrap();
    }
    let call = tokio::spawn(gateway.client(Era::Modern).call("up.write", ()));
    eventually("the call", || server.runs("write") == 1).await;
    drop(gateway.stop);
    let address = gateway.url.split('/').nth(2).unwrap();
    eventually("the port to close", || {
        std::net::TcpStream::connect(address).is_err()
    })
    .await;
    assert!(!gateway.task.is_finished());
    server.release();
    call.await.unwrap().unwrap();
    eventually("the gateway to end", || gateway.task.is_finished()).await;
}
