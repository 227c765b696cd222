//! Opening a connection, and the errors of one that cannot be opened.

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind, Server, State, json};
use test_servers::{Act, Era, Request};

use crate::support::*;

#[tokio::test]
async fn a_command_that_is_not_installed_is_named() {
    let connection = Connection::new(Server::stdio("no-such-mcp-server").name("absent"));
    let words = ["absent", "no-such-mcp-server"];
    let error = fails(write(&connection).await, ErrorKind::Connect, &words);
    assert_eq!((error.server(), error.tool()), ("absent", Some("write")));
    assert!(!error.may_have_run());
}

#[tokio::test]
async fn a_missing_working_directory_is_not_blamed_on_the_command() {
    let rig = STDIO[0].start(spec());
    let connection = Connection::new(rig.server().cwd(rig.folder().join("no-such-folder")));
    let error = write(&connection).await.unwrap_err();
    assert!(error.to_string().contains("no-such-folder"), "{error}");
}

#[tokio::test]
async fn a_refused_connection_is_named_and_tried_again_later() {
    each(HTTP, async |setup| {
        let mut rig = setup.start(spec());
        rig.stop();
        let connection = rig.connection();
        let error = fails(
            write(&connection).await,
            ErrorKind::Connect,
            &["faulty", "refused"],
        );
        assert!(!error.may_have_run());
        assert_eq!(connection.state(), State::Failed);
        rig.restart();
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn settings_that_cannot_work_are_config_errors() {
    let rig = HTTP[0].start(spec());
    let servers = [
        Server::http("not a url"),
        Server::http(rig.url().replace("http", "ftp")),
        rig.server().header("no spaces", "x"),
        rig.server().header("x-team", "one\r\nx-admin: yes"),
    ];
    for server in servers {
        fails(
            write(&Connection::new(server)).await,
            ErrorKind::Config,
            &[],
        );
    }
    assert_eq!(rig.runs("write"), 0);
}

#[tokio::test]
async fn an_address_that_is_no_mcp_server_fails_promptly() {
    let rig = HTTP[0].start(spec());
    let connection = Connection::new(Server::http(rig.url() + "/elsewhere"));
    fails(write(&connection).await, ErrorKind::Connect, &["404"]);

    let page = [Act::refusal(
        200,
        &[("content-type", "text/html")],
        "<p>Welcome",
    )];
    let spec = spec()
        .on("server/discover", page.clone())
        .on("initialize", page);
    let rig = Setup(Wire::Json, Era::Both).start(spec);
    fails(
        write(&rig.connection()).await,
        ErrorKind::Connect,
        &["text/html"],
    );
}

#[tokio::test]
async fn a_refused_token_is_an_auth_error() {
    each(HTTP, async |setup| {
        let rig = setup.start(spec().bearer("the-right-token"));
        let connection = Connection::new(rig.server().bearer("the-wrong-token"));
        assert!(!fails(write(&connection).await, ErrorKind::Auth, &["401"]).may_have_run());
        works(&Connection::new(rig.server().bearer("the-right-token"))).await;
    })
    .await;
}

#[tokio::test]
async fn racing_first_calls_open_one_session() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on_start([Act::Sleep(100)]));
        let connection = rig.connection();
        let calls =
            (0..32).map(|n| tokio::spawn(connection.clone().call("write", json!({"n": n}))));
        for (n, reply) in join_all(calls).await.into_iter().enumerate() {
            assert_eq!(reply.unwrap().unwrap().structured(), Some(&json!({"n": n})));
        }
        assert_eq!((rig.starts(), rig.runs("write")), (1, 32));
        assert!(rig.received("server/discover").len() <= 1);
        assert!(rig.received("initialize").len() <= 1);
    })
    .await;
}

#[tokio::test]
async fn nothing_starts_until_a_call_is_awaited_and_connections_share_nothing() {
    let rig = STDIO[0].start(spec());
    let (unused, first, second) = (rig.connection(), rig.connection(), rig.connection());
    let _never_awaited = write(&unused);
    for connection in [&first, &first.clone(), &second] {
        works(connection).await;
    }
    assert_eq!((rig.starts(), rig.runs("write")), (2, 0));
    assert_eq!(unused.state(), State::Stopped);
}

#[tokio::test]
async fn a_caller_who_gives_up_does_not_spoil_the_start_for_others() {
    let rig = STDIO[0].start(spec().on_start([Act::Hold]));
    let connection = rig.connection();
    let first = tokio::spawn(write(&connection));
    test_servers::eventually("the start", || rig.starts() == 1).await;
    let second = tokio::spawn(connection.call("echo", json!({})));
    first.abort();
    _ = first.await;
    rig.release();
    second.await.unwrap().unwrap();
    assert_eq!((rig.starts(), rig.runs("write")), (1, 0));
}

fn identity(rig: &Rig) -> (String, String) {
    let modern = |call: &Request| {
        call.meta()
            .get("io.modelcontextprotocol/clientInfo")
            .cloned()
    };
    let legacy = || rig.received("initialize")[0].params()["clientInfo"].clone();
    let info = modern(&rig.calls("put")[0]).unwrap_or_else(legacy);
    let text = |key| info[key].as_str().unwrap().to_owned();
    (text("name"), text("version"))
}

#[tokio::test]
async fn a_program_chooses_the_name_that_servers_see() {
    if !in_own_process() {
        return drop(rerun(a_program_chooses_the_name_that_servers_see, &[]));
    }
    mcp_bindgen::set_client_info("my-agent", "2.0");
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        rig.connected().await;
        assert_eq!(identity(&rig), ("my-agent".into(), "2.0".into()));

        let rig = setup.start(spec());
        works(&Connection::new(rig.server().client_info("other", "3"))).await;
        assert_eq!(identity(&rig), ("other".into(), "3".into()));
    })
    .await;
}
