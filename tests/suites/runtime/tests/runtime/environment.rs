//! `${VAR}`, what a child inherits, and where secrets must not show.

use mcp_bindgen::{Connection, Error, ErrorKind, Value, json, mcp_server};
use test_servers::Act;

use crate::support::*;

const SECRET: &str = "s3cr3t-0f-th3-t3st";

mcp_server!(
    "local",
    manifest = "mcp/faulty.json",
    command = "${TEST_SERVER}",
    args = ["stdio", "${TEST_FOLDER}", "${env:TEST_SECRET}", "$${TEST_SECRET}", "${TEST_NESTED}", "$5 a b"],
    env = { "KEY" = "key=${TEST_SECRET}", "UNSET" = "${TEST_UNSET:-a default}", "EMPTY" = "${TEST_EMPTY:-used}" },
    cwd = "${TEST_FOLDER}",
);
mcp_server!(
    "remote",
    manifest = "mcp/faulty.json",
    url = "http://127.0.0.1:${TEST_PORT}/mcp?key=${TEST_SECRET}",
    headers = { "X-Team" = "team ${TEST_SECRET}" },
    bearer = "${TEST_SECRET}",
);

fn rerun_on_stdio(test: impl Sized, rig: &Rig) -> String {
    let variables = [
        ("TEST_SERVER", SERVER),
        ("TEST_FOLDER", &rig.args()[1]),
        ("TEST_SECRET", SECRET),
        ("TEST_NESTED", "${TEST_SECRET}"),
        ("TEST_EMPTY", ""),
    ];
    rerun(test, &variables)
}

fn rerun_on_http(test: impl Sized, rig: &Rig) -> String {
    rerun(
        test,
        &[
            ("TEST_PORT", &rig.port().to_string()),
            ("TEST_SECRET", SECRET),
        ],
    )
}

async fn description(connection: &Connection) -> Value {
    connection
        .call("echo", json!({}))
        .await
        .unwrap()
        .json()
        .unwrap()
}

#[tokio::test]
async fn an_unset_variable_is_named() {
    let error = fails(
        local::write().call().await,
        ErrorKind::Config,
        &["local", "TEST_"],
    );
    assert!(!error.may_have_run());
    fails(
        remote::write().call().await,
        ErrorKind::Config,
        &["remote", "TEST_"],
    );
}

#[tokio::test]
async fn a_declaration_is_expanded_once_and_a_builders_values_never() {
    if !in_own_process() {
        let rig = STDIO[0].start(spec().on("echo", [Act::Describe]));
        return drop(rerun_on_stdio(
            a_declaration_is_expanded_once_and_a_builders_values_never,
            &rig,
        ));
    }
    let literal = "${TEST_SECRET}";
    let server = local::Client::declared().arg(literal).env("GIVEN", literal);
    let child = description(&Connection::new(server)).await;
    let folder = std::env::var("TEST_FOLDER").unwrap();
    assert_eq!(
        child["args"],
        json!(["stdio", folder, SECRET, literal, literal, "$5 a b", literal])
    );
    let real = |path: &str| std::fs::canonicalize(path).unwrap();
    assert_eq!(real(child["cwd"].as_str().unwrap()), real(&folder));
    let values = ["KEY", "UNSET", "EMPTY", "GIVEN"].map(|name| &child["env"][name]);
    assert_eq!(
        json!(values),
        json!([format!("key={SECRET}"), "a default", "used", literal])
    );
}

#[tokio::test]
async fn declared_headers_are_expanded_and_a_builders_are_not() {
    if in_own_process() {
        let server = remote::Client::declared().header("x-given", "${TEST_SECRET}");
        return works(&Connection::new(server)).await;
    }
    let rig = HTTP[0].start(spec().bearer(SECRET));
    rerun_on_http(declared_headers_are_expanded_and_a_builders_are_not, &rig);
    let call = &rig.calls("put")[0];
    assert_eq!(call.header("x-team").unwrap(), format!("team {SECRET}"));
    assert_eq!(call.header("x-given").unwrap(), "${TEST_SECRET}");
}

#[tokio::test]
async fn a_child_inherits_a_short_list_unless_told_otherwise() {
    let passed = [
        ("HOME", "/home/ada"),
        ("LANG", "C.UTF-8"),
        ("LC_TIME", "C"),
        ("TMPDIR", env!("CARGO_TARGET_TMPDIR")),
        ("NO_PROXY", "*"),
        ("SSL_CERT_DIR", "/etc/ssl/certs"),
    ];
    let withheld = [
        ("AWS_SECRET_ACCESS_KEY", SECRET),
        ("GITHUB_TOKEN", SECRET),
        ("NPM_TOKEN", SECRET),
    ];
    if !in_own_process() {
        let variables = [&passed[..], &withheld].concat();
        return drop(rerun(
            a_child_inherits_a_short_list_unless_told_otherwise,
            &variables,
        ));
    }
    let rig = STDIO[0].start(spec().on("echo", [Act::Describe]));
    let child = description(&rig.connection()).await;
    assert_eq!(child["env"]["PATH"], std::env::var("PATH").unwrap());
    for (name, value) in passed {
        assert_eq!(child["env"][name], value, "{name}");
    }
    assert!(!child.to_string().contains(SECRET));

    let child = description(&Connection::new(rig.server().inherit_env(true))).await;
    assert_eq!(child["env"]["GITHUB_TOKEN"], SECRET);
}

/// Prints an error in every form that a program might, with its causes.
fn print_fully(error: &Error) {
    println!(
        "error: {error} | {error:?} | {error:#?} | {} | {}",
        error.message(),
        json!(error)
    );
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.for_each(|cause| println!("{cause} | {cause:?}"));
}

#[track_caller]
fn assert_no_secret(output: &str, errors: usize) {
    assert_eq!(
        output.matches("error: ").count().min(errors),
        errors,
        "{output}"
    );
    let leaks = Vec::from_iter(output.lines().filter(|line| line.contains(SECRET)));
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

fn echoes_of_the_secret() -> Vec<Act> {
    let text = format!("bad key {SECRET}");
    let with_data = Act::Error(json!({"code": -32603, "message": text, "data": {"key": SECRET}}));
    vec![with_data, Act::tool_error(&text)]
}

#[tokio::test]
async fn no_secret_of_a_childs_shows_in_errors_logs_or_debug_output() {
    let mut script = echoes_of_the_secret();
    let (head, tail) = SECRET.split_at(7);
    let in_pieces = Act::Stderr(format!("bad key {head}"), 1)
        .then(Act::Sleep(50))
        .then(Act::log(tail));
    script.push(
        Act::Stdout(format!("using {SECRET}\n").into())
            .then(in_pieces)
            .then(Act::Exit(1)),
    );
    if !in_own_process() {
        let rig = STDIO[0].start(spec().on("write", script.clone()));
        let output = rerun_on_stdio(
            no_secret_of_a_childs_shows_in_errors_logs_or_debug_output,
            &rig,
        );
        return assert_no_secret(&output, script.len());
    }
    log_everything();
    for _ in script {
        let error = local::write().call().await.unwrap_err();
        assert!(error.to_string().contains("bad key"), "{error}");
        print_fully(&error);
    }
    println!(
        "{:?} {:?}",
        local::Client::declared(),
        local::Client::shared()
    );
}

#[tokio::test]
async fn no_secret_of_a_remote_servers_shows_in_errors_logs_or_debug_output() {
    let mut script = echoes_of_the_secret();
    let refusals =
        [400, 401, 500].map(|status| Act::refusal(status, &[], &format!("bad key {SECRET}")));
    script.extend(refusals.into_iter().chain([Act::Disconnect]));
    if !in_own_process() {
        let test = no_secret_of_a_remote_servers_shows_in_errors_logs_or_debug_output;
        for setup in &HTTP[..2] {
            let mut rig = setup.start(spec().on("write", script.clone()));
            assert_no_secret(&rerun_on_http(test, &rig), script.len());
            rig.stop();
            assert_no_secret(&rerun_on_http(test, &rig), script.len());
        }
        return;
    }
    log_everything();
    let client = remote::Client::new(remote::Client::declared().retries(0));
    for _ in script {
        print_fully(&client.write().call().await.unwrap_err());
    }
    println!(
        "{:?} {client:?} {:?}",
        remote::Client::declared(),
        client.write().call()
    );
}

#[tokio::test]
async fn no_secret_given_to_a_builder_shows_either() {
    let rig = HTTP[0].start(spec().on("write", [Act::error(-32603, SECRET)]));
    let servers = [
        rig.server().bearer(SECRET),
        rig.server().header("x-api-key", SECRET),
        rig.server()
            .bearer_with(async |_| std::io::Result::Ok(SECRET.to_owned())),
        mcp_bindgen::Server::http(rig.url().replace("//", &format!("//ada:{SECRET}@"))),
        mcp_bindgen::Server::http(format!("{}?key={SECRET}", rig.url())),
    ];
    for server in servers {
        let connection = Connection::new(server.clone());
        let error = write(&connection).await.unwrap_err();
        assert_no_secret(
            &format!("error: {error} {} {server:?} {connection:?}", json!(error)),
            1,
        );
    }
}
