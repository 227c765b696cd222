//! The macro in the places where users put it, and with each of its keys.

use std::time::Duration;

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Bindings, ErrorKind, Reply, json, mcp_server};
use test_servers::{Act, Spec, TestServer};

#[allow(dead_code, reason = "they only hide the prelude's")]
mod beside_the_users_own_names {
    struct Result;
    struct Option;
    struct String;
    struct Vec;
    struct Client;
    enum Outcome {
        Ok,
        Err,
        Some,
        None,
    }
    #[allow(unused_imports)]
    use Outcome::*;

    mcp_bindgen::mcp_server!("first", manifest = "cases/schema-unions.json");
    mcp_bindgen::mcp_server!("second", manifest = "cases/schema-unions.json");
}

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Chapter {
    pages: u32,
}

use mcp_bindgen as renamed;

mcp_server!(
    "library",
    manifest = "cases/result-several-text-blocks.json",
    tools = ["list_*", "read_chapter" as chapter -> Chapter],
    module = pub(crate) books,
    crate = self::renamed,
    shared = false,
);

#[test]
fn tools_are_selected_renamed_and_given_a_result_type() {
    assert_eq!(books::Client::TOOLS, ["list_books", "read_chapter"]);
    let mock = Mock::<books::Client>::new();
    mock.on(books::Client::chapter)
        .replies(Reply::from_text(r#"{"pages": 2}"#));
    let chapter = mock.client().chapter().id(1).call().blocking();
    assert_eq!(chapter.unwrap(), Chapter { pages: 2 });
}

#[test]
fn a_library_looks_for_no_config_file() {
    let client = books::Client::new(books::Client::declared());
    let error = client.list_books().call().blocking().unwrap_err();
    assert_eq!(
        (error.kind(), error.server()),
        (ErrorKind::Config, "library")
    );
    assert!(error.message().contains("Client::new"), "{error}");
}

#[test]
fn it_works_inside_a_function_and_expands_variables_when_connecting() {
    mcp_server!(
        "local",
        url = "${BINDINGS_TEST_UNSET}",
        manifest = "cases/schema-no-arguments.json"
    );
    let error = local::opening_hours().call().blocking().unwrap_err();
    assert!(error.message().contains("BINDINGS_TEST_UNSET"), "{error}");
}

#[cfg(unix)]
#[test]
fn the_keys_of_a_child_process_reach_it() {
    mcp_server!(
        "child",
        command = "sh",
        args = [
            "-c",
            "echo \"$GREETING from $PWD with $CARGO_PKG_NAME\" >&2"
        ],
        env = { "GREETING" = "hello" },
        cwd = "/",
        inherit_env = true,
        manifest = "cases/schema-no-arguments.json",
    );
    let error = child::opening_hours()
        .call()
        .blocking()
        .unwrap_err()
        .to_string();
    assert!(error.contains("hello from / with test-bindings"), "{error}");
}

mcp_server!(
    "strict",
    url = "${BINDINGS_TEST_URL}",
    headers = { "X-Team" = "blue" },
    bearer = "t0ken",
    timeout = "2s",
    verify = "deny",
    manifest = "cases/schema-no-arguments.json",
);

/// The address must be in the environment, so the calls are made by a child: this same test.
#[test]
fn the_keys_of_an_http_server_reach_the_runtime() {
    if std::env::var_os("BINDINGS_TEST_URL").is_some() {
        let client = strict::Client::shared();
        let patient =
            |call: mcp_bindgen::Call<Reply>| call.timeout(Duration::from_secs(60)).blocking();
        patient(client.opening_hours().call()).unwrap();
        assert_eq!(
            patient(client.list_events().call()).unwrap_err().kind(),
            ErrorKind::Drift
        );
        let error = client.list_branches().call().blocking().unwrap_err();
        return assert!(error.message().contains("after 2s"), "{error}");
    }
    let tools = ["opening_hours", "list_branches"];
    let tools = tools.map(|name| json!({ "name": name, "inputSchema": { "type": "object" } }));
    let server = TestServer::http(
        Spec::new()
            .tools(tools)
            .bearer("t0ken")
            .on("list_branches", [Act::Hang]),
    );
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("the_keys_of_an_http_server_reach_the_runtime")
        .env("BINDINGS_TEST_URL", server.url())
        .output()
        .unwrap();
    assert!(
        child.status.success(),
        "{}",
        String::from_utf8_lossy(&child.stdout)
    );
    assert_eq!(
        server.calls("opening_hours")[0].header("x-team"),
        Some("blue")
    );
    assert_eq!(server.runs("list_events"), 0);
}
