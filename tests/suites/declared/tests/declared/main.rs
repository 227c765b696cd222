//! What a declaration gives a program, against a real server process.

mod builders;
mod keys;
mod login;
mod offers;
mod pages;
mod record;
mod replay;
mod stubs;
mod texts;
mod travel;

use std::process::Command;

use mcp_bindgen::{Error, ErrorKind, Server, Value};
use test_servers::{Spec, TestServer};

mcp_bindgen::mcp_server!("shop", shared = false);

const OWN_PROCESS: &str = "DECLARED_TESTS_OWN_PROCESS";

fn with_shop_tools(spec: Spec) -> Spec {
    let manifest: Value = serde_json::from_str(include_str!("../../mcp/shop.json")).unwrap();
    spec.tools(manifest["tools"].as_array().unwrap().clone())
}

/// A child process with the shop's tools.
fn start(spec: Spec) -> TestServer {
    let program = env!("CARGO_BIN_EXE_declared-test-server");
    TestServer::stdio(program, with_shop_tools(spec))
}

fn start_http(spec: Spec) -> TestServer {
    TestServer::http(with_shop_tools(spec))
}

fn reach(server: &TestServer) -> Server {
    Server::stdio(server.command())
        .args(server.args())
        .name("shop")
}

#[track_caller]
fn fails<T>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) -> Error {
    let error = outcome.err().expect("an error");
    let is_expected = error.kind() == kind && error.to_string().contains(words);
    assert!(is_expected, "{error:?}");
    error
}

fn in_own_process() -> bool {
    std::env::var_os(OWN_PROCESS).is_some()
}

/// Runs a test again in a process that has these variables, and gives its standard error.
fn rerun(test: impl Sized, variables: &[(&str, &str)]) -> String {
    let (_crate, name) = std::any::type_name_of_val(&test).split_once("::").unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--nocapture"])
        .env(OWN_PROCESS, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(stdout.contains(" 1 passed"), "{stdout}{stderr}");
    stderr
}
