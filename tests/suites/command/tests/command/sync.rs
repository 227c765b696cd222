use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use test_servers::{Act, Cursors, Era, Spec, TestServer};

use crate::project::{Project, Ran, http_declaration, serving, stdio, stdio_declaration, tool};

#[test]
fn every_page_is_written_for_both_transports_and_eras_and_a_second_run_changes_nothing() {
    let tools = ["e", "d", "c", "b", "a"]
        .map(|name| json!({ "name": name, "inputSchema": { "type": "object" }, "x-own": [name] }));
    for era in [Era::Modern, Era::Legacy] {
        let spec = Spec::new()
            .era(era)
            .identity("real", "2.1")
            .instructions("Be kind")
            .tools(tools.clone())
            .pages(2, Cursors::Empty);
        let (child, web) = (stdio(spec.clone()), TestServer::http(spec));
        let project = Project::new(
            &(stdio_declaration("child", &child) + &http_declaration("web", &web, "")),
        );
        project
            .run(&["mcp-bindgen", "sync"])
            .exits(0)
            .says("Created mcp/child.json (5 tools)");
        let expected = json!({
            "format": 1,
            "server": { "name": "real", "version": "2.1" },
            "instructions": "Be kind",
            "tools": Vec::from_iter(tools.iter().rev()),
            "prompts": [],
            "resourceTemplates": [],
        });
        assert_eq!(
            [project.json("mcp/child.json"), project.json("mcp/web.json")],
            [expected.clone(), expected]
        );

        let modified = || {
            project
                .path("mcp/web.json")
                .metadata()
                .unwrap()
                .modified()
                .unwrap()
        };
        let before = modified();
        project
            .run(&["sync"])
            .exits(0)
            .says("Unchanged mcp/web.json");
        assert_eq!(modified(), before);
    }
}

#[test]
fn a_server_that_fails_stops_no_other_and_keeps_its_manifest() {
    let (mut down, up) = (serving([tool("old", &[])]), serving([tool("old", &[])]));
    let crashing = stdio(Spec::new().on_start([Act::log("no such database").then(Act::Exit(3))]));
    let project = Project::new(
        &(http_declaration("down", &down, "")
            + &stdio_declaration("crashing", &crashing)
            + &http_declaration("up", &up, "")),
    );
    project.run(&["sync", "down", "up"]).exits(0);
    assert_eq!(crashing.starts(), 0);
    let kept = project.read("mcp/down.json");
    down.stop();
    up.set_tools([tool("new", &[])]);
    project
        .run(&["sync"])
        .exits(2)
        .says("no such database")
        .says("tool removed")
        .says("tool added");
    assert_eq!(project.read("mcp/down.json"), kept);
    assert_eq!(project.json("mcp/up.json")["tools"][0]["name"], "new");
    assert!(!project.has("mcp/crashing.json"));
}

#[test]
fn a_slow_start_shows_progress_and_a_silent_server_times_out() {
    let slow = stdio(Spec::new().on_start([Act::Hold]));
    let project = Project::new(&stdio_declaration("slow", &slow));
    project
        .run(&["sync", "--timeout", "300ms"])
        .exits(2)
        .says("slow")
        .says("300");
    let mut sync = project
        .command(&["sync"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(sync.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Waiting for slow")));
    slow.release();
    assert!(sync.wait().unwrap().success());
}

#[test]
fn a_token_comes_from_dotenv_and_is_never_shown_or_stored() {
    let server = TestServer::http(Spec::new().bearer("s3cret-value"));
    let project = Project::new(&http_declaration(
        "s",
        &server,
        r#"bearer = "${SYNC_TOKEN}""#,
    ));
    project.run(&["sync"]).exits(2).says("SYNC_TOKEN");
    project.write(
        ".env",
        "\u{feff}# mine\r\na stray s3cret\r\nexport SYNC_TOKEN=\"s3cret-value\" ",
    );
    project
        .run(&["sync"])
        .exits(0)
        .says(".env:2")
        .never_says("s3cret");
    assert!(!project.read("mcp/s.json").contains("s3cret"));
    // The real environment wins.
    Ran::of(project.command(&["sync"]).env("SYNC_TOKEN", "wrong-value"))
        .exits(2)
        .never_says("wrong-value");
}

#[test]
fn a_damaged_manifest_is_replaced_only_if_nothing_is_lost() {
    let server = serving([tool("t", &[])]);
    let project = Project::synced(&server, "");
    for (text, cause) in [
        (r#"{"format": 2, "tools": []}"#, "upgrade"),
        (r#"{"tools": [], "learned": {"t": {"#, "not valid JSON"),
    ] {
        project.write("mcp/s.json", text);
        project.run(&["sync"]).exits(2).says(cause);
        assert_eq!(project.read("mcp/s.json"), text);
    }
    project.write("mcp/s.json", "<<<<<<< HEAD");
    project.run(&["sync"]).exits(0).says("kept as mcp/s.1.bak");
    assert_eq!(project.read("mcp/s.1.bak"), "<<<<<<< HEAD");
    assert_eq!(project.json("mcp/s.json")["tools"][0]["name"], "t");
}

#[test]
fn a_declaration_that_no_longer_fits_is_pointed_out() {
    let server = serving([tool("list_issues", &[])]);
    let project = Project::new(&http_declaration("s", &server, r#"tools = ["list_isues"]"#));
    project
        .run(&["sync"])
        .exits(0)
        .says("src/lib.rs:1")
        .says("list_issues");
}

#[test]
fn tools_that_a_server_announces_late_are_not_lost() {
    let both = [tool("t", &[]), tool("u", &[])];
    let server = serving(both.clone());
    let project = Project::synced(&server, "");
    let (before, listings) = (project.files(), server.received("tools/list").len());
    server.set_tools([tool("t", &[])]);
    std::thread::scope(|scope| {
        let sync = scope.spawn(|| project.run(&["sync"]));
        while server.received("tools/list").len() == listings && !sync.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
        server.set_tools(both);
        server.announce();
        sync.join().unwrap().exits(0).says("Unchanged");
    });
    assert_eq!(project.files(), before);
}

#[test]
fn a_tool_that_is_left_out_for_its_header_is_named_with_the_cause() {
    let mut marked = tool("route", &["region"]);
    marked["inputSchema"]["properties"]["region"]["x-mcp-header"] = "Two words".into();
    let server = serving([marked, tool("t", &[])]);
    let project = Project::new(&http_declaration("s", &server, ""));
    project
        .run(&["sync", "--quiet"])
        .exits(0)
        .says("the tool `route` is left out")
        .says("the `x-mcp-header` of `region` is not a header's name");
    let manifest = project.json("mcp/s.json");
    assert_eq!(manifest["tools"].as_array().unwrap().len(), 1);
}

#[test]
fn input_schemas_that_give_no_setters_are_pointed_out() {
    let synced = |schemas: &[serde_json::Value]| {
        let tools = schemas
            .iter()
            .zip('a'..)
            .map(|(it, name)| json!({ "name": name, "inputSchema": it }));
        let server = TestServer::http(Spec::new().tools(tools));
        let ran = Project::new(&http_declaration("web", &server, "")).run(&["sync"]);
        ran.exits(0).stderr
    };
    let fine = [
        json!({ "type": "object" }),
        json!({ "properties": { "x": {} } }),
    ];
    assert!(!synced(&fine).contains("no setters"));
    let empty = [
        json!({}),
        json!({ "$schema": "x" }),
        json!({ "type": "string" }),
    ];
    let warned = synced(&[&fine[..], &empty].concat());
    assert!(
        warned.contains(r#"of "c" and 2 more are empty or not objects"#),
        "{warned}"
    );
}
