//! Nothing of one HTTP caller, and no secret of the operator's, reaches another caller.

use mcp_bindgen::{Connection, Era, Server, Value, json};
use mcp_bindgen_bridge::{Client, Context, Gateway, Mount, Registry};
use test_servers::{Act, Spec, TestServer, eventually};

use crate::support::*;

async fn described(client: &Connection) -> Value {
    let reply = client.call("up.echo", ()).await.unwrap();
    reply.structured().unwrap().clone()
}

async fn pid(client: &Connection) -> u32 {
    described(client).await["pid"].as_u64().unwrap() as u32
}

fn describing(era: test_servers::Era) -> Spec {
    Spec::new().era(era).on("echo", [Act::Describe])
}

#[tokio::test]
async fn each_session_has_its_own_child_until_it_ends() {
    for era in UPSTREAM_ERAS {
        let server = child(describing(era));
        let gateway = Gateway::new(relaying([("up", stdio(&server))]).await);
        let gateway = serve(gateway.token(TOKEN)).await;
        let [ann, bob] = [(); 2].map(|()| gateway.client(Era::Legacy));
        let pids = [pid(&ann).await, pid(&bob).await, pid(&ann).await];
        assert!(pids[0] == pids[2] && pids[0] != pids[1], "{pids:?}");
        assert!(!pids.contains(&server.pids()[0]));

        ann.close().await;
        eventually("Ann's child to end", || !is_running(pids[0])).await;
        assert_eq!(pid(&bob).await, pids[1]);
    }
}

#[tokio::test]
async fn past_the_limit_the_oldest_session_loses_its_child() {
    let server = child(describing(test_servers::Era::Legacy));
    let gateway = Gateway::new(relaying([("up", stdio(&server))]).await);
    let gateway = serve(gateway.max_sessions(2)).await;
    for session in ["ann", "bob", "cat"] {
        let call = request("tools/call", json!({ "name": "up.echo" }));
        post(&gateway.url, &[("mcp-session-id", session)], call).await;
    }
    let pids = server.pids();
    eventually("Ann's child to end", || !is_running(pids[1])).await;
    assert!(is_running(pids[2]) && is_running(pids[3]));
}

#[tokio::test]
async fn a_request_with_no_session_has_a_child_to_itself() {
    for era in UPSTREAM_ERAS {
        let server = child(describing(era));
        let gateway = serve(Gateway::new(relaying([("up", stdio(&server))]).await)).await;
        let client = gateway.client(Era::Modern);
        let pids = [server.pids()[0], pid(&client).await, pid(&client).await];
        assert!(pids[0] != pids[1] && pids[1] != pids[2], "{pids:?}");
        eventually("both to end", || {
            !is_running(pids[1]) && !is_running(pids[2])
        })
        .await;

        // An id of its own choice gives a modern client a session.
        let with_id = async || {
            let call = json!({ "name": "up.echo", "_meta": modern_meta(json!({})) });
            let headers = [
                ("mcp-protocol-version", "2026-07-28"),
                ("mcp-method", "tools/call"),
                ("mcp-name", "up.echo"),
                ("mcp-session-id", "chosen"),
            ];
            let answer = post(&gateway.url, &headers, request("tools/call", call)).await;
            answer.json()["result"]["structuredContent"]["pid"]
                .as_u64()
                .unwrap()
        };
        assert_eq!(with_id().await, with_id().await);
    }
}

#[tokio::test]
async fn a_legacy_http_session_is_never_shared() {
    let server = TestServer::http(describing(test_servers::Era::Legacy));
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    for era in [Era::Legacy, Era::Legacy, Era::Modern, Era::Modern] {
        described(&gateway.client(era)).await;
    }
    let calls = server.calls("echo");
    let sessions = calls.iter().map(|it| it.header("mcp-session-id").unwrap());
    assert_eq!(std::collections::HashSet::<_>::from_iter(sessions).len(), 4);
}

#[tokio::test]
async fn a_stateless_servers_cookie_does_not_pass_from_one_request_to_the_next() {
    let set_cookie = async |mut response: axum::response::Response| {
        let cookie = "cart=ann".parse().unwrap();
        response.headers_mut().insert("set-cookie", cookie);
        response
    };
    let server = TestServer::http_with(describing(test_servers::Era::Modern), move |router| {
        router.layer(axum::middleware::map_response(set_cookie))
    });
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    for era in [Era::Modern, Era::Modern, Era::Legacy] {
        described(&gateway.client(era)).await;
    }
    let calls = server.calls("echo");
    let cookies = Vec::from_iter(calls.iter().map(|it| it.header("cookie")));
    assert_eq!(cookies, [None, None, Some("cart=ann")]);
}

#[tokio::test]
async fn a_server_that_the_operator_shares_runs_once() {
    let server = child(describing(test_servers::Era::Legacy));
    let registry = relaying([("up", stdio(&server).share_session(true))]).await;
    let gateway = Gateway::new(registry);
    let listed = gateway.clone().clients([Client::new("ann", TOKEN)]);
    for gateway in [serve(gateway).await, serve(listed).await] {
        for era in ERAS {
            assert_eq!([pid(&gateway.client(era)).await], *server.pids());
        }
    }
}

#[tokio::test]
async fn each_user_that_an_app_names_has_a_child_of_their_own() {
    let server = child(describing(test_servers::Era::Legacy));
    let service = Gateway::new(relaying([("up", stdio(&server))]).await).service();
    let sign_in = async |mut request: axum::extract::Request| {
        let user = request.headers()["x-user"].to_str().unwrap().to_owned();
        (request.extensions_mut()).insert(Context::new().with_user(user));
        request
    };
    let app = axum::Router::new().route_service("/mcp", service.unwrap());
    let app = app.layer(axum::middleware::map_request(sign_in));
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, app).into_future());
    let of = async |user, era| {
        pid(&Connection::new(
            Server::http(&url).header("x-user", user).era(era),
        ))
        .await
    };
    let ann = of("ann", Era::Modern).await;
    assert_eq!(of("ann", Era::Legacy).await, ann);
    assert_ne!(of("bob", Era::Modern).await, ann);
}

#[tokio::test]
async fn max_in_flight_holds_across_the_children_of_all_callers() {
    let server = child(Spec::new().on("write", [Act::Hold]));
    let gateway = Gateway::new(relaying([("up", stdio(&server).max_in_flight(1))]).await);
    let gateway = serve(gateway).await;
    let clients = [Era::Legacy, Era::Legacy, Era::Modern].map(|era| gateway.client(era));
    let calls = clients
        .each_ref()
        .map(|it| tokio::spawn(it.call("up.write", ())));
    let metrics = gateway.url.replace("/mcp", "/metrics");
    while !send("GET", &metrics, &[], String::new())
        .await
        .body
        .contains("in_flight 3")
    {}
    eventually("a call and both sessions", || {
        server.runs("write") > 0 && server.received("tools/list").len() >= 3
    })
    .await;
    assert_eq!(server.runs("write"), 1);
    server.release();
    for call in calls {
        call.await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_client_is_told_which_server_failed_and_how_but_no_address_or_stderr() {
    let last_words =
        || Act::Stderr("cannot use postgres://app:hush@db\n".into(), 1).then(Act::Exit(1));
    let dying = child(Spec::new().on("echo", [last_words()]));
    let stillborn = child(Spec::new().on_start([last_words()]));
    let refusing = child(
        Spec::new()
            .on("server/discover", [Act::error(1, "hush")])
            .on("initialize", [Act::error(1, "hush")]),
    );
    let blocked =
        TestServer::http(Spec::new().on("echo", [Act::refusal(404, &[], "no route /hush/mcp")]));
    let mut gone = TestServer::http(Spec::new());
    let registry = Registry::new();
    let servers = [
        ("dying", stdio(&dying), "connection to it failed"),
        ("stillborn", stdio(&stillborn), "could not be started"),
        ("refusing", stdio(&refusing), "could not be started"),
        (
            "absent",
            Server::stdio("/nowhere/hush"),
            "could not be started",
        ),
        ("blocked", http(&blocked), "HTTP 404"),
        ("gone", http(&gone), "or reached"),
    ];
    for (name, server, _) in &servers {
        let mount = Mount::new(server.clone().retries(0)).name(*name).relay();
        registry.mount_in_background(mount).unwrap();
    }
    registry.settled().await;
    let port = gone.port().to_string();
    gone.stop();
    let open = Gateway::new(registry);
    let listed = open.clone().clients([Client::new("ann", TOKEN)]);
    for gateway in [serve(open).await, serve(listed).await] {
        for (name, _, cause) in &servers {
            let call = gateway.client(Era::Modern).call(format!("{name}.echo"), ());
            let error = call.await.unwrap_err();
            let told = json!([error.message(), error.data()]).to_string();
            assert_eq!(error.code(), Some(-32603), "{told}");
            assert_has(&told, &format!("server `{name}`"));
            assert_has(&told, cause);
            assert!(!told.contains("hush") && !told.contains(&port), "{told}");
        }
    }
}
