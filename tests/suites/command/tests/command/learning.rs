//! `learn`, and results as servers really send them.

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::project::{Project, http_declaration, serving, tool};

/// A line of a recording of the server `s`.
pub(crate) fn recorded(tool: &str, arguments: Value, result: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    let line = json!({ "format": 1, "server": "s", "method": "tools/call", "params": params, "result": result });
    format!("{line}\n")
}

pub(crate) fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}

pub(crate) fn boxing(schema: Value) -> Value {
    json!({ "type": "object", "properties": { "result": schema }, "required": ["result"] })
}

pub(crate) fn returning(name: &str, schema: Value) -> Value {
    let mut tool = tool(name, &[]);
    tool["outputSchema"] = schema;
    tool
}

/// A project with a manifest of these tools, whose server cannot be started.
pub(crate) fn offline(tools: impl IntoIterator<Item = Value>) -> Project {
    let project = Project::new(r#"mcp_server!("s", command = "no-such-server");"#);
    let manifest = json!({ "tools": Vec::from_iter(tools) });
    project.write("mcp/s.json", manifest.to_string());
    project
}

fn answering(tool: Value, act: Act) -> (TestServer, Project) {
    let server = TestServer::http(Spec::new().tools([tool]).on("t", [act]));
    let project = Project::synced(&server, "");
    (server, project)
}

#[test]
fn json_is_learned_and_then_printed_wherever_a_server_puts_it() {
    let score = json!({ "type": "object", "properties": { "score": { "type": "number" } } });
    let list = json!({ "type": "array", "items": score });
    let (plain, string) = (
        tool("t", &[]),
        returning("t", boxing(json!({ "type": "string" }))),
    );
    let open = returning(
        "t",
        json!({ "type": "object", "additionalProperties": true }),
    );
    let in_box = |value: Value| Act::structured(json!({ "result": value }));
    let (one, many) = (json!({ "score": 9 }), json!([{ "score": 9 }]));
    for (tool, act, learned, output) in [
        (
            &plain,
            Act::text("```json\n{\"score\": 9}\n```"),
            score.clone(),
            &one,
        ),
        (
            &plain,
            Act::text("Found 1:\n[{\"score\": 9}]"),
            list.clone(),
            &many,
        ),
        (
            &plain,
            Act::text(r#""{\"score\": 9}""#),
            score.clone(),
            &one,
        ),
        (
            &plain,
            in_box(many.to_string().into()),
            boxing(list.clone()),
            &many,
        ),
        (
            &string,
            in_box(one.to_string().into()),
            boxing(score.clone()),
            &one,
        ),
        (
            &string,
            Act::text(&one.to_string()),
            boxing(score.clone()),
            &one,
        ),
        (&plain, Act::text("[{'score': 9}]"), list.clone(), &many),
        (
            &returning(
                "t",
                json!({ "properties": { "content": { "type": "string" } } }),
            ),
            Act::structured(json!({ "content": many.to_string() })),
            list.clone(),
            &many,
        ),
        (
            &returning(
                "t",
                boxing(json!({ "type": ["string", "array"], "items": { "type": "string" } })),
            ),
            in_box(many.to_string().into()),
            boxing(list.clone()),
            &many,
        ),
        (&open, Act::structured(one.clone()), score.clone(), &one),
        (
            &returning("t", boxing(json!({ "type": "array" }))),
            in_box(many.clone()),
            boxing(list.clone()),
            &many,
        ),
    ] {
        let (_server, project) = answering(tool.clone(), act.clone());
        project
            .run(&["call", "s", "t", "--learn"])
            .exits(0)
            .says("Learned");
        assert_eq!(
            project.json("mcp/s.json")["learned"]["t"],
            learned,
            "{act:?}"
        );
        assert_eq!(
            project
                .run(&["call", "s", "t"])
                .never_says("warning")
                .json(),
            *output
        );
        project.run(&["check", "--strict"]).exits(0);
    }
}

#[test]
fn nan_reads_as_null_and_two_candidates_teach_nothing() {
    let (_server, project) = answering(tool("t", &[]), Act::text(r#"{"a": NaN, "b": -Infinity}"#));
    project
        .run(&["call", "s", "t", "--learn"])
        .exits(0)
        .says("Learned");
    assert_eq!(
        project.run(&["call", "s", "t"]).json(),
        json!({ "a": null, "b": null })
    );

    let (_server, project) = answering(tool("t", &[]), Act::text(r#"Was {"a": 1}, is {"a": 2}"#));
    project
        .run(&["call", "s", "t", "--learn"])
        .exits(0)
        .says("2 JSON values");
    assert_eq!(project.json("mcp/s.json").get("learned"), None);
}

#[test]
fn call_prints_keys_in_order_and_integers_whole_and_learns_none_rounded() {
    let result = r#"{"content":[],"structuredContent":{"z":123456789012345678901234,"a":1}}"#;
    let (_server, project) = answering(tool("t", &[]), Act::Raw(result.into()));
    for flag in ["--json", "--raw", "--quiet"] {
        let printed = project.run(&["call", "s", "t", flag]).exits(0).stdout;
        let printed: String = printed.split_whitespace().collect();
        assert!(
            printed.contains(r#"{"z":123456789012345678901234,"a":1}"#),
            "{printed}"
        );
    }
    project
        .run(&["call", "s", "t", "--learn"])
        .exits(2)
        .says("`$.z`: an integer past 64 bits");
    assert_eq!(project.json("mcp/s.json").get("learned"), None);
}

#[test]
fn a_recording_gives_types_with_no_server_and_leaves_no_value() {
    let typed = returning(
        "typed",
        json!({ "type": "object", "properties": { "n": {} } }),
    );
    let project = offline([
        tool("find", &[]),
        tool("say", &[]),
        tool("read", &[]),
        typed,
    ]);
    let call = |tool, result| recorded(tool, json!({ "who": "Ann" }), result);
    let failed =
        json!({ "isError": true, "content": [{ "type": "text", "text": "{\"oops\": 1}" }] });
    let lines = [
        call("find", text(json!({ "id": 7001, "name": "Ann" }))),
        call("find", failed),
        call("find", text(json!({ "id": 7002 }))),
        call("find", text("Nobody")),
        call("say", text("Hello")),
        call("read", text("{}")),
        call("read", text("Ann")),
        call("read", text("Bob")),
        call("typed", json!({ "structuredContent": { "n": 1 } })),
        call("gone", text("{}")),
        r#"{"format":1,"server":"s","method":"ping","result":{}}"#.to_owned() + "\n",
        r#"{"format":1,"server":"s","method":"tools/call","par"#.to_owned(),
    ];
    project.write("s.jsonl", lines.concat());
    project
        .run(&["learn", "s.jsonl"])
        .exits(0)
        .says("find: learned from 2 samples: { id: integer, name?: string }")
        .says("find: left out 1 result")
        .says("say: nothing learned: it is not JSON")
        .says("read: nothing learned: only 1 of its 3 results are JSON")
        .says("typed: nothing learned: the server gives it a schema")
        .says("gone: nothing learned: it is not in the manifest")
        .says("s.jsonl:12: the last line is cut off");
    let fields = json!({ "id": { "type": "integer" }, "name": { "type": "string" } });
    assert_eq!(
        project.json("mcp/s.json")["learned"],
        json!({ "find": { "type": "object", "properties": fields, "required": ["id"] } })
    );

    let before = project.files();
    project
        .run(&["learn", "s.jsonl"])
        .exits(0)
        .says("find: unchanged by 2 samples");
    assert_eq!(project.files(), before);
    project.write(
        "more.jsonl",
        call("find", text(json!({ "id": 0.5 }))) + &call("find", text("null")),
    );
    project
        .run(&["learn", "more.jsonl"])
        .exits(0)
        .says("find: widened by 2 samples: { id: number, name?: string } | null");
}

#[test]
fn a_type_from_one_call_accepts_the_next_ordinary_one() {
    let cases = [
        (
            json!({}),
            r#"{"id": 1, "price": 2, "note": "a"}"#,
            r#"{"id": 2, "price": 2.5, "note": null}"#,
        ),
        (
            json!({}),
            r#"[{"name": "a", "size": 1}]"#,
            r#"[{"name": "b", "children": []}]"#,
        ),
        (
            json!({}),
            r#"{"rows": [[1, 2]]}"#,
            r#"{"rows": [["007", null]]}"#,
        ),
        (
            json!({ "sql": "SELECT id FROM teas" }),
            "[{'id': 1}]",
            r#"[{"id": "x", "n": 9007199254740993}]"#,
        ),
    ];
    for (arguments, first, next) in cases {
        let (_server, project) = answering(tool("t", &[]), Act::text(next));
        project.write("s.jsonl", recorded("t", arguments, text(first)));
        project
            .run(&["learn", "s.jsonl"])
            .exits(0)
            .says("t: learned from 1 sample");
        let ran = project.run(&["call", "s", "t"]).never_says("warning");
        assert_eq!(ran.json(), serde_json::from_str::<Value>(next).unwrap());
    }
}

#[test]
fn a_bad_recording_is_named_and_changes_nothing() {
    let project = offline([tool("t", &[])]);
    let good = recorded("t", json!({}), text("[1]"));
    let stranger = good.replace(r#""s""#, r#""https://example.com/mcp""#);
    project.write("good.jsonl", &good);
    project.write("bad.jsonl", format!("{good}nonsense\n{good}"));
    project.write("empty.jsonl", "");
    project.write("other.jsonl", &stranger);
    project.write("s.jsonl", &stranger);
    let before = project.files();
    project
        .run(&["learn", "good.jsonl", "bad.jsonl"])
        .exits(2)
        .says("bad.jsonl:2");
    project
        .run(&["learn", "absent.jsonl"])
        .exits(2)
        .says("absent.jsonl");
    project
        .run(&["learn", "empty.jsonl"])
        .exits(2)
        .says("no tool call is recorded");
    project
        .run(&["learn", "other.jsonl"])
        .exits(2)
        .says("known servers: s");
    assert_eq!(project.files(), before);
    project.run(&["learn", "s.jsonl"]).exits(0).says("[number]");
}

#[test]
fn a_server_that_names_its_fields_at_last_wins_over_what_was_learned() {
    let server = serving([returning("t", json!({ "type": "object" }))]);
    let project = Project::new(&http_declaration("s", &server, ""));
    project.run(&["sync"]).exits(0);
    project
        .run(&["call", "s", "t", "--args", r#"{"id": 1}"#, "--learn"])
        .exits(0);
    let named = json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] });
    server.set_tools([returning("t", named)]);
    project.run(&["check"]).exits(1).says("output.id");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_length_of_a_recording() {
    use std::io::Write;
    use std::process::Stdio;

    let project = offline([tool("t", &[])]);
    let mut command = project.command(&["learn", "/dev/stdin"]);
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let (mut pipe, status) = (
        child.stdin.take().unwrap(),
        format!("/proc/{}/status", child.id()),
    );
    let line = recorded(
        "t",
        json!({ "id": "#" }),
        text(json!({ "id": "#", "seen": { "u#": 1 } })),
    );
    let mut peak_after = |calls: std::ops::Range<u32>| {
        let lines: String = calls.map(|n| line.replace('#', &n.to_string())).collect();
        pipe.write_all(lines.as_bytes()).unwrap();
        let status = std::fs::read_to_string(&status).unwrap();
        let peak = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next();
        peak.unwrap().parse::<u64>().unwrap()
    };
    let (early, late) = (peak_after(1000..6000), peak_after(6000..101_000));
    drop(pipe);
    crate::project::Ran::from(child.wait_with_output().unwrap())
        .exits(0)
        .says("100000 samples");
    assert!(late < early + 512, "{early} KiB, then {late} KiB");
}
