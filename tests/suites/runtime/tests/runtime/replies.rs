//! Answers that are malformed, too large, or not for us.

use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::Act;

use crate::support::*;

#[tokio::test]
async fn an_answer_that_serde_json_rejects_ends_the_call_promptly() {
    let nested = "[".repeat(130) + &"]".repeat(130);
    let values = [r#""\ud800""#, "NaN", &nested, "{", "\"a\ttab\""];
    each(&pairs(ALL, &values), async |(setup, value)| {
        let result = format!(r#"{{"content":[],"structuredContent":{{"value":{value}}}}}"#);
        let rig = setup.start(spec().on("write", [Act::Raw(result)]));
        let connection = rig.connection();
        match write(&connection).await {
            Ok(reply) => assert!(
                reply.structured().is_some(),
                "the value was lost: {reply:?}"
            ),
            Err(error) => {
                assert!(
                    matches!(error.kind(), ErrorKind::Protocol | ErrorKind::Decode),
                    "{error}"
                );
                assert!(error.may_have_run(), "{error}");
            }
        }
        works(&connection).await;
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn a_malformed_answer_fails_only_its_own_call() {
    each(ALL, async |setup| {
        let malformed = Act::Raw(r#"{"structuredContent":NaN}"#.into());
        let rig = setup.start(spec().on("write", [malformed]).on("echo", [Act::Hold]));
        let connection = rig.connection();
        let bystander = tokio::spawn(connection.call("echo", json!({})));
        rig.has_run("echo", 1).await;
        write(&connection).await.unwrap_err();
        rig.release();
        bystander.await.unwrap().unwrap();
    })
    .await;
}

#[tokio::test]
async fn a_result_that_is_no_result_is_an_error() {
    let results = ["null", "7", "[]", r#"{"resultType":"telepathy"}"#];
    each(&pairs(MODERN, &results), async |(setup, result)| {
        let rig = setup.start(spec().on("write", [Act::Raw(result.into())]));
        let connection = rig.connection();
        let error = write(&connection).await.unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::Protocol | ErrorKind::Decode),
            "{error}"
        );
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn errors_keep_their_code_and_their_reply() {
    each(ALL, async |setup| {
        let script = [
            Act::error(-32603, "the disk is full"),
            Act::tool_error("no such file"),
        ];
        let rig = setup.start(spec().on("write", script));
        let connection = rig.connection();
        let error = fails(
            write(&connection).await,
            ErrorKind::Protocol,
            &["the disk is full"],
        );
        assert_eq!(error.code(), Some(-32603));
        let error = fails(write(&connection).await, ErrorKind::Tool, &["no such file"]);
        assert_eq!(error.reply().unwrap().text(), "no such file");
        let unknown = connection.call("nothing", json!({})).await;
        assert_eq!(
            fails(unknown, ErrorKind::Protocol, &["nothing"]).code(),
            Some(-32602)
        );
        assert_eq!(rig.runs("write"), 2);
    })
    .await;
}

#[tokio::test]
async fn messages_that_are_not_the_answer_do_no_harm() {
    let messages = [
        json!({"jsonrpc": "2.0", "id": 987_654, "result": {"content": []}}),
        json!({"jsonrpc": "2.0", "method": "notifications/unheard_of"}),
        json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": "x"}}),
        json!({"jsonrpc": "2.0", "id": "s1", "method": "sampling/unheard_of"}),
    ];
    each(&pairs(ALL, &messages), async |(setup, message)| {
        let rig = setup.start(spec().on("put", [Act::Send(message.to_string())]));
        works(&rig.connected().await).await;
    })
    .await;
}

#[tokio::test]
async fn a_legacy_servers_ping_is_answered() {
    each(&[&STDIO[1..], LEGACY_HTTP].concat(), async |setup| {
        let ping = json!({"jsonrpc": "2.0", "id": "p1", "method": "ping"});
        let rig = setup.start(spec().on("put", [Act::Send(ping.to_string())]));
        let _connection = rig.connected().await;
        test_servers::eventually("a pong", || !rig.received("").is_empty()).await;
        assert_eq!(
            rig.received("")[0].message,
            json!({"jsonrpc": "2.0", "id": "p1", "result": {}})
        );
    })
    .await;
}

const LIMIT: usize = 1 << 20;

#[tokio::test]
async fn a_message_over_the_limit_is_refused_and_the_next_call_works() {
    each(ALL, async |setup| {
        let script = [Act::Large(LIMIT - 1000), Act::Large(LIMIT + 1)];
        let rig = setup.start(spec().on("echo", script));
        let client = crate::faulty::Client::new(rig.server().max_message_bytes(LIMIT));
        assert_eq!(
            client.echo().call().await.unwrap().text().len(),
            LIMIT - 1000
        );
        let error = fails(
            client.echo().call().await,
            ErrorKind::Transport,
            &["max_message_bytes"],
        );
        assert!(error.may_have_run());
        works(&client.connection()).await;
        assert_eq!(rig.runs("echo"), 2, "asking again cannot help");
    })
    .await;
}

#[tokio::test]
async fn a_message_over_the_limit_is_refused_before_it_ends() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Unfinished(2 * LIMIT)]));
        let connection = Connection::new(rig.server().max_message_bytes(LIMIT));
        fails(
            write(&connection).await,
            ErrorKind::Transport,
            &["max_message_bytes"],
        );
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_huge_message_is_refused_in_bounded_memory() {
    if !in_own_process() {
        return drop(rerun(a_huge_message_is_refused_in_bounded_memory, &[]));
    }
    for setup in [ALL[0], ALL[2], ALL[4], ALL[6]] {
        let rig = setup.start_apart(spec().on("write", [Act::Large(200_000_000)]));
        let connection = Connection::new(rig.server().max_message_bytes(LIMIT));
        works(&connection).await;
        let before = peak_megabytes();
        fails(write(&connection).await, ErrorKind::Transport, &[]);
        works(&connection).await;
        let grown = peak_megabytes() - before;
        assert!(grown < 20, "{setup:?} took {grown} MB");
    }
}
