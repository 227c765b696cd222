//! The schema that `Tool::local` takes from its function's argument.
#![expect(dead_code, reason = "the types are only described")]

use mcp_bindgen::{Value, json};
use mcp_bindgen_bridge::{Provider, Registry, Tool, Toolbox};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

fn tool<A: DeserializeOwned + JsonSchema + Send + 'static>() -> Tool {
    Tool::local("t", |_: A, _| async { Ok(()) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Order {
    /// How many to send
    item_count: u8,
    host: Option<std::net::Ipv4Addr>,
    #[serde(flatten)]
    line: Line,
}

#[derive(Deserialize, JsonSchema)]
struct Line {
    id: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Tree {
    leaves: Vec<Tree>,
}

#[test]
fn it_has_doc_comments_and_serde_attributes_and_nothing_of_rusts_own() {
    assert_eq!(
        tool::<Order>().input_schema(),
        &json!({
            "type": "object",
            "properties": {
                "itemCount": { "description": "How many to send", "type": "integer", "minimum": 0, "maximum": 255 },
                "host": { "type": ["string", "null"], "format": "ipv4" },
                "id": { "type": "integer" },
            },
            "required": ["itemCount", "id"],
        })
    );
}

#[test]
fn it_is_always_an_object() {
    assert_eq!(tool::<Value>().input_schema(), &json!({ "type": "object" }));
    assert_eq!(tool::<Option<Line>>().input_schema()["type"], "object");
}

#[tokio::test]
async fn a_recursive_type_is_offered_and_checked_at_any_depth() {
    let registry = Registry::new();
    registry.add(tool::<Tree>()).unwrap();
    let toolbox = Toolbox::new(registry);
    let definitions = toolbox.definitions(Provider::Anthropic).unwrap();
    assert_eq!(
        definitions[0]["input_schema"]["required"],
        json!(["leaves"])
    );
    let tree = |leaf| json!({ "leaves": [{ "leaves": [leaf] }] });
    assert!(
        !toolbox
            .call("t", tree(json!({ "leaves": [] })))
            .await
            .is_error()
    );
    let refused = toolbox.call("t", tree(json!(1))).await;
    assert!(refused.text().contains("/leaves/0/leaves/0"), "{refused:?}");
}
