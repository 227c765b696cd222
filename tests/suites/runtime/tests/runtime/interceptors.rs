//! A user's code around every request.

use mcp_bindgen::{Connection, Error, ErrorKind, Reply, Server, json};
use test_servers::Act;

use crate::faulty::Client;
use crate::support::*;

fn noting(server: Server, label: &'static str, heard: &Heard<String>) -> Server {
    let heard = heard.clone();
    server.intercept(move |request, next| {
        let heard = heard.clone();
        async move {
            heard.push(format!("{label} {} {}", request.method(), request.name()));
            let outcome = next.run(request).await;
            heard.push(format!("{label} ok={}", outcome.is_ok()));
            outcome
        }
    })
}

#[tokio::test]
async fn the_first_added_is_outermost_and_sees_every_method() {
    each(ALL, async |setup| {
        let contents = Act::result(json!({"contents": []}));
        let spec = spec().on("write", [Act::tool_error("no")]);
        let (rig, heard) = (
            setup.start(spec.on("resources/read", [contents])),
            Heard::new(),
        );
        let client = Client::new(noting(noting(rig.server(), "a", &heard), "b", &heard));
        fails(client.write().call().await, ErrorKind::Tool, &["no"]);
        assert_eq!(
            heard.all(),
            [
                "a tools/call write",
                "b tools/call write",
                "b ok=false",
                "a ok=false"
            ]
        );
        client.connection().read_resource("x://1").await.unwrap();
        client.connection().tools().await.unwrap();
        let later = Vec::from_iter(heard.all().into_iter().step_by(4));
        assert_eq!(later[1..], ["a resources/read x://1", "a tools/list "]);
    })
    .await;
}

#[tokio::test]
async fn it_runs_once_for_all_retries_and_rounds() {
    each(MODERN_HTTP, async |setup| {
        let rig = setup.start(spec().on("write", [Act::status(429), Act::Rounds(2)]));
        let heard = Heard::new();
        let client = Client::new(noting(rig.server(), "a", &heard));
        client.write().call().await.unwrap();
        assert_eq!(rig.calls("write").len(), 4);
        assert_eq!(heard.all(), ["a tools/call write", "a ok=true"]);
    })
    .await;
}

#[tokio::test]
async fn it_changes_arguments_meta_and_headers() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let client = Client::new(rig.server().intercept(|mut request, next| {
            request.arguments_mut().insert("count".into(), json!(9));
            request
                .meta_mut()
                .insert("com.example/trace".into(), json!("t1"));
            request.set_header("X-Tenant", "north");
            next.run(request)
        }));
        let measured = client.measure().count(1).ratio(0.5).call().await.unwrap();
        assert_eq!((measured.count, measured.ratio), (9, 0.5));
        let call = &rig.calls("measure")[0];
        assert_eq!(call.meta()["com.example/trace"], "t1");
        assert_eq!(
            call.header("x-tenant"),
            HTTP.contains(&setup).then_some("north")
        );
    })
    .await;
}

#[tokio::test]
async fn it_answers_or_refuses_with_no_server_started() {
    let rig = STDIO[0].start(spec());
    let client = Client::new(rig.server().intercept(|request, _| async move {
        match request.read_only_hint() {
            Some(true) => Ok(Reply::from_text(r#"{"count": 3, "ratio": 1}"#)),
            _ => Err(Error::new(ErrorKind::Config, "not approved")),
        }
    }));
    assert_eq!(client.measure().call().await.unwrap().count, 3);
    let refusal = fails(
        client.write().call().await,
        ErrorKind::Config,
        &["not approved"],
    );
    assert_eq!(
        (refusal.server(), refusal.tool()),
        ("faulty", Some("write"))
    );
    assert!(!refusal.may_have_run());
    assert_eq!(rig.starts(), 0);
}

#[tokio::test]
async fn it_sees_the_user_and_the_hints_of_typed_and_untyped_calls() {
    let (rig, heard) = (HTTP[0].start(spec()), Heard::new());
    let sink = heard.clone();
    let pool = Connection::new(rig.server().intercept(move |request, next| {
        let hints = (request.read_only_hint(), request.idempotent_hint());
        sink.push((request.user().map(str::to_owned), hints));
        next.run(request)
    }));
    Client::new(pool.for_user("ada"))
        .put()
        .call()
        .await
        .unwrap();
    pool.tools().await.unwrap();
    pool.call("echo", ()).await.unwrap();
    let heard = heard.all();
    assert_eq!(heard[0], (Some("ada".into()), (None, Some(true))));
    assert_eq!(heard[2], (None, (Some(true), None)));
}

#[tokio::test]
async fn it_runs_inside_the_deadline() {
    let rig = STDIO[0].start(spec());
    let connection = Connection::new(rig.server().intercept(|_, _| std::future::pending()));
    let outcome = write(&connection).timeout(SHORT / 20).await;
    assert!(!fails(outcome, ErrorKind::Timeout, &["interceptor"]).may_have_run());
}

#[tokio::test]
async fn a_read_that_it_turns_into_a_write_is_not_repeated() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Exit(1), Act::Normal]));
        let client = Client::new(rig.server().intercept(|mut request, next| {
            request.set_name("write");
            next.run(request)
        }));
        fails(client.echo().call().await, ErrorKind::Transport, &[]);
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}

#[tokio::test]
async fn its_refusal_after_the_tool_ran_says_so() {
    let rig = STDIO[0].start(spec());
    let connection = Connection::new(rig.server().intercept(|request, next| async move {
        next.run(request).await?;
        Err(Error::new(ErrorKind::Protocol, "the result is not allowed"))
    }));
    assert!(fails(write(&connection).await, ErrorKind::Protocol, &[]).may_have_run());
}

#[tokio::test]
async fn a_second_try_that_is_turned_away_does_not_hide_the_first() {
    let rig = HTTP[0].start(spec().on("write", [Act::tool_error("half done"), Act::status(429)]));
    let server = rig
        .server()
        .retries(0)
        .intercept(|request, next| async move {
            _ = next.run(request.clone()).await;
            next.run(request).await
        });
    let outcome = write(&Connection::new(server)).await;
    assert!(fails(outcome, ErrorKind::Transport, &["429"]).may_have_run());
}
