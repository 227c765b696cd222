use futures::{StreamExt, TryStreamExt};
use mcp_bindgen::{Error, ErrorKind, Value, json, pages};
use test_servers::{Act, Spec, TestServer};

use crate::{fails, reach, shop, start};

fn serving(pages: impl IntoIterator<Item = Value>) -> TestServer {
    start(Spec::new().on("list_orders", pages.into_iter().map(Act::structured)))
}

async fn by_cursor(server: &TestServer) -> Vec<Result<Vec<i64>, Error>> {
    let first = shop::Client::new(reach(server))
        .list_orders()
        .status("open");
    let pages = pages(first, |builder, page| {
        Some(builder.cursor(page.next.as_ref()?))
    });
    pages.map_ok(|page| page.ids).take(20).collect().await
}

#[tokio::test]
async fn each_page_is_asked_for_when_it_is_wanted() {
    let server = serving([
        json!({ "ids": [1, 2], "next": "a" }),
        json!({ "ids": [], "next": "b" }),
        json!({ "ids": [3] }),
    ]);
    let first = shop::Client::new(reach(&server))
        .list_orders()
        .status("open");
    let mut pages = pages(first, |builder, page| {
        page.next.clone().map(|next| builder.cursor(next))
    });
    assert_eq!(pages.next().await.unwrap().unwrap().ids, [1, 2]);
    assert_eq!(server.runs("list_orders"), 1);
    let rest = tokio::spawn(pages.map_ok(|page| page.ids).try_concat());
    assert_eq!(rest.await.unwrap().unwrap(), [3]);
    let last = server.calls("list_orders").remove(2);
    assert_eq!(
        last.arguments(),
        &json!({ "status": "open", "cursor": "b" })
    );
}

#[tokio::test]
async fn cursors_that_go_in_a_circle_end_in_an_error_and_lose_no_page() {
    let page = |(id, next)| json!({ "ids": [id], "next": next });
    let server = serving([(1, "a"), (2, "b"), (3, "a"), (4, "b")].map(page));
    let mut pages = by_cursor(&server).await;
    let error = fails(pages.pop().unwrap(), ErrorKind::Protocol, "page 3 leads to");
    assert_eq!(
        (error.server(), error.tool()),
        ("shop", Some("list_orders"))
    );
    assert_eq!(Vec::from_iter(pages.into_iter().flatten()), [[1], [2], [3]]);
}

#[tokio::test]
async fn a_server_that_ignores_the_page_number_gives_its_page_once() {
    let page = |took| json!({ "structuredContent": { "ids": [1] }, "_meta": { "took": took } });
    let server = start(Spec::new().on("list_orders", (1..30).map(page).map(Act::result)));
    let first = shop::Client::new(reach(&server))
        .list_orders()
        .status("open");
    let mut number = 1;
    let mut pages = pages(first, |builder, page| {
        number += 1;
        (!page.ids.is_empty()).then(|| builder.page(number))
    });
    assert_eq!(pages.next().await.unwrap().unwrap().ids, [1]);
    let second = pages.next().await.unwrap();
    fails(second, ErrorKind::Protocol, "page 2 is the same");
    assert!(pages.next().await.is_none());
}

#[tokio::test]
async fn the_stream_ends_after_an_error() {
    let first = Act::structured(json!({ "ids": [1], "next": "a" }));
    let server = start(Spec::new().on("list_orders", [first, Act::tool_error("expired")]));
    let mut pages = by_cursor(&server).await;
    fails(pages.pop().unwrap(), ErrorKind::Tool, "expired");
    assert_eq!((pages.len(), server.runs("list_orders")), (1, 2));
}

#[tokio::test]
async fn options_reach_the_call_of_each_page() {
    let server = serving([json!({ "ids": [1], "next": "a" }), json!({ "ids": [2] })]);
    let first = shop::Client::new(reach(&server))
        .list_orders()
        .status("open");
    let pages = pages(first, |builder, page| {
        Some(builder.cursor(page.next.as_ref()?))
    });
    let mut number = 0;
    let pages = pages
        .options(|call| call.meta("job", "report"))
        .options(move |call| {
            number += 1;
            call.meta("page", number)
        });
    assert_eq!(
        pages.map_ok(|page| page.ids).try_concat().await.unwrap(),
        [1, 2]
    );
    let calls = server.calls("list_orders");
    let sent = calls
        .iter()
        .map(|it| json!([it.meta()["job"], it.meta()["page"]]));
    assert_eq!(
        Value::from_iter(sent),
        json!([["report", 1], ["report", 2]])
    );
}
