//! The keys of one entry, judged by what reaches the server.

use std::time::Duration;

use mcp_bindgen::{Connection, ErrorKind, Server, Value, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Rules};
use test_servers::{Act, Era, Spec, TestServer};

use crate::support::{
    PROGRAM, Project, Setup, assert_says, call_once, describing, echo, free_port, person, run,
};

async fn described(server: Server) -> Value {
    call_once(server).await.unwrap().json().unwrap()
}

#[tokio::test]
async fn every_spelling_of_transport_and_address_works() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    let (url, sse, headers) = (server.url(), server.sse_url(), json!({ "X-Team": 7 }));
    let entries = [
        json!({ "type": "http", "url": url, "headers": headers }),
        json!({ "type": "Streamable-HTTP", "serverUrl": url, "headers": headers }),
        json!({ "transport": "streamable_http", "httpUrl": url, "headers": headers }),
        json!({ "transportType": "streamableHttp", "url": url, "command": "", "http_headers": headers }),
        json!({ "type": "remote", "url": url, "headers": headers, "env": null, "_url": "old" }),
        json!({ "transport": { "type": "http", "url": url, "headers": headers } }),
        json!({ "type": "sse", "url": sse, "headers": headers }),
        json!({ "url": sse, "headers": headers }),
    ];
    for entry in entries {
        let seen = described(project.configure("a.json", &entry)).await;
        assert_eq!(seen["headers"]["x-team"], "7", "{entry}");
    }
}

#[tokio::test]
async fn the_other_transport_is_tried_only_if_the_entry_names_none() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    let (url, sse) = (server.url(), server.sse_url());
    // This does not end in `/sse` until it is expanded, so streamable HTTP is tried first.
    let unmarked = format!("${{NEVER_SET:-{sse}}}");
    for (entry, is_reached) in [
        (json!({ "url": unmarked }), true),
        (json!({ "type": "remote", "url": unmarked }), true),
        (json!({ "type": "http", "url": sse }), false),
        (json!({ "httpUrl": sse }), false),
        (json!({ "type": "sse", "url": url }), false),
    ] {
        let configured = project.configure("a.json", &entry);
        let outcome = call_once(configured.clone()).await;
        assert_eq!(outcome.is_ok(), is_reached, "{entry}: {outcome:?}");
        call_once(configured.detect_transport(true)).await.unwrap();
    }
}

#[tokio::test]
async fn a_faulty_entry_names_the_cause_and_no_value() {
    let project = Project::new();
    let url = "http://127.0.0.1:${NEVER_SET_PORT}/mcp";
    let cases = [
        (json!({}), "neither a `command` nor a `url`"),
        (
            json!({ "command": "x", "url": url }),
            "both a `command` and a `url`",
        ),
        (json!({ "type": "ws", "url": url }), "`ws` is not supported"),
        (json!({ "type": "stdio", "url": url }), "needs a `command`"),
        (json!({ "type": "sse", "command": "x" }), "needs a `url`"),
        (
            json!({ "url": url, "headers": ["hunter2"] }),
            "`headers` takes an object",
        ),
        (
            json!({ "url": url, "tool_timeout_sec": -1 }),
            "`tool_timeout_sec` must be a number",
        ),
        (
            json!({ "url": url, "disabled": "hunter2" }),
            "`disabled` must be true or false",
        ),
        (
            json!({ "url": url, "oauth": { "grant": "hunter2" } }),
            "`grant` takes",
        ),
        (json!({ "url": url }), "`NEVER_SET_PORT` is not set"),
        (
            json!({ "url": "https://${input:host}/mcp?key=hunter2" }),
            "`${input:host}`",
        ),
        (
            json!({ "command": "x", "envFile": "none.env" }),
            "`envFile`: cannot read",
        ),
        (
            json!({ "command": "x", "max_in_flight": "hunter2" }),
            "`max_in_flight` takes a whole number",
        ),
    ];
    for (entry, expected) in cases {
        let error = call_once(project.configure("a.json", &entry))
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert_says(&error, expected);
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn a_child_starts_from_the_files_project() {
    let (child, project) = (TestServer::stdio(PROGRAM, describing()), Project::new());
    let ([mode, folder], root) = (child.args(), &project.root);
    project.write(
        "sub/.env",
        "\u{feff}# ours\r\nset -a\r\nsource other\r\nFROM_FILE: \"a b\"\r\nBOTH=file\r\n",
    );
    let entry = json!({
        "command": PROGRAM,
        "args": [mode, folder, "${workspaceFolder}${/}x", 8080, "${FROM_FILE}", "$${kept}", "$HOME"],
        "cwd": "sub",
        "envFile": "${workspaceFolder}/sub/.env",
        "env": { "BOTH": "entry", "DEBUG": true },
    });
    let seen = described(project.configure(".vscode/mcp.json", &entry)).await;
    assert_eq!(seen["cwd"], json!(root.join("sub")));
    let args = json!([root.join("x"), "8080", "a b", "${kept}", "$HOME"]);
    assert!(
        seen["args"]
            .as_array()
            .unwrap()
            .ends_with(args.as_array().unwrap()),
        "{seen}"
    );
    assert_eq!(
        ["FROM_FILE", "BOTH", "DEBUG"].map(|name| &seen["env"][name]),
        ["a b", "entry", "true"]
    );

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(PROGRAM, root.join("sub/server")).unwrap();
        let entry = json!({ "type": "local", "command": ["sub/server", mode, folder] });
        let seen = described(project.configure(".mcp.json", &entry)).await;
        assert_eq!(seen["cwd"], json!(root));
    }
}

#[test]
fn variables_come_from_the_environment() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    let entry = json!({
        "url": "http://127.0.0.1:${PORT}/mcp",
        "headers": { "A": "${KEY}", "B": "${env:KEY}", "C": "${UNSET:-plain}", "D": "<$KEY>$1", "${NAME}": "e" },
        "env_http_headers": { "F": "KEY" },
        "bearer_token_env_var": "KEY",
    });
    for (file, bare) in [
        (".mcp.json", "<$KEY>$1"),
        (".gemini/settings.json", "<key>$1"),
    ] {
        let _ = project.configure(file, &entry);
        let port = server.port().to_string();
        let variables = [
            ("PORT", &*port),
            ("KEY", "key"),
            ("NAME", "E"),
            ("DECLARED", file),
        ];
        let seen = run(project.program("call").envs(variables)).unwrap();
        let headers =
            ["a", "b", "c", "d", "e", "f", "authorization"].map(|it| &seen["headers"][it]);
        assert_eq!(
            headers,
            ["key", "key", "plain", bare, "e", "key", "Bearer key"]
        );
    }
}

#[cfg(unix)]
#[test]
fn a_child_inherits_only_the_variables_that_its_entry_names() {
    let (child, project) = (TestServer::stdio(PROGRAM, describing()), Project::new());
    std::os::unix::fs::symlink(PROGRAM, project.root.join("docker")).unwrap();
    let [mode, folder] = child.args();
    let entry = json!({
        "command": "./docker",
        "args": [mode, folder, "-e", "A", "-e", "UNSET"],
        "env_vars": ["B", { "name": "C" }],
    });
    let _ = project.configure(".mcp.json", &entry);
    let names = ["A", "B", "C", "D"];
    let seen = run(project
        .program("call")
        .envs(names.map(|name| (name, "set"))))
    .unwrap();
    assert_eq!(
        names.map(|name| seen["env"][name] == "set"),
        [true, true, true, false]
    );
}

#[tokio::test]
async fn a_timeout_counts_only_where_its_unit_is_known() {
    let slow = Spec::new().era(Era::Modern).on("echo", [Act::Sleep(300)]);
    let (server, project) = (TestServer::http(slow), Project::new());
    let with = |file, key: &str, value: Value| {
        project.configure(file, &json!({ "url": server.url(), key: value }))
    };
    for (file, key, value) in [
        ("a.json", "tool_timeout_sec", json!(0.05)),
        ("a.json", "timeout", json!("50ms")),
        (".gemini/settings.json", "timeout", json!(50)),
    ] {
        assert_says(
            call_once(with(file, key, value)).await.unwrap_err(),
            "timed out after 50ms",
        );
    }
    call_once(with("a.json", "timeout", json!(0.05)))
        .await
        .unwrap();
    call_once(with("a.json", "timeout_ms", json!(50)).timeout(Duration::from_secs(60)))
        .await
        .unwrap();
}

#[tokio::test]
async fn what_the_program_sets_goes_over_the_file() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    let entry = json!({ "url": server.url(), "headers": { "A": "file", "B": "file", "Authorization": "Bearer file" } });
    let seen = described(
        project
            .configure("a.json", &entry)
            .header("B", "${ours}")
            .bearer("ours"),
    )
    .await;
    let headers = ["a", "b", "authorization"].map(|name| &seen["headers"][name]);
    assert_eq!(headers, ["file", "${ours}", "Bearer ours"]);
}

#[tokio::test]
async fn every_hosts_oauth_keys_are_read() {
    let port = free_port();
    let fixed = format!("http://localhost:{port}/callback");
    let entries = [
        json!({ "oauth": { "clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET, "scopes": "read write", "callbackPort": port } }),
        json!({ "oauth": { "enabled": true, "clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET, "scopes": ["read", "write"], "redirectUri": fixed } }),
        json!({ "auth": { "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET, "scopes": ["read", "write"] } }),
        json!({ "oauth": { "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET }, "scopes": ["read", "write"] }),
    ];
    for (index, mut entry) in entries.into_iter().enumerate() {
        let Setup { provider, project } = Setup::new(Rules::default());
        entry["url"] = json!(provider.url());
        let oauth = person().store_dir(project.store());
        call_once(project.configure("a.json", &entry).oauth_overrides(oauth))
            .await
            .unwrap();
        let login = &provider.seen().logins[0];
        assert_eq!(
            [&login["client_id"], &login["scope"]],
            [CLIENT_ID, "read write"]
        );
        assert_eq!(login["redirect_uri"] == fixed, index < 2);
    }
}

#[tokio::test]
async fn an_entry_logs_in_only_if_it_has_no_other_credential_and_the_server_offers_to() {
    let Setup { provider, project } = Setup::new(Rules::default());
    let keyed = TestServer::http(Spec::new().bearer("a key"));
    let call = |entry| {
        let oauth = person().store_dir(project.store());
        call_once(project.configure("a.json", &entry).oauth_overrides(oauth))
    };
    for entry in [
        json!({ "url": provider.url(), "headers": { "authorization": "Bearer stale" } }),
        json!({ "url": provider.url(), "oauth": false }),
        json!({ "url": keyed.url() }),
    ] {
        assert_says(call(entry).await.unwrap_err(), "HTTP 401");
    }
    assert!(provider.seen().logins.is_empty() && !project.store().exists());
    call(json!({ "url": provider.url() })).await.unwrap();
}

#[tokio::test]
async fn an_open_server_works_without_a_usable_store() {
    let (server, project) = (TestServer::http(Spec::new()), Project::new());
    let oauth = person().store_dir(project.write("a file", ""));
    let server = project
        .configure("a.json", &json!({ "url": server.url() }))
        .oauth_overrides(oauth);
    let connection = Connection::new(server);
    for connection in [connection.for_user("ann"), connection] {
        echo(&connection).await.unwrap();
    }
}

#[tokio::test]
async fn a_file_can_say_where_to_log_in_when_the_server_does_not() {
    const RESOURCE: &str = "urn:our-api";
    let not_an_issuer = TestServer::http(Spec::new());
    let rules = Rules {
        other_issuer: Some(not_an_issuer.url()),
        other_resource: Some(RESOURCE.into()),
        ..Rules::default()
    };
    for has_metadata in [true, false] {
        let Setup { provider, project } = Setup::new(rules.clone());
        let issuer = provider.issuer();
        let pins = if has_metadata {
            json!({ "authServerMetadataUrl": format!("{issuer}/.well-known/oauth-authorization-server") })
        } else {
            json!({
                "authorizationUrl": format!("{issuer}/authorize"),
                "tokenUrl": format!("{issuer}/token"),
                "clientId": CLIENT_ID,
                "clientSecret": CLIENT_SECRET,
            })
        };
        let entry = json!({ "url": provider.url(), "oauth": pins, "oauth_resource": RESOURCE });
        let server = project
            .configure("a.json", &entry)
            .oauth_overrides(person().store_dir(project.store()));
        for _ in 0..2 {
            call_once(server.clone()).await.unwrap();
            provider.expire_tokens();
        }
        let seen = provider.seen();
        assert_eq!((seen.logins.len(), seen.refreshes.len()), (1, 1));
        assert_eq!(seen.logins[0]["resource"], RESOURCE);
    }
}

#[tokio::test]
async fn var_supplies_an_entrys_variables_and_the_path_of_its_env_file() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    project.write("test.env", "ZONE=eu\nTEAM=from-file\n");
    let entry = json!({
        "url": "${URL}",
        "envFile": "${STAGE}.env",
        "headers": { "Zone": "${ZONE}", "Team": "${TEAM}" },
        "env_http_headers": { "Key": "KEY" },
    });
    let demo = project.configure("a.json", &entry).var("URL", server.url());
    let demo = demo
        .var("STAGE", "test")
        .var("TEAM", "given")
        .var("KEY", "k");
    let seen: Value = call_once(demo.clone()).await.unwrap().json().unwrap();
    let headers = ["zone", "team", "key"].map(|name| &seen["headers"][name]);
    assert_eq!(headers, ["eu", "given", "k"]);
    let error = call_once(demo.var("STAEG", "x")).await.unwrap_err();
    assert_says(error, "`var` was given `STAEG`");
}

#[tokio::test]
async fn a_limit_is_a_whole_number_however_it_is_written() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    let limited = |limit: Value| {
        let entry = json!({ "url": server.url(), "maxMessageBytes": limit });
        call_once(project.configure("a.json", &entry))
    };
    for limit in [json!(10), json!(10.0), json!(" 10 ")] {
        assert_says(limited(limit).await.unwrap_err(), " 10 bytes");
    }
    assert_says(
        limited(json!(10.5)).await.unwrap_err(),
        "`maxMessageBytes` takes a whole number",
    );
}
