//! A mock that answers from a recording.

use std::fs;
use std::time::Duration;

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Error, ErrorKind, Reply, Value, json};
use test_servers::{Act, Spec};

use crate::shop::{self, Client};
use crate::{fails, in_own_process, offers, reach, rerun, start};

fn line(server: &str, arguments: Value, text: &str) -> String {
    let params = json!({ "name": "history", "arguments": arguments });
    let result = Reply::from_text(text);
    let method = "tools/call";
    let line = json!({ "format": 1, "server": server, "method": method, "params": params, "result": result });
    format!("{line}\n")
}

fn replaying(recording: &str) -> Result<Mock<Client>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.jsonl");
    fs::write(&file, recording).unwrap();
    Mock::replay(file)
}

fn history(mock: &Mock<Client>, order: &str) -> Result<String, Error> {
    let call = mock.client().history().order(order).call();
    Ok(call.blocking()?.text())
}

#[tokio::test]
async fn a_program_gets_the_same_outcomes_as_it_did_live() {
    async fn program(client: &Client) -> Vec<String> {
        let mut seen = Vec::new();
        for order in ["7", "8", "7", "7", "7"] {
            let outcome = client.history().order(order).call().await;
            seen.push(format!("{:?}", outcome.map_err(|it| json!(it))));
        }
        let orders = client.list_orders().status("open").call().await;
        let prompt = shop::Prompts::new(client).dunning().order_id("7");
        let prompt = prompt.call().await.unwrap().text();
        let invoice = shop::Resources::new(client).invoice().id("7");
        let invoice = invoice.call().await.unwrap().text();
        seen.extend([format!("{:?}", orders.unwrap()), prompt, invoice]);
        seen
    }
    let history = [
        Act::text("placed"),
        Act::tool_error("no such order"),
        Act::text("paid"),
        Act::Error(json!({ "code": -32001, "message": "busy", "data": [1] })),
        Act::text("sent"),
    ];
    let orders = [Act::structured(json!({ "ids": [7] }))];
    let spec = offers::spec().on("history", history);
    let server = start(spec.on("list_orders", orders));
    let file = server.folder().join("run.jsonl");
    let live = program(&Client::new(reach(&server).record(&file))).await;

    let mock = Mock::<Client>::replay(&file).unwrap();
    assert_eq!(program(&mock.client()).await, live);
    assert_eq!((mock.calls().len(), server.starts()), (6, 1));
    let other = shop::Prompts::new(mock.client()).dunning().order_id("9");
    let nearest = r#"nearest: prompts/get dunning {"orderId":"7"}"#;
    fails(other.call().await, ErrorKind::Protocol, nearest);
    assert_eq!(mock.client().connection().prompts().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_timeout_comes_at_once_and_an_abandoned_call_is_not_answered() {
    let server = start(Spec::new().on("history", [Act::Hang]));
    let file = server.folder().join("run.jsonl");
    let history = |client: &Client, order| client.history().order(order).call();
    let (live, short) = (reach(&server).record(&file), Duration::from_millis(50));
    let live = Client::new(live);
    history(&live, "1").timeout(short).await.unwrap_err();
    let abandoned = tokio::time::timeout(short, history(&live, "2"));
    abandoned.await.unwrap_err();

    let mock = Mock::<Client>::replay(&file).unwrap().client();
    let patient = history(&mock, "1").timeout(Duration::from_secs(3600));
    fails(patient.await, ErrorKind::Timeout, "before the deadline");
    let unanswered = history(&mock, "2").timeout(short);
    fails(unanswered.await, ErrorKind::Timeout, "50ms");
}

#[test]
fn arguments_match_however_they_are_spelled_and_the_last_answer_repeats() {
    let arguments = json!({ "limit": 3.0, "order": "7", "by": { "b": 1, "a": 2 } });
    let recording = line("shop", arguments.clone(), "a") + &line("shop", arguments, "b");
    let mock = replaying(&format!("\u{feff}{}", recording.replace('\n', "\r\n"))).unwrap();
    let builder = mock.client().history().order("7").limit(3);
    let builder = builder.with_extra("by", json!({ "a": 2, "b": 1 }));
    let answers = (0..3).map(|_| builder.clone().call().blocking().unwrap().text());
    assert_eq!(String::from_iter(answers), "abb");
}

#[test]
fn a_call_that_was_not_recorded_shows_the_nearest_that_was() {
    let orders = ["A-1001", "B-2417", "C-3999"];
    let recording = orders.map(|order| line("shop", json!({ "order": order }), ""));
    let mock = replaying(&recording.concat()).unwrap();
    let nearest = r#"nearest: tools/call history {"order":"B-2417"}"#;
    let error = fails(history(&mock, "B-2418"), ErrorKind::Protocol, nearest);
    assert!(error.message().contains("run.jsonl"), "{error}");
    let other_tool = mock.client().drop_orders().call().blocking();
    fails(
        other_tool,
        ErrorKind::Protocol,
        "nearest: tools/call history",
    );
    let empty = replaying("").unwrap();
    fails(history(&empty, "1"), ErrorKind::Protocol, "which is empty");
}

#[test]
fn masked_calls_match_by_what_is_known_of_them_and_then_in_order() {
    let masked = |order: &str| {
        let line = line("shop", json!({ "order": order }), order);
        line.replacen('{', r#"{"params_masked":true,"#, 1)
    };
    let recording = ["${FROM}", "${TO}", "${A}/x/[hidden].txt"].map(masked);
    let mock = replaying(&recording.concat()).unwrap();
    let answers = ["a/x/b.txt", "a/y/b.txt", "b"].map(|order| history(&mock, order).unwrap());
    assert_eq!(answers, ["${A}/x/[hidden].txt", "${FROM}", "${TO}"]);

    // A program may send such text itself.
    let literal = replaying(&line("shop", json!({ "order": "${FROM}" }), "")).unwrap();
    fails(
        history(&literal, "a"),
        ErrorKind::Protocol,
        "differ in `order`",
    );
}

#[test]
fn a_stub_goes_before_the_recording() {
    let mock = replaying(&line("shop", json!({ "order": "7" }), "recorded")).unwrap();
    let once = mock.on(Client::history).times(1);
    once.errors(ErrorKind::Transport);
    fails(history(&mock, "7"), ErrorKind::Transport, "");
    assert_eq!(history(&mock, "7").unwrap(), "recorded");
}

#[test]
fn a_stub_with_when_takes_its_calls_and_leaves_the_rest_to_the_recording() {
    let recording = ["7", "8"].map(|order| line("shop", json!({ "order": order }), order));
    let mock = replaying(&recording.concat()).unwrap();
    mock.on(Client::history)
        .when(|call| call.order("8"))
        .fails("not found");
    assert_eq!(history(&mock, "7").unwrap(), "7");
    fails(history(&mock, "8"), ErrorKind::Tool, "not found");
}

#[test]
fn an_ignored_argument_is_left_out_of_one_tools_match() {
    let at = |limit: u8, text| line("shop", json!({ "order": "7", "limit": limit }), text);
    let mock = replaying(&[at(1, "a"), at(2, "b"), at(3, "c")].concat()).unwrap();
    let limited = |limit: u8| {
        mock.client()
            .history()
            .order("7")
            .limit(limit)
            .call()
            .blocking()
    };
    assert_eq!(limited(2).unwrap().text(), "b");
    fails(limited(9), ErrorKind::Protocol, "differ in `limit`");
    mock.on(Client::history).ignoring("limit");
    assert_eq!(limited(9).unwrap().text(), "a");
    assert_eq!(history(&mock, "7").unwrap(), "c");
    fails(
        history(&mock, "8"),
        ErrorKind::Protocol,
        "differ in `order`",
    );
}

#[test]
#[should_panic(expected = r#"has no argument "limt""#)]
fn ignoring_an_argument_that_there_is_not_panics() {
    replaying("").unwrap().on(Client::history).ignoring("limt");
}

#[test]
fn only_its_own_server_is_replayed() {
    let of = |server| line(server, json!({ "order": "7" }), server);
    let answer = |recording: String| history(&replaying(&recording)?, "7");
    assert_eq!(answer(of("depot") + &of("shop")).unwrap(), "shop");
    assert_eq!(answer(of("./shop-server")).unwrap(), "./shop-server");
    let neither = answer(of("depot") + &of("bank"));
    fails(neither, ErrorKind::Config, r#"["bank", "depot"]"#);
}

#[test]
fn a_cut_off_last_line_is_skipped_and_any_other_bad_line_is_an_error() {
    if !in_own_process() {
        let test = a_cut_off_last_line_is_skipped_and_any_other_bad_line_is_an_error;
        let stderr = rerun(test, &[]);
        return assert!(stderr.contains("run.jsonl:2: the last line"), "{stderr}");
    }
    let good = line("shop", json!({ "order": "7" }), "a");
    let cut = format!("{good}{}", &good[..40]);
    assert_eq!(history(&replaying(&cut).unwrap(), "7").unwrap(), "a");
    let damaged = replaying(&format!("{cut}\n{good}"));
    fails(damaged, ErrorKind::Config, "run.jsonl:2: ");
    let missing = Mock::<Client>::replay("missing.jsonl");
    fails(missing, ErrorKind::Config, "missing.jsonl");
}

#[test]
fn the_fixture_of_format_1_replays() {
    let fixture = "../../../manifest/tests/fixtures/recording-1.jsonl";
    let connection = Mock::<Client>::replay(fixture)
        .unwrap()
        .client()
        .connection();
    let found = connection.call("search", json!({ "query": "Ærø" }));
    assert_eq!(found.blocking().unwrap().text(), r#"[{"id": 7}]"#);
    let reserve = connection.call("reserve", json!({ "card": 12345 }));
    fails(reserve.blocking(), ErrorKind::Tool, "on loan");
    let read = connection.read_resource("library://books/0").blocking();
    let error = fails(read, ErrorKind::Protocol, "no such book");
    assert_eq!(error.code(), Some(-32002));
}
