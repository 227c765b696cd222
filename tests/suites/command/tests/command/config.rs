//! Servers that come from a config file.

use serde_json::{Value, json};
use test_servers::{Spec, TestServer};

use crate::project::{Project, Ran, http_declaration, package, serving, stdio, tool};

fn config(servers: &[(&str, &TestServer)]) -> String {
    let entries = servers
        .iter()
        .map(|(name, server)| (*name, json!({ "url": server.url() })));
    json!({ "mcpServers": Value::from_iter(entries) }).to_string()
}

#[test]
fn a_bare_declaration_takes_its_server_from_the_file_in_force() {
    let servers = ["usual", "named", "flagged"].map(|name| serving([tool(name, &[])]));
    let project = Project::new("mcp_server!(\"s\");");
    project.run(&["sync"]).exits(2).says(".mcp.json");
    let synced = |args| {
        project.run(args).exits(0);
        project.json("mcp/s.json")["tools"][0]["name"].take()
    };
    project.write(".mcp.json", config(&[("s", &servers[0])]));
    assert_eq!(synced(&["sync"]), "usual");
    project.write("named.json", config(&[("s", &servers[1])]));
    project.write(".env", "MCP_BINDGEN_CONFIG=named.json");
    assert_eq!(synced(&["sync"]), "named");
    project.write(
        "${odd}.toml",
        format!("[mcp_servers.s]\nurl = {:?}", servers[2].url()),
    );
    assert_eq!(synced(&["sync", "--config", "${odd}.toml"]), "flagged");
    project
        .run(&["sync", "--config", "absent.json"])
        .exits(2)
        .says("absent.json");
}

#[test]
fn an_editors_servers_are_synced_only_when_named_but_are_listed_and_generated() {
    let (used, editors) = (
        serving([tool("t", &[])]),
        stdio(Spec::new().tools([tool("t", &[])])),
    );
    let project = Project::new(&http_declaration("used", &used, ""));
    let entry = json!({ "command": editors.command(), "args": editors.args() });
    let off = json!({ "command": "unused", "disabled": true });
    project.write(
        ".mcp.json",
        format!(
            "\u{feff}// Mine\r\n{{ \"servers\": {{ \"editors\": {entry}, \"off\": {off}, }} }}"
        ),
    );
    project.run(&["sync"]).exits(0);
    project.run(&["check"]).exits(0);
    project
        .run(&["list"])
        .exits(0)
        .says("editors: not synced")
        .says("(.mcp.json)")
        .never_says("off");
    assert_eq!(editors.starts(), 0);
    project.run(&["sync", "off"]).exits(2).says("switched off");
    project.run(&["call", "editors", "t"]).exits(0);

    project.run(&["generate"]).exits(0);
    assert!(project.has("src/mcp/editors.rs") && !project.has("mcp/off.json"));
    editors.set_tools([]);
    project.run(&["check"]).exits(1).says("tool removed");
}

#[test]
fn a_broken_file_is_located_and_costs_no_server_its_files() {
    let server = serving([tool("t", &[])]);
    let project = Project::new(&http_declaration("declared", &server, ""));
    project.write(".mcp.json", config(&[("s", &server)]));
    project.run(&["generate"]).exits(0);
    project.write(".mcp.json", "{\n  \"mcpServers\": { \"s\": \"s3cret\" ]");
    let before = project.files();
    for verb in ["generate", "ensure", "sync", "check", "list"] {
        project
            .run(&[verb])
            .exits(2)
            .says(".mcp.json:2:")
            .never_says("s3cret");
    }
    assert!(project.files() == before);
    project.run(&["sync", "declared"]).exits(0);
}

#[test]
fn ensure_asks_again_when_an_entry_has_changed() {
    let [first, second] = ["first", "second"].map(|name| serving([tool(name, &[])]));
    for source in ["", "mcp_server!(\"s\");"] {
        let project = Project::new(source);
        project.write(".mcp.json", config(&[("s", &first)]));
        project.run(&["ensure"]).exits(0);
        project
            .run(&["ensure"])
            .exits(0)
            .says("Fresh")
            .never_says("Connecting");
        project.write(".mcp.json", config(&[("s", &second)]));
        project.run(&["ensure"]).exits(0).says("second");
    }
}

#[test]
fn an_entrys_secret_reaches_no_generated_file() {
    let server = TestServer::http(Spec::new().bearer("s3cret").tools([tool("t", &[])]));
    let project = Project::empty();
    let entry = json!({ "url": server.url(), "headers": { "Authorization": "Bearer s3cret" } });
    project.write(".mcp.json", json!({ "s": entry }).to_string());
    project.run(&["generate"]).exits(0).never_says("s3cret");
    let files = project.files().into_keys();
    let holders: Vec<_> = files
        .filter(|file| project.read(file).contains("s3cret"))
        .collect();
    assert_eq!(holders, [".mcp.json"]);
    assert!(project.has("src/mcp/s.rs"));
}

#[test]
fn a_servers_files_stay_in_their_crate_wherever_the_command_runs() {
    let server = serving([tool("t", &[])]);
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"3\"\n",
    );
    for name in ["a", "b"] {
        project.write(&format!("{name}/Cargo.toml"), package(name));
        project.write(&format!("{name}/src/lib.rs"), "");
    }
    project.write(".mcp.json", config(&[("shared", &server)]));
    project.write("b/.mcp.json", config(&[("own", &server)]));
    project.run(&["generate", "-p", "a"]).exits(0);
    let generate_in = |folder| {
        Ran::of(
            project
                .command(&["generate"])
                .current_dir(project.path(folder)),
        )
        .exits(0)
    };
    generate_in("b");
    let files = project.files();
    assert!(project.has("a/src/mcp/shared.rs") && project.has("b/src/mcp/own.rs"));
    for folder in ["", "a", "b"] {
        generate_in(folder).says("Fresh");
        assert!(project.files() == files, "{folder}");
    }

    project.write(
        ".mcp.json",
        config(&[("shared", &server), ("new", &server)]),
    );
    generate_in("").says("--package");
    assert!(!project.has("src"));
}
