//! The generator has the one list of keys. These hold the runtime and the manual to it.

use std::fs;

use mcp_bindgen::__private::DeclaredServer;
use mcp_bindgen::{ErrorKind, json};
use mcp_bindgen_codegen::Declaration;
use test_servers::{Act, Spec};

use crate::{fails, in_own_process, rerun, start_http};

fn parse(keys: &str) -> Result<Declaration, String> {
    let tokens = format!("\"s\", {keys}").parse().unwrap();
    Declaration::parse(tokens).map_err(|error| error.to_string())
}

/// The keys that the error for an unknown one lists.
fn keys_beside(unknown: &str) -> Vec<String> {
    let error = parse(unknown).unwrap_err();
    let (_, listed) = error.split_once("the keys are ").unwrap();
    let keys = Vec::from_iter(listed.split(", ").map(|it| it.trim_matches('`').to_owned()));
    assert!(keys.len() > 10, "{error}");
    keys
}

#[test]
fn the_runtime_gives_every_key_a_meaning() {
    let values = [
        r#""https://example.com""#,
        "true",
        r#"{ "a" = "b" }"#,
        "{}",
        r#"["elicitation", "sampling", "roots"]"#,
        r#""1s""#,
        r#""sse""#,
        r#""oauth""#,
        r#""legacy""#,
        r#""modern""#,
        r#""warn""#,
        r#""deny""#,
        "name",
    ];
    for key in keys_beside("zzzz = 1") {
        let declarations = values.map(|value| parse(&format!("{key} = {value}")));
        assert!(declarations.iter().any(Result::is_ok), "no value for {key}");
        for declaration in declarations.iter().flatten() {
            let declared = DeclaredServer {
                name: "s",
                keys: &Vec::from_iter(declaration.connection_keys()),
                ..Default::default()
            };
            // That is the address of a server that cannot be used.
            let server = format!("{:?}", declared.server());
            assert!(!server.contains("custom"), "{key}: {server}");
        }
    }
}

#[test]
fn the_manual_has_every_key() {
    for (page, unknown) in [
        ("docs/reference/declaration.md", "zzzz = 1"),
        ("macros/src/lib.rs", "zzzz = 1"),
        ("docs/reference/auth.md", "oauth = { zzzz = 1 }"),
    ] {
        let text = fs::read_to_string(format!("../../../{page}")).unwrap();
        let mut missing = keys_beside(unknown);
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
