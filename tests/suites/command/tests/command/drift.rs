//! `check` and `diff`.

use serde_json::{Value, json};

use crate::project::{Project, Ran, http_declaration, serving, tool};

fn diff(old: &[Value], new: &[Value], flags: &[&str]) -> Ran {
    let project = Project::empty();
    project.write("old.json", json!({ "tools": old }).to_string());
    project.write("new.json", json!({ "tools": new }).to_string());
    project.run(&[&["diff", "old.json", "new.json"], flags].concat())
}

#[test]
fn a_renamed_argument_fails_check_which_writes_nothing_and_sync_prints_the_same_report() {
    let server = serving([tool("get", &["repo"])]);
    let project = Project::synced(&server, "");
    project
        .run(&["check", "--strict"])
        .exits(0)
        .says("s: no changes");
    server.set_tools([tool("get", &["repository"])]);
    let before = project.files();
    let check = project
        .run(&["check"])
        .exits(1)
        .says("breaking    input.repo: argument removed");
    let json = project.run(&["check", "--json"]).exits(1).json();
    assert_eq!(
        (&json["breaking"], &json["servers"][0]["name"]),
        (&json!(true), &json!("s"))
    );
    assert_eq!(
        json["servers"][0]["changes"][0],
        json!({ "tool": "get", "path": "input.repo", "summary": "argument removed", "before": "string", "after": null, "verdict": "breaking", "bound": true, "alters_rust": false })
    );
    assert_eq!(project.files(), before);
    assert_eq!(project.run(&["sync"]).exits(0).stdout, check.stdout);
    project.run(&["check"]).exits(0);
}

#[test]
fn only_a_bound_tool_can_fail_check_unless_it_is_strict() {
    let server = serving([tool("mine", &[]), tool("other", &[])]);
    let project = Project::synced(&server, r#"tools = ["mine"]"#);
    server.set_tools([tool("mine", &[])]);
    project.run(&["check"]).exits(0).says("other (not bound)");
    project.run(&["check", "--strict"]).exits(1);
    // A second declaration of the same manifest binds the other tool.
    project.write(
        "tests/t.rs",
        http_declaration("s", &server, r#"tools = ["o*"]"#),
    );
    project.run(&["check"]).exits(1);
}

#[test]
fn a_tool_that_stops_being_read_only_fails_a_read_only_declaration() {
    let hinted = |hint| json!({ "name": "t", "inputSchema": { "type": "object" }, "annotations": { "readOnlyHint": hint } });
    let server = serving([hinted(true)]);
    let project = Project::synced(&server, "read_only = true");
    server.set_tools([hinted(false)]);
    project
        .run(&["check"])
        .exits(1)
        .says("readOnlyHint: withdrawn");
}

#[test]
fn what_cannot_be_compared_is_status_2() {
    let mut server = serving([]);
    let project = Project::new(&http_declaration("s", &server, ""));
    project
        .run(&["check"])
        .exits(2)
        .says("cargo mcp-bindgen sync s");
    project.run(&["sync"]).exits(0);
    server.stop();
    assert!(project.run(&["check", "--json"]).exits(2).json()["servers"][0]["error"].is_string());
    project
        .run(&["diff", "mcp/s.json", "absent.json"])
        .exits(2)
        .says("absent.json: the file does not exist");
    project
        .run(&["diff", "Cargo.toml", "mcp/s.json"])
        .exits(2)
        .says("not valid JSON");
}

#[test]
fn wording_is_counted_unless_asked_for_and_fails_only_when_strict() {
    let [old, new] =
        ["Old words", "New words"].map(|text| [json!({ "name": "t", "description": text })]);
    assert_eq!(
        diff(&old, &new, &[]).exits(0).stdout,
        "new.json: 1 change, 0 breaking\n  1 rewording in 1 tool; list them with --wording\n"
    );
    diff(&old, &new, &["--wording"])
        .exits(0)
        .says(r#"wording     description: changed ("Old words" -> "New words")"#);
    let json = diff(&old, &new, &["--json"]).json();
    assert_eq!(json["changes"][0]["verdict"], "wording");
    diff(&old, &new, &["--strict"]).exits(1);
    diff(&old, &old, &["--strict"]).exits(0);
}

#[test]
fn compatible_changes_that_alter_generated_rust_are_marked_and_no_others() {
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let (text, state) = (
        json!({ "type": "string" }),
        json!({ "type": "string", "enum": ["a", "b"] }),
    );
    let old = [
        json!({ "name": "gains_schema" }),
        json!({ "name": "gains_sibling", "inputSchema": object(json!({}), &[]), "outputSchema": object(json!({ "result": text }), &["result"]) }),
        json!({ "name": "loses_enum", "inputSchema": object(json!({ "state": state }), &[]) }),
        json!({ "name": "only_grows", "outputSchema": object(json!({ "a": text }), &[]) }),
        json!({ "name": "rival_name" }),
        json!({ "name": "two_additions" }),
    ];
    let new = [
        json!({ "name": "gains_schema", "outputSchema": object(json!({ "a": text }), &[]) }),
        json!({ "name": "gains_sibling", "inputSchema": object(json!({ "page": text }), &[]), "outputSchema": object(json!({ "result": text, "next": text }), &["result"]) }),
        json!({ "name": "loses_enum", "inputSchema": object(json!({ "state": text, "page": text }), &[]) }),
        json!({ "name": "only_grows", "outputSchema": object(json!({ "a": text, "b": text }), &[]) }),
        json!({ "name": "rival_name" }),
        json!({ "name": "rival-name" }),
        json!({ "name": "two_additions", "inputSchema": object(json!({ "needed": text, "spare": text }), &["needed"]) }),
        json!({ "name": "unrelated" }),
    ];
    let report = diff(&old, &new, &["--json"]).exits(1).json();
    let marked = report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|change| change["alters_rust"] == true);
    let marked: Vec<_> = marked
        .map(|change| format!("{} {}", change["tool"], change["path"]).replace('"', ""))
        .collect();
    assert_eq!(
        marked,
        [
            "gains_schema output",
            "gains_sibling output.next",
            "loses_enum input.state",
            "rival-name "
        ]
    );
    let tools: Vec<_> = report["rust"].as_object().unwrap().keys().collect();
    assert_eq!(
        tools,
        [
            "gains_schema",
            "gains_sibling",
            "loses_enum",
            "rival_name",
            "two_additions"
        ]
    );
    diff(&old, &new, &[]).says("no longer an enum ([\"a\",\"b\"]) [alters Rust]");
}

fn object(properties: Value) -> Value {
    let required = Vec::from_iter(properties.as_object().unwrap().keys().cloned());
    json!({ "type": "object", "properties": properties, "required": required })
}

#[test]
fn breaking_changes_come_first_and_whole() {
    let tools = |title: &str, more: &[&str], pattern: &str| {
        let mut tools = [tool("a", &[]), tool("z", &[])];
        for tool in &mut tools {
            tool["title"] = title.into();
            let added = more.iter().map(|name| (*name, json!({})));
            tool["inputSchema"] =
                json!({ "type": "object", "properties": Value::from_iter(added) });
        }
        tools[1]["inputSchema"]["properties"]["x"] =
            json!({ "type": "string", "pattern": pattern });
        tools
    };
    let long = "0123456789".repeat(12);
    let ran = diff(&tools("Old", &[], "a"), &tools("New", &["b"], &long), &[]).exits(1);
    let breaking = format!(r#"    breaking    input.x: pattern changed ("a" -> "{long}")"#);
    let lines = ran
        .stdout
        .lines()
        .map(|line| match line.contains("compatible") {
            true => "compatible",
            false => line,
        });
    assert_eq!(
        Vec::from_iter(lines),
        [
            "new.json: 5 changes, 1 breaking",
            "  z",
            &breaking,
            "  a",
            "compatible",
            "  z",
            "compatible",
            "  2 rewordings in 2 tools; list them with --wording",
        ]
    );
}

#[test]
fn a_result_that_drops_a_format_breaks_only_a_program_with_a_type_for_it() {
    let tools = |id: Value| [json!({ "name": "t", "outputSchema": object(json!({ "id": id })) })];
    for (keys, status) in [("", 0), (r#"formats = { "uuid" = Id }"#, 1)] {
        let server = serving(tools(json!({ "type": "string", "format": "uuid" })));
        let project = Project::synced(&server, keys);
        server.set_tools(tools(json!({ "type": "string" })));
        let check = project.run(&["check"]).exits(status);
        let is_named = check
            .stdout
            .contains("`Output::id` was `Uuid`, and is `String`");
        assert_eq!(is_named, status == 1, "{}", check.stdout);
    }
}

#[test]
fn types_that_are_no_longer_one_are_named() {
    let order = object(json!({ "id": { "type": "string" } }));
    let mut longer = order.clone();
    longer["properties"]["note"] = json!({ "type": "string" });
    let tools = |get: &Value| {
        [
            json!({ "name": "get", "outputSchema": get }),
            json!({ "name": "save", "inputSchema": object(json!({ "order": order })), "outputSchema": order }),
        ]
    };
    let server = serving(tools(&order));
    let project = Project::synced(&server, "");
    server.set_tools(tools(&longer));
    project
        .run(&["check"])
        .exits(0)
        .says("`Output` is no longer the same type as `Output` of get")
        .says("a setter of `Order` no longer takes `Output` of get");
}
