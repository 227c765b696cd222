//! `check --replay`.

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::learning::{boxing, recorded, returning, text};
use crate::project::{Project, Ran, http_declaration, tool};

const REPLAY: [&str; 3] = ["check", "--replay", "s.jsonl"];

fn read_only(mut tool: Value) -> Value {
    tool["annotations"] = json!({ "readOnlyHint": true });
    tool
}

#[test]
fn results_that_change_under_unchanged_schemas_are_caught() {
    let (old, new) = (json!([{ "id": 1, "total": 2 }]), json!([{ "id": "A-1" }]));
    let acts = [&old, &new].map(|orders| Act::text(&orders.to_string()));
    let server = TestServer::http(
        Spec::new()
            .tools([read_only(tool("orders", &[]))])
            .on("orders", acts),
    );
    let project = Project::synced(&server, "");
    let asked = [json!({ "z": 1, "a": 2 }), json!({ "a": 2, "z": 1 })];
    let other = recorded(
        "orders",
        asked[0].clone(),
        text(json!([{ "id": 2, "total": 3 }])),
    );
    let lines = asked.map(|it| recorded("orders", it, text(&old)));
    project.write("s.jsonl", lines.concat() + &other);
    project.run(&["learn", "s.jsonl"]).exits(0);
    let before = project.files();

    project.run(&REPLAY).exits(0).says("fits    orders: 1 call");
    project.run(&["check", "--strict"]).exits(0);
    let found = project.run(&REPLAY).exits(1).stdout;
    for part in [
        "broken  orders",
        "`$[].id`: found a string, expected integer",
        "`$[].total`: the field is missing",
        "s.jsonl:1",
    ] {
        assert!(found.contains(part), "{found}");
    }
    assert!(!found.contains("A-1"), "{found}");
    let report = project
        .run(&["check", "--json", "--replay", "s.jsonl"])
        .exits(1)
        .json();
    assert_eq!(report["breaking"], true);
    assert_eq!(report["servers"][0]["replay"][0]["failed"], 1);
    assert_eq!((server.runs("orders"), project.files()), (3, before));
}

#[test]
fn a_tool_that_may_write_is_listed_and_never_called() {
    let mut idempotent = tool("put", &[]);
    idempotent["annotations"] = json!({ "idempotentHint": true });
    let reading = ["was_safe", "secret", "untyped"].map(|name| read_only(tool(name, &[])));
    let mut tools = [
        &reading[..],
        &[idempotent, tool("unmarked", &[]), tool("is_safe_now", &[])],
    ]
    .concat();
    let server = TestServer::http(Spec::new().tools(tools.clone()));
    let project = Project::synced(&server, "");
    let skipped = [
        "put",
        "unmarked",
        "was_safe",
        "is_safe_now",
        "secret",
        "stranger",
    ];
    let line = |name| match (name, recorded(name, json!({}), text("ok"))) {
        ("secret", line) => line.replacen('{', r#"{"params_masked":true,"#, 1),
        (_, line) => line,
    };
    project.write("s.jsonl", skipped.map(line).concat() + &line("untyped"));
    (tools[0], tools[5]) = (tool("was_safe", &[]), read_only(tool("is_safe_now", &[])));
    server.set_tools(tools);

    // The withdrawn hint is drift.
    let said = project
        .run(&REPLAY)
        .exits(1)
        .says("untyped untyped: 1 call")
        .stdout;
    for name in skipped {
        assert!(said.contains(&format!("skipped {name}: 1 call")), "{said}");
    }
    assert_eq!(server.received("tools/call").len(), 1);
}

#[test]
fn a_servers_own_schema_is_held_to_with_the_leniency_of_a_typed_call() {
    let schema = boxing(
        json!({ "type": "object", "required": ["n", "tags", "state"], "properties": {
        "n": { "type": "integer" }, "tags": { "type": "array" }, "state": { "enum": ["open"] },
    } }),
    );
    let acts = [
        Act::structured(json!({ "result": { "n": 3.0, "tags": null, "state": "new", "more": 1 } })),
        Act::structured(json!({ "result": { "n": 3.5, "tags": [], "state": "open" } })),
        Act::tool_error("no such order"),
    ];
    let mut server = TestServer::http(
        Spec::new()
            .tools([read_only(returning("t", schema))])
            .on("t", acts),
    );
    let project = Project::synced(&server, "");
    project.write("s.jsonl", recorded("t", Value::Null, text("")));
    project.run(&REPLAY).exits(0);
    project.run(&REPLAY).exits(1).says("`$.n`: found a float");
    project
        .run(&REPLAY)
        .exits(1)
        .says("now fails: no such order");
    server.stop();
    project.run(&REPLAY).exits(2);
}

/// Generated types are held to the same cases, so the two readings of a schema cannot part.
#[test]
fn a_replay_fails_exactly_where_a_generated_type_does() {
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/../bindings/cases");
    let (mut spec, mut tools, mut lines) = (Spec::new(), Vec::new(), String::new());
    let mut expected = std::collections::BTreeMap::new();
    for file in std::fs::read_dir(cases).unwrap().map(Result::unwrap) {
        let case: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        for (index, call) in case["calls"].as_array().into_iter().flatten().enumerate() {
            let mut listed = case["tools"].as_array().unwrap().iter();
            let schema = &listed.find(|it| it["name"] == call["tool"]).unwrap()["outputSchema"];
            if schema.is_null() {
                continue;
            }
            let name = format!("{}-{index}", file.file_name().display());
            tools.push(read_only(returning(&name, schema.clone())));
            spec = spec.on(&name, [Act::result(call["result"].clone())]);
            lines += &recorded(&name, json!({}), text(""));
            expected.insert(name, call["expect"].get("error").is_some());
        }
    }
    let server = TestServer::http(spec.tools(tools));
    let project = Project::synced(&server, "");
    project.write("s.jsonl", lines);
    let report = project
        .run(&["check", "--json", "--replay", "s.jsonl"])
        .exits(1)
        .json();
    let replayed = report["servers"][0]["replay"].as_array().unwrap();
    assert!(
        replayed.len() > 50 && replayed.len() == expected.len(),
        "{}",
        replayed.len()
    );
    for tool in replayed {
        assert_eq!(
            tool["failed"] == 1,
            expected[tool["tool"].as_str().unwrap()],
            "{tool}"
        );
    }
}

/// A project whose one read-only tool, `t`, answers with `texts` in turn, and once gave `was`.
fn replaying(keys: &str, was: &str, texts: &[&str]) -> (TestServer, Project) {
    let acts = texts.iter().map(|text| Act::text(text));
    let server = TestServer::http(Spec::new().tools([read_only(tool("t", &[]))]).on("t", acts));
    let project = Project::synced(&server, keys);
    project.write("s.jsonl", recorded("t", json!({}), text(was)));
    (server, project)
}

#[test]
fn a_replay_of_no_call_never_passes() {
    let server = TestServer::http(Spec::new().tools([tool("t", &[])]));
    let project = Project::synced(&server, "");
    project.write("s.jsonl", recorded("t", json!({}), text("ok")));
    project.run(&REPLAY).exits(2).says("no call was replayed");
    let report = project.run(&["check", "--json", "--replay", "s.jsonl"]);
    assert!(report.exits(2).json()["errors"][0].is_string());
}

#[test]
fn a_type_of_the_users_own_is_held_to_the_recorded_shape() {
    let was = r#"[{"id": 1, "Due date": "today", "tags": ["a"], "by": {"u-17": 1.5}}]"#;
    let cases = [
        (
            r#"[{"id": 2, "Due date": "", "tags": ["b"], "by": {"u-18": 2}, "new": 1}]"#,
            0,
            "fits    t",
        ),
        (
            r#"[{"id": 2, "tags": ["b"], "by": {}}]"#,
            1,
            "`$[].Due date`: the field is missing",
        ),
        (
            r#"[{"id": "2", "Due date": "", "tags": [], "by": {}}]"#,
            1,
            "`$[].id`: found a string",
        ),
        ("Nothing is due", 1, "`$`: found a string, recorded a list"),
        ("[]", 0, "unknown t"),
    ];
    let keys = r#"tools = ["t" -> Vec<Task>]"#;
    let (_server, project) = replaying(keys, was, &cases.map(|it| it.0));
    for (live, status, said) in cases {
        let ran = project
            .run(&REPLAY)
            .exits(status)
            .says(said)
            .never_says("learn");
        assert_eq!(
            ran.stdout.contains("fits"),
            said.starts_with("fits"),
            "{live}"
        );
    }
    let (_server, project) = replaying(keys, "prose", &["other prose"]);
    project
        .run(&REPLAY)
        .exits(0)
        .says("unknown t")
        .never_says("fits");
}

#[test]
fn a_field_that_a_learned_type_has_as_optional_cannot_go_unseen() {
    let texts = [
        r#"[{"id": 1, "name": "a"}, {"id": 2}]"#,
        r#"[{"id": 1, "title": "a"}]"#,
    ];
    let (_server, project) = replaying("", r#"[{"id": 1, "name": "a"}]"#, &texts);
    project.run(&["learn", "s.jsonl"]).exits(0);
    project.run(&REPLAY).exits(0).says("fits    t");
    project
        .run(&REPLAY)
        .exits(1)
        .says("`$[].name`: the field is missing");
}

#[test]
fn templates_are_tried_on_the_live_server_and_on_the_recording() {
    let keys = r#"fails = ["Error: *"], results = { "t" = { text = "{n:i64} left" } }"#;
    let texts = ["3 left", "3 remain", "Error: closed", "3 left"];
    let (server, project) = replaying(keys, "2 left", &texts);
    let failure = recorded("t", json!({ "a": 1 }), text("Error: no"));
    project.write("s.jsonl", project.read("s.jsonl") + &failure);
    project.run(&REPLAY).exits(0).says("fits    t: 1 call");
    let ran = project.run(&REPLAY).exits(1).says("3 remain");
    ran.says("mend the template").never_says("learn");
    project
        .run(&REPLAY)
        .exits(1)
        .says("now fails: Error: closed");

    server.set_tools([tool("t", &[])]);
    project.run(&["sync"]).exits(0);
    project.write("s.jsonl", recorded("t", json!({}), text("two left")));
    project
        .run(&REPLAY)
        .exits(1)
        .says("as recorded")
        .says("two left");
    assert_eq!(server.runs("t"), 3);
}

#[test]
fn learning_is_advised_only_where_it_would_give_a_type() {
    for (was, advice) in [
        (r#"{"n": 1}"#, "`learn` gives it a type"),
        ("Counted 3 teas", "`learn` proposes a template"),
        ("Fine", "no result was checked"),
    ] {
        let (_server, project) = replaying("", was, &[was]);
        project
            .run(&REPLAY)
            .exits(0)
            .says(advice)
            .never_says("fits");
    }
}

#[test]
fn a_recording_from_another_checkout_is_replayed_with_todays_variables() {
    let keys = r#"headers = { "X-Notes" = "${NOTES}" }"#;
    let server = TestServer::http(Spec::new().tools([read_only(tool("t", &[]))]));
    let project = Project::new(&http_declaration("s", &server, keys));
    let run = |args: &[&str]| {
        let variables = [("NOTES", "/srv/today"), ("OTHER", "private")];
        Ran::of(project.command(args).envs(variables))
    };
    run(&["sync"]).exits(0);
    let line = |arguments| {
        let line = recorded("t", arguments, text("ok"));
        line.replace(r#""format":1"#, r#""format":2,"params_masked":true"#)
    };
    let own = line(json!({ "path": "${NOTES}/a.md", "text": "$${NOTES}" }));
    project.write("s.jsonl", own + &line(json!({ "path": "${OTHER}" })));
    run(&REPLAY).exits(0).says("skipped t: 1 call");
    let sent = server.received("tools/call");
    assert_eq!(sent.len(), 1);
    assert_eq!(
        *sent[0].arguments(),
        json!({ "path": "/srv/today/a.md", "text": "${NOTES}" })
    );
}
