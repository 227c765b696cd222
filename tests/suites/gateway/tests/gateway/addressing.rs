//! Aliases, fingerprints and the resolver.

use mcp_bindgen::{Error, ErrorKind, Value, json};
use mcp_bindgen_bridge::{Context, Registry, Tool};
use test_servers::{Spec, TestServer};

use crate::support::*;

async fn answer(registry: &Registry, address: &str) -> Result<String, Error> {
    Ok(registry.call(address, (), Context::new()).await?.text())
}

#[tokio::test]
async fn an_alias_stays_while_its_tool_moves() {
    let (root, dev) = (Registry::new(), Registry::new());
    root.nest("dev", &dev).unwrap();
    dev.alias("bugs.file", "o://old/create").unwrap();
    let missing = answer(&root, "dev.bugs.file").await.unwrap_err();
    assert_eq!(missing.tool(), Some("dev.old.create"));

    dev.add(constant("old.create")).unwrap();
    dev.add(constant("new.create")).unwrap();
    root.alias("ticket", "dev.bugs.file").unwrap();
    assert_eq!(answer(&root, "ticket").await.unwrap(), "old.create");
    dev.alias("bugs.file", "new.create").unwrap();
    assert_eq!(root.tool("ticket").unwrap().address(), "dev.new.create");
    assert_eq!(addresses(&root), ["dev.new.create", "dev.old.create"]);

    for taken in ["dev", "dev.old.create", "ticket.inner", "a b"] {
        assert_eq!(
            root.alias(taken, "x").unwrap_err().kind(),
            ErrorKind::Config
        );
    }
    assert!(root.add(constant("ticket")).is_err());
    assert!(root.remove("ticket") && root.tool("ticket").is_none());

    root.alias("a", "b").unwrap();
    root.alias("b", "a").unwrap();
    assert!(
        answer(&root, "a")
            .await
            .unwrap_err()
            .message()
            .contains("circle")
    );
}

fn described(schema: Value) -> Tool {
    constant("t").with_input_schema(schema)
}

#[test]
fn a_fingerprint_is_of_the_contract_and_not_of_its_wording() {
    let schema = |title: Value, required: [&str; 2]| json!({ "type": "object", "properties": { "title": title, "id": {} }, "required": required });
    let plain = described(schema(json!({ "type": "string" }), ["title", "id"]));
    // Users store these, so the value is fixed for good.
    assert_eq!(plain.fingerprint(), "fp1:b7a6d5ed382d60c41669d6b7dce04f0c");
    let reworded = described(schema(
        json!({ "description": "A", "type": "string" }),
        ["id", "title"],
    ));
    assert_eq!(
        reworded.with_description("B").fingerprint(),
        plain.fingerprint()
    );
    for changed in [
        described(schema(json!({ "type": "integer" }), ["title", "id"])),
        described(schema(
            json!({ "type": "string", "default": "" }),
            ["title", "id"],
        )),
        constant("u").with_input_schema(plain.input_schema().clone()),
        plain.clone().with_read_only_hint(true),
        plain
            .clone()
            .with_output_schema(json!({ "type": "object" })),
    ] {
        assert_ne!(changed.fingerprint(), plain.fingerprint());
    }
}

#[tokio::test]
async fn a_fingerprint_finds_a_tool_until_its_contract_changes() {
    let server = TestServer::http(Spec::new().tools([listed("t")]));
    let registry = over(&server).await;
    let fingerprint = registry.tool("up.t").unwrap().fingerprint();
    answer(&registry, &fingerprint).await.unwrap();
    assert_eq!(server.runs("t"), 1);

    registry.add(constant("copy.t")).unwrap();
    let ambiguous = answer(&registry, &fingerprint).await.unwrap_err();
    assert!(ambiguous.message().contains("copy.t and up.t"));
    registry
        .alias("pinned", &format!("copy.{fingerprint}"))
        .unwrap();
    assert_eq!(answer(&registry, "pinned").await.unwrap(), "copy.t");

    registry.remove("copy");
    registry
        .add(constant("copy.t").with_destructive_hint(true))
        .unwrap();
    assert_eq!(
        answer(&registry, "pinned").await.unwrap_err().code(),
        Some(-32602)
    );
}

#[tokio::test]
async fn a_resolver_is_asked_only_about_what_is_missing() {
    let server = TestServer::http(Spec::new().tools([listed("t")]));
    let (registry, mount) = (Registry::new(), named("late", &server));
    registry.resolve_with(move |address, registry| {
        let mount = mount.clone();
        async move {
            if address.starts_with("late.") {
                registry.mount(mount).await?;
            }
            Ok(registry.tool(&address))
        }
    });
    assert!(registry.tool("late.t").is_none());
    for _ in 0..2 {
        answer(&registry, "o://late/t").await.unwrap();
    }
    assert_eq!(server.runs("t"), 2);
    assert_eq!(
        answer(&registry, "other").await.unwrap_err().code(),
        Some(-32602)
    );
    let failure = answer(&registry, "late.absent").await.unwrap_err();
    assert!(failure.message().contains("already taken"), "{failure}");
}
