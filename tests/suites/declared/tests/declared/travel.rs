//! A recording that is made with one value of a variable, and replayed with any.

use std::fs;
use std::path::PathBuf;

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{ErrorKind, Reply, Server, json};
use test_servers::{Act, Spec, TestServer};

use crate::{fails, in_own_process, rerun, shop, start_http};

mcp_bindgen::mcp_server!(
    "shop",
    url = "${NOTES_URL}",
    headers = { "X-Notes" = "${NOTES}", "X-Team" = "platform" },
    fails = ["Error: *"],
    module = notes,
    shared = false
);

use notes::Client;

fn said(folder: &str) -> String {
    format!("{folder}/a.md has footnotes for platform on ${{NOTES}}, $${{HOME}} and ${folder}")
}

/// Records one call, with `folder` in its argument and in its result.
fn recorded(folder: &str) -> (TestServer, PathBuf) {
    let result = json!({ "content": [{ "type": "text", "text": said(folder) }], "structuredContent": { "notes": [folder] } });
    let server = start_http(Spec::new().on("history", [Act::result(result)]));
    let file = server.folder().join("run.jsonl");
    let declared = Client::declared()
        .var("NOTES_URL", server.url())
        .var("NOTES", folder);
    assert_replays(&Client::new(declared.record(&file)), folder);
    (server, file)
}

#[track_caller]
fn assert_replays(client: &Client, folder: &str) {
    let call = client.history().order(format!("{folder}/a.md")).call();
    let reply = call.blocking().unwrap();
    assert_eq!(reply.text(), said(folder));
    assert_eq!(reply.structured(), Some(&json!({ "notes": [folder] })));
}

#[test]
fn a_replay_gives_back_the_recorded_value_or_another() {
    for folder in ["notes", "/home/ann/notes", r"C:\Ann's notes"] {
        let (_server, file) = recorded(folder);
        let text = fs::read_to_string(&file).unwrap();
        assert!(
            text.contains(r#""order":"${NOTES}/a.md""#)
                && text.contains("footnotes for ${headers.X-Team}"),
            "{text}"
        );
        for today in [folder, "/another/checkout"] {
            let mock = Mock::<Client>::replay(&file)
                .unwrap()
                .var("NOTES", PathBuf::from(today));
            assert_replays(&mock.client(), today);
            let elsewhere = mock.client().history().order("/elsewhere/a.md").call();
            fails(
                elsewhere.blocking(),
                ErrorKind::Protocol,
                "differ in `order`",
            );
        }
    }
}

#[test]
fn a_variable_with_no_value_matches_any_text() {
    let (_server, file) = recorded("/home/ann/notes");
    let mock = Mock::<Client>::replay(&file).unwrap();
    let reply = mock.client().history().order("/any/a.md").call().blocking();
    assert_eq!(reply.unwrap().text(), said("${NOTES}"));
}

#[test]
fn an_untyped_call_to_a_mock_is_read_by_the_servers_keys() {
    let mock = Mock::<Client>::new();
    mock.on_tool("drop_orders")
        .replies(Reply::from_text("Error: locked"));
    let call = mock.client().connection().call("drop_orders", ());
    fails(call.blocking(), ErrorKind::Tool, "locked");
}

#[test]
fn a_name_that_the_keys_never_use_is_a_config_error() {
    let mock = Mock::<Client>::new().var("NOTSE", "/notes");
    let call = mock.client().drop_orders().call().blocking();
    fails(call, ErrorKind::Config, "`NOTSE`");
}

#[test]
fn the_environment_fills_only_the_servers_own_variables_and_stays_out_of_errors() {
    if !in_own_process() {
        let test = the_environment_fills_only_the_servers_own_variables_and_stays_out_of_errors;
        rerun(test, &[("NOTES", "/from/qzqz"), ("OTHER", "private")]);
        return;
    }
    let (_server, file) = recorded("/home/ann/notes");
    let mock = Mock::<Client>::replay(&file).unwrap();
    assert_replays(&mock.client(), "/from/qzqz");
    let miss = mock.client().history().order("7").call().blocking();
    fails(miss, ErrorKind::Protocol, r#"{"order":"${NOTES}/a.md"}"#);

    let edited = fs::read_to_string(&file)
        .unwrap()
        .replace("footnotes", "${OTHER}");
    fs::write(&file, edited).unwrap();
    let client = Mock::<Client>::replay(&file).unwrap().client();
    let reply = client.history().order("/from/qzqz/a.md").call().blocking();
    assert!(reply.unwrap().text().contains("has ${OTHER} for"));
}

#[test]
fn one_servers_secret_is_hidden_in_anothers_recording() {
    const TOKEN: &str = "passed-on-7741-token";
    let server = start_http(Spec::new());
    let file = server.folder().join("run.jsonl");
    let recorded = || Server::http(server.url()).record(&file);
    let first = shop::Client::new(recorded().header("X-Key", TOKEN));
    first.drop_orders().call().blocking().unwrap();
    let second = shop::Client::new(recorded());
    second.history().order(TOKEN).call().blocking().unwrap();
    let text = fs::read_to_string(&file).unwrap();
    assert!(!text.contains(TOKEN) && text.contains("[hidden]"), "{text}");
}
