//! Stubs that fail, stall and run out.

use std::time::{Duration, Instant};

use futures::FutureExt;
use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Call, ErrorKind, Reply};

use crate::fails;
use crate::shop::Client;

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
