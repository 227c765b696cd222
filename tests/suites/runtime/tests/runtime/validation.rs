//! Checking arguments before they are sent.

use mcp_bindgen::{Connection, ErrorKind, Manifest, Tool, Value, json};
use test_servers::{Act, Spec};

use crate::support::*;

fn order_tool() -> Value {
    let line =
        json!({"type": "object", "properties": {"sku": {"type": "string", "pattern": "^[A-Z]+$"}}});
    let properties = json!({
        "count": {"type": "integer", "minimum": 1},
        "note": {"type": "string", "maxLength": 3},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["count"], "$defs": {"line": line}});
    json!({"name": "order", "inputSchema": schema})
}

#[tokio::test]
async fn arguments_that_break_the_listed_schema_are_refused_unsent() {
    let faults = [
        (json!({"count": 0}), &["`/count`", "minimum"][..]),
        (json!({}), &["count", "required"]),
        (json!({"count": 1, "note": "long"}), &["`/note`", "3"]),
        (
            json!({"count": 1, "lines": [{"sku": "A"}, {"sku": "b"}]}),
            &["`/lines/1/sku`"],
        ),
        (
            json!({"count": 1, "notes": "a"}),
            &["notes", "did you mean `note`"],
        ),
        (
            json!({"count": 1, "lines": [{"skus": "A"}]}),
            &["/lines/0", "did you mean `sku`"],
        ),
    ];
    each(ALL, async |setup| {
        let rig = setup.start(Spec::new().tools([order_tool()]));
        let connection = Connection::new(rig.server().validate_arguments(true));
        for (arguments, words) in &faults {
            let outcome = connection.call("order", arguments).await;
            assert!(!fails(outcome, ErrorKind::Config, words).may_have_run());
        }
        assert!(rig.calls("order").is_empty());
        let fine = json!({"count": 1, "labels": {"any": "key"}});
        connection.call("order", fine).await.unwrap();
        rig.connection().call("order", &faults[0].0).await.unwrap();
        assert_eq!(
            rig.received("tools/list").len(),
            1 + usize::from(MODERN_HTTP.contains(&setup))
        );
    })
    .await;
}

#[tokio::test]
async fn a_manifest_is_checked_with_no_server_started_and_after_the_interceptors() {
    let rig = STDIO[0].start(
        Spec::new()
            .tools([order_tool()])
            .on("tools/list", [Act::Hang]),
    );
    let manifest = Manifest::new(vec![Tool::from_json(order_tool()).unwrap()]);
    let server = rig.server().expect_tools(manifest).validate_arguments(true);
    let connection = Connection::new(server.intercept(|mut request, next| {
        request.arguments_mut().entry("count").or_insert(json!(1));
        next.run(request)
    }));
    fails(
        connection.call("order", json!({"count": 0})).await,
        ErrorKind::Config,
        &["count"],
    );
    assert_eq!(rig.starts(), 0);
    connection.call("order", ()).await.unwrap();
}
