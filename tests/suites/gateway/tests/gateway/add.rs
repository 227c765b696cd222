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
