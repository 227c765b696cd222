//! Stubs that fail, stall and run out.

use std::time::{Duration, Instant};

use futures::FutureExt;
use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Call, ErrorKind, Reply};

use crate::fails;
use crate::shop::{Client, Prompts, Resources};

const NEVER: Duration = Duration::MAX;

/// A read-only tool, which a real connection would retry.
fn history(mock: &Mock<Client>) -> Call<Reply> {
    mock.client().history().order("7").call()
}

fn text(text: &str) -> Reply {
    Reply::from_text(text)
}

#[test]
fn each_kind_of_error_reaches_the_caller_once_and_leaves_the_mock_usable() {
    use ErrorKind::*;
    let mock = Mock::<Client>::new();
    mock.on(Client::history).returns(text("fine"));
    let ran = [Tool, Decode, Transport, Timeout];
    let refused = [Protocol, Connect, SessionLost, Auth, Config, Drift];
    for kind in ran.into_iter().chain(refused) {
        mock.on(Client::history).times(1).errors(kind);
        let error = fails(history(&mock).blocking(), kind, "`shop`, tool `history`");
        assert_eq!(error.may_have_run(), ran.contains(&kind), "{kind:?}");
        assert_eq!(history(&mock).blocking().unwrap().text(), "fine");
    }
    assert_eq!(mock.calls().len(), 20);
}

#[test]
fn limited_stubs_take_turns_before_the_unlimited_one() {
    let mock = Mock::<Client>::new();
    mock.on(Client::history).times(2).returns(text("a"));
    mock.on(Client::history).returns(text("z"));
    mock.on(Client::history).times(0).returns(text("-"));
    mock.on(Client::history).times(1).returns(text("b"));
    let answers = (0..5).map(|_| history(&mock).blocking().unwrap().text());
    assert_eq!(String::from_iter(answers), "aabzz");
}

#[test]
fn a_call_goes_to_the_first_stub_whose_when_it_fits() {
    let mock = Mock::<Client>::new();
    let stub = || mock.on(Client::history);
    let answer = |order: &str, limit: u8| {
        let call = mock.client().history().order(order).limit(limit).call();
        call.blocking().map(|reply| reply.text())
    };
    stub().when(|it| it.order("7").limit(1)).returns(text("-"));
    fails(answer("7", 2), ErrorKind::Protocol, "`when` does not fit");
    stub().returns(text("z"));
    stub().when(|it| it.limit(1)).returns(text("b"));
    stub().when(|it| it.limit(1).order("7")).returns(text("a"));
    stub().when(|it| it.order("8")).times(1).returns(text("c"));
    let calls = [("7", 1), ("9", 1), ("8", 1), ("8", 1), ("7", 2)];
    let answers = calls.map(|(order, limit)| answer(order, limit).unwrap());
    assert_eq!(answers.concat(), "abcbz");
}

#[test]
fn prompts_and_resources_are_stubbed_as_tools_are() {
    let mock = Mock::<Client>::new();
    let dunning = || mock.on_prompt(Prompts::dunning);
    dunning().answers(|it| Ok(format!("Pay {}", it["orderId"])));
    dunning().when(|it| it.order_id("0")).fails("no such order");
    let prompt = |id| {
        Prompts::new(mock.client())
            .dunning()
            .order_id(id)
            .call()
            .blocking()
    };
    assert_eq!(prompt("7").unwrap().text(), r#"Pay "7""#);
    fails(prompt("0"), ErrorKind::Protocol, "no such order");

    let invoice = || mock.on_resource(Resources::invoice);
    invoice().answers(|it| Ok(it["uri"].as_str().unwrap().to_owned()));
    invoice().when(|it| it.id("a b")).returns("spaced".into());
    invoice()
        .when(|it| it.format("pdf"))
        .returns("a PDF".into());
    mock.on_uri("shop://invoices/9").fails("gone");
    let resources = Resources::new(mock.client());
    let read = |id, format: Option<&str>| {
        resources
            .invoice()
            .id(id)
            .maybe_format(format)
            .call()
            .blocking()
    };
    assert_eq!(read("7", None).unwrap().text(), "shop://invoices/7");
    assert_eq!(read("a b", Some("csv")).unwrap().text(), "spaced");
    assert_eq!(read("7", Some("pdf")).unwrap().text(), "a PDF");
    fails(read("9", None), ErrorKind::Protocol, "gone");
    let file = resources.file().path("a").call().blocking();
    fails(file, ErrorKind::Protocol, "no stub");
}

#[test]
fn a_call_past_the_last_stub_says_so() {
    let mock = Mock::<Client>::new();
    mock.on(Client::history).times(1).returns(text("a"));
    // A refused call uses up nothing.
    let bad = mock.client().history().order("7").with_extra("limit", "x");
    fails(bad.call().blocking(), ErrorKind::Protocol, "`/limit`");
    history(&mock).blocking().unwrap();
    fails(history(&mock).blocking(), ErrorKind::Protocol, "used up");
}

#[test]
fn a_late_answer_comes_unless_the_deadline_is_sooner() {
    let (mock, short) = (Mock::<Client>::new(), Duration::from_millis(30));
    mock.on(Client::history).after(short).returns(text("late"));
    let start = Instant::now();
    assert_eq!(history(&mock).blocking().unwrap().text(), "late");
    assert!(start.elapsed() >= short);

    mock.on(Client::history).times(2).after(NEVER).fails("lost");
    let timed_out = history(&mock).timeout(short).blocking();
    assert!(fails(timed_out, ErrorKind::Timeout, "30ms").may_have_run());
    let hasty = Client::new(mock.server().timeout(short));
    let timed_out = hasty.history().order("7").call().blocking();
    fails(timed_out, ErrorKind::Timeout, "30ms");
    assert_eq!(history(&mock).blocking().unwrap().text(), "late");
}

#[tokio::test]
async fn a_stalled_call_holds_up_no_other_and_frees_its_place_when_dropped() {
    let mock = Mock::<Client>::new();
    mock.on(Client::history).after(NEVER).fails("lost");
    mock.on(Client::drop_orders).returns(text("done"));
    let shop = Client::new(mock.server().max_in_flight(2));
    let drop_orders = || shop.drop_orders().call();
    drop_orders().await.unwrap();

    let mut stalled = vec![];
    for _ in 0..2 {
        drop_orders().await.unwrap();
        let mut call = shop.history().order("7").call();
        assert!((&mut call).now_or_never().is_none());
        stalled.push(call);
    }
    assert_eq!(mock.calls_to(Client::history).len(), 2);
    let queued = drop_orders().timeout(Duration::from_millis(30));
    assert!(!fails(queued.await, ErrorKind::Timeout, "").may_have_run());
    stalled.pop();
    drop_orders().await.unwrap();
}
