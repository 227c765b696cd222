//! Secrets that are easy to mask only in part, or not at all.

use std::sync::atomic::{AtomicUsize, Ordering};

use mcp_bindgen::{Connection, json};
use test_servers::Act;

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

#[tokio::test]
async fn a_token_stays_masked_while_its_call_is_in_flight() {
    let echo = Act::Hold.then(Act::tool_error("bad token s3cr3t-1;"));
    let rig = HTTP[0].start(spec().on("write", [echo]));
    let minted = AtomicUsize::new(0);
    let connection = Connection::new(rig.server().bearer_with(move |_| {
        let token = format!("s3cr3t-{};", minted.fetch_add(1, Ordering::Relaxed));
        std::future::ready(std::io::Result::Ok(token))
    }));
    let call = tokio::spawn(crate::faulty::Client::new(&connection).write().call());
    rig.has_run("write", 1).await;
    assert_eq!(
        rig.calls("write")[0].header("authorization"),
        Some("Bearer s3cr3t-1;")
    );
    for _ in 0..8 {
        works(&connection).await;
    }
    rig.release();
    let error = call.await.unwrap().unwrap_err();
    assert!(!error.to_string().contains("s3cr3t"), "{error}");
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
