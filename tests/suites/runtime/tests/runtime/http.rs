//! Sessions, statuses, sockets and headers.

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::{Act, Event, eventually};

use crate::support::*;

#[tokio::test]
async fn a_restarted_server_is_used_again() {
    each(HTTP, async |setup| {
        let mut rig = setup.start(spec());
        let client = rig.client();
        works(&client.connection()).await;
        rig.stop();
        fails(client.echo().call().await, ErrorKind::Connect, &["refused"]);
        rig.restart();
        client.write().call().await.unwrap();
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn a_server_that_dies_mid_call_fails_the_call() {
    each(HTTP, async |setup| {
        let mut rig = setup.start_apart(spec().on("write", [Act::Hang]));
        let connection = rig.connection();
        let call = tokio::spawn(write(&connection));
        rig.has_run("write", 1).await;
        rig.restart();
        assert!(fails(call.await.unwrap(), ErrorKind::Transport, &[]).may_have_run());
        works(&connection).await;
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn an_expired_session_is_replaced_and_the_write_runs_once() {
    each(LEGACY_HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::status(404), Act::Normal]));
        write(&rig.connection()).await.unwrap();
        assert_eq!(
            (rig.received("initialize").len(), rig.runs("write")),
            (2, 1)
        );
    })
    .await;
}

#[tokio::test]
async fn replacing_a_session_neither_hangs_nor_repeats_the_calls_still_on_it() {
    each(LEGACY_HTTP, async |setup| {
        let spec = spec()
            .on("write", [Act::Hold])
            .on("put", [Act::status(404), Act::Normal]);
        let rig = setup.start(spec);
        let connection = rig.connection();
        let held = tokio::spawn(write(&connection));
        rig.has_run("write", 1).await;
        works(&connection).await;
        rig.release();
        if let Err(error) = held.await.unwrap() {
            assert!(
                error.may_have_run() && error.kind() != ErrorKind::Timeout,
                "{error}"
            );
        }
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn without_reconnect_an_expired_session_is_lost() {
    each(LEGACY_HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::status(404), Act::Normal]));
        let connection = Connection::new(rig.server().reconnect(false));
        for _ in 0..2 {
            assert!(!fails(write(&connection).await, ErrorKind::SessionLost, &[]).may_have_run());
        }
        assert_eq!(
            (rig.received("initialize").len(), rig.runs("write")),
            (1, 0)
        );
    })
    .await;
}

#[tokio::test]
async fn a_404_every_time_is_tried_a_few_times_and_named() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::status(404)]));
        let connection = rig.connection();
        let error = write(&connection).await.unwrap_err();
        assert!(error.to_string().contains("404"), "{error}");
        assert!(rig.calls("write").len() <= 3);
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn an_error_without_an_id_fails_its_call() {
    let body =
        json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": "not today"}});
    let cases = [pairs(HTTP, &[400, 503]), pairs(STREAMABLE, &[200])].concat();
    each(&cases, async |(setup, status)| {
        let rig = setup.start(spec().on("write", [Act::refusal(status, &[], &body.to_string())]));
        let connection = rig.connection();
        let error = write(&connection).await.unwrap_err();
        assert!(error.to_string().contains("not today"), "{error}");
        assert_eq!(error.code(), Some(-32000), "{error}");
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn a_session_that_the_server_forgot_with_a_400_is_not_used_for_ever() {
    // As the TypeScript SDK's server answers once its transport has been replaced.
    let error = json!({"code": -32000, "message": "Bad Request: No valid session ID provided"});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    each(&LEGACY_HTTP[..2], async |setup| {
        let rig = setup.start(spec().on("write", [Act::refusal(400, &[], &body), Act::Normal]));
        let connection = rig.connection();
        _ = write(&connection).await;
        works(&connection).await;
        assert_eq!(rig.received("initialize").len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_response_with_no_answer_in_it_fails_its_call() {
    let responses = [
        Act::status(202),
        Act::status(204),
        Act::refusal(200, &[("content-type", "text/html")], "<p>Sign in"),
        Act::refusal(200, &[], "{}"),
        Act::refusal(200, &[], r#"{"jsonrpc":"2.0","id":"another","result":{}}"#),
        Act::refusal(
            200,
            &[],
            r#"{"jsonrpc":"2.0","method":"notifications/message"}"#,
        ),
    ];
    each(
        &pairs(&STREAMABLE[..2], &responses),
        async |(setup, response)| {
            let rig = setup.start(spec().on("write", [response]));
            let connection = rig.connection();
            let error = write(&connection).await.unwrap_err();
            assert!(
                error.may_have_run() && error.kind() != ErrorKind::Timeout,
                "{error}"
            );
            works(&connection).await;
        },
    )
    .await;
}

#[tokio::test]
async fn an_event_stream_is_read_however_it_is_laid_out() {
    let answer = r#"{"jsonrpc":"2.0","id":$ID,"result":{"structuredContent":7}}"#;
    let streams = [
        format!("data:{answer}\n\n"),
        format!("event: message\r\ndata: {answer}\r\n\r\n"),
        format!("data: {answer}\r\r"),
        format!("\u{feff}data: {answer}\n\n"),
        format!(": keep-alive\n\nid: 1\ndata:\n\nretry: 5\n\ndata: {answer}\n\n"),
        format!("data: {}\n\n", answer.replace(',', ",\ndata: ")),
    ];
    each(
        &pairs(&STREAMABLE[..2], &streams),
        async |(setup, stream)| {
            let headers = [("content-type", "text/event-stream; charset=utf-8")];
            let rig = setup.start(spec().on("write", [Act::refusal(200, &headers, &stream)]));
            assert_eq!(
                write(&rig.connection()).await.unwrap().structured(),
                Some(&json!(7))
            );
        },
    )
    .await;
}

#[tokio::test]
async fn sockets_are_reused_unless_that_is_switched_off() {
    each(
        &pairs(STREAMABLE, &[true, false]),
        async |(setup, keep_alive)| {
            let rig = setup.start(spec());
            let connection = Connection::new(rig.server().keep_alive(keep_alive));
            for _ in 0..40 {
                works(&connection).await;
            }
            let sockets = rig.count(&Event::Connected);
            assert_eq!(sockets < 40, keep_alive, "{sockets} sockets");
        },
    )
    .await;
}

#[tokio::test]
async fn many_calls_are_in_flight_at_once() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hold]));
        let connection = rig.connection();
        let calls =
            join_all((0..40).map(|n| tokio::spawn(connection.call("write", json!({"n": n})))));
        rig.has_run("write", 40).await;
        rig.release();
        for (n, reply) in calls.await.into_iter().enumerate() {
            assert_eq!(reply.unwrap().unwrap().structured(), Some(&json!({"n": n})));
        }
    })
    .await;
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let setup = STREAMABLE[0];
    let elsewhere = setup.start(spec());
    let to = |location: &str| Act::refusal(307, &[("location", location)], "");
    let rig = setup.start(spec().on("write", [to("/stream"), Act::Normal, to(&elsewhere.url())]));
    let connection = Connection::new(rig.server().header("x-api-key", "for-this-origin"));
    write(&connection).await.unwrap();
    write(&connection).await.unwrap_err();
    assert_eq!(elsewhere.count(&Event::Connected), 0);
}

#[tokio::test]
async fn header_arguments_are_sent_on_the_very_first_call() {
    each(MODERN_HTTP, async |setup| {
        let rig = setup.start(spec());
        let client = rig.client();
        client
            .route()
            .region("eu-west")
            .shard(7)
            .call()
            .await
            .unwrap();
        client.route().region("Zürich").call().await.unwrap();
        let calls = rig.calls("route");
        let headers = |name| Vec::from_iter(calls.iter().map(|call| call.header(name)));
        assert_eq!(
            headers("mcp-param-region"),
            [Some("eu-west"), Some("=?base64?WsO8cmljaA==?=")]
        );
        assert_eq!(headers("mcp-param-shard"), [Some("7"), None]);
    })
    .await;
}

#[tokio::test]
async fn a_header_mismatch_is_mended_by_listing_again() {
    each(MODERN_HTTP, async |setup| {
        let rig = setup.start(spec());
        let connection = rig.connection();
        connection
            .call("route", json!({"region": "eu"}))
            .await
            .unwrap();

        let region = json!({"type": "string", "x-mcp-header": "Zone"});
        let schema = json!({"type": "object", "properties": {"region": region}});
        rig.set_tools([json!({"name": "route", "inputSchema": schema})]);
        connection
            .call("route", json!({"region": "us"}))
            .await
            .unwrap();
        assert_eq!(
            rig.calls("route").pop().unwrap().header("mcp-param-zone"),
            Some("us")
        );
        assert_eq!(rig.runs("route"), 2);
    })
    .await;
}

#[tokio::test]
async fn closing_ends_the_session_on_the_server() {
    each(&LEGACY_HTTP[..2], async |setup| {
        let rig = setup.start(spec());
        rig.connected().await.close().await;
        eventually("the session to end", || {
            rig.count(&Event::SessionEnded) == 1
        })
        .await;
        assert_eq!(
            rig.calls("put")[0].header("mcp-protocol-version"),
            Some("2025-11-25")
        );
    })
    .await;
}
