//! Config files as other hosts write them, judged by what reaches the server.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use test_servers::{Act, Era, Spec, TestServer};

use crate::project::{Project, Ran, stdio, tool};

fn describing() -> Spec {
    Spec::new().tools([tool("t", &[])]).on("t", [Act::Describe])
}

/// Calls the server `s` of this file, with the project as the user's home.
fn call(project: &Project, file: &str, contents: impl ToString) -> Ran {
    project.write(file, contents.to_string());
    let mut command = project.command(&["call", "s", "t", "--config", file]);
    let home = ["HOME", "USERPROFILE"].map(|name| (name, project.path("")));
    Ran::of(command.envs(home).env("KEY", "tok").env("BLANK", " "))
}

fn servers(entry: Value) -> Value {
    json!({ "mcpServers": { "s": entry } })
}

#[test]
fn each_hosts_address_and_secret_arrive() {
    let (server, project) = (TestServer::http(describing()), Project::empty());
    let url = server.url();
    project.write("key.txt", "tok\n");
    let sending = |value: &str| json!({ "Authorization": value });
    let plain = json!({ "url": url, "headers": sending("Bearer ${KEY}") });
    let remote =
        |value| json!({ "s": { "type": "remote", "url": url, "headers": sending(value) } });
    let here = project.path("").display().to_string();
    for (file, contents) in [
        (
            "config/mcporter.json",
            servers(json!({ "baseUrl": url, "headers": sending("Bearer $env:KEY") })),
        ),
        (
            "porter.json",
            servers(json!({ "base_url": url, "bearerTokenEnv": "KEY" })),
        ),
        (
            "opencode.json",
            json!({ "mcp": remote("Bearer {env:KEY}") }),
        ),
        (
            "renamed.json",
            json!({ "mcp": { "servers": remote("Bearer {file:~/key.txt}") } }),
        ),
        (
            "windsurf.json",
            servers(json!({ "serverUrl": url, "headers": sending("Bearer ${file:key.txt}") })),
        ),
        (
            ".zed/settings.json",
            json!({ "theme": "One", "context_servers": { "s": plain, "other": { "settings": {} } } }),
        ),
        ("amp.json", json!({ "amp.mcpServers": { "s": plain } })),
        (
            "a.code-workspace",
            json!({ "folders": [], "settings": { "mcp": { "servers": { "s": plain } } } }),
        ),
        (
            "continue.json",
            json!({ "mcpServers": [{ "name": "s", "url": url, "requestOptions": { "headers": sending("Bearer tok") } }] }),
        ),
        (
            "goose.json",
            json!({ "extensions": { "s": { "type": "streamable_http", "uri": url, "headers": sending("Bearer tok") } } }),
        ),
        (
            ".claude.json",
            json!({ "mcpServers": { "s": { "command": "users" } }, "projects": {
            here: servers(plain.clone()), "/elsewhere": servers(json!({ "command": "other" })),
        } }),
        ),
    ] {
        let seen = call(&project, file, contents).exits(0).json();
        assert_eq!(seen["headers"]["authorization"], "Bearer tok", "{file}");
    }

    let headers = json!({ "a": "{env:KEY} $env:KEY $${file:key.txt}" });
    let seen = call(
        &project,
        "a.json",
        servers(json!({ "url": url, "headers": headers })),
    )
    .json();
    assert_eq!(
        seen["headers"]["a"], "{env:KEY} $env:KEY ${file:key.txt}",
        "one host's syntax is text to another"
    );
    let codex = format!(
        "[mcp_servers.s]\nurl = {url:?}\nenv_http_headers = {{ a = \"KEY\", b = \"NEVER_SET\", c = \"BLANK\" }}"
    );
    let seen = call(&project, ".codex/config.toml", codex).exits(0).json();
    assert_eq!(
        ["a", "b", "c"].map(|name| seen["headers"][name].as_str()),
        [Some("tok"), None, None]
    );
}

#[cfg(unix)]
#[test]
fn each_way_to_write_a_command_starts_it() {
    let (child, project) = (stdio(describing()), Project::empty());
    let [mode, folder] = child.args();
    project.write("my bin/.env", "# ours\rPW=pa$word1 C:\\me\r");
    for link in ["server", "my bin/server"] {
        std::os::unix::fs::symlink(child.command(), project.path(link)).unwrap();
    }
    let args = json!([mode, folder, "a b"]);
    for mut entry in [
        json!({ "command": "~/my bin/server", "args": args }),
        json!({ "command": format!("./server {mode} '{folder}' \"a b\"") }),
        json!({ "command": format!("'${{workspaceFolder}}/my bin/server' {mode}"), "args": [folder, "a b"] }),
        json!({ "command": "env ../server", "args": args }),
        json!({ "command": { "path": "~/server", "args": args } }),
        json!({ "executable": "./server", "args": args }),
        json!({ "cmd": "./server", "args": args }),
    ] {
        (entry["cwd"], entry["envFile"]) = ("~/my bin".into(), "~/my bin/.env".into());
        let seen = call(
            &project,
            ".zed/settings.json",
            json!({ "context_servers": { "s": entry } }),
        )
        .exits(0)
        .json();
        assert_eq!(
            seen["args"].as_array().unwrap().last().unwrap(),
            "a b",
            "{entry}"
        );
        assert!(
            seen["cwd"].as_str().unwrap().ends_with("app/my bin"),
            "{seen}"
        );
        assert_eq!(seen["env"]["PW"], "pa$word1 C:\\me");
    }
    call(
        &project,
        "a.json",
        servers(json!({ "command": "/no such/folder/server" })),
    )
    .exits(2)
    .says("/no such/folder/server");
}

#[test]
fn what_is_not_read_or_not_done_is_said() {
    let (server, project) = (TestServer::http(describing()), Project::empty());
    let entry = json!({ "url": server.url(), "timeout": 60, "headersHelper": "s3cret", "capabilities": ["tools"] });
    call(&project, "a.json", servers(entry))
        .exits(0)
        .says("warning: s: `timeout` is ignored")
        .says("`headersHelper` is not run")
        .says("`capabilities` takes")
        .never_says("s3cret");
    call(&project, "a.yaml", "extensions:\n  s:\n    cmd: x\n")
        .exits(2)
        .says("a.yaml is YAML");
    call(&project, "a.json", "\u{feff}\r\n")
        .exits(2)
        .says("a.json is empty");
    call(&project, "a.json", json!({ "theme": "One" }))
        .exits(2)
        .says("a.json lists no servers");
    call(
        &project,
        "a.json",
        servers(json!({ "url": server.url(), "era": "new" })),
    )
    .exits(2)
    .says("`era` takes");
}

#[test]
fn a_dollar_in_dotenv_that_names_nothing_is_reported() {
    let (server, project) = (TestServer::http(describing()), Project::empty());
    project.write(
        ".env",
        "A=1\nPW=pa$word1\nB=\"${A}${MISSING}\" # $no\nC='$kept'\nD=\\$kept$A\nA_B=it's\nE=first\nE=$A_B {\"a\": 1}\n",
    );
    let entry = json!({ "url": server.url(), "headers": { "a": "${B} ${C} ${D} ${PW} ${E}" } });
    let ran = call(&project, "a.json", servers(entry))
        .says(".env:2: the `$` in PW")
        .says(".env:3: the `$` in B names `MISSING`");
    assert!(!ran.stderr.contains("word1"));
    assert_eq!(ran.stderr.matches(".env:").count(), 2);
    assert_eq!(
        ran.json()["headers"]["a"],
        r#"1 $kept $kept1 pa$word1 it's {"a": 1}"#
    );
}

#[test]
fn an_entrys_era_and_certificate_paths_are_used() {
    let (server, project) = (TestServer::http(describing()), Project::empty());
    call(
        &project,
        "a.json",
        servers(json!({ "url": server.url(), "era": "legacy" })),
    )
    .exits(0);
    let handshakes = ["server/discover", "initialize"].map(|method| server.received(method).len());
    assert_eq!(handshakes, [0, 1]);

    let url = server.url().replace("http:", "https:");
    for key in ["ca_cert", "clientCert", "client_key"] {
        let entry = servers(json!({ "url": url, key: "absent.pem" }));
        call(&project, ".vscode/mcp.json", entry)
            .exits(2)
            .says("absent.pem")
            .never_says(".vscode/absent.pem");
    }
}

#[test]
fn an_entrys_roots_and_capabilities_are_offered() {
    let question = json!({ "jsonrpc": "2.0", "id": "roots", "method": "roots/list" });
    let asking = Act::Send(question.to_string()).then(Act::Hold);
    let child = stdio(describing().era(Era::Legacy).on("t", [asking]));
    let project = Project::empty();
    let entry = json!({
        "command": child.command(),
        "args": child.args(),
        "roots": ["my data"],
        "capabilities": ["sampling"],
    });
    let answer = thread::scope(|scope| {
        let calling = scope.spawn(|| call(&project, ".vscode/mcp.json", servers(entry)).exits(0));
        while child.received("").is_empty() && !calling.is_finished() {
            thread::sleep(Duration::from_millis(10));
        }
        child.release();
        child.received("").remove(0)
    });
    let root = answer.message["result"]["roots"][0]["uri"].as_str();
    assert!(root.unwrap().ends_with("/app/my%20data"), "{answer:?}");
    let hello = child.received("initialize").remove(0);
    let offered = ["roots", "sampling", "elicitation"];
    let offered = offered.map(|name| hello.params()["capabilities"][name].is_object());
    assert_eq!(offered, [true, true, false]);
}

#[test]
fn an_entrys_proxy_carries_its_requests() {
    // A server answers a request for a whole address as it answers one for a path.
    let (proxy, project) = (TestServer::http(describing()), Project::empty());
    let address = format!("http://me:pw@127.0.0.1:{}", proxy.port());
    let entry = json!({ "url": "http://mcp.test/mcp", "proxy": address });
    let seen = call(&project, "a.json", servers(entry)).exits(0).json();
    assert_eq!(seen["headers"]["proxy-authorization"], "Basic bWU6cHc=");
    assert_eq!(seen["headers"]["host"], "mcp.test");
}

#[test]
fn a_server_that_its_host_switched_off_starts_only_when_it_is_named() {
    let (off, on) = (
        TestServer::http(describing()),
        TestServer::http(describing()),
    );
    let config = json!({ "mcpServers": { "s": { "url": off.url() }, "u": { "url": on.url() } } });
    for (file, other, settings) in [
        (
            ".mcp.json",
            ".claude/settings.local.json",
            json!({ "disabledMcpjsonServers": ["s"] }),
        ),
        (
            ".mcp.json",
            "home/.claude.json",
            json!({ "projects": { ".": { "disabledMcpServers": ["s"] } } }),
        ),
        (
            ".gemini/settings.json",
            "home/.gemini/mcp-server-enablement.json",
            json!({ "s": { "enabled": false } }),
        ),
    ] {
        let project = Project::empty();
        project.write(file, config.to_string());
        project.write(other, settings.to_string());
        let run = |verb: &[&str]| {
            let mut command = project.command(verb);
            let home = ["HOME", "USERPROFILE"].map(|name| (name, project.path("home")));
            Ran::of(command.args(["--config", file]).envs(home)).exits(0)
        };
        let before = off.received("tools/list").len();
        for verb in ["sync", "check", "list", "serve"] {
            run(&[verb]);
        }
        assert!(project.has("mcp/u.json") && !project.has("mcp/s.json"));
        assert_eq!(off.received("tools/list").len(), before, "{other}");
        run(&["call", "s", "t"]);
    }
}

#[test]
fn a_limit_that_cannot_be_applied_stops_the_gateway_and_no_program() {
    let server = TestServer::http(describing());
    let project = Project::new(r#"mcp_server!("s", config = "own.json");"#);
    let entry = json!({ "url": server.url(), "excludeTools": "t" });
    project.write("own.json", servers(entry).to_string());
    (project.run(&["serve"]).exits(2)).says("`excludeTools` must be a list");
    project.run(&["call", "s", "t"]).exits(0);
}
