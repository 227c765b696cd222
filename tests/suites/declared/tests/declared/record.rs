//! What a program writes to a recording.

use std::fs;
use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use mcp_bindgen::mock::Mock;
use mcp_bindgen::{ErrorKind, Reply, Server, Value, json};
use test_servers::{Act, Spec, eventually};

use crate::{fails, in_own_process, offers, reach, rerun, shop, start, start_http};

mcp_bindgen::mcp_server!(
    "shop",
    url = "${SHOP_URL}",
    bearer = "${SHOP_TOKEN}",
    headers = { "X-Format" = "${FORMAT}" },
    module = hosted,
    shared = false
);

fn lines(file: &Path) -> Vec<Value> {
    let text = fs::read_to_string(file).unwrap();
    let parse = |line| serde_json::from_str(line).unwrap();
    text.lines().map(parse).collect()
}

#[tokio::test]
async fn each_request_is_a_line_with_its_outcome() {
    let answer = "{\"content\": [],\t\"structuredContent\": 18446744073709551617}";
    let history = [
        Act::Raw(answer.into()),
        Act::tool_error("no such order"),
        Act::Error(json!({ "code": -32001, "message": "busy", "data": [1] })),
        Act::Hang,
    ];
    let server = start(offers::spec().on("history", history));
    let file = server.folder().join("new/folder/run.jsonl");
    let client = shop::Client::new(reach(&server).record(&file));
    let history = || client.history().order("7").call().intent("private");
    history().await.unwrap();
    fails(history().await, ErrorKind::Tool, "no such order");
    fails(history().await, ErrorKind::Protocol, "busy");
    let late = history().timeout(Duration::from_millis(50));
    fails(late.await, ErrorKind::Timeout, "");
    let abandoned = tokio::time::timeout(Duration::from_millis(50), history());
    abandoned.await.unwrap_err();
    let invoice = shop::Resources::new(&client).invoice().id("7");
    invoice.call().await.unwrap();

    let text = fs::read_to_string(&file).unwrap();
    let first = format!(
        r#"{{"format":2,"server":"shop","method":"tools/call","params":{},"result":{answer}}}"#,
        json!({ "name": "history", "arguments": { "order": "7" } })
    );
    assert_eq!(text.lines().next().unwrap(), first);
    let lines = lines(&file);
    assert_eq!(lines[1]["result"]["isError"], true);
    let busy = json!({ "kind": "protocol", "message": "busy", "code": -32001, "data": [1] });
    for (key, value) in busy.as_object().unwrap() {
        assert_eq!(&lines[2]["error"][key], value);
    }
    assert_eq!(lines[3]["error"]["kind"], "timeout");
    assert_eq!(lines[4]["error"]["kind"], "cancelled");
    assert_eq!(lines[5]["params"], json!({ "uri": "shop://invoices/7" }));
    assert_eq!(lines.len(), 6);
}

#[tokio::test]
async fn it_records_what_the_server_saw_and_once_for_all_retries() {
    let server = start_http(Spec::new().on("history", [Act::status(503), Act::Normal]));
    let file = server.folder().join("run.jsonl");
    let recorded = Server::http(server.url()).record(&file);
    let client = shop::Client::new(recorded.intercept(|mut request, next| async move {
        request.arguments_mut().insert("limit".into(), 5.into());
        match request.name() {
            "history" => next.run(request).await,
            _ => Ok(Reply::from_text("from a cache")),
        }
    }));
    client.drop_orders().call().await.unwrap();
    client.history().order("7").call().await.unwrap();
    assert_eq!(server.calls("history").len(), 2);
    let [line] = &lines(&file)[..] else { panic!() };
    let arguments = json!({ "order": "7", "limit": 5 });
    assert_eq!(line["params"]["arguments"], arguments);
}

#[tokio::test]
async fn no_secret_is_written_and_what_is_left_replays() {
    const TOKEN: &str = "tok/en+\"qzqz\"";
    if !in_own_process() {
        let echo = |text: String| Act::text(&text);
        let history = [
            Act::Describe,
            echo(format!("as JSON: {}", json!([TOKEN]))),
            Act::tool_error(&format!("bad token {TOKEN}")),
            Act::Error(json!({ "code": 1, "message": TOKEN, "data": { TOKEN: TOKEN } })),
        ];
        let server = start_http(offers::spec().on("history", history));
        let folder = server.folder().join("recordings");
        let variables = [
            ("SHOP_URL", &*server.url()),
            ("SHOP_TOKEN", TOKEN),
            ("FORMAT", "text"),
            ("MCP_BINDGEN_RECORD", folder.to_str().unwrap()),
        ];
        rerun(no_secret_is_written_and_what_is_left_replays, &variables);

        let file = folder.join("shop.jsonl");
        let text = fs::read_to_string(&file).unwrap();
        assert!(!text.contains("qzqz") && !text.contains("xjxj"), "{text}");
        assert!(lines(&file).iter().all(|it| it["params_masked"] == true));
        let client = Mock::<shop::Client>::replay(&file).unwrap().client();
        let history = |order| client.history().order(order).call();
        history("for a test token").await.unwrap();
        let reply = history("for another").await.unwrap();
        assert_eq!(reply.text(), r#"as JSON: ["${SHOP_TOKEN}"]"#);
        fails(history("by one").await, ErrorKind::Protocol, "not recorded");
        let invoice = shop::Resources::new(&client).invoice().id("any");
        invoice.call().await.unwrap();
        return;
    }
    let client = hosted::Client::new(hosted::Client::declared());
    for _ in 0..4 {
        let call = client.history().order(format!("for {TOKEN}")).call();
        let call = call.header("X-Key", "per-call-xjxj");
        drop(call.meta("key", "meta-xjxj").await);
    }
    let invoice = hosted::Resources::new(&client).invoice().id(TOKEN);
    invoice.call().await.unwrap();
}

#[tokio::test]
async fn a_call_that_ends_before_connecting_is_masked_too() {
    if !in_own_process() {
        let folder = tempfile::tempdir().unwrap();
        let variables = [
            ("SHOP_TOKEN", "qzqz-token"),
            ("MCP_BINDGEN_RECORD", folder.path().to_str().unwrap()),
        ];
        rerun(a_call_that_ends_before_connecting_is_masked_too, &variables);
        let lines = lines(&folder.path().join("shop.jsonl"));
        return assert_eq!(lines[0]["params"]["arguments"]["order"], "${SHOP_TOKEN}");
    }
    let client = hosted::Client::new(hosted::Client::declared());
    let call = client.history().order("qzqz-token").call();
    fails(call.header("host", "a").await, ErrorKind::Config, "host");
}

#[tokio::test]
async fn a_connection_made_from_anothers_server_records_each_call_once() {
    let server = start(Spec::new());
    let file = server.folder().join("run.jsonl");
    let first = shop::Client::new(reach(&server).record(&file));
    let second = shop::Client::new(first.connection().server().clone());
    second.drop_orders().call().await.unwrap();
    assert_eq!(lines(&file).len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn many_tasks_and_processes_record_at_once() {
    const PROCESSES: usize = 4;
    const TASKS: usize = 50;
    if !in_own_process() {
        let server = start_http(Spec::new().on("history", [Act::Hold]));
        let folder = server.folder().join("recordings");
        let run = |_| {
            let (url, folder) = (server.url(), folder.display().to_string());
            tokio::task::spawn_blocking(move || {
                let variables = [("SHOP_URL", &*url), ("MCP_BINDGEN_RECORD", &folder)];
                rerun(many_tasks_and_processes_record_at_once, &variables)
            })
        };
        let runs = Vec::from_iter((0..PROCESSES).map(run));
        let all = PROCESSES * TASKS;
        eventually("every call", || server.runs("history") == all).await;
        server.release();
        assert!(join_all(runs).await.iter().all(Result::is_ok));

        let mut orders = std::collections::HashSet::new();
        for line in lines(&folder.join("..%2Fshop.jsonl")) {
            let order = &line["params"]["arguments"];
            assert_eq!(order, &line["result"]["structuredContent"]);
            assert!(orders.insert(order.clone()));
        }
        return assert_eq!(orders.len(), all);
    }
    let server = Server::http(std::env::var("SHOP_URL").unwrap()).name("../shop");
    let client = shop::Client::new(server);
    let order = |task| format!("{} {task};", std::process::id()).repeat(300);
    let call = |task| tokio::spawn(client.history().order(order(task)).call());
    for outcome in join_all((0..TASKS).map(call)).await {
        outcome.unwrap().unwrap();
    }
}

#[tokio::test]
async fn the_variable_leaves_mocks_and_named_files_alone() {
    if !in_own_process() {
        let folder = tempfile::tempdir().unwrap();
        let variables = [("MCP_BINDGEN_RECORD", folder.path().to_str().unwrap())];
        rerun(the_variable_leaves_mocks_and_named_files_alone, &variables);
        return assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
    let server = start(Spec::new());
    let file = server.folder().join("run.jsonl");
    let client = shop::Client::new(reach(&server).record(&file));
    client.drop_orders().call().await.unwrap();
    let mock = Mock::<shop::Client>::replay(&file).unwrap();
    mock.client().drop_orders().call().await.unwrap();
}

#[tokio::test]
async fn a_file_that_cannot_be_written_costs_one_warning_and_no_call() {
    if !in_own_process() {
        let test = a_file_that_cannot_be_written_costs_one_warning_and_no_call;
        let stderr = rerun(test, &[]);
        return assert_eq!(stderr.matches("cannot record to").count(), 1, "{stderr}");
    }
    let server = start(Spec::new());
    let client = shop::Client::new(reach(&server).record(server.folder()));
    for _ in 0..2 {
        client.drop_orders().call().await.unwrap();
    }
}
