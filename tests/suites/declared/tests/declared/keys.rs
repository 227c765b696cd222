//! There is one table of keys. These hold the macro, config files and the manual to it.

use std::path::Path;
use std::{env, fs};

use mcp_bindgen::{ErrorKind, json};
use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::spec::{OAuthSpec, ServerSpec};
use test_servers::{Act, Spec};

use crate::{fails, in_own_process, rerun, start_http};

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
