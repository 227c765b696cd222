//! The quickstart runs, and its committed manifest is what its server offers.

use std::process::Command;

use mcp_bindgen::{Server, assert_manifest_is_current};

#[tokio::test]
async fn the_manifest_is_current() {
    let server = Server::stdio(env!("CARGO_BIN_EXE_tracker-server"));
    assert_manifest_is_current(server, "mcp/tracker.json").await;
}

#[test]
fn it_shows_a_structured_result_a_text_and_a_tool_error() {
    let output = Command::new(env!("CARGO_BIN_EXE_quickstart"))
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    let text = String::from_utf8(output.stdout).unwrap();
    let (results, error) = text.split_once("As expected: ").unwrap();
    let expected = [
        "Opened #4: Typos reach production",
        "  #1 Crash on empty input (High)",
        "  #4 Typos reach production (High)",
        "3 of 4 issues are open.",
    ];
    assert_eq!(Vec::from_iter(results.lines()), expected);
    assert!(error.contains("there is no issue 99"), "{error}");
}

#[test]
fn the_follow_up_carries_an_issue_through_three_tools() {
    let output = Command::new(env!("CARGO_BIN_EXE_follow-up"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let expected = [
        "#1 Crash on empty input (open, high; bug)",
        "#1 Crash on empty input (closed, high; bug)",
        "#4 Add a test for: Crash on empty input (open, high; bug)",
    ];
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(Vec::from_iter(text.lines()), expected);
}
