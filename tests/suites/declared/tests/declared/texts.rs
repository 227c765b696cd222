//! The keys `results` and `fails`, in a declaration and in a config entry.

use std::fs;

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Connection, ErrorKind, Server, Value, json};
use serde::{Deserialize, Serialize};
use test_servers::{Act, Spec, TestServer};

use crate::fails;

mcp_bindgen::mcp_server!(
    "notes",
    config = "${CONFIG}",
    shared = false,
    tools = ["*", "score" -> Score],
    fails = ["Error: *"],
    results = {
        "place" = { text = "Order {id:i64} of {type} placed, total {total:f64}, gift: {gift:bool}" },
        "log" = {
            under = "Found {_} commits:",
            each = "Commit: {hash}\nMessage: {message:lines}",
            empty = "No commits",
        },
        "files" = { each = ["[FILE] {file}", "[DIR] {dir}"], fails = ["Access denied*"] },
        "range" = { empty = "List '{_}' is empty." },
        "read" = { fails = [] },
        "score" = { text = "Score: {points:i64}" },
        "ping" = { text = "Pong: {result}" },
    },
);

// It leaves both keys to the config entry.
mcp_bindgen::mcp_server!("notes", shared = false, module = plain, tools = ["*", "score" -> Score]);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Score {
    points: u8,
}

fn answering(tool: &str, acts: impl IntoIterator<Item = Act>) -> TestServer {
    let manifest: Value = serde_json::from_str(include_str!("../../mcp/notes.json")).unwrap();
    let tools = manifest["tools"].as_array().unwrap().clone();
    TestServer::http(Spec::new().tools(tools).on(tool, acts))
}

/// A client on a server that has neither key.
fn client(server: &TestServer) -> notes::Client {
    notes::Client::new(Server::http(server.url()))
}

/// The path of a config file whose entry has these keys.
fn config(server: &TestServer, mut entry: Value) -> std::path::PathBuf {
    entry["url"] = server.url().into();
    let path = server.folder().join("servers.json");
    let file = json!({ "mcpServers": { "notes": entry } });
    fs::write(&path, file.to_string()).unwrap();
    path
}

fn boxed(field: &str, text: &str) -> Act {
    let content = json!([{ "type": "text", "text": text }]);
    Act::result(json!({ "content": content, "structuredContent": { field: text } }))
}

#[tokio::test]
async fn a_text_becomes_a_struct_with_exact_values() {
    let texts = [
        "Order 9007199254740993 of 007 placed, total 2.50, gift: True\r\n",
        "Order 1 of NaN placed, total -inf, gift: false",
    ];
    let server = answering("place", texts.map(Act::text));
    let client = client(&server);
    let order: notes::place::Output = client.place().call().await.unwrap();
    let fields = (order.id, &*order.r#type, order.total, order.gift);
    assert_eq!(fields, (9_007_199_254_740_993, "007", 2.5, true));
    let order = client.place().call().await.unwrap();
    assert_eq!((&*order.r#type, order.total), ("NaN", f64::NEG_INFINITY));

    let server = answering("ping", [Act::text("Pong: [1]")]);
    let pong = self::client(&server).ping().call().await.unwrap();
    assert_eq!(pong.result, "[1]");
}

#[tokio::test]
async fn records_become_a_list_even_from_a_box() {
    let log =
        "Found 2 commits:\nCommit: a\nMessage: Use [1, 2]\n\nAs default\n\nCommit: b\nMessage: x";
    let server = answering("log", [log, "No commits"].map(Act::text));
    let commits: Vec<notes::log::Item> = client(&server).log().call().await.unwrap();
    let messages = Vec::from_iter(commits.iter().map(|it| (&*it.hash, &*it.message)));
    assert_eq!(messages, [("a", "Use [1, 2]\n\nAs default"), ("b", "x")]);
    assert!(client(&server).log().call().await.unwrap().is_empty());

    let server = answering("files", [boxed("content", "[FILE] a\n[DIR] b")]);
    let files = client(&server).files().call().await.unwrap();
    assert_eq!(
        (files[0].file.as_deref(), &files[0].dir),
        (Some("a"), &None)
    );
    assert_eq!(json!(files), json!([{ "file": "a" }, { "dir": "b" }]));

    let texts = ["['a', '2']", "List 'l' is empty.", "Busy"];
    let server = answering("range", texts.map(|it| boxed("result", it)));
    let range = || client(&server).range().call();
    assert_eq!(range().await.unwrap(), ["a", "2"]);
    assert_eq!(range().await.unwrap(), Vec::<String>::new());
    fails(range().await, ErrorKind::Decode, "found `Busy`");
}

#[tokio::test]
async fn a_box_that_comes_as_the_text_is_opened() {
    let texts = [
        r#"{"result": ["a"]}"#,
        r#"{"result": "['a']"}"#,
        r#"{"error": ""}"#,
    ];
    let server = answering("range", texts.map(Act::text));
    let range = || client(&server).range().call();
    assert_eq!(range().await.unwrap(), ["a"]);
    assert_eq!(range().await.unwrap(), ["a"]);
    fails(range().await, ErrorKind::Decode, "expected a list");
}

#[tokio::test]
async fn a_record_decodes_into_a_type_of_the_user_s() {
    let texts = ["Score: 9", "Score: 9", "Score: 300"];
    let server = answering("score", texts.map(|it| boxed("result", it)));
    let score = || client(&server).score().call();
    assert_eq!(score().await.unwrap(), Score { points: 9 });
    let reply = score().raw().await.unwrap();
    assert_eq!(reply.text(), "Score: 9");
    assert_eq!(reply.decode::<Value>().unwrap(), json!({ "points": 9 }));
    fails(score().await, ErrorKind::Decode, "`$.points`");
}

#[tokio::test]
async fn a_text_that_does_not_fit_is_an_error_that_keeps_the_reply() {
    let text = "[FILE] a\n[DIR] b\n(3 more not shown)";
    let image =
        json!({ "content": [{ "type": "image", "mimeType": "image/png", "data": "AA==" }] });
    let server = answering("files", [boxed("content", text), Act::result(image)]);
    let files = || client(&server).files().call();
    let said = "line 3: expected `[FILE] {file}` or `[DIR] {dir}`, found `(3 more not shown)`";
    let error = fails(files().await, ErrorKind::Decode, said);
    assert_eq!(error.tool(), Some("files"));
    assert_eq!(error.reply().unwrap().text(), text);
    fails(files().await, ErrorKind::Decode, "other content");
}

#[tokio::test]
async fn a_quoted_line_shows_no_part_of_a_secret() {
    let secret = "token-".repeat(10);
    let server = answering("files", [Act::text(&("x".repeat(180) + &secret))]);
    let client = notes::Client::new(Server::http(server.url()).bearer(secret));
    let error = fails(client.files().call().await, ErrorKind::Decode, "xxx");
    assert!(!format!("{error} {error:?}").contains("token-"), "{error}");
}

#[tokio::test]
async fn a_tool_s_own_patterns_replace_the_server_s() {
    let server = answering("place", [Act::text("Error: sold out")]);
    let error = fails(
        client(&server).place().call().await,
        ErrorKind::Tool,
        "sold out",
    );
    assert!(error.may_have_run() && error.reply().unwrap().is_error());
    assert_eq!(server.runs("place"), 1, "a failure is not tried again");

    let server = answering("files", ["Access denied: /", "Error: x"].map(Act::text));
    fails(
        client(&server).files().call().await,
        ErrorKind::Tool,
        "denied",
    );
    fails(
        client(&server).files().call().await,
        ErrorKind::Decode,
        "line 1",
    );

    let server = answering("read", [boxed("content", "Error: [1]")]);
    let file = client(&server).read().call().await.unwrap();
    assert_eq!(file.content, "Error: [1]");
}

#[tokio::test]
async fn the_declaration_wins_for_each_tool_that_it_names_in_untyped_calls_too() {
    let server = answering(
        "place",
        ["Order 1 of a placed, total 2, gift: true", "No", "Error: x"].map(Act::text),
    );
    let entry = json!({ "fails": ["No"], "results": {
        "place": { "text": "{all}" }, "other": { "each": "{line}" },
    } });
    let declared = notes::Client::declared().var("CONFIG", config(&server, entry));
    let connection = Connection::new(declared);
    let place = || connection.call("place", ());
    assert_eq!(place().decode::<Value>().await.unwrap()["id"], 1);
    assert_eq!(place().await.unwrap().text(), "No");
    fails(place().await, ErrorKind::Tool, "Error: x");
    let schema = connection.template_schema("other").unwrap();
    assert_eq!(schema["items"]["required"], json!(["line"]));
    assert_eq!(connection.template_schema("read"), None);
}

#[tokio::test]
async fn a_config_entry_s_template_serves_all_but_a_generated_type() {
    let entry = json!({ "results": {
        "score": { "text": "Score: {points:i64}" }, "files": { "each": "{name}" },
    } });
    let client = |server: &TestServer| {
        plain::Client::new(Server::from_config(config(server, entry.clone()), "notes"))
    };
    let server = answering("score", [boxed("result", "Score: 9")]);
    assert_eq!(
        client(&server).score().call().await.unwrap(),
        Score { points: 9 }
    );

    let server = answering("files", [boxed("content", "a"), boxed("content", "a")]);
    assert_eq!(client(&server).files().call().await.unwrap().content, "a");
    let decoded = client(&server).files().call().decode::<Value>().await;
    assert_eq!(decoded.unwrap(), json!([{ "name": "a" }]));
}

#[tokio::test]
async fn a_mistake_in_a_config_entry_names_its_tool() {
    let server = answering("place", [Act::Normal]);
    let path = config(
        &server,
        json!({ "results": { "place": { "text": "Order {id" } } }),
    );
    let outcome = Connection::new(Server::from_config(path, "notes"))
        .call("place", ())
        .await;
    fails(
        outcome,
        ErrorKind::Config,
        "in `results.place.text`: this slot is not closed",
    );
}

#[tokio::test]
async fn a_recorded_failure_replays_as_one() {
    let server = answering("place", [Act::text("Error: sold out")]);
    let file = server.folder().join("run.jsonl");
    let recorded = Server::http(server.url()).name("notes").record(&file);
    fails(
        notes::Client::new(recorded).place().call().await,
        ErrorKind::Tool,
        "sold out",
    );
    let mock = Mock::<plain::Client>::replay(&file).unwrap();
    fails(
        mock.client().place().call().await,
        ErrorKind::Tool,
        "sold out",
    );
}

#[tokio::test]
async fn a_stub_takes_the_typed_value_and_prints_it() {
    let mock = Mock::<notes::Client>::new();
    let client = mock.client();
    mock.on(notes::Client::score).returns(Score { points: 9 });
    let (score, reply) = client.score().call().with_reply().await.unwrap();
    assert_eq!((score.points, &*reply.text()), (9, "Score: 9"));

    let files = |json| serde_json::from_value::<notes::files::Output>(json).unwrap();
    let listed = files(json!([{ "dir": "a" }, { "file": "b" }]));
    mock.on(notes::Client::files).returns(listed.clone());
    let (read, reply) = client.files().call().with_reply().await.unwrap();
    assert_eq!((read, &*reply.text()), (listed, "[DIR] a\n[FILE] b"));
    mock.on(notes::Client::log).returns(Vec::new());
    assert_eq!(
        client.log().call().raw().await.unwrap().text(),
        "No commits"
    );

    let stub = mock.on(notes::Client::files);
    stub.answers(move |_| Ok(files(json!([{ "file": "two\nlines" }]))));
    fails(
        client.files().call().await,
        ErrorKind::Protocol,
        "cannot hold",
    );
}

#[tokio::test]
async fn a_stub_of_a_named_type_prints_through_the_config_entry_s_template() {
    mcp_bindgen::mcp_server!(
        "notes",
        config = "notes.mcp.json",
        shared = false,
        tools = ["score" -> crate::texts::Score]
    );
    let mock = Mock::<notes::Client>::new();
    mock.on(notes::Client::score).returns(Score { points: 9 });
    let (score, reply) = mock.client().score().call().with_reply().await.unwrap();
    assert_eq!((score.points, &*reply.text()), (9, "9 points"));
}
