//! Secrets that are easy to mask only in part, or not at all.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use futures::future::{join_all, ok};
use mcp_bindgen::{Connection, ErrorKind, Server, Value, json};
use test_servers::{Act, TestServer};
use tokio::sync::Barrier;

use crate::support::*;

const TOKEN: &str = "acme-corp.s3cr3t-0123456789";

#[tokio::test]
async fn a_token_that_contains_another_secret_is_masked_whole() {
    let rig = HTTP[0].start(spec().on("write", [Act::tool_error(&format!("bad token {TOKEN}"))]));
    let server = rig.server().header("X-Tenant", "acme-corp").bearer(TOKEN);
    let error = write(&Connection::new(server)).await.unwrap_err();
    assert!(!error.to_string().contains("s3cr3t"), "{error}");
}

#[tokio::test]
async fn a_secret_is_masked_as_a_key() {
    let failure = json!({"code": 1, "message": "refused", "data": {TOKEN: "expired"}});
    let rig = HTTP[0].start(spec().on("write", [Act::Error(failure)]));
    let connection = Connection::new(rig.server().bearer(TOKEN));
    let error = serde_json::to_string(&write(&connection).await.unwrap_err()).unwrap();
    assert!(!error.contains("s3cr3t"), "{error}");
}

/// Longer than an error quotes of a refusal, as a JWT is.
fn long_token(number: usize) -> String {
    format!("s3cr3t-{number}-{}", "x".repeat(400))
}

/// Answers each call, once `calls` of them are in flight, with its own `Authorization`.
fn echoing(calls: usize, status: StatusCode) -> TestServer {
    let all_arrived = Arc::new(Barrier::new(calls));
    let echo = move |request: Request, next: Next| {
        let all_arrived = Arc::clone(&all_arrived);
        async move {
            if request
                .headers()
                .get("mcp-name")
                .is_none_or(|it| it != "write")
            {
                return next.run(request).await;
            }
            let (head, body) = request.into_parts();
            let text = format!("bad {}", head.headers["authorization"].to_str().unwrap());
            let body = to_bytes(body, usize::MAX).await.unwrap();
            let id = serde_json::from_slice::<Value>(&body).unwrap()["id"].take();
            all_arrived.wait().await;
            let error = json!({"jsonrpc": "2.0", "id": id, "error": {"code": 1, "message": text}});
            match status {
                StatusCode::OK => {
                    ([("content-type", "application/json")], error.to_string()).into_response()
                }
                _ => (status, text).into_response(),
            }
        }
    };
    TestServer::http_with(spec(), move |router| router.layer(from_fn(echo.clone())))
}

#[tokio::test]
async fn each_of_many_calls_in_flight_masks_its_own_token() {
    const CALLS: usize = 300;
    for status in [StatusCode::OK, StatusCode::UNAUTHORIZED] {
        let (server, minted) = (echoing(CALLS, status), AtomicUsize::new(0));
        let mint = move |_| ok::<_, io::Error>(long_token(minted.fetch_add(1, Ordering::Relaxed)));
        let connection = Connection::new(
            Server::http(server.url())
                .timeout(PATIENCE)
                .bearer_with(mint),
        );
        for outcome in join_all((0..CALLS).map(|_| write(&connection))).await {
            let error = outcome.unwrap_err();
            assert!(error.to_string().contains("bad Bearer [hidden]"), "{error}");
        }
    }
}

#[tokio::test]
async fn a_calls_own_header_is_masked_before_a_refusal_is_cut_short() {
    let server = echoing(1, StatusCode::UNAUTHORIZED);
    let call = write(&Connection::new(Server::http(server.url())));
    let outcome = call
        .header("Authorization", format!("Bearer {}", long_token(0)))
        .await;
    fails(outcome, ErrorKind::Auth, &["bad Bearer [hidden]"]);
}

#[tokio::test]
async fn a_secret_in_a_servers_instructions_is_not_logged() {
    if !in_own_process() {
        let output = rerun(a_secret_in_a_servers_instructions_is_not_logged, &[]);
        let leaks = Vec::from_iter(output.lines().filter(|line| line.contains("s3cr3t")));
        return assert!(leaks.is_empty(), "{leaks:#?}");
    }
    log_everything();
    each(STDIO, async |setup| {
        let rig = setup.start(spec().instructions(&format!("Connected with {TOKEN}")));
        works(&Connection::new(rig.server().env("API_KEY", TOKEN))).await;
    })
    .await;
}
