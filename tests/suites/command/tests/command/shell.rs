//! `call` and `list` as typed at a shell, in a folder that has only a config file.

use std::fs;

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::project::{Project, Ran, stdio, tool};

/// The servers here answer with the arguments that they were sent.
fn add() -> Value {
    json!({
        "name": "add",
        "description": "Adds an order",
        "inputSchema": {
            "type": "object",
            "properties": {
                "zip": { "type": "string", "description": "The postcode" },
                "a": { "type": "integer" },
                "price": { "anyOf": [{ "type": "number" }, { "type": "null" }], "default": 1.5 },
                "gift": { "type": "boolean" },
                "note": { "type": ["string", "null"] },
                "id": { "type": ["string", "integer"] },
                "state": { "enum": ["open", "closed", 3] },
                "tags": { "type": "array", "items": { "type": "string" } },
                "point": { "type": "array", "prefixItems": [{ "type": "string" }, { "type": "integer" }] },
                "ship": { "allOf": [{ "$ref": "#/$defs/Address" }] },
                "counts": { "type": "object", "additionalProperties": { "type": "integer" } },
                "page.size": { "type": "integer" },
                "extra": {},
            },
            "required": ["a"],
            "$defs": { "Address": {
                "type": "object",
                "properties": { "zip": { "type": "string" }, "floor": { "type": "integer" } },
            } },
        },
    })
}

fn configured(name: &str, entry: Value) -> Project {
    let project = Project::empty();
    project.write(
        ".mcp.json",
        json!({ "mcpServers": { name: entry } }).to_string(),
    );
    project
}

fn shop(spec: Spec) -> (TestServer, Project) {
    let server = TestServer::http(spec.tools([add(), tool("v1.get", &["id"])]));
    let project = configured("shop", json!({ "url": server.url() }));
    (server, project)
}

fn run(project: &Project, line: &str) -> Ran {
    project.run(&Vec::from_iter(line.split(' ')))
}

#[test]
fn each_value_is_typed_by_the_schema() {
    let (_server, project) = shop(Spec::new());
    for (pairs, sent) in [
        ("a=1 zip=01234", json!({ "a": 1, "zip": "01234" })),
        (
            "a=-007 zip=12 gift=yes",
            json!({ "a": -7, "zip": "12", "gift": true }),
        ),
        (
            "a=18446744073709551615 price=2.50",
            json!({ "a": u64::MAX, "price": 2.5 }),
        ),
        (
            "price=null note=null zip=",
            json!({ "price": null, "note": "null", "zip": "" }),
        ),
        (
            "note:=null zip=a=b id=7",
            json!({ "note": null, "zip": "a=b", "id": 7 }),
        ),
        (
            "id=007 state=3 zip=[1]",
            json!({ "id": "007", "state": 3, "zip": "[1]" }),
        ),
        ("tags=1,2", json!({ "tags": ["1,2"] })),
        (
            "tags=1 point=1 tags=b point=2",
            json!({ "tags": ["1", "b"], "point": ["1", 2] }),
        ),
        (
            r#"tags=["a"] ship={"floor":1}"#,
            json!({ "tags": ["a"], "ship": { "floor": 1 } }),
        ),
        (
            "ship.zip=01 ship.floor=2",
            json!({ "ship": { "zip": "01", "floor": 2 } }),
        ),
        (
            "counts.a.b=1 page.size=2",
            json!({ "counts": { "a.b": 1 }, "page.size": 2 }),
        ),
        ("extra=1.10", json!({ "extra": "1.10" })),
        ("extra=true extra=2", json!({ "extra": [true, 2] })),
        (r#"a=2 --args {"a":1,"new":0}"#, json!({ "a": 2, "new": 0 })),
        (r#"{"a":1}"#, json!({ "a": 1 })),
    ] {
        let ran = run(&project, &format!("call shop add {pairs}"));
        assert_eq!(ran.exits(0).json(), sent, "{pairs}");
    }
    assert_eq!(Vec::from_iter(project.files().into_keys()), [".mcp.json"]);
}

#[test]
fn a_mistake_gets_the_nearest_name_and_is_not_sent() {
    let (server, project) = shop(Spec::new());
    for (line, said) in [
        (
            "shop ad a=1",
            r#"shop has no tool named "ad" (the nearest is "add")"#,
        ),
        (
            "shop add zpi=1",
            r#"add has no argument named "zpi" (the nearest is "zip")"#,
        ),
        (
            "shop add ship.flor=1",
            r#"ship has no field named "flor" (the nearest is "floor")"#,
        ),
        ("shop add state=opne", r#"(the nearest is "open")"#),
        ("shop add a=1.5", "a takes integer"),
        ("shop add a=18446744073709551616", "a takes integer"),
        ("shop add price=nan", "price takes number"),
        ("shop add tags=[a,b]", "write the list as JSON"),
        ("shop add a=1 a=2", "a is given 2 times"),
        ("shop add a.b=1", "a takes integer, so it has no fields"),
        (
            "shop add ship={} ship.zip=1",
            "both as a whole and by its fields",
        ),
        ("shop add zip=New York", "argument 2 is not key=value"),
        (
            "shop add price=123456789012345678901234",
            "price takes number",
        ),
        (
            r#"shop add --args {"a":123456789012345678901234}"#,
            "`$.a`: an integer past 64 bits",
        ),
        (
            r#"shop add --args {"Gift":true}"#,
            r#"named "Gift" (the nearest is "gift")"#,
        ),
        (
            r#"shop add {"ship":{"flor":1}}"#,
            r#"named "ship.flor" (the nearest is "floor")"#,
        ),
        ("shop add a:=x", "needs JSON"),
        ("shop add --header A:b", "--header is for a URL"),
        ("shop", "name a tool"),
        ("shpo.add", "known servers: shop"),
    ] {
        run(&project, &format!("call {line}")).exits(2).says(said);
    }
    assert!(server.received("tools/call").is_empty());
}

#[test]
fn json_may_name_what_the_server_does_not_list() {
    let (_server, project) = shop(Spec::new());
    run(&project, "call shop ad")
        .exits(2)
        .says("Unknown tool: ad")
        .says(r#"nearest is "add""#);
    let ran = run(&project, r#"call shop add --args {"unlisted":1}"#).exits(0);
    assert_eq!(
        ran.says("warning: add has no argument").json(),
        json!({ "unlisted": 1 })
    );

    let (_server, project) = shop(Spec::new().on("tools/list", [Act::error(-32603, "broken")]));
    run(&project, r#"call shop add --args {"a":1}"#).exits(0);
    run(&project, "call shop add a=1").exits(2).says("broken");
}

#[test]
fn remove_undoes_add() {
    let (server, project) = (
        TestServer::http(Spec::new().tools([add()])),
        Project::empty(),
    );
    run(&project, "remove shop")
        .exits(2)
        .says("no server named");
    assert!(project.files().is_empty());
    let before = "{\r\n  // Ours\r\n  \"mcpServers\": {\r\n    \"old\": { \"command\": \"x\" }\r\n  }\r\n}\r\n";
    project.write(".mcp.json", before);
    project.run(&["add", "shop", &server.url()]).exits(0);
    run(&project, "call shop.add a=1").exits(0);
    run(&project, "sync shop").exits(0);
    run(&project, "remove shpo")
        .exits(2)
        .says(r#"nearest is "shop""#);
    run(&project, "remove shop")
        .exits(0)
        .says("Kept mcp/shop.json");
    assert_eq!(project.read(".mcp.json"), before);
    run(&project, "call shop add")
        .exits(2)
        .says("known servers: old");

    let project = Project::new(r#"mcp_server!("old");"#);
    project.write(".mcp.json", before);
    run(&project, "remove old")
        .exits(0)
        .says("src/lib.rs:1 still declares it");
}

#[test]
fn add_warns_of_an_address_that_looks_like_the_older_transport() {
    let (server, project) = (TestServer::http(Spec::new()), Project::empty());
    let adding = format!("add old {}", server.sse_url());
    run(&project, &adding).exits(0).says("with --sse");
    run(&project, "remove old").exits(0);
    run(&project, &(adding + " --sse"))
        .exits(0)
        .never_says("warning");
    run(&project, "call old.echo").exits(0);
}

#[test]
fn a_dot_joins_a_server_and_a_tool_that_have_dots_of_their_own() {
    let server = stdio(Spec::new().tools([add(), tool("v1.get", &["id"])]));
    let entry = json!({ "command": server.command(), "args": server.args() });
    let project = configured("my.shop", entry);
    for line in ["my.shop.v1.get id=1", "my.shop v1.get id=1"] {
        let ran = run(&project, &format!("call {line}"));
        assert_eq!(ran.exits(0).json(), json!({ "id": "1" }));
    }
    assert_eq!(run(&project, "call my.shop.add").exits(0).json(), json!({}));
    run(&project, "list my.shop.add")
        .exits(0)
        .says("The postcode");
}

#[test]
fn a_url_needs_no_file_at_all() {
    let server = TestServer::http(Spec::new().tools([add()]).bearer("token-1234"));
    let (project, url) = (Project::empty(), server.url() + "?key=key-5678");
    let run = |verb, rest: &[&str]| {
        let start = [verb, "--header", "Authorization: Bearer token-1234", &url];
        project.run(&[&start, rest].concat()).never_says("key-5678")
    };
    assert_eq!(
        run("call", &["add", "a=1"]).exits(0).json(),
        json!({ "a": 1 })
    );
    run("list", &[]).exits(0).says("Adds an order");
    run("list", &["add"]).exits(0).says("call URL add a=…");
    run("call", &["add", "--learn"])
        .exits(2)
        .says("no manifest");
    assert!(project.files().is_empty());
}

#[test]
fn list_shows_a_tools_arguments() {
    let (mut server, project) = shop(Spec::new());
    let listed = run(&project, "list shop add").exits(0).stdout;
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = Vec::from_iter(listed.lines().map(words));
    assert_eq!(
        lines[..6],
        [
            "add",
            "Adds an order",
            "",
            "a integer required",
            "zip string optional The postcode",
            "price number optional [default: 1.5]",
        ]
    );
    for line in [
        r#"state 3 or "open" or "closed" optional"#,
        "tags list of string optional",
        "ship.floor integer optional",
        "cargo mcp-bindgen call shop add a=…",
    ] {
        assert!(lines.iter().any(|it| it == line), "{line} in {listed}");
    }
    assert_eq!(run(&project, "list shop add --json").json(), add());
    run(&project, "list shop")
        .exits(0)
        .says("2 tools")
        .says("v1.get");
    let listed = run(&project, "list shop --json").json();
    assert_eq!(
        listed["servers"][0]["tools"][1]["arguments"][0]["name"],
        "id"
    );
    run(&project, "list shop ad")
        .exits(2)
        .says(r#"nearest is "add""#);

    run(&project, "sync").exits(0);
    server.stop();
    run(&project, "list shop add").exits(0).says("The postcode");
}

#[test]
fn list_shows_a_tools_setters_and_the_shape_of_its_result() {
    let mut tool = add();
    let line = json!({ "type": "object", "required": ["sku"], "properties": {
        "sku": { "type": "string" }, "note": { "type": ["string", "null"] },
    } });
    tool["outputSchema"] = json!({
        "type": "object", "required": ["result"], "$defs": { "Line": line },
        "properties": { "result": { "type": "array", "items": { "$ref": "#/$defs/Line" } } },
    });
    let server = TestServer::http(Spec::new().tools([tool]));
    let project = configured("shop", json!({ "url": server.url() }));
    for _before_and_after_sync in 0..2 {
        let listed = run(&project, "list shop add").exits(0).stdout;
        let lines = Vec::from_iter(listed.lines().map(str::trim));
        for line in [
            "Rust: shop::add()",
            ".gift(bool)",
            ".note(String)  may be null: .null_note()",
            "-> Vec<shop::add::Line>",
            "Result: [{ sku: string, note?: string | null }]",
        ] {
            assert!(lines.contains(&line), "{line} in {listed}");
        }
        run(&project, "sync").exits(0);
    }
}

#[test]
fn binary_results_are_saved_and_overwrite_nothing() {
    let image = json!({ "type": "image", "mimeType": "image/jpeg", "data": "AQID" });
    let blob = json!({ "type": "resource", "resource": { "uri": "file:///../run.sh", "mimeType": "text/x-sh", "blob": "BAU=" } });
    let blocks = json!({ "content": [{ "type": "text", "text": "Here" }, image, blob] });
    let repeated = json!({ "content": [image], "structuredContent": { "picture": "AQID" } });
    let acts = [&blocks, &blocks, &blocks, &repeated].map(|it| Act::result(it.clone()));
    let (_server, project) = shop(Spec::new().on("add", acts));
    project.write("add-1.jpg", "mine");
    assert_eq!(
        run(&project, "call shop add").exits(0).stdout,
        "Here\n[image image/jpeg] saved to add-2.jpg\n[resource text/x-sh file:///../run.sh] saved to add-3.bin\n"
    );
    let read = |file| fs::read(project.path(file)).unwrap();
    assert_eq!(
        ["add-1.jpg", "add-2.jpg", "add-3.bin"].map(read),
        [&b"mine"[..], &[1, 2, 3], &[4, 5]]
    );
    assert_eq!(run(&project, "call shop add --json").json()[1], image);
    let printed = run(&project, "call shop add --json -o out")
        .never_says("AQID")
        .json();
    assert_eq!(read(printed[1]["path"].as_str().unwrap()), [1, 2, 3]);
    assert_eq!(
        run(&project, "call shop add").json(),
        json!({ "picture": "add-3.jpg" })
    );
    run(&project, "call shop add -o add-1.jpg")
        .exits(2)
        .says("cannot save");
}

#[cfg(unix)]
#[test]
fn the_calls_in_a_shell_skill_run_as_they_are_written() {
    let odd = tool("--it's $(odd)", &["a b"]);
    let server = TestServer::http(Spec::new().tools([add(), odd]));
    let project = Project::empty();
    let config = json!({ "mcpServers": { "shop": { "url": server.url() } } });
    project.write("servers.json", config.to_string());
    run(
        &project,
        "generate --shell-skills --no-bindings --config servers.json",
    )
    .exits(0);
    assert!(
        project
            .read(".claude/skills/shop-server/SKILL.md")
            .contains("key=value")
    );
    let reference = project.read(".claude/skills/shop-server/references/tools.md");
    assert!(
        reference.contains("| `zip` | `string` | no | The postcode |"),
        "{reference}"
    );
    let calls = reference
        .lines()
        .filter_map(|it| it.strip_prefix("cargo mcp-bindgen "));
    let sent = calls.map(|call| {
        let script = format!("\"$0\" {}", call.replace('…', "1"));
        let mut shell = project.program("sh", &["-c", &script, crate::project::COMMAND]);
        Ran::of(&mut shell).exits(0).json()
    });
    assert_eq!(
        Vec::from_iter(sent),
        [json!({ "a b": "1" }), json!({ "a": 1 })]
    );
}
