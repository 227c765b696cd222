//! `call`, `call --learn` and `list`.

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::project::{Project, http_declaration, serving, tool};

fn answering(tool: Value, acts: impl IntoIterator<Item = Act>) -> (TestServer, Project) {
    let server = TestServer::http(Spec::new().tools([tool]).on("t", acts));
    let project = Project::synced(&server, "");
    (server, project)
}

#[test]
fn the_keys_of_arguments_keep_their_order_at_every_depth() {
    let (server, project) = answering(tool("t", &[]), [Act::Normal]);
    let arguments = r#"{"sort":{"year":-1,"author":1},"also":[{"z":1,"a":2}]}"#;
    project
        .run(&["call", "s", "t", "--args", arguments])
        .exits(0);
    let calls = server.received("tools/call");
    assert_eq!(calls[0].arguments().to_string(), arguments);
}

#[test]
fn arguments_arrive_exactly_and_bad_ones_are_never_sent() {
    let (server, project) = answering(tool("t", &[]), [Act::Normal]);
    let arguments = json!({ "id": 9_007_199_254_740_993_u64, "text": "${HOME}" });
    assert_eq!(
        project
            .run(&["call", "s", "t", "--args", &arguments.to_string()])
            .exits(0)
            .json(),
        arguments
    );
    project.write("args.json", "\u{feff}{\"a\": 1}\r\n");
    assert_eq!(
        project
            .run(&["call", "s", "t", "--args", "@args.json"])
            .exits(0)
            .json(),
        json!({ "a": 1 })
    );
    project
        .run(&["call", "s", "t", "--args", "{id: 1}"])
        .exits(2)
        .says("line 1 column 2");
    project
        .run(&["call", "s", "t", "--args", "[]"])
        .exits(2)
        .says("JSON object");
    project
        .run(&["call", "s", "absent", "--learn"])
        .exits(2)
        .says(r#"no tool named "absent" (the nearest is "t")"#);
    assert_eq!((server.runs("t"), server.runs("absent")), (2, 0));
}

#[test]
fn a_result_is_printed_unwrapped() {
    let mut wrapping = tool("t", &[]);
    wrapping["outputSchema"] = json!({ "type": "object", "properties": { "result": { "type": "array" } }, "required": ["result"] });
    let (_server, project) = answering(wrapping, [Act::structured(json!({ "result": [1] }))]);
    assert_eq!(project.run(&["call", "s", "t"]).exits(0).json(), json!([1]));
    assert_eq!(
        project.run(&["call", "s", "t", "--raw"]).json()["structuredContent"],
        json!({ "result": [1] })
    );

    let image =
        json!({ "content": [{ "type": "image", "mimeType": "image/png", "data": "AA==" }] });
    let (_server, project) = answering(
        tool("t", &[]),
        [
            Act::text("42"),
            Act::text("42"),
            Act::text("{\"a\":1}"),
            Act::result(image),
        ],
    );
    assert_eq!(project.run(&["call", "s", "t"]).stdout, "42\n");
    assert_eq!(
        project.run(&["call", "s", "t", "--json"]).json(),
        json!("42")
    );
    assert_eq!(
        project.run(&["call", "s", "t", "--json"]).json(),
        json!({ "a": 1 })
    );
    assert_eq!(
        project.run(&["call", "s", "t"]).stdout,
        "[image image/png] saved to t-1.png\n"
    );
}

#[test]
fn only_a_text_that_describes_itself_is_printed_as_a_value() {
    for (text, value) in [
        ("Use [1, 2] as default", None),
        ("Boils at 100 C [1]", None),
        ("Sent {\"a\": 1}", None),
        (
            "[{'id': 9007199254740993, 'a': None}]",
            Some(json!([{ "id": 9_007_199_254_740_993_u64, "a": null }])),
        ),
        (r#"{"content": "[1]"}"#, Some(json!([1]))),
    ] {
        let (_server, project) = answering(tool("t", &[]), [Act::text(text)]);
        let printed = project.run(&["call", "s", "t", "--json"]).exits(0).json();
        assert_eq!(printed, value.unwrap_or(json!(text)));
    }
}

#[test]
fn blocks_that_say_more_than_the_structured_content_are_shown() {
    let about = json!({ "name": "notes.txt" });
    let content = json!([
        { "type": "text", "text": about.to_string() },
        { "type": "text", "text": "line one" },
        { "type": "resource", "resource": { "uri": "file:///b", "text": "line two" } },
    ]);
    let result = json!({ "content": content, "structuredContent": about });
    let (_server, project) = answering(tool("t", &[]), [Act::result(result)]);
    let shown = project.run(&["call", "s", "t"]).exits(0).stdout;
    assert_eq!(shown, format!("line one\nline two\n{about:#}\n"));
    let run = project.run(&["call", "s", "t", "--json"]);
    assert_eq!(run.says("line one\nline two").json(), about);
}

#[test]
fn a_tool_error_is_a_finding_and_teaches_nothing() {
    let (_server, project) = answering(
        tool("t", &[]),
        [
            Act::tool_error("{\"why\": \"no\"}"),
            Act::tool_error("no"),
            Act::error(-32603, "broken"),
        ],
    );
    let before = project.files();
    assert_eq!(
        project
            .run(&["call", "s", "t", "--learn"])
            .exits(1)
            .says("why")
            .stdout,
        ""
    );
    assert_eq!(
        project.run(&["call", "s", "t", "--json"]).exits(1).json()["error"]["tool"],
        "t"
    );
    project.run(&["call", "s", "t"]).exits(2).says("broken");
    assert_eq!(project.files(), before);
}

#[test]
fn samples_are_merged_hold_no_data_and_survive_sync() {
    let samples = [
        json!({ "id": 1, "draft": true, "seen_by": { "ann@example.com": 3 } }),
        json!({ "id": 2.5, "seen_by": { "bob": 4 } }),
    ];
    let (server, project) = answering(
        tool("t", &[]),
        samples.map(|sample| Act::text(&sample.to_string())),
    );
    for _ in 0..2 {
        project
            .run(&["call", "s", "t", "--learn"])
            .exits(0)
            .says("Learned");
    }
    project
        .run(&["call", "s", "t", "--learn"])
        .exits(0)
        .says("Unchanged");
    let learned = json!({ "t": {
        "type": "object",
        "properties": {
            "id": { "type": "number" },
            "draft": { "type": "boolean" },
            "seen_by": { "type": "object", "additionalProperties": { "type": "number" } },
        },
    } });
    project.run(&["check", "--strict"]).exits(0);
    server.set_tools([tool("t", &[]), tool("new", &[])]);
    for verb in ["sync", "generate", "ensure", "list"] {
        project.run(&[verb]).exits(0);
    }
    assert_eq!(project.json("mcp/s.json")["learned"], learned);
    assert_eq!(
        (server.runs("t"), server.runs("new")),
        (3, 0),
        "nothing is called unasked"
    );
}

#[test]
fn nothing_is_learned_from_prose_or_over_a_servers_own_schema() {
    let mut typed = tool("t", &[]);
    typed["outputSchema"] = json!({ "type": "object", "properties": { "a": {} } });
    for (tool, act, why) in [
        (
            typed,
            Act::structured(json!({ "a": 1 })),
            "schema of its own",
        ),
        (tool("t", &[]), Act::text("Done."), "not JSON"),
    ] {
        let (_server, project) = answering(tool, [act]);
        project
            .run(&["call", "s", "t", "--learn"])
            .exits(0)
            .says(why);
        assert_eq!(project.json("mcp/s.json").get("learned"), None);
    }
}

#[test]
fn list_gives_rust_paths_without_the_server() {
    let mut server = serving([
        tool("getThing", &["type"]),
        tool("list-things", &[]),
        tool("other", &[]),
    ]);
    let project = Project::synced(
        &server,
        r#"module = things, tools = ["get*", "list-things" as all]"#,
    );
    server.stop();
    project.write("src/main.rs", http_declaration("fresh", &server, ""));
    project
        .run(&["list"])
        .exits(0)
        .says("things::get_thing")
        .says("(not bound)")
        .says("fresh: not synced");
    project
        .run(&["list", "s"])
        .exits(0)
        .says(".r#type(")
        .never_says("fresh");
    let tools = project.run(&["list", "s", "--json"]).exits(0).json()["servers"][0]["tools"].take();
    let paths: Value = tools
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["path"].clone())
        .collect();
    assert_eq!(paths, json!(["things::get_thing", "things::all", null]));
}
