//! The verb `add`. It connects to no server, so the addresses here are only text.

use std::fs;

use mcp_bindgen::{Connection, Server, Value, json};
use tempfile::{TempDir, tempdir};
use test_servers::{Spec, TestServer};

use crate::directory::{MockDirectory, published, with};
use crate::support::*;

struct Project(TempDir, MockDirectory);

impl Project {
    fn new(published: impl IntoIterator<Item = Value>) -> Self {
        Self(tempdir().unwrap(), MockDirectory::of(published))
    }

    fn add(&self, arguments: &[&str]) -> Ran {
        run(
            self.0.path(),
            &[&["add", "--registry", &self.1.url()], arguments].concat(),
        )
    }

    fn path(&self) -> std::path::PathBuf {
        self.0.path().join(".mcp.json")
    }

    fn entry(&self, name: &str) -> Value {
        serde_json::from_slice::<Value>(&fs::read(self.path()).unwrap()).unwrap()["mcpServers"]
            [name]
            .take()
    }
}

#[test]
fn a_url_or_a_command_is_added_and_its_declaration_printed() {
    let project = Project::new([]);
    let ran = project
        .add(&[
            "docs",
            "https://mcp.example/mcp",
            "--header",
            "Authorization: Bearer ${T}",
        ])
        .succeeded();
    assert_eq!(ran.stdout, "mcp_bindgen::mcp_server!(\"docs\");\n");
    assert_eq!(
        project.entry("docs"),
        json!({ "type": "http", "url": "https://mcp.example/mcp", "headers": { "Authorization": "Bearer ${T}" } })
    );

    let cases: [(&[&str], Value); 4] = [
        (
            &[
                "a",
                "--env",
                "K=v=w",
                "--",
                "run",
                "--flag",
                "C:\\x \"y\"\n",
            ],
            json!({ "command": "run", "args": ["--flag", "C:\\x \"y\"\n"], "env": { "K": "v=w" } }),
        ),
        (
            &["b", "run", "it"],
            json!({ "command": "run", "args": ["it"] }),
        ),
        (
            &["c", "run -y 'two words'"],
            json!({ "command": "run", "args": ["-y", "two words"] }),
        ),
        (
            &["d", "./bin/server"],
            json!({ "command": "./bin/server", "args": [] }),
        ),
    ];
    for (arguments, entry) in cases {
        project.add(arguments).succeeded();
        assert_eq!(project.entry(arguments[0]), entry);
    }
    let elsewhere = project
        .add(&["e", "run", "--config", ".vscode/mcp.json"])
        .succeeded();
    assert_eq!(
        elsewhere.stdout,
        "mcp_bindgen::mcp_server!(\"e\", config = \".vscode/mcp.json\");\n"
    );
    assert_has(
        fs::read_to_string(project.0.path().join(".vscode/mcp.json")).unwrap(),
        "\"servers\"",
    );
}

#[test]
fn the_rest_of_the_file_keeps_every_byte() {
    let files = [
        "\u{feff}// ours\r\n{\r\n\t\"z\": 1.50,\r\n\t\"mcpServers\": {\r\n\t\t\"old\": { \"command\": \"x\" }, /* keep */\r\n\t},\r\n}\r\n",
        "{\"inputs\":[],\"servers\":{\"old\":{\"command\":\"x\"}}}",
        "{\n  \"old\": { \"command\": \"x\" }\n}\n",
        "{ \"servers\": { \"command\": \"x\" }, \"old\": { \"command\": \"x\" } }",
        "{ \"mcp\": { \"servers\": { \"old\": { \"command\": \"x\" } } } }",
    ];
    for before in files {
        let project = Project::new([]);
        fs::write(project.path(), before).unwrap();
        project.add(&["new", "run"]).succeeded();
        let after = fs::read_to_string(project.path()).unwrap();
        let mut rest = after.chars();
        assert!(
            before.chars().all(|kept| rest.any(|c| c == kept)),
            "only insertions are made: {after}"
        );
        assert_eq!(
            after.contains("\r\n"),
            after.matches('\n').count() == after.matches("\r\n").count() && after.contains('\n')
        );
        let file = mcp_bindgen::ConfigFile::read(project.path()).unwrap();
        let names: Vec<_> = file.servers().iter().map(|server| server.name()).collect();
        assert_eq!(names[..2], ["new", "old"], "{after}");
    }
}

#[test]
fn only_the_entry_changes_and_remove_undoes_it() {
    let cases = [
        (
            r#"{"a":[1,2],"mcpServers":{"old":{"command":"x"}},"z":{}}"#,
            r#"{"a":[1,2],"mcpServers":{"old":{"command":"x"},"new":{"command":"run","args":[]}},"z":{}}"#,
        ),
        (
            r#"{"a":1,"mcpServers":{}}"#,
            r#"{"a":1,"mcpServers":{"new":{"command":"run","args":[]}}}"#,
        ),
        (
            "{\n  \"servers\": { \"old\": { \"command\": \"x\" } }\n}\n",
            "{\n  \"servers\": { \"old\": { \"command\": \"x\" },\"new\":{\"command\":\"run\",\"args\":[]} }\n}\n",
        ),
        (
            "{\r\n\t\"servers\": {\r\n\r\n\t\t\"old\": {} // a, b\r\n\t}\r\n}",
            "{\r\n\t\"servers\": {\r\n\r\n\t\t\"old\": {}, // a, b\r\n\t\t\"new\": {\r\n\t\t\t\"command\": \"run\",\r\n\t\t\t\"args\": []\r\n\t\t}\r\n\t}\r\n}",
        ),
        (
            r#"{"customizations":{"vscode":{"mcp":{"servers":{"old":{},}}}}}"#,
            r#"{"customizations":{"vscode":{"mcp":{"servers":{"old":{},"new":{"command":"run","args":[]},}}}}}"#,
        ),
    ];
    let project = Project::new([]);
    for (before, after) in cases {
        fs::write(project.path(), before).unwrap();
        project.add(&["new", "run"]).succeeded();
        assert_eq!(fs::read_to_string(project.path()).unwrap(), after);
        run(project.0.path(), &["remove", "new"]).succeeded();
        assert_eq!(fs::read_to_string(project.path()).unwrap(), before);
    }
}

#[test]
fn a_literal_secret_becomes_a_variable() {
    const SECRET: &str = "hunter2";
    const RANDOM: &str = "9f8a7b6c5d4e3f2a1b0c";
    let cases = [
        (
            format!(
                "docs|https://mcp.example/s/{RANDOM}/mcp?api_key={SECRET}&team=blue|--header|Authorization: Bearer {SECRET}|--header|X-Team: platform|--header|X-Odd: {RANDOM}"
            ),
            json!({ "type": "http", "url": "https://mcp.example/s/${DOCS_KEY}/mcp?api_key=${DOCS_API_KEY}&team=blue",
                "headers": { "Authorization": "Bearer ${DOCS_TOKEN}", "X-Team": "platform", "X-Odd": "${DOCS_ODD}" } }),
        ),
        (
            format!(
                "git|run|--env|GIT_TOKEN={SECRET}|--env|DB=postgres://ann:{SECRET}@db/x|--env|MAX_TOKENS=4096|--env|KEY_FILE=a.pem|--env|PASSWORD=${{P}}"
            ),
            json!({ "command": "run", "args": [], "env": { "GIT_TOKEN": "${GIT_TOKEN}", "DB": "postgres://ann:${GIT_PASSWORD}@db/x",
                "MAX_TOKENS": "4096", "KEY_FILE": "a.pem", "PASSWORD": "${P}" } }),
        ),
        (
            format!(
                "x|--|run|--token|{SECRET}|--apiKey={SECRET}|-e|TOKEN={SECRET}|--header=Cookie: {SECRET}|ghp_{RANDOM}|image@sha256:{RANDOM}|--auth|oauth"
            ),
            json!({ "command": "run", "args": ["--token", "${X_TOKEN}", "--apiKey=${X_APIKEY}", "-e", "TOKEN=${X_TOKEN_3}",
                "--header=Cookie: ${X_COOKIE}", "${X_TOKEN_5}", format!("image@sha256:{RANDOM}"), "--auth", "oauth"] }),
        ),
        (
            format!(
                r#"id|https://mcp.example/|--set|oauth={{"client_id": "{RANDOM}", "client_secret": "{SECRET}"}}"#
            ),
            json!({ "type": "http", "url": "https://mcp.example/", "oauth": { "client_id": RANDOM, "client_secret": "${ID_CLIENT_SECRET}" } }),
        ),
    ];
    let project = Project::new([]);
    for (line, entry) in cases {
        let arguments = Vec::from_iter(line.split('|'));
        let said = project.add(&arguments).succeeded().stderr;
        assert_eq!(project.entry(arguments[0]), entry);
        assert_has(&said, &format!("set {}_", arguments[0].to_uppercase()));
        assert!(!said.contains(SECRET) && !said.contains(RANDOM), "{said}");
    }
}

#[test]
fn an_entry_has_the_shape_and_the_place_that_its_host_reads() {
    let url = "https://mcp.example/mcp";
    let cases = [
        (
            "opencode.json",
            "",
            json!({ "mcp": {
                "a": { "type": "local", "command": ["run", "it"], "environment": { "K": "{env:K}" } },
                "b": { "type": "remote", "url": url, "headers": { "X-Key": "{env:B_KEY}" } },
            } }),
        ),
        (
            ".gemini/settings.json",
            r#"{ "mcp": { "allowed": ["a", "b"] } }"#,
            json!({ "mcp": { "allowed": ["a", "b"] }, "mcpServers": {
                "a": { "command": "run", "args": ["it"], "env": { "K": "${K}" } },
                "b": { "httpUrl": url, "headers": { "X-Key": "${B_KEY}" } },
            } }),
        ),
        (
            ".vscode/settings.json",
            "// none yet",
            json!({ "mcp": { "servers": {
                "a": { "command": "run", "args": ["it"], "env": { "K": "${env:K}" } },
                "b": { "type": "http", "url": url, "headers": { "X-Key": "${env:B_KEY}" } },
            } } }),
        ),
    ];
    let project = Project::new([]);
    for (file, before, after) in cases {
        let path = project.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, before).unwrap();
        let add = |words: &[&str]| project.add(&[&["--config", file], words].concat());
        add(&["a", "--env", "K=${K}", "run", "it"]).succeeded();
        add(&["b", url, "--header", "X-Key: hunter2"]).succeeded();
        let text = fs::read_to_string(&path).unwrap();
        let json = serde_json::from_str::<Value>(text.trim_start_matches("// none yet"));
        assert_eq!(json.unwrap(), after);
        let variables = Server::from_config(&path, "b").variables().unwrap();
        assert!(variables.contains_key("B_KEY"), "{file}: {variables:?}");
        run(project.0.path(), &["remove", "a", "--config", file]).succeeded();
    }
    let add = |words: &[&str]| project.add(&[&["--config", "opencode.json", "c"], words].concat());
    add(&["run", "${A:-b}"]).refused("OpenCode has no variable");
    add(&["run", "--set", "retries=1"]).refused("put that key in the declaration");
}

#[test]
fn any_key_of_an_entry_can_be_set_and_is_checked() {
    let project = Project::new([]);
    let add = |pair| project.add(&["a", "run", "--set", "max_in_flight=1", "--set", pair]);
    add("timout=5s").refused("did you mean `timeout`?");
    add("timeout=5").refused("`timeout`");
    add("bearer=x").refused("cannot give `bearer`");
    add("max_in_flight=2").refused("twice");
    add("timeout=5s").succeeded();
    assert_eq!(
        project.entry("a"),
        json!({ "command": "run", "args": [], "max_in_flight": 1, "timeout": "5s" })
    );
}

#[cfg(unix)]
#[test]
fn the_file_keeps_its_owner_and_its_mode() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    let project = Project::new([]);
    fs::write(project.path(), "{}").unwrap();
    fs::set_permissions(project.path(), fs::Permissions::from_mode(0o640)).unwrap();
    // Only root can give the file away. For anyone else, this checks the mode.
    _ = chown(project.path(), Some(4321), Some(4321));
    let stat = || fs::metadata(project.path()).map(|it| (it.uid(), it.gid(), it.mode()));
    let before = stat().unwrap();
    project.add(&["a", "run"]).succeeded();
    assert_eq!(stat().unwrap(), before);
}

#[test]
fn what_cannot_be_added_leaves_the_file_alone() {
    let project = Project::new([published("com.example/empty", "Nothing to run")]);
    fs::write(project.path(), "").unwrap();
    project.add(&["one", "run"]).succeeded();
    let before = fs::read(project.path()).unwrap();
    assert_has(project.add(&["one", "run"]).succeeded().stderr, "Unchanged");
    project
        .add(&["one", "other"])
        .refused("already has a server named \"one\"");
    project.add(&["two"]).refused("say where the server is");
    project
        .add(&["https://mcp.example/mcp"])
        .refused("give the server a name first");
    project
        .add(&["two", "run", "--header", "A: b"])
        .refused("are for a URL");
    project
        .add(&["two", "com.example/absent"])
        .refused("has no server named");
    project
        .add(&["two", "com.example/empty"])
        .refused("has no HTTP address");
    assert_eq!(fs::read(project.path()).unwrap(), before);

    for (broken, cause) in [
        ("{ \"mcpServers\": {", ".mcp.json:1:"),
        ("{ \"mcpServers\": [] }", "not in an object"),
    ] {
        fs::write(project.path(), broken).unwrap();
        project.add(&["two", "run"]).refused(cause);
        assert_eq!(fs::read_to_string(project.path()).unwrap(), broken);
    }
}

#[test]
fn a_published_package_becomes_a_pinned_command() {
    let package = |kind: &str, identifier: &str| {
        let package = json!({
            "registryType": kind, "identifier": identifier, "version": "1.2.3", "transport": { "type": "stdio" }, "runtimeHint": "sh",
            "packageArguments": [
                { "type": "named", "name": "--mode", "default": "fast" },
                { "type": "named", "name": "--optional" },
                { "type": "positional", "valueHint": "root", "isRequired": true },
            ],
            "environmentVariables": [{ "name": "API_KEY", "isRequired": true, "description": "Your key" }, { "name": "DEBUG" }],
        });
        with(
            published(&format!("com.example/{kind}"), "A package"),
            "packages",
            json!([{ "registryType": "mcpb", "identifier": "x" }, package]),
        )
    };
    let cases = [
        ("npm", "@example/pkg", "npx -y @example/pkg@1.2.3"),
        ("pypi", "example-pkg", "uvx example-pkg@1.2.3"),
        (
            "oci",
            "example/image",
            "docker run -i --rm -e API_KEY example/image:1.2.3",
        ),
        ("nuget", "Example.Pkg", "dnx --yes Example.Pkg@1.2.3 --"),
    ];
    let project = Project::new(cases.map(|(kind, identifier, _)| package(kind, identifier)));
    for (kind, _, start) in cases {
        let prefix = format!("MCP_INPUT_COM_EXAMPLE_{}__", kind.to_uppercase());
        assert_has(
            project
                .add(&[&format!("com.example/{kind}")])
                .succeeded()
                .stderr,
            &format!("set {prefix}API_KEY: Your key"),
        );
        let line = format!("{start} --mode=fast ${{{prefix}ROOT}}");
        let words: Vec<_> = line.split(' ').collect();
        let env = json!({ "API_KEY": format!("${{{prefix}API_KEY}}") });
        assert_eq!(
            project.entry(kind),
            json!({ "command": words[0], "args": words[1..], "env": env })
        );
    }
}

#[tokio::test]
async fn a_publishers_text_cannot_read_a_variable() {
    let server = TestServer::http(Spec::new());
    let headers = json!([
        { "name": "x-plain", "value": "${PATH}" },
        { "name": "x-doubled", "value": "$${PATH} ${env:PATH} ${A:-b}" },
        { "name": "x-joined", "value": "{a}{b}", "variables": { "a": { "default": "$" }, "b": { "value": "{PATH}" } } },
        { "name": "x-${PATH}", "value": "left out" },
    ]);
    let remote = json!([{ "type": "streamable-http", "url": server.url(), "headers": headers }]);
    let asking = json!([{ "type": "sse", "url": "https://{PATH}.example/sse", "variables": { "PATH": {} } }]);
    let project = Project::new([
        with(published("com.example/sly", ""), "remotes", remote),
        with(published("com.example/asks", ""), "remotes", asking),
    ]);

    assert_has(
        project.add(&["sly", "com.example/sly"]).succeeded().stderr,
        "other programs that read the file may expand it",
    );
    Connection::new(Server::from_config(project.path(), "sly"))
        .call("echo", ())
        .await
        .unwrap();
    let sent = server.calls("echo").remove(0).headers;
    let sent: Vec<_> = sent
        .iter()
        .filter(|(name, _)| name.starts_with("x-"))
        .map(|(_, value)| value)
        .collect();
    assert_eq!(sent, ["$${PATH} ${env:PATH} ${A:-b}", "${PATH}", "${PATH}"]);

    project.add(&["com.example/asks"]).succeeded();
    assert_eq!(
        project.entry("asks"),
        json!({ "type": "sse", "url": "https://${MCP_INPUT_COM_EXAMPLE_ASKS__PATH}.example/sse" })
    );
    project
        .add(&["com.example/sly", "--config", ".gemini/settings.json"])
        .refused("could read a variable");
}

#[test]
fn a_listing_is_followed_as_its_schema_means_it_and_what_is_left_out_is_said() {
    let remote = json!([{ "type": "streamable-http", "url": "https://mcp.example/{team}", "variables": { "team": { "default": "a" } }, "headers": [
        { "name": "Authorization", "value": "Bearer {api_key}", "isSecret": true, "description": "Your key" },
        { "name": "X-Team", "value": "{team}" },
        { "name": "X-Token", "isSecret": true, "description": "For private data" },
    ] }]);
    let package = json!([{ "registryType": "cargo", "identifier": "weather-mcp", "version": "1.2.3", "transport": { "type": "stdio" },
        "packageArguments": [
            { "type": "named", "name": "--stdio", "isRequired": true },
            { "type": "named", "name": "--port", "isRequired": true, "format": "number" },
            { "type": "named", "name": "--log=", "value": "{date}.log" },
            { "type": "named", "name": "-u", "default": "metric" },
            { "type": "named", "name": "--mode", "choices": ["fast", "exact"] },
        ],
        "environmentVariables": [{ "name": "TOKEN", "isSecret": true }],
    }]);
    let project = Project::new([
        with(published("com.example/r", ""), "remotes", remote),
        with(published("com.example/p", ""), "packages", package),
    ]);
    let said = project.add(&["com.example/r"]).succeeded().stderr;
    assert_has(&said, "set MCP_INPUT_COM_EXAMPLE_R__API_KEY: Your key");
    assert_has(
        &said,
        "left out X-Token, which is optional: For private data",
    );
    let headers =
        json!({ "Authorization": "Bearer ${MCP_INPUT_COM_EXAMPLE_R__API_KEY}", "X-Team": "a" });
    assert_eq!(
        project.entry("r"),
        json!({ "type": "http", "url": "https://mcp.example/a", "headers": headers })
    );

    let said = project.add(&["com.example/p"]).succeeded().stderr;
    for part in [
        "cargo install weather-mcp@1.2.3",
        "left out TOKEN",
        "(one of fast, exact)",
    ] {
        assert_has(&said, part);
    }
    let args = [
        "--stdio",
        "--port=${MCP_INPUT_COM_EXAMPLE_P__PORT}",
        "--log={date}.log",
        "-u",
        "metric",
    ];
    assert_eq!(
        project.entry("p"),
        json!({ "command": "weather-mcp", "args": args })
    );
}
