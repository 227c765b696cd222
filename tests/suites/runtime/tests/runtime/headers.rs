//! A header on one call.

use mcp_bindgen::{Connection, ErrorKind};
use test_servers::Act;

use crate::support::*;

#[tokio::test]
async fn a_calls_header_replaces_the_servers_on_that_call_alone() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec());
        let connection = Connection::new(rig.server().header("X-Tenant", "all").bearer("ours"));
        let call = write(&connection).header("x-tenant", "north");
        call.header("Authorization", "Bearer theirs").await.unwrap();
        write(&connection).await.unwrap();
        let calls = rig.calls("write");
        let sent = |n: usize| ["x-tenant", "authorization"].map(|it| calls[n].header(it).unwrap());
        assert_eq!(sent(0), ["north", "Bearer theirs"]);
        assert_eq!(sent(1), ["all", "Bearer ours"]);
    })
    .await;
}

#[tokio::test]
async fn a_header_that_cannot_be_sent_fails_its_call_unsent() {
    let headers = [
        ("X-Note", "a\r\nX-Other: b"),
        ("not a name", "a"),
        ("Mcp-Session-Id", "another"),
        ("Content-Length", "0"),
    ];
    each(&headers, async |(name, value)| {
        let rig = HTTP[0].start(spec());
        let outcome = write(&rig.connection()).header(name, value).await;
        assert!(!fails(outcome, ErrorKind::Config, &[name]).may_have_run());
        assert!(rig.calls("write").is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_calls_header_is_masked_in_its_error() {
    let rig = HTTP[0].start(spec().on("write", [Act::tool_error("bad key k-12345678")]));
    let outcome = write(&rig.connection()).header("X-Key", "k-12345678").await;
    let error = fails(outcome, ErrorKind::Tool, &["bad key"]);
    assert!(!format!("{error} {error:?}").contains("k-12345678"));
}
