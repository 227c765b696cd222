//! The management tools. Every server that is named, allowed or not, is one of the test's own.

use std::fs;

use mcp_bindgen::{Connection, Era, ErrorKind, Value, json};
use mcp_bindgen_bridge::{Directory, Gateway, Management, Registry};
use tempfile::tempdir;
use test_servers::{Event, Spec, TestServer, eventually};

use crate::directory::{MockDirectory, published};
use crate::support::*;

fn allowing(server: &TestServer) -> Management {
    Management::new()
        .directory(Directory::new(&server.url()).unwrap())
        .allow_host(format!("127.0.0.1:{}", server.port()))
}

struct Managed {
    client: Connection,
    _gateway: Served,
}

impl Managed {
    async fn start(registry: Registry, management: Management) -> Self {
        let gateway = serve(Gateway::new(registry).token(TOKEN).manage(management)).await;
        Self {
            client: gateway.client(Era::Modern),
            _gateway: gateway,
        }
    }

    async fn does(&self, tool: &str, arguments: Value) -> Value {
        self.client
            .call(format!("manage.{tool}"), arguments)
            .await
            .unwrap()
            .json()
            .unwrap()
    }

    async fn refuses(&self, tool: &str, arguments: Value, cause: &str) {
        let error = self
            .client
            .call(format!("manage.{tool}"), arguments)
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Tool, "{error}");
        assert_has(error, cause);
    }
}

#[tokio::test]
async fn they_are_off_by_default_and_need_a_token_on_loopback() {
    let (server, registry) = (TestServer::http(Spec::new()), Registry::new());
    let tokenless = Gateway::new(registry.clone()).manage(allowing(&server));
    assert_has(tokenless.clone().service().unwrap_err(), "need a token");
    assert_has(
        tokenless
            .bind(([127, 0, 0, 1], 0).into())
            .await
            .unwrap_err(),
        "need a token",
    );

    let managed = Managed::start(registry.clone(), allowing(&server)).await;
    assert_eq!(names(&managed.client).await.len(), 5);
    let beside = serve(Gateway::new(registry)).await;
    assert!(
        names(&beside.client(Era::Modern)).await.is_empty(),
        "another gateway to the same registry has none"
    );
}

#[tokio::test]
async fn an_agent_searches_validates_adds_and_removes() {
    let (remote, local) = (TestServer::http(Spec::new()), child(Spec::new()));
    let directory = MockDirectory::of([published("com.example/weather", "Forecasts")]);
    let management = allowing(&remote).directory(Directory::new(&directory.url()).unwrap());
    let line = [local.command().to_owned()].into_iter().chain(local.args());
    let managed = Managed::start(Registry::new(), management.allow_command(line)).await;

    assert_eq!(
        managed
            .does("search_servers", json!({ "query": "weather" }))
            .await["servers"][0]["name"],
        "com.example/weather"
    );
    let valid = managed
        .does("validate_server", json!({ "url": remote.url() }))
        .await;
    assert_eq!(
        (&valid["valid"], &valid["tools"]),
        (&json!(true), &json!(2))
    );
    assert_eq!(
        managed
            .does(
                "validate_server",
                json!({ "url": remote.url() + "/absent" })
            )
            .await["valid"],
        false
    );
    assert_eq!(
        managed.does("list_servers", json!({})).await["servers"],
        json!([])
    );

    managed
        .does("add_server", json!({ "name": "far", "url": remote.url() }))
        .await;
    managed
        .does(
            "add_server",
            json!({ "name": "near", "command": local.command(), "args": local.args() }),
        )
        .await;
    for tool in ["far.echo", "near.echo"] {
        managed.client.call(tool, ()).await.unwrap();
    }
    managed
        .refuses(
            "add_server",
            json!({ "name": "again", "url": remote.url() }),
            "already mounted, as `far`",
        )
        .await;
    managed
        .refuses(
            "add_server",
            json!({ "name": "far", "url": remote.stream_url() }),
            "`far` is already taken",
        )
        .await;
    managed
        .does("remove_server", json!({ "name": "near" }))
        .await;
    eventually("the child to end", || !is_running(local.pids()[0])).await;
    assert_has(
        managed.client.call("near.echo", ()).await.unwrap_err(),
        "unknown tool",
    );
}

#[tokio::test]
async fn only_what_the_operator_listed_is_reached_or_started() {
    let (listed, other, local) = (
        TestServer::http(Spec::new()),
        TestServer::http(Spec::new()),
        child(Spec::new()),
    );
    let (program, [mode, folder]) = (local.command(), local.args());
    let management = allowing(&listed)
        .allow_command([program, &mode, &folder])
        .allow_command([program]);
    let registry = Registry::new();
    registry.add(constant("operators.tool")).unwrap();
    let managed = Managed::start(registry, management).await;

    let (here, there) = (
        format!("127.0.0.1:{}", listed.port()),
        format!("127.0.0.1:{}", other.port()),
    );
    let cases = [
        (json!({ "url": other.url() }), "has not allowed"),
        (
            json!({ "url": format!("http://{here}@{there}/mcp") }),
            "no user or password",
        ),
        (
            json!({ "url": format!("http://{there}\\@{here}/mcp") }),
            "has not allowed",
        ),
        (
            json!({ "url": format!("http://{there}#@{here}/mcp") }),
            "has not allowed",
        ),
        (
            json!({ "url": listed.url(), "headers": { "Host": there } }),
            "cannot be set",
        ),
        (
            json!({ "command": program, "args": [mode, folder, "more"] }),
            "has not allowed this command line",
        ),
        (
            json!({ "command": program, "args": [format!("{mode} {folder}")] }),
            "has not allowed this command line",
        ),
        (
            json!({ "command": program, "args": [mode, folder], "env": { "A": "b" } }),
            "unknown field `env`",
        ),
        (
            json!({ "command": program, "args": [mode, folder], "cwd": folder }),
            "unknown field `cwd`",
        ),
        (
            json!({ "command": program, "args": [mode, folder], "url": listed.url() }),
            "give either",
        ),
    ];
    for (mut arguments, cause) in cases {
        managed
            .refuses("validate_server", arguments.clone(), cause)
            .await;
        arguments["name"] = "new".into();
        managed.refuses("add_server", arguments, cause).await;
    }
    for name in ["operators.inside", "manage", "", "o://x"] {
        managed
            .refuses(
                "add_server",
                json!({ "name": name, "url": listed.url() }),
                "`name` must be",
            )
            .await;
    }
    managed
        .refuses(
            "remove_server",
            json!({ "name": "operators" }),
            "was added with these tools",
        )
        .await;
    assert_eq!(
        (
            listed.count(&Event::Connected),
            other.count(&Event::Connected),
            local.starts()
        ),
        (0, 0, 0)
    );
}

#[tokio::test]
async fn what_was_added_survives_a_restart_and_is_never_expanded() {
    let (server, folder) = (TestServer::http(Spec::new()), tempdir().unwrap());
    let file = folder.path().join("state/added.json");
    let start = || Managed::start(Registry::new(), allowing(&server).save_to(&file));
    let added = json!({ "name": "up", "description": "For tests", "url": server.url(), "headers": { "x-team": "${PATH}" } });
    for managed in [start().await] {
        managed.does("add_server", added.clone()).await;
        managed.client.call("up.echo", ()).await.unwrap();
        // A file that others can read is closed to them before a header is saved in it.
        managed.does("remove_server", json!({ "name": "up" })).await;
        #[cfg(unix)]
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
        managed.does("add_server", added.clone()).await;
    }
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(&file).unwrap()) & 0o777,
        0o600
    );

    let managed = start().await;
    managed.client.call("up.echo", ()).await.unwrap();
    assert_eq!(
        managed.does("list_servers", json!({})).await["servers"][0]["description"],
        "For tests"
    );
    let sent: Vec<_> = server
        .calls("echo")
        .iter()
        .map(|call| call.headers["x-team"].clone())
        .collect();
    assert_eq!(sent, ["${PATH}", "${PATH}"]);
    managed.does("remove_server", json!({ "name": "up" })).await;
    assert_eq!(
        start().await.does("list_servers", json!({})).await["servers"],
        json!([])
    );

    fs::remove_dir_all(folder.path().join("state")).unwrap();
    fs::write(folder.path().join("state"), "a file in the folder's place").unwrap();
    managed
        .refuses("add_server", added, "cannot be saved")
        .await;
    assert_has(
        managed.client.call("up.echo", ()).await.unwrap_err(),
        "unknown tool",
    );
}

#[tokio::test]
async fn a_saved_file_is_checked_again_and_never_lost() {
    let (server, folder) = (TestServer::http(Spec::new()), tempdir().unwrap());
    let file = folder.path().join("added.json");
    let fixture = include_str!("../../fixtures/saved-format-1.json")
        .replace("PORT", &server.port().to_string());
    fs::write(&file, format!("\u{feff}{}", fixture.replace('\n', "\r\n"))).unwrap();
    let managed = Managed::start(Registry::new(), allowing(&server).save_to(&file)).await;
    managed.client.call("remote.echo", ()).await.unwrap();
    assert_has(
        &managed.does("list_servers", json!({})).await["servers"][1]["error"],
        "has not allowed",
    );
    managed
        .does("remove_server", json!({ "name": "remote" }))
        .await;
    assert_has(fs::read_to_string(&file).unwrap(), "no-longer-allowed");

    for (text, cause) in [
        ("{", "not plain JSON"),
        (r#"{"format": 2}"#, "upgrade"),
        (r#"{"mcpServers": {}}"#, "no gateway saved it"),
    ] {
        fs::write(&file, text).unwrap();
        let gateway = Gateway::new(Registry::new())
            .token(TOKEN)
            .manage(allowing(&server).save_to(&file));
        assert_has(gateway.service().unwrap_err(), cause);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[tokio::test]
async fn two_gateways_that_save_to_one_file_keep_each_others_servers() {
    let (server, folder) = (TestServer::http(Spec::new()), tempdir().unwrap());
    let file = folder.path().join("saved.json");
    let start = || Managed::start(Registry::new(), allowing(&server).save_to(&file));
    let (first, second) = (start().await, start().await);
    for (gateway, name) in [(&first, "a"), (&second, "b"), (&first, "c")] {
        gateway
            .does(
                "add_server",
                json!({ "name": name, "url": format!("{}?{name}", server.url()) }),
            )
            .await;
    }
    first.does("remove_server", json!({ "name": "a" })).await;
    let saved: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let names = saved["servers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["name"]);
    assert_eq!(Vec::from_iter(names), ["b", "c"]);
}
