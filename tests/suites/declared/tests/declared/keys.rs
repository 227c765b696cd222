//! There is one table of keys. These hold the macro, config files and the manual to it.

use std::path::Path;
use std::{env, fs};

use mcp_bindgen::{ErrorKind, json};
use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::spec::{OAuthSpec, ServerSpec};
use test_servers::{Act, Spec};

use crate::{fails, in_own_process, rerun, start, start_http};

const MANUAL: &str = "../../../docs/reference";

fn parse(keys: &str) -> Result<ServerSpec, String> {
    let declaration = Declaration::parse(format!("\"s\", {keys}").parse().unwrap());
    Ok(declaration
        .map_err(|it| it.to_string())?
        .spec(Path::new("")))
}

#[test]
fn each_keys_example_sets_a_field_of_its_own() {
    let server = ServerSpec::KEYS
        .iter()
        .map(|key| format!("{} = {}", key.name, key.example));
    let oauth = OAuthSpec::KEYS
        .iter()
        .map(|key| format!("oauth = {{ {} = {} }}", key.name, key.example));
    let mut seen = vec![ServerSpec::default(), parse("oauth = {}").unwrap()];
    for keys in server.chain(oauth) {
        let spec = parse(&keys).expect(&keys);
        assert!(!seen.contains(&spec), "{keys}");
        seen.push(spec);
    }
}

#[test]
fn the_manuals_table_is_the_table_of_keys() {
    const HEAD: &str = "| About the server | Meaning |\n|---|---|\n";
    let rows = ServerSpec::KEYS.iter();
    let rows = rows.map(|key| format!("| `{} = {}` | {} |\n", key.name, key.example, key.meaning));
    let path = format!("{MANUAL}/declaration.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(HEAD).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();
    let expected = format!("{before}{HEAD}{}\n{after}", String::from_iter(rows));
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(
        page == expected,
        "{path} is out of date; run with UPDATE_DOCS=1"
    );
}

#[test]
fn the_manual_has_every_other_key() {
    for (page, unknown) in [
        ("declaration", "zzzz = 1"),
        ("auth", "oauth = { zzzz = 1 }"),
    ] {
        let text = fs::read_to_string(format!("{MANUAL}/{page}.md")).unwrap();
        let error = parse(unknown).unwrap_err();
        let (_, listed) = error.split_once("the keys are ").unwrap();
        let mut missing = Vec::from_iter(listed.split(", ").map(|it| it.trim_matches('`')));
        assert!(missing.len() > 10, "{error}");
        missing.retain(|key| !text.contains(&format!("`{key}`")));
        missing.retain(|key| !text.contains(&format!("{key} = ")));
        assert!(missing.is_empty(), "{page} lacks {missing:?}");
    }
}

mcp_bindgen::mcp_server!(
    "shop",
    url = "${SHOP_URL}",
    era = "legacy",
    roots = ["${DATA}/orders"],
    capabilities = ["sampling"],
    module = rooted
);

#[tokio::test]
async fn era_and_roots_reach_the_server_and_a_capability_needs_its_handler() {
    if in_own_process() {
        return drop(rooted::drop_orders().call().await.unwrap());
    }
    let question = json!({ "jsonrpc": "2.0", "id": "roots", "method": "roots/list" });
    let ask = Act::Send(question.to_string()).then(Act::Hold);
    let server = start_http(Spec::new().on("drop_orders", [ask]));
    let url = server.url();
    let program = tokio::task::spawn_blocking(move || {
        let test = era_and_roots_reach_the_server_and_a_capability_needs_its_handler;
        rerun(test, &[("SHOP_URL", &url), ("DATA", "/srv")])
    });
    test_servers::eventually("the roots", || !server.received("").is_empty()).await;
    server.release();
    program.await.unwrap();

    let roots = &server.received("")[0].message["result"]["roots"];
    assert_eq!(roots[0]["uri"], "file:///srv/orders");
    assert!(server.received("server/discover").is_empty());
    let hello = server.received("initialize").remove(0);
    let offered = &hello.params()["capabilities"];
    assert!(offered["roots"].is_object() && offered["sampling"].is_null());
}

#[tokio::test]
async fn a_declared_certificate_is_read_when_connecting() {
    mcp_bindgen::mcp_server!(
        "shop",
        url = "https://127.0.0.1:${SHOP_PORT}/mcp",
        ca_cert = "${PKI}/ca.pem",
        tools = ["drop_orders"]
    );
    if in_own_process() {
        let outcome = shop::drop_orders().call().await;
        return drop(fails(outcome, ErrorKind::Config, "`${PKI}/ca.pem`"));
    }
    let server = start_http(Spec::new());
    let (port, folder) = (server.port().to_string(), server.folder());
    let variables = [("SHOP_PORT", &*port), ("PKI", folder.to_str().unwrap())];
    rerun(a_declared_certificate_is_read_when_connecting, &variables);
}

#[tokio::test]
async fn var_comes_before_the_environment_and_must_be_used() {
    mcp_bindgen::mcp_server!(
        "shop",
        url = "http://127.0.0.1:${SHOP_PORT}/mcp",
        headers = { "X-Home" = "${CARGO_PKG_NAME}", "X-Zone" = "${SHOP_ZONE:-eu}", "X-Key" = "${SHOP_KEY}" },
        tools = ["drop_orders"],
        shared = false
    );
    let server = start_http(Spec::new());
    let port = server.port().to_string();
    let declared = shop::Client::declared().var("SHOP_PORT", &port);
    let declared = declared.var("CARGO_PKG_NAME", Path::new("${SHOP_PORT}"));
    assert_eq!(
        json!(declared.variables().unwrap()),
        json!({ "CARGO_PKG_NAME": "${SHOP_PORT}", "SHOP_KEY": null, "SHOP_PORT": port, "SHOP_ZONE": "eu" })
    );
    let declared = declared.var("SHOP_KEY", "k");
    let call = |server| shop::Client::new(server).drop_orders().call();
    call(declared.clone()).await.unwrap();
    let sent = server.received("tools/call").remove(0);
    assert_eq!(sent.header("x-home"), Some("${SHOP_PORT}"));

    let misspelt = call(declared.var("SHOP_PROT", "1")).await;
    fails(
        misspelt,
        ErrorKind::Config,
        "`SHOP_PROT`, but its keys use `CARGO_PKG_NAME`, ",
    );
    assert_eq!(server.runs("drop_orders"), 1);
}

#[tokio::test]
async fn errors_show_public_variables_and_no_others() {
    mcp_bindgen::mcp_server!(
        "shop",
        command = "${PROGRAM}",
        args = ["stdio", "${SPEC}"],
        env = { "LEDGER" = "${NOTES}/ledger.json", "KEY" = "${KEY}" },
        cwd = "${HERE:-.}",
        public = ["NOTES", "HERE"],
        tools = ["drop_orders"],
        shared = false
    );
    let said = "/my/notes/ledger.json is locked by plum-8841";
    let refusal = json!({ "content": [{ "type": "text", "text": said }], "isError": true });
    let server = start(Spec::new().on("drop_orders", [Act::result(refusal)]));
    let spec = server.folder();
    let declared = shop::Client::declared().var("PROGRAM", server.command());
    let declared = (declared.var("SPEC", spec).var("NOTES", "/my/notes")).var("KEY", "plum-8841");
    let call = |server| shop::Client::new(server).drop_orders().call();
    let shown = "/my/notes/ledger.json is locked by ${KEY}";
    fails(call(declared.clone()).await, ErrorKind::Tool, shown);
    fails(
        call(declared.clone().public(["KEY"])).await,
        ErrorKind::Tool,
        said,
    );

    let here = env::current_dir().unwrap();
    let lost = call(declared.clone().var("HERE", "gone")).await;
    fails(
        lost,
        ErrorKind::Connect,
        &format!("`gone` in {} does not", here.display()),
    );
    let lost = call(declared.var("PROGRAM", "bin/gone")).await;
    let error = fails(
        lost,
        ErrorKind::Connect,
        &format!("`${{PROGRAM}}` in {}", here.display()),
    );
    assert!(!error.to_string().contains("PATH"), "{error}");
}
