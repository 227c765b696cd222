//! The verb `serve`, as a child process.

use std::fs;
use std::process::Stdio;

use mcp_bindgen::{Connection, Era, Server, Value, json};
use tempfile::{TempDir, tempdir};
use test_servers::{Act, Spec, TestServer, eventually};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_gateway-command");

fn configured(servers: Value) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join(".mcp.json"),
        json!({ "mcpServers": servers }).to_string(),
    )
    .unwrap();
    folder
}

fn entry(server: &TestServer) -> Value {
    json!({ "command": server.command(), "args": server.args() })
}

fn over_stdio(folder: &TempDir, flags: &[&str]) -> Server {
    let server = Server::stdio(PROGRAM)
        .args(["serve", "--start-wait", "45s"])
        .args(flags)
        .cwd(folder.path());
    server
        .env("CARGO", env!("CARGO"))
        .env("MCP_BINDGEN_OAUTH_STORE", folder.path().join("logins"))
}

#[tokio::test]
async fn configured_servers_are_served_over_stdio_in_both_eras() {
    let (local, remote) = (child(Spec::new()), TestServer::http(Spec::new()));
    let folder = configured(json!({
        "my local": entry(&local),
        "remote": { "url": remote.url(), "excludeTools": ["write"] },
        "off": { "url": remote.url(), "disabled": true },
        "broken": { "command": "${UNSET_IN_THIS_TEST}" },
    }));
    let mut lists = Vec::new();
    for era in ERAS {
        let flags = [
            "--separator",
            "__",
            "--name",
            "front",
            "--version",
            "7.1",
            "--require-intent",
        ];
        let client = Connection::new(over_stdio(&folder, &flags).era(era));
        let manifest = client.manifest().await.unwrap();
        assert_eq!(
            json!(manifest.server),
            json!({ "name": "front", "version": "7.1" })
        );
        assert_eq!(
            names(&client).await,
            ["my-local__echo", "my-local__write", "remote__echo"]
        );
        client
            .call("my-local__echo", ())
            .intent("a test")
            .await
            .unwrap();
        assert_has(
            client.call("remote__echo", ()).await.unwrap_err(),
            "needs `_meta.intent`",
        );
        assert_has(
            client
                .call("broken__a", ())
                .intent("a test")
                .await
                .unwrap_err(),
            "server `broken`, tool `broken__a`: the gateway's settings",
        );
        client.close().await;
        lists.push(manifest.to_json());
    }
    assert_eq!(lists[0], lists[1], "each start lists the same bytes");
    eventually("the children to end", || {
        !local.pids().into_iter().any(is_running)
    })
    .await;
}

#[tokio::test]
async fn declarations_are_served_as_narrowly_as_they_are_bound() {
    let (declared, other) = (TestServer::http(Spec::new()), TestServer::http(Spec::new()));
    let folder = configured(json!({ "other": { "url": other.url() } }));
    let files = [
        (
            "Cargo.toml",
            "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n".to_owned(),
        ),
        (
            "src/lib.rs",
            format!(
                "mcp_bindgen::mcp_server!(\"pair\", url = {:?}, read_only = true);",
                declared.url()
            ),
        ),
        (
            "mcp/pair.json",
            include_str!("../../mcp/pair.json").to_owned(),
        ),
    ];
    for (path, text) in files {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let cases: [(&[&str], &[&str]); 6] = [
        (&[], &["other.echo", "other.write", "pair.echo"]),
        (&["pair"], &["pair.echo"]),
        (&["--config", ".mcp.json"], &["other.echo", "other.write"]),
        (
            &[
                "--category",
                "other=misc",
                "--expose-category",
                "misc",
                "--hide",
                "*.write",
            ],
            &["other.echo"],
        ),
        (
            &["--expose", "pair,other.write"],
            &["other.write", "pair.echo"],
        ),
        (
            &["--compact"],
            &[
                "search_tools",
                "describe_tool",
                "call_tool",
                "call_read_only_tool",
            ],
        ),
    ];
    for (flags, expected) in cases {
        assert_eq!(
            names(&Connection::new(over_stdio(&folder, flags))).await,
            expected,
            "{flags:?}"
        );
    }
}

#[tokio::test]
async fn a_gateway_that_is_in_its_own_config_file_starts_no_copies_of_its_servers() {
    let local = child(Spec::new());
    // Through a script that counts, and would end a runaway.
    let script = r#"echo >>starts; [ "$(wc -l <starts)" -lt 4 ] && exec "$0" serve"#;
    let folder = configured(
        json!({ "local": entry(&local), "gateway": { "command": "sh", "args": ["-c", script, PROGRAM] } }),
    );
    assert_eq!(
        names(&Connection::new(over_stdio(&folder, &[]))).await,
        ["local.echo", "local.write"]
    );
    assert_eq!(
        (
            fs::read_to_string(folder.path().join("starts"))
                .unwrap()
                .len(),
            local.starts()
        ),
        (1, 1)
    );
}

#[cfg(unix)]
#[tokio::test]
async fn over_http_it_takes_a_token_manages_servers_and_drains_on_sigterm() {
    use rustix::process::{Pid, Signal, kill_process};

    let (local, folder) = (
        child(Spec::new().on("write", [Act::Hold])),
        tempdir().unwrap(),
    );
    let [mode, files] = local.args();
    let line = format!("'{}' {mode} '{files}'", local.command());
    let flags = [
        "serve",
        "--http",
        "0",
        "--manage",
        "--manage-command",
        &line,
        "--save-to",
        "added.json",
    ];
    let mut command = tokio::process::Command::from(command(folder.path(), &flags));
    let mut gateway = command
        .env("MCP_BINDGEN_GATEWAY_TOKEN", TOKEN)
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut log = BufReader::new(gateway.stderr.take().unwrap()).lines();
    let url = log
        .next_line()
        .await
        .unwrap()
        .unwrap()
        .trim()
        .strip_prefix("Listening at ")
        .unwrap()
        .to_owned();
    assert!(url.starts_with("http://127.0.0.1:"));

    assert_eq!(
        post(&url, &[], request("ping", json!({}))).await.status,
        401
    );
    let client = Connection::new(Server::http(&url).bearer(TOKEN).era(Era::Modern));
    client
        .call(
            "manage.add_server",
            json!({ "name": "up", "command": local.command(), "args": local.args() }),
        )
        .await
        .unwrap();
    assert!(folder.path().join("added.json").exists());
    let call = tokio::spawn(client.call("up.write", ()));
    eventually("the call", || local.runs("write") == 1).await;

    kill_process(
        Pid::from_raw(gateway.id().unwrap() as i32).unwrap(),
        Signal::TERM,
    )
    .unwrap();
    eventually("the port to close", || {
        std::net::TcpStream::connect(url.split('/').nth(2).unwrap()).is_err()
    })
    .await;
    local.release();
    call.await.unwrap().unwrap();
    assert!(gateway.wait().await.unwrap().success());
    assert!(!is_running(local.pids()[0]));
}

#[test]
fn a_gateway_that_cannot_run_says_why_and_starts_nothing() {
    let local = child(Spec::new());
    let folder = configured(json!({ "local": entry(&local) }));
    let serve = |flags: &[&str]| run(folder.path(), &[&["serve"], flags].concat());
    serve(&["--http", "0.0.0.0:0"]).refused("needs a token; set MCP_BINDGEN_GATEWAY_TOKEN");
    serve(&["--http", "0", "--manage"]).refused("even on loopback; set MCP_BINDGEN_GATEWAY_TOKEN");
    serve(&["--http", "somewhere"]).refused("give a port");
    serve(&["absent"]).refused("no server named \"absent\"");
    serve(&["--category", "absent=a"]).refused("no server named \"absent\"");
    serve(&["--config", "absent.json"]).refused("cannot read absent.json");
    run(tempdir().unwrap().path(), &["serve"]).refused("there is no server to serve");
    assert_eq!(local.starts(), 0);
}
