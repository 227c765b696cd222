//! Typed prompts and resources.

use std::time::Duration;

use mcp_bindgen::{ErrorKind, Server, Value, json};
use test_servers::{Act, Era, Spec};

use crate::{fails, reach, shop, start, start_http};

mcp_bindgen::mcp_server!(
    "shop",
    tools = ["history" as Resources],
    module = with_shared
);

pub(crate) fn spec() -> Spec {
    let message = json!({ "role": "user", "content": { "type": "text", "text": "Please pay." } });
    let invoice = json!({ "uri": "shop://invoices/7", "text": r#"{"total": 12}"# });
    let file = json!({ "uri": "shop://files/a", "blob": "JVBERg==" });
    let contents = |part| Act::result(json!({ "contents": [part] }));
    let prompt = Act::result(json!({ "messages": [message] }));
    let spec = Spec::new().on("prompts/get", [prompt]);
    spec.on("resources/read", [contents(invoice), contents(file)])
}

#[tokio::test]
async fn they_work_over_stdio_and_http_in_both_eras() {
    for era in [Era::Legacy, Era::Modern] {
        let (child, http) = (start(spec().era(era)), start_http(spec().era(era)));
        for (server, way) in [(&child, reach(&child)), (&http, Server::http(http.url()))] {
            let client = shop::Client::new(way);
            let dunning = shop::Prompts::new(&client).dunning().call_("+49");
            let prompt = dunning.maybe_tone(None).order_id("7").call().await.unwrap();
            let message = &prompt.messages()[0];
            assert_eq!((message.role(), &*message.text()), ("user", "Please pay."));
            let sent = server.received("prompts/get").remove(0);
            assert_eq!(sent.params()["name"], "dunning");
            assert_eq!(sent.arguments(), &json!({ "call": "+49", "orderId": "7" }));

            let resources = shop::Resources::new(&client);
            let invoice = resources.invoice().id("7/a b").call().await.unwrap();
            assert_eq!(invoice.json::<Value>().unwrap(), json!({ "total": 12 }));
            let file = resources.file().path(["2026", "a.pdf"]).call().await;
            assert_eq!(file.unwrap().bytes().unwrap(), b"%PDF");
            let reads = server.received("resources/read");
            assert_eq!(
                Vec::from_iter(reads.iter().map(|it| &it.params()["uri"])),
                ["shop://invoices/7%2Fa%20b", "shop://files/2026/a.pdf"]
            );
            assert_eq!(server.starts(), 1);
        }
    }
}

#[test]
fn a_builder_gives_its_uri_unsent() {
    let resources = shop::Resources::new(Server::stdio("never-started"));
    let invoice = resources.invoice().format("a&b").id("é");
    assert_eq!(invoice.uri(), "shop://invoices/%C3%A9?format=a%26b");
    assert_eq!(json!(invoice), json!({ "format": "a&b", "id": "é" }));
    assert_eq!(resources.file().path("a").uri(), "shop://files/a");
}

#[tokio::test]
async fn they_have_the_deadline_and_the_errors_of_a_call() {
    let acts = [Act::error(-32602, "no such order"), Act::Hang];
    let server = start(Spec::new().on("prompts/get", acts));
    let dunning = shop::Prompts::new(reach(&server)).dunning().order_id("0");
    fails(dunning.clone().call().await, ErrorKind::Protocol, "no such");
    let late = dunning.call().timeout(Duration::from_millis(50));
    fails(late.await, ErrorKind::Timeout, "shop");
}

#[tokio::test]
async fn their_names_yield_to_those_of_tools() {
    let server = start(spec());
    with_shared::Client::set_shared(reach(&server)).unwrap();
    let invoice = with_shared::Resources_::shared().invoice().id("7");
    assert_eq!(invoice.call().await.unwrap().text(), r#"{"total": 12}"#);
    with_shared::Resources().order("7").call().await.unwrap();

    let client = shop::Client::new(with_shared::Client::shared());
    let tool: shop::prompts::Builder = client.prompts();
    tool.call().await.unwrap();
    let prompt: shop::prompts_::new_::Builder = shop::Prompts::new(&client).new_();
    prompt.call().await.unwrap();
    assert_eq!(server.received("prompts/get")[0].params()["name"], "new");
    assert_eq!(server.starts(), 1);
}

mcp_bindgen::mcp_server!("odd", shared = false);

#[tokio::test]
async fn any_name_gets_a_builder_and_reaches_the_wire_as_it_was_listed() {
    let server = start(spec());
    let prompts = odd::Prompts::new(reach(&server));
    prompts
        .code_minus_review()
        .r#type("a")
        .call()
        .await
        .unwrap();
    prompts.code_underscore_review().call().await.unwrap();
    prompts.self_().call().await.unwrap();
    let sent = server.received("prompts/get");
    let names = Vec::from_iter(sent.iter().map(|it| &it.params()["name"]));
    assert_eq!(names, ["code-review", "code_review", "self"]);
    assert_eq!(sent[0].arguments(), &json!({ "type": "a" }));

    let resources = odd::Resources::new(prompts.connection());
    assert_eq!(resources.fixed_address().uri(), "odd://fixed");
    let search = resources.search().user_id("a b").part("intro");
    let search = search
        .filter(json!({ "by": "é", "n": 2 }))
        .maybe_page(Some("3"));
    assert_eq!(search.uri(), "odd://a%20b/a%20b?by=%C3%A9&n=2&page=3#int");
}
