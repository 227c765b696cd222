use std::num::ParseIntError;
use std::sync::{Arc, Mutex};

use mcp_bindgen::{Bindings, ErrorKind, Reply, Server, json};
use test_servers::{Act, Spec};

use crate::{fails, reach, shop, start, start_http};

mcp_bindgen::mcp_server!(
    "shop",
    tools = ["*", "!drop_*", "!prompt?"],
    module = safe,
    shared = false
);

mcp_bindgen::mcp_server!(
    "shop",
    tools = ["history" -> Vec<Event> with parse_history, "list_orders" -> usize with self::count],
    module = parsed,
    shared = false
);

/// It has none of serde's traits.
#[derive(Debug, PartialEq)]
pub(crate) struct Event(u32);

fn parse_history(reply: &Reply) -> Result<Vec<Event>, ParseIntError> {
    reply
        .text()
        .lines()
        .map(|it| it.parse().map(Event))
        .collect()
}

fn count(reply: &Reply) -> Result<usize, mcp_bindgen::Error> {
    Ok(reply.json::<shop::list_orders::Output>()?.ids.len())
}

#[tokio::test]
async fn a_parser_types_a_text_result_and_its_error_is_a_decode_error() {
    let history = [Act::text("1\n2"), Act::text("soon"), Act::tool_error("7")];
    let orders = [Act::structured(json!({ "ids": [4, 5, 6] }))];
    let server = start(Spec::new().on("history", history).on("list_orders", orders));
    let shop = parsed::Client::new(reach(&server));
    let history = || shop.history().order("7").call();

    let (events, reply) = history().with_reply().await.unwrap();
    assert_eq!((events, &*reply.text()), (vec![Event(1), Event(2)], "1\n2"));
    let error = fails(history().await, ErrorKind::Decode, "invalid digit");
    assert_eq!((error.server(), error.tool()), ("shop", Some("history")));
    assert_eq!(error.reply().unwrap().text(), "soon");
    assert!(error.may_have_run());
    // The parser would take this text.
    fails(history().await, ErrorKind::Tool, "7");
    assert_eq!(shop.list_orders().status("open").call().await.unwrap(), 3);
}

#[tokio::test]
async fn an_interceptor_sees_the_four_hints_of_the_manifest() {
    let server = start(Spec::new().on("list_orders", [Act::structured(json!({ "ids": [] }))]));
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let shop = shop::Client::new(reach(&server).intercept(move |request, next| {
        log.lock().unwrap().push([
            request.read_only_hint(),
            request.destructive_hint(),
            request.idempotent_hint(),
            request.open_world_hint(),
        ]);
        next.run(request)
    }));
    shop.drop_orders().call().await.unwrap();
    shop.list_orders().status("open").call().await.unwrap();
    let expected = [
        [Some(false), Some(true), Some(true), None],
        [Some(true), None, None, Some(false)],
    ];
    assert_eq!(*seen.lock().unwrap(), expected);
    assert!(server.received("tools/list").is_empty());
}

#[tokio::test]
async fn the_read_only_hint_makes_a_call_safe_to_repeat_and_the_idempotent_one_does_not() {
    let flaky = || [Act::status(503), Act::Normal];
    let server = start_http(
        Spec::new()
            .on("history", flaky())
            .on("drop_orders", flaky()),
    );
    let shop = shop::Client::new(Server::http(server.url()));
    shop.history().order("7").call().await.unwrap();
    let error = shop.drop_orders().call().await.unwrap_err();
    assert_eq!((error.status(), error.may_have_run()), (Some(503), true));
    let sent = ["history", "drop_orders"].map(|tool| server.calls(tool).len());
    assert_eq!(sent, [2, 1]);
}

#[test]
fn an_exclusion_leaves_tools_out() {
    assert_eq!(safe::Client::TOOLS, ["history", "list_orders"]);
}

#[tokio::test]
async fn a_builder_serialises_as_the_arguments_that_it_sends() {
    let server = start(Spec::new());
    let shop = shop::Client::new(reach(&server));
    let unfinished = shop.history().limit(3);
    assert_eq!(json!(unfinished), json!({ "limit": 3 }));
    let builder = unfinished.order("7").with_extra("ratio", 2.0);
    let logged = serde_json::to_string(&builder).unwrap();
    let echoed = builder.clone().call().await.unwrap();
    assert_eq!(logged, echoed.structured().unwrap().to_string());

    let error = serde_json::to_string(&builder.with_extra("ratio", f64::NAN)).unwrap_err();
    assert!(error.to_string().contains("\"ratio\""), "{error}");
}
