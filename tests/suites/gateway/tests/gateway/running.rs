//! `serve --http` as a child process: its files, its signals and its memory.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};

use mcp_bindgen::{Connection, Era, Server, Value, json};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::{TempDir, tempdir};
use test_servers::{Act, Spec, TestServer, eventually};

use crate::support::*;

struct Running {
    folder: TempDir,
    child: Child,
    url: String,
}

fn write(folder: &Path, file: &str, content: impl ToString) {
    fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
    fs::write(folder.join(file), content.to_string()).unwrap();
}

fn with_servers(servers: Value) -> TempDir {
    let folder = tempdir().unwrap();
    write(folder.path(), ".mcp.json", json!({ "mcpServers": servers }));
    folder
}

fn entry(server: &TestServer) -> Value {
    json!({ "command": server.command(), "args": server.args() })
}

impl Running {
    async fn start(folder: TempDir, flags: &[&str]) -> Self {
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let mut command = command(
            folder.path(),
            &[&["serve", "--http", "0", "--start-wait", "45s"], flags].concat(),
        );
        let child = command
            .env("ANN_TOKEN", "ann-token")
            .env_remove("RUST_LOG")
            .stdin(Stdio::null())
            .stderr(log)
            .spawn()
            .unwrap();
        let mut running = Self {
            folder,
            child,
            url: String::new(),
        };
        running.logged("/mcp\n", 1).await;
        running.url = running
            .log()
            .split_whitespace()
            .find(|it| it.ends_with("/mcp"))
            .unwrap()
            .to_owned();
        running
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    async fn logged(&self, text: &str, times: usize) {
        eventually(text, || self.log().matches(text).count() >= times).await;
    }

    fn client(&self, token: &str) -> Connection {
        Connection::new(Server::http(&self.url).bearer(token).era(Era::Modern))
    }

    fn reload(&self, file: &str, content: impl ToString) {
        write(self.folder.path(), file, content);
        kill_process(Pid::from_child(&self.child), Signal::HUP).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[tokio::test]
async fn sighup_changes_servers_and_clients_and_drops_no_call() {
    let (kept, going, coming) = (
        child(Spec::new().on("echo", [Act::Describe])),
        child(Spec::new().on("write", [Act::Hold])),
        TestServer::http(Spec::new()),
    );
    let folder = with_servers(json!({ "kept": entry(&kept), "going": entry(&going) }));
    write(
        folder.path(),
        "clients.json",
        include_str!("../../fixtures/clients-format-1.json"),
    );
    let gateway = Running::start(folder, &["--clients", "clients.json", "--audit", "audit"]).await;
    let (ann, bob) = (gateway.client("ann-token"), gateway.client("bob-token"));
    assert_eq!(names(&bob).await, ["kept.echo"]);
    let pid = async || {
        ann.call("kept.echo", ())
            .await
            .unwrap()
            .structured()
            .unwrap()["pid"]
            .clone()
    };
    let before = pid().await;
    let in_flight = tokio::spawn(ann.call("going.write", ()));
    eventually("the call", || going.runs("write") == 1).await;

    let audit = gateway.folder.path().join("audit");
    fs::rename(&audit, gateway.folder.path().join("audit.1")).unwrap();
    let clients = json!({ "clients": { "ann": { "token": "ann-token", "tools": "*.echo" } } });
    write(gateway.folder.path(), "clients.json", &clients);
    let servers =
        json!({ "mcpServers": { "kept": entry(&kept), "coming": { "url": coming.url() } } });
    gateway.reload(".mcp.json", &servers);
    gateway.logged("Reloaded", 1).await;
    ann.call("coming.echo", ()).await.unwrap();
    assert_eq!(bob.tools().await.unwrap_err().status(), Some(401));
    going.release();
    in_flight.await.unwrap().unwrap();
    assert_has(fs::read_to_string(&audit).unwrap(), "going.write");
    eventually("its children to end", || {
        !going.pids().into_iter().any(is_running)
    })
    .await;

    let bad_files = [
        (".mcp.json", "{ \"mcpServers\": ".to_owned(), ".mcp.json:1"),
        (
            ".mcp.json",
            json!({ "mcpServers": { "kept": { "args": [] } } }).to_string(),
            "the entry `kept`",
        ),
        (
            ".mcp.json",
            json!({ "mcpServers": { "a b": entry(&kept), "a-b": entry(&kept) } }).to_string(),
            "two servers",
        ),
        (
            "clients.json",
            json!({ "clients": { "ann": { "token": "t", "tool": [] } } }).to_string(),
            "unknown key \"tool\"",
        ),
        (
            "clients.json",
            json!({ "a": { "token": "t" }, "b": { "token": "t" } }).to_string(),
            "also that of",
        ),
    ];
    for (file, content, cause) in bad_files {
        write(gateway.folder.path(), ".mcp.json", &servers);
        gateway.reload(file, content);
        gateway.logged(cause, 1).await;
        assert_eq!(names(&ann).await, ["coming.echo", "kept.echo"]);
    }
    assert_eq!(
        pid().await,
        before,
        "a server that did not change was not restarted"
    );
    assert_eq!(gateway.log().matches("the old settings stay").count(), 5);
}

#[test]
fn a_faulty_clients_file_is_refused_with_its_cause_and_never_its_token() {
    let local = child(Spec::new());
    let folder = with_servers(json!({ "local": entry(&local) }));
    let cases = [
        ("", "expected {"),
        (
            r#"{ "clients": { "ann": { "token": "hush" "tools": [] } } }"#,
            "clients.json:1:",
        ),
        (r#"{ "format": 2, "clients": {} }"#, "only `format` 1"),
        (
            r#"{ "clients": { "hush": "ann" } }"#,
            "client number 1 is not an object",
        ),
        (
            r#"{ "clients": { "ann": { "tools": ["*"] } } }"#,
            "it has no `token`",
        ),
        (
            r#"{ "clients": { "ann": { "token": "${UNSET_IN_THIS_TEST}" } } }"#,
            "`UNSET_IN_THIS_TEST` is not set",
        ),
        (
            r#"{ "clients": { "ann": { "token": "${A:-hush}" } } }"#,
            "and nothing else",
        ),
        (
            r#"{ "clients": { "ann": { "token": "$hush" } } }"#,
            "no such environment variable",
        ),
        (
            r#"{ "clients": { "ann": { "token": "hush-$ANN_TOKEN" } } }"#,
            "and nothing else",
        ),
        (
            r#"{ "clients": { "ann": { "token": "%hush%" } } }"#,
            "and nothing else",
        ),
        (
            r#"{ "clients": { "ann": { "token": "{env:hush}" } } }"#,
            "and nothing else",
        ),
        (
            r#"{ "clients": { "ann": { "token": "hush", "read_only": true }, "ann": { "token": "hush" } } }"#,
            r#"clients.json:1: "ann" is listed twice"#,
        ),
        (
            r#"{ "clients": [{ "name": "ann", "token": "hush", "tools": [], "tools": ["*"] }] }"#,
            r#""tools" is listed twice"#,
        ),
        (
            r#"{ "clients": { "ann": { "token": "hush", "read_only": true, "readOnly": false } } }"#,
            "in two spellings",
        ),
        (
            r#"{ "clients": { "ann": { "token": "hush hush" } } }"#,
            "no spaces",
        ),
        (
            r#"{ "clients": { "ann": { "token": "hush", "tools": null } } }"#,
            "a list of patterns",
        ),
    ];
    for (text, cause) in cases {
        write(
            folder.path(),
            "clients.json",
            format!("\u{feff}// Who may call\r\n{text}"),
        );
        let ran = run(
            folder.path(),
            &["serve", "--http", "0", "--clients", "clients.json"],
        );
        assert!(!ran.stderr.contains("hush"), "{}", ran.stderr);
        ran.refused(&cause.replace(":1:", ":2:"));
    }
    assert_eq!(local.starts(), 0);
}

#[tokio::test]
async fn it_locks_to_the_committed_manifests_and_warns_of_what_has_no_effect() {
    let tools = ["echo", "added"].map(listed);
    let (pair, other) = (
        TestServer::http(Spec::new().tools(tools)),
        child(Spec::new()),
    );
    let folder = with_servers(json!({ "pair": { "url": pair.url() }, "other": entry(&other) }));
    write(
        folder.path(),
        "Cargo.toml",
        "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n",
    );
    write(folder.path(), "src/lib.rs", "");
    run(folder.path(), &["serve", "--locked"]).refused("no server has one");
    write(
        folder.path(),
        "mcp/pair.json",
        json!({ "tools": [listed("echo")] }),
    );
    let flags = [
        "--locked",
        "--portable-names",
        "--hide",
        "pair_echo",
        "--expose",
        "pair,typo",
        "--expose-category",
        "none",
        "--log",
        "info",
    ];
    let gateway = Running::start(folder, &flags).await;
    let client = gateway.client(TOKEN);
    assert_eq!(names(&client).await, ["pair__echo"]);
    client.call("pair__echo", ()).await.unwrap();
    let lines = [
        "\"other\" has no manifest",
        "\"pair_echo\" to hide matches nothing",
        "\"typo\" to expose",
        "the category \"none\" to expose has no tools",
        "tool=\"pair__echo\"",
    ];
    for line in lines {
        gateway.logged(line, 1).await;
    }
    assert!(!gateway.log().contains("\"pair\" to expose"));
    assert_eq!(other.starts(), 0);
}

#[tokio::test]
async fn the_login_flags_hold_for_a_server_of_a_config_file() {
    let folder = tempdir().unwrap();
    let server = TestServer::http(Spec::new().bearer("never-given"));
    let config =
        with_servers(json!({ "locked": { "url": server.url(), "oauth": { "clientId": "c" } } }));
    write(folder.path(), "a-file", "");
    let store = folder.path().join("a-file").join("store");
    let gateway = Running::start(
        config,
        &["--no-interactive", "--oauth-store", store.to_str().unwrap()],
    )
    .await;
    let refusal = gateway.client(TOKEN).call("locked.echo", ()).await;
    assert!(!refusal.unwrap_err().message().contains("a-file"));
    gateway.logged("a-file", 1).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_large_result_of_small_objects_is_passed_on_and_never_parsed() {
    let items = r#"{"a":0},"#.repeat(1_000_000);
    let link = r#"{"type":"resource_link","uri":"a://b","name":"b"}"#;
    let results = [
        format!(r#"{{"content":[{link}],"structuredContent":{{"v":[{items}0]}}}}"#),
        format!(r#"{{"structuredContent":[{items}0]}}"#),
        format!(r#"{{"content":[{items}{link}]}}"#),
        format!(r#"{{"content":[],"isError":true,"structuredContent":{{"v":[{items}0]}}}}"#),
        format!(r#"{{"content":[{items}{link}],"isError":true}}"#),
    ];
    for (number, result) in results.into_iter().enumerate() {
        let server = TestServer::http(Spec::new().on("write", [Act::Raw(result)]));
        let gateway =
            Running::start(with_servers(json!({ "up": { "url": server.url() } })), &[]).await;
        let answer = post(
            &gateway.url,
            &[],
            request("tools/call", json!({ "name": "up.write" })),
        )
        .await;
        assert!(answer.body.len() > items.len());
        let status = fs::read_to_string(format!("/proc/{}/status", gateway.child.id())).unwrap();
        let peak = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap();
        assert!(
            peak.parse::<usize>().unwrap() < 120 << 10,
            "result {number} took {peak} kB"
        );
    }
}

#[tokio::test]
async fn a_token_that_names_a_variable_is_never_the_password() {
    let server = child(Spec::new());
    let folder = with_servers(json!({ "up": entry(&server) }));
    let clients = json!({ "clients": { "ann": { "token": "$ANN_TOKEN" } } });
    write(folder.path(), "clients.json", clients);
    let gateway = Running::start(folder, &["--clients", "clients.json"]).await;
    gateway.client("ann-token").tools().await.unwrap();
    let refusal = gateway.client("$ANN_TOKEN").tools().await.unwrap_err();
    assert_eq!(refusal.status(), Some(401));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_call_runs_only_if_its_line_fits_in_the_audit_file() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let server = TestServer::http(Spec::new());
    let folder = with_servers(json!({ "up": { "url": server.url() } }));
    // The limit also holds for the log, so the audit file starts out the longer.
    let torn = format!("{}{{\"time\":\"20", "{}\n".repeat(10_000));
    write(folder.path(), "audit", &torn);
    let gateway = Running::start(folder, &["--audit", "audit"]).await;
    let limit = |current| {
        let limit = Rlimit {
            current,
            maximum: None,
        };
        prlimit(
            Some(Pid::from_child(&gateway.child)),
            Resource::Fsize,
            limit,
        )
        .unwrap();
    };
    let readiness = async || {
        send(
            "GET",
            &gateway.url.replace("/mcp", "/readyz"),
            &[],
            String::new(),
        )
        .await
    };
    let client = gateway.client("any");
    client.tools().await.unwrap();
    limit(Some(torn.len() as u64 + 1000));
    for _ in 0..3 {
        let calls = (0..20).map(|_| client.call("up.echo", ()));
        for refusal in futures::future::join_all(calls)
            .await
            .into_iter()
            .filter_map(Result::err)
        {
            assert_has(refusal, "cannot write its audit file");
        }
    }
    assert_eq!(readiness().await.body, "the audit file cannot be written\n");
    let ran = server.runs("echo");
    assert!((1..10).contains(&ran), "{ran}");

    limit(None);
    assert_eq!(readiness().await.status, 200);
    client.call("up.echo", ()).await.unwrap();
    let text = fs::read_to_string(gateway.folder.path().join("audit")).unwrap();
    let lines = text.strip_prefix(&(torn + "\n")).unwrap().lines();
    let lines = lines.map(|line| line.parse::<Value>().unwrap());
    assert_eq!(lines.filter(|it| it["outcome"] == "ok").count(), ran + 1);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn no_call_runs_while_the_audit_device_is_full() {
    let server = TestServer::http(Spec::new());
    let folder = with_servers(json!({ "up": { "url": server.url() } }));
    let gateway = Running::start(folder, &["--audit", "/dev/full"]).await;
    let refusal = gateway.client("any").call("up.echo", ()).await.unwrap_err();
    assert_eq!(refusal.data().unwrap()["mayHaveRun"], false);
    assert_eq!(server.runs("echo"), 0);
}

#[tokio::test]
async fn typed_gives_text_a_schema_and_structured_content() {
    let tools = ["order", "orders", "rows", "note"].map(listed);
    let replies = [
        ("order", "Order 9007199254740993 placed"),
        ("orders", "#1 tea\n#2 milk"),
        ("rows", "[{'id': 7}]"),
        ("note", "As it is"),
    ];
    let spec = (replies.iter()).fold(Spec::new().tools(tools.clone()), |spec, (tool, text)| {
        let [good, misfit, failure] = [text, "#1 tea\nSurprise", "Error: no stock"].map(Act::text);
        spec.on(tool, [good.clone(), good, misfit, failure])
    });
    let server = TestServer::http(spec);
    let results = json!({ "order": { "text": "Order {id:i64} placed" }, "orders": { "each": "#{id:i64} {item}" } });
    let entry = json!({ "url": server.url(), "results": results, "fails": ["Error: *"] });
    let folder = with_servers(json!({ "up": entry }));
    let row = json!({ "type": "object", "properties": { "id": { "type": "integer" } }, "required": ["id"] });
    let tools = tools.into_iter().filter_map(mcp_bindgen::Tool::from_json);
    let mut manifest = mcp_bindgen::Manifest::new(tools.collect());
    (manifest.learned).insert("rows".into(), json!({ "type": "array", "items": row }));
    write(folder.path(), "mcp/up.json", manifest.to_json());
    let gateway = Running::start(folder, &["--typed"]).await;

    for era in ERAS {
        let client = Connection::new(Server::http(&gateway.url).era(era));
        let tools = client.tools().await.unwrap();
        let schemas = Vec::from_iter(tools.iter().map(|it| json!(it.output_schema())));
        assert_eq!(schemas[0], Value::Null, "{}", tools[0].name());
        assert_eq!(schemas[1]["properties"]["id"]["type"], "integer");
        assert_eq!(
            schemas[2]["properties"]["result"]["items"]["required"],
            json!(["id", "item"])
        );
        assert_eq!(schemas[3]["properties"]["result"]["items"], row);
        let values = [
            json!({ "id": 9007199254740993_i64 }),
            json!({ "result": [{ "id": 1, "item": "tea" }, { "id": 2, "item": "milk" }] }),
            json!({ "result": [{ "id": 7 }] }),
            Value::Null,
        ];
        for ((tool, text), value) in replies.into_iter().zip(values) {
            let reply = client.call(format!("up.{tool}"), ()).await.unwrap();
            assert_eq!((json!(reply.structured()), &*reply.text()), (value, text));
        }
    }
    let client = gateway.client("any");
    for (tool, _) in replies {
        let misfit = client.call(format!("up.{tool}"), ()).await;
        if tool != "note" {
            let text = misfit.unwrap_err().reply().unwrap().text().to_string();
            assert_has(
                text,
                "#1 tea\nSurprise\nThe tool ran, but this reply does not fit",
            );
        }
        let failure = client.call(format!("up.{tool}"), ()).await.unwrap_err();
        assert_eq!(
            (failure.kind(), failure.message()),
            (mcp_bindgen::ErrorKind::Tool, "Error: no stock")
        );
    }
}
