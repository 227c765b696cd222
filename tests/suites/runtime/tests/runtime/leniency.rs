//! Servers that bend the protocol where their meaning is plain.

use mcp_bindgen::{Answer, Connection, ErrorKind, Server, json};
use test_servers::{Act, Era, TestServer};

use crate::support::*;

#[tokio::test]
async fn a_handshake_is_read_only_as_far_as_it_is_needed() {
    let greetings = [
        json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": true, "logging": [], "prompts": null}}),
        json!({"protocolVersion": "2024-11-05", "capabilities": [], "serverInfo": {"version": 1.5}}),
        json!({"serverInfo": "a server", "instructions": ["none"], "capabilities": {"tools": {"listChanged": "yes"}}}),
    ];
    each(&pairs(LEGACY, &greetings), async |(setup, greeting)| {
        let rig = setup.start(spec().on("initialize", [Act::result(greeting)]));
        let manifest = rig.connected().await.manifest().await.unwrap();
        assert_eq!(manifest.tools().len(), tools().len());
    })
    .await;
}

#[tokio::test]
async fn a_stray_error_before_the_answer_fails_nothing() {
    let stray = json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "?"}});
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("put", [Act::Send(stray.to_string())]));
        works(&rig.connection()).await;
    })
    .await;
}

#[tokio::test]
async fn a_refused_empty_cursor_ends_the_list() {
    each(ALL, async |setup| {
        let page = Act::result(json!({"tools": tools(), "nextCursor": ""}));
        let rig = setup.start(spec().on("tools/list", [page, Act::error(-32602, "bad cursor")]));
        assert_eq!(rig.connection().tools().await.unwrap().len(), tools().len());
    })
    .await;
}

#[tokio::test]
async fn an_answer_inside_a_batch_is_taken() {
    let batch = r#"[{"jsonrpc":"2.0","method":"x/y"},{"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"text","text":"in"}]}}]"#;
    each(STREAMABLE, async |setup| {
        let json = [("content-type", "application/json")];
        let rig = setup.start(spec().on("write", [Act::refusal(200, &json, batch)]));
        assert_eq!(write(&rig.connection()).await.unwrap().text(), "in");
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_childs_answer_is_found_in_any_plain_framing() {
    let message = r#"m="{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{\"structuredContent\":7}}""#;
    let framings = [
        r#"printf 'Content-Length: %s\r\n\r\n%s' ${#m} "$m""#,
        r#"printf '{\n  %s\n}\n' "$(echo "$m" | sed 's/^.//; s/.$//')""#,
        r#"printf '[%s]\r\n' "$m""#,
        r#"printf 'content-length: 9\r\nContent-Type: a/b\r\n\r\n%s' "$m""#,
        r#"printf 'Content-Length: 99\r\n\r\n{\n  %s\n}' "$(echo "$m" | sed 's/^.//; s/.$//')""#,
        // A server's log of its own HTTP requests.
        r#"printf 'Content-Length: 5000\n%s\n' "$m""#,
        r#"printf 'Content-Length: 5000\r\n\r\n%s\n' "$m""#,
        r#"printf 'Content-Length: 5\n\n%s\n' "$m""#,
        r#"printf 'Content-Length: 5000\n\n{"cut": ["sho\n%s\n' "$m""#,
        r#"printf 'Content-Length: 5000\n\n{"logged": "}"}\n%s\n' "$m""#,
        r#"printf 'Content-Length: 0\nServer: x\nsent %s\n' "$m""#,
        r#"printf '%s\nContent-Length: 5000\n\n' "$m""#,
        r#"printf '{\n  "cut": [\n%s\n' "$m""#,
    ];
    each(&framings, async |framing| {
        let connection = Connection::new(shell_server(&format!("{message}; {framing}")));
        for _ in 0..2 {
            assert_eq!(
                write(&connection).await.unwrap().structured(),
                Some(&json!(7))
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_server_that_refuses_a_new_capability_is_offered_its_older_form() {
    each(LEGACY, async |setup| {
        let refusal = Act::error(-32603, "Unrecognized field \"form\"");
        let rig = setup.start(spec().on("initialize", [refusal, Act::Normal]));
        works(&Connection::new(
            rig.server().on_elicitation(async |_| Answer::Decline),
        ))
        .await;
        let second = &rig.received("initialize")[1];
        assert_eq!(second.params()["protocolVersion"], "2025-06-18");
        assert_eq!(second.params()["capabilities"], json!({"elicitation": {}}));
    })
    .await;
}

#[tokio::test]
async fn either_http_transport_is_found_unless_one_was_chosen() {
    let server = TestServer::http(spec().era(Era::Legacy));
    for named in [Server::http(server.sse_url()), Server::sse(server.url())] {
        works(&Connection::new(named.clone())).await;
        let chosen = Connection::new(named.detect_transport(false));
        assert!(
            fails(write(&chosen).await, ErrorKind::Connect, &[])
                .status()
                .is_some()
        );
    }
}

#[tokio::test]
async fn whether_a_tool_ran_is_told_by_the_code_and_not_by_a_word() {
    let missing =
        json!({"code": -32021, "message": "no", "data": {"requiredCapabilities": {"roots": {}}}});
    let refusals = [
        Act::error(-32602, "max_results must be under 50"),
        Act::Error(missing),
    ];
    each(&pairs(STDIO, &refusals), async |(setup, refusal)| {
        let rig = setup.start(spec().on("write", [refusal]));
        assert!(!fails(write(&rig.connection()).await, ErrorKind::Protocol, &[]).may_have_run());
    })
    .await;
}

#[tokio::test]
async fn what_only_a_child_can_use_is_warned_of_on_an_address() {
    if !in_own_process() {
        let output = rerun(what_only_a_child_can_use_is_warned_of_on_an_address, &[]);
        return assert!(
            output.contains("no effect on a server with a URL"),
            "{output}"
        );
    }
    log_everything();
    let rig = HTTP[0].start(spec());
    works(&Connection::new(rig.server().env("TOKEN", "x"))).await;
}
