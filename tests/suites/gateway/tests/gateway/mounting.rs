//! Servers in a registry.

use std::convert::Infallible;
use std::time::Duration;

use mcp_bindgen::{Connection, ErrorKind, Server, State, json};
use mcp_bindgen_bridge::{Context, Mount, Registry};
use test_servers::{Act, Era, Event, Spec, TestServer, eventually};

use crate::support::*;

mcp_bindgen::mcp_server!("pair", shared = false, read_only = true);

#[tokio::test]
async fn a_group_is_called_after_its_server_unless_overridden() {
    let server = TestServer::http(
        Spec::new()
            .identity("Acme Files v1.2", "3.4.5")
            .instructions("Be kind"),
    );
    let group = Registry::new()
        .mount(Server::http(server.url()))
        .await
        .unwrap();
    assert_eq!(
        (group.name(), group.version(), group.description()),
        ("Acme-Files-v1-2", Some("3.4.5"), Some("Be kind"))
    );

    let mount = named("dev.files", &server).version("9").description("Ours");
    let group = Registry::new().mount(mount).await.unwrap();
    assert_eq!(
        (group.address(), group.version(), group.description()),
        ("dev.files", Some("9"), Some("Ours"))
    );
}

#[tokio::test]
async fn a_prefix_and_lists_choose_what_is_registered() {
    let server =
        TestServer::http(Spec::new().tools(["get_a", "get_b", "get_c", "put"].map(listed)));
    let registry = Registry::new();
    let mount = named("up", &server)
        .prefix("x_")
        .allow(["get_*"])
        .deny(["get_b", "x_get_c"]);
    let group = registry.mount(mount).await.unwrap();
    assert_eq!(group.tools(), ["up.x_get_a"]);
    assert_eq!(group.skipped(), ["get_b", "get_c", "put"]);
    registry
        .call("up.x_get_a", (), Context::new())
        .await
        .unwrap();
    registry
        .call("up.x_put", (), Context::new())
        .await
        .unwrap_err();
    assert_eq!((server.runs("get_a"), server.runs("put")), (1, 0));

    let none = Registry::new()
        .mount(named("up", &server).allow([""; 0]))
        .await
        .unwrap();
    assert!(none.tools().is_empty());
}

#[tokio::test]
async fn a_generated_client_lends_its_connection_and_only_its_bound_tools() {
    let server = child(Spec::new());
    let client = pair::Client::new(stdio(&server));
    let registry = Registry::new();
    registry.mount(Mount::client(&client)).await.unwrap();
    assert_eq!(addresses(&registry), ["test-server.echo"]);
    registry
        .call("test-server.echo", (), Context::new())
        .await
        .unwrap();

    assert!(registry.remove("test-server"));
    drop(registry);
    client.echo().call().await.unwrap();
    assert_eq!(
        (server.starts(), client.connection().state()),
        (1, State::Running)
    );
}

#[tokio::test]
async fn a_removed_server_finishes_its_calls_and_then_stops() {
    let server = child(Spec::new().on("write", [Act::Hold]));
    let registry = Registry::new();
    registry
        .mount(Mount::new(stdio(&server)).name("up"))
        .await
        .unwrap();
    let change = async {
        eventually("the call", || server.runs("write") == 1).await;
        assert!(registry.remove("up"));
        registry
            .call("up.echo", (), Context::new())
            .await
            .unwrap_err();
        server.release();
    };
    let (reply, ()) = tokio::join!(
        registry.call("up.write", json!({ "n": 1 }), Context::new()),
        change
    );
    assert_eq!(reply.unwrap().structured(), Some(&json!({ "n": 1 })));
    eventually("the child to end", || !is_running(server.pids()[0])).await;
}

#[tokio::test]
async fn the_timeout_and_retries_are_the_mounts_own() {
    let spec = Spec::new()
        .on("echo", [Act::status(503)])
        .on("write", [Act::status(503), Act::Hang]);
    let server = TestServer::http(spec);
    let connection = Connection::new(Server::http(server.url()).retries(0));
    let registry = Registry::new();
    registry
        .mount(Mount::new(&connection).name("again").retries(3))
        .await
        .unwrap();
    let hasty = Mount::new(&connection)
        .name("hasty")
        .share_url()
        .timeout(Duration::from_millis(50));
    registry.mount(hasty).await.unwrap();

    registry
        .call("again.echo", (), Context::new())
        .await
        .unwrap_err();
    registry
        .call("again.write", (), Context::new())
        .await
        .unwrap_err();
    assert_eq!(
        (server.calls("echo").len(), server.calls("write").len()),
        (4, 1),
        "only a read is repeated"
    );
    let error = registry
        .call("hasty.write", (), Context::new())
        .await
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.tool()),
        (ErrorKind::Timeout, Some("hasty.write"))
    );
    assert_has(error, "50ms");
}

#[tokio::test]
async fn the_token_callback_sees_the_calling_user() {
    let server = TestServer::http(Spec::new());
    let token = |user: Option<String>| async move {
        Ok::<_, Infallible>(format!("for-{}", user.as_deref().unwrap_or("nobody")))
    };
    let registry = Registry::new();
    registry
        .mount(named("up", &server).bearer_with(token))
        .await
        .unwrap();
    for context in [
        Context::new().with_user("u1"),
        Context::new().with_user("u2"),
        Context::new(),
    ] {
        registry.call("up.echo", (), context).await.unwrap();
    }
    let sent: Vec<_> = server
        .calls("echo")
        .iter()
        .map(|call| call.headers["authorization"].clone())
        .collect();
    assert_eq!(
        sent,
        ["Bearer for-u1", "Bearer for-u2", "Bearer for-nobody"]
    );
}

#[tokio::test]
async fn a_duplicate_name_or_url_is_refused_by_name() {
    let (first, second) = (TestServer::http(Spec::new()), TestServer::http(Spec::new()));
    let registry = Registry::new();
    registry.mount(named("dev.one", &first)).await.unwrap();
    assert_has(
        registry.mount(named("dev.one", &second)).await.unwrap_err(),
        "`dev.one` is already taken",
    );
    assert_eq!(second.count(&Event::Connected), 0);
    let respelled = Server::http(first.url().replace("http", "HTTP") + "/");
    assert_has(
        registry.mount(respelled).await.unwrap_err(),
        "already mounted, as `dev.one`",
    );
    assert_has(
        registry.nest("more", &over(&first).await).unwrap_err(),
        "already mounted, as `dev.one`",
    );

    let (a, b) = tokio::join!(
        registry.mount(named("a", &second)),
        registry.mount(named("b", &second))
    );
    assert!(a.is_ok() != b.is_ok(), "of two that race, one wins");
}

#[tokio::test]
async fn list_changes_are_followed_in_both_eras() {
    for era in [Era::Modern, Era::Legacy] {
        let server = TestServer::http(Spec::new().era(era));
        let registry = Registry::new();
        registry
            .mount(named("up", &server).deny(["secret"]))
            .await
            .unwrap();
        eventually("a listener", || server.count(&Event::Listening) > 0).await;
        server.set_tools(["new", "secret"].map(listed));
        server.announce();
        eventually("the new list", || addresses(&registry) == ["up.new"]).await;
        assert_eq!(server.received("tools/list").len(), 2);
    }
}

#[tokio::test]
async fn a_server_that_is_down_joins_when_it_is_back() {
    let mut server = TestServer::http(Spec::new());
    server.stop();
    let registry = Registry::new();
    let mount = Mount::new(Server::http(server.url()).retries(0)).name("up");
    assert_eq!(
        registry.mount(mount.clone()).await.unwrap_err().kind(),
        ErrorKind::Connect
    );
    assert!(registry.describe("up").is_none());

    registry.mount_in_background(mount).unwrap();
    registry.settled().await;
    assert_eq!(registry.describe("up").unwrap().state(), State::Failed);
    let error = registry
        .call("up.echo", (), Context::new())
        .await
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.tool()),
        (ErrorKind::Connect, Some("up.echo"))
    );
    server.restart();
    eventually("its tools", || registry.tools().len() == 2).await;
    assert!(registry.describe("up").unwrap().error().is_none());
}
