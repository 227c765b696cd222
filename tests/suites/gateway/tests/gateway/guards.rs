//! Who and what the HTTP side turns away.

use std::convert::Infallible;
use std::net::SocketAddr;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::{Router, middleware};
use mcp_bindgen::{Connection, Era, Server, Value, json};
use mcp_bindgen_bridge::{Context, Gateway, Registry, Tool};
use test_servers::{Spec, TestServer};
use tower_service::Service;

use crate::support::*;

fn ping() -> Value {
    request("ping", json!({}))
}

#[tokio::test]
async fn the_token_is_needed_and_never_sent_on() {
    let server = TestServer::http(Spec::new().bearer("upstream-token"));
    let registry = Registry::new();
    registry
        .mount(Server::http(server.url()).bearer("upstream-token"))
        .await
        .unwrap();
    let options = Gateway::new(registry).token(TOKEN);
    assert!(!format!("{options:?}").contains(TOKEN));
    let gateway = serve(options).await;

    for wrong in [
        "",
        "Bearer",
        "Bearer gateway-token-123",
        "Bearer gateway-token-12345",
        "Basic gateway-token-1234",
    ] {
        let answer = post(&gateway.url, &[("authorization", wrong)], ping()).await;
        assert_eq!(
            (
                answer.status,
                answer.headers["www-authenticate"].to_str().unwrap()
            ),
            (401, "Bearer")
        );
    }
    assert_eq!(
        send(
            "GET",
            &gateway.url,
            &[("mcp-session-id", "a")],
            String::new()
        )
        .await
        .status,
        401
    );
    gateway
        .client(Era::Modern)
        .call("test-server.echo", ())
        .await
        .unwrap();
    assert!(!format!("{:?}", server.events()).contains(TOKEN));
    assert_has(
        Gateway::new(Registry::new())
            .token("")
            .service()
            .unwrap_err(),
        "not empty",
    );
}

#[tokio::test]
async fn it_does_not_listen_off_loopback_without_a_token() {
    let error = Gateway::new(Registry::new())
        .bind(([0, 0, 0, 0], 0).into())
        .await
        .unwrap_err();
    assert_has(error, "is not on loopback, so the gateway needs a token");
}

/// The names here are only header values: every request goes to the gateway's loopback port.
#[tokio::test]
async fn host_and_origin_are_checked() {
    let gateway = Gateway::new(Registry::new())
        .allow_host("gw.example")
        .allow_host("one.example:81")
        .allow_origin("https://app.example/");
    let gateway = serve(gateway).await;
    let cases = [
        (
            "host",
            200,
            vec!["localhost:1", "[::1]", "GW.example:8080", "one.example:81"],
        ),
        (
            "host",
            403,
            vec![
                "other.example",
                "localhost.other.example",
                "one.example:82",
                "192.0.2.1",
                "",
            ],
        ),
        (
            "origin",
            200,
            vec!["http://localhost:3000", "https://app.example"],
        ),
        (
            "origin",
            403,
            vec![
                "null",
                "http://app.example",
                "https://app.example:8443",
                "http://127.0.0.1.other.example",
            ],
        ),
    ];
    for (header, status, values) in cases {
        for value in values {
            assert_eq!(
                post(&gateway.url, &[(header, value)], ping()).await.status,
                status,
                "{header}: {value}"
            );
        }
    }
    assert_has(
        Gateway::new(Registry::new())
            .allow_host("https://gw.example")
            .service()
            .unwrap_err(),
        "is not a host",
    );
    assert_has(
        Gateway::new(Registry::new())
            .allow_origin("app.example")
            .service()
            .unwrap_err(),
        "is not an origin",
    );
}

#[tokio::test]
async fn bad_messages_get_an_error_that_names_the_cause() {
    let gateway = serve(Gateway::new(Registry::new()).max_body_bytes(1000)).await;
    let future = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } });
    let cases = [
        ("{".to_owned(), 400, "not JSON"),
        ("[".repeat(500), 400, "not JSON"),
        (json!([ping()]).to_string(), 400, "not a batch"),
        (json!({ "id": 1 }).to_string(), 400, "names no method"),
        (
            json!({ "id": null, "method": "ping" }).to_string(),
            400,
            "an id must be",
        ),
        (
            request("ping", json!([])).to_string(),
            400,
            "`params` must be an object",
        ),
        (
            request("ping", future).to_string(),
            400,
            "unsupported protocol version",
        ),
        (
            request("ping", json!({ "pad": "x".repeat(1000) })).to_string(),
            413,
            "limit of 1000 bytes",
        ),
        (
            request("no/such", json!({})).to_string(),
            200,
            "unknown method",
        ),
        (
            request("tools/list", json!({ "cursor": "x" })).to_string(),
            200,
            "unknown cursor",
        ),
        (
            request("tools/call", json!({})).to_string(),
            200,
            "`name` must be a string",
        ),
        (
            request("tools/call", json!({ "name": "a", "arguments": 1 })).to_string(),
            200,
            "`arguments` must be an object",
        ),
    ];
    for (body, status, cause) in cases {
        let answer = post(&gateway.url, &[], &body).await;
        assert_eq!(answer.status, status, "{body}");
        assert_has(&answer.json()["error"]["message"], cause);
    }
    assert_eq!(
        post(&gateway.url, &[("content-type", "text/plain")], ping())
            .await
            .status,
        415
    );
    for method in ["GET", "DELETE"] {
        assert_eq!(
            send(method, &gateway.url, &[], String::new()).await.status,
            405
        );
    }
}

#[tokio::test]
async fn as_a_service_it_limits_an_endless_body_and_refuses_an_unvouched_stranger() {
    let mut service = Gateway::new(Registry::new())
        .max_body_bytes(1000)
        .service()
        .unwrap();
    let to_gateway = || {
        Request::post("/")
            .header("host", "localhost")
            .header("content-type", "application/json")
    };
    let endless = Body::from_stream(futures::stream::repeat(Ok::<_, Infallible>("    ")));
    assert_eq!(
        service
            .call(to_gateway().body(endless).unwrap())
            .await
            .unwrap()
            .status(),
        413
    );

    let stranger = || to_gateway().extension(ConnectInfo(SocketAddr::from(([192, 0, 2, 1], 1))));
    for (request, status) in [
        (stranger(), 401),
        (stranger().extension(Context::new()), 200),
    ] {
        assert_eq!(
            service
                .call(request.body(ping().to_string()).unwrap())
                .await
                .unwrap()
                .status(),
            status
        );
    }
}

#[tokio::test]
async fn in_an_app_of_ones_own_the_middleware_names_the_user() {
    let registry = Registry::new();
    registry
        .add(Tool::local(
            "whoami",
            |_: Value, context: Context| async move { Ok(context.user().map(str::to_owned)) },
        ))
        .unwrap();
    let sign_in = |mut request: Request| async {
        let user = request.headers()["x-user"].to_str().unwrap().to_owned();
        request
            .extensions_mut()
            .insert(Context::new().with_user(user));
        request
    };
    let app = Router::new().route_service("/api/tools", Gateway::new(registry).service().unwrap());
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/api/tools", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, app.layer(middleware::map_request(sign_in))).into_future());
    for era in ERAS {
        let client = Connection::new(Server::http(&url).era(era).header("x-user", "u7"));
        assert_eq!(client.call("whoami", ()).await.unwrap().text(), "u7");
    }
}
