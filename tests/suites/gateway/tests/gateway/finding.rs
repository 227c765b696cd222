//! The verbs `search` and `probe`.

use axum::routing::any;
use mcp_bindgen::{Value, json};
use tempfile::tempdir;
use test_servers::{Act, Era, Spec, TestServer};

use crate::directory::{MockDirectory, published, with};
use crate::support::*;

fn verb(arguments: &[&str]) -> Ran {
    run(tempdir().unwrap().path(), arguments)
}

fn weather() -> MockDirectory {
    MockDirectory::of([
        published("com.example/weather-a", "Forecasts"),
        with(
            published("com.example/weather-gone", "Forecasts"),
            "status",
            json!("deleted"),
        ),
        with(
            published("com.example/weather-old", "Rain \u{1b}[2J"),
            "status",
            json!("deprecated"),
        ),
        published("com.example/weather-b", "Marine forecasts"),
        published("com.example/weather-c", "Wind"),
        published("com.example/marine", "Tides and weather"),
    ])
}

#[test]
fn search_follows_cursors_and_needs_every_word() {
    let directory = weather();
    let found = |words: &[&str]| {
        let ran = verb(&[&["search", "--json", "--registry", &directory.url()], words].concat())
            .succeeded();
        let json: Value = serde_json::from_str(&ran.stdout).unwrap();
        let names = json["servers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|server| &server["name"].as_str().unwrap()["com.example/".len()..]);
        (names.collect::<Vec<_>>().join(" "), json["more"] == true)
    };
    assert_eq!(
        found(&["Weather"]),
        ("weather-a weather-old weather-b weather-c".into(), false)
    );
    assert_eq!(
        found(&["weather", "marine"]),
        ("weather-b marine".into(), false)
    );
    assert_eq!(
        found(&["weather", "--limit", "2"]),
        ("weather-a weather-old".into(), true)
    );
    assert_eq!(found(&["nothing"]), (String::new(), false));
}

#[test]
fn search_prints_a_publishers_text_as_text() {
    let directory = weather();
    let ran = verb(&[
        "search",
        "old",
        "--registry",
        &format!("{}/v0.1/servers/", directory.url()),
    ])
    .succeeded();
    assert_eq!(
        ran.stdout,
        "com.example/weather-old 1.0.0 deprecated\n  Rain \\u{1b}[2J\n"
    );
}

#[test]
fn search_says_what_is_wrong_with_a_registry() {
    let directory = weather();
    let search = |path: &str, timeout| {
        verb(&[
            "search",
            "a",
            "--timeout",
            timeout,
            "--registry",
            &format!("{}/{path}", directory.url()),
        ])
    };
    search("circular", "45s").succeeded();
    search("html", "45s").refused("did not answer with JSON");
    search("broken", "45s").refused("HTTP 502");
    search("absent", "45s").refused("has no list of servers");
    search("silent", "200ms").refused("did not answer within 200ms");
    verb(&["search", "a", "--registry", "not a url"]).refused("must be an http or https URL");
}

fn probed(url: &str, more: &[&str]) -> (i32, Value) {
    let ran = verb(&[&["probe", url, "--json", "--timeout", "45s"], more].concat());
    let found: Value = serde_json::from_str(&ran.stdout).unwrap();
    (
        ran.status,
        ["mcp", "era", "transport", "tools", "login"]
            .iter()
            .map(|&key| found[key].clone())
            .collect(),
    )
}

#[test]
fn probe_tells_the_era_the_transport_and_the_tool_count() {
    let (modern, legacy) = (
        TestServer::http(Spec::new()),
        TestServer::http(Spec::new().era(Era::Legacy)),
    );
    assert_eq!(
        probed(&modern.url(), &[]),
        (0, json!([true, "modern", "http", 2, false]))
    );
    assert_eq!(
        probed(&legacy.url(), &[]),
        (0, json!([true, "legacy", "http", 2, false]))
    );
    assert_eq!(
        probed(&legacy.sse_url(), &[]),
        (0, json!([true, "legacy", "sse", 2, false]))
    );
    let toolless =
        TestServer::http(Spec::new().on("tools/list", [Act::error(-32601, "Method not found")]));
    assert_eq!(
        probed(&toolless.url(), &[]),
        (0, json!([true, "modern", "http", 0, false]))
    );

    let text = verb(&["probe", &modern.url()]).succeeded().stdout;
    assert_eq!(
        text,
        "MCP server yes\nName       test-server 1.0.0\nEra        modern\nTransport  http\nTools      2\nLogin      not needed\n"
    );
    assert!(modern.received("tools/call").is_empty());
}

#[test]
fn probe_tells_a_login_and_what_is_no_mcp_server() {
    let locked = TestServer::http(Spec::new().bearer("right"));
    assert_eq!(
        probed(&locked.url(), &[]),
        (0, json!([null, null, null, null, true]))
    );
    assert_eq!(
        probed(&locked.url(), &["--header", "Authorization: Bearer right"]).1[3],
        2
    );

    let mut site = TestServer::http_with(Spec::new(), |router| {
        router.route("/page", any(async || "<html>")).route(
            "/api",
            any(async || ([("content-type", "application/json")], "{}")),
        )
    });
    let no = (1, json!([false, null, null, null, null]));
    for path in ["page", "api", "absent"] {
        assert_eq!(
            probed(&format!("http://127.0.0.1:{}/{path}", site.port()), &[]),
            no,
            "{path}"
        );
    }
    site.stop();
    assert_eq!(probed(&site.url(), &[]), no);
    verb(&["probe", "no-scheme"]).refused("must start with http");
}
