//! Local tools, addresses and nesting.

use std::sync::{Arc, Mutex};

use futures::StreamExt;
use mcp_bindgen::{Error, ErrorKind, Progress, State, Value, json};
use mcp_bindgen_bridge::{Context, Registry, Tool};
use test_servers::{Act, Spec, TestServer};

use crate::support::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Pair {
    a: i64,
    b: i64,
}

#[tokio::test]
async fn a_local_tool_and_a_remote_one_look_and_fail_alike() {
    let schema = json!({
        "type": "object",
        "properties": { "a": { "type": "integer" }, "b": { "type": "integer", "description": "The divisor" } },
        "required": ["b"],
    });
    let definition = json!({
        "name": "divide", "description": "Divides", "inputSchema": schema,
        "outputSchema": { "type": "object" }, "annotations": { "readOnlyHint": true, "openWorldHint": false },
    });
    let acts = [
        Act::Progress(1).then(Act::structured(json!({ "quotient": 3 }))),
        Act::tool_error("by zero"),
    ];
    let server = TestServer::http(Spec::new().tools([definition]).on("divide", acts));
    let local = Tool::local(
        "here.divide",
        |Pair { a, b }, context: Context| async move {
            context.report(Progress::new(1.0, Some(1.0), Some("step 1".into())));
            Ok(json!({ "quotient": a.checked_div(b).ok_or("by zero")? }))
        },
    );
    let local = local
        .with_description("Divides")
        .with_input_schema(schema)
        .with_output_schema(json!({ "type": "object" }));
    let registry = Registry::new();
    registry
        .add(
            local
                .with_read_only_hint(true)
                .with_open_world_hint(false)
                .with_category("maths"),
        )
        .unwrap();
    registry
        .mount(named("there", &server).category("maths"))
        .await
        .unwrap();

    let tools = registry.tools();
    assert_eq!(addresses(&registry), ["here.divide", "there.divide"]);
    assert_eq!(tools[0].as_json(), tools[1].as_json());
    for tool in tools {
        assert_eq!(
            (tool.name(), tool.category(), tool.read_only_hint()),
            ("divide", Some("maths"), Some(true))
        );
        let parameters: Vec<_> = tool
            .parameters()
            .iter()
            .map(|it| (it.name(), it.is_required(), it.description()))
            .collect();
        assert_eq!(parameters, [("b", true, "The divisor"), ("a", false, "")]);

        let reports = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&reports);
        let context = Context::new().on_progress(move |report| heard.lock().unwrap().push(report));
        let reply = tool.call(json!({ "a": 6, "b": 2 }), context).await.unwrap();
        assert_eq!(reply.json::<Value>().unwrap(), json!({ "quotient": 3 }));
        assert_eq!(
            *reports.lock().unwrap(),
            [Progress::new(1.0, Some(1.0), Some("step 1".into()))]
        );

        let error = tool
            .call(json!({ "a": 6, "b": 0 }), Context::new())
            .await
            .unwrap_err();
        assert_eq!(
            (error.kind(), error.message(), error.tool()),
            (ErrorKind::Tool, "by zero", Some(tool.address()))
        );
        assert!(error.reply().unwrap().is_error());
    }
}

#[tokio::test]
async fn a_local_tool_reports_bad_arguments_panics_and_its_own_kinds() {
    let registry = Registry::new();
    let function = |Pair { a, b }, _| async move {
        if a < 0 {
            Err(Error::new(ErrorKind::Auth, "not yours").into())
        } else {
            Ok(a / b)
        }
    };
    registry.add(Tool::local("divide", function)).unwrap();
    let fails = async |arguments| {
        registry
            .call("divide", arguments, Context::new())
            .await
            .unwrap_err()
    };

    let mistyped = fails(json!({ "a": "six", "b": 1 })).await;
    assert_has(&mistyped, "invalid arguments: a: invalid type");
    assert!(!mistyped.may_have_run());
    assert_has(fails(json!({ "a": 1, "b": 0 })).await, "panicked");
    assert_eq!(
        fails(json!({ "a": -1, "b": 1 })).await.kind(),
        ErrorKind::Auth
    );
    assert_eq!(fails(json!([1])).await.kind(), ErrorKind::Config);
    assert_eq!(
        registry
            .call("nothing", (), Context::new())
            .await
            .unwrap_err()
            .code(),
        Some(-32602)
    );
}

#[test]
fn parameters_are_found_behind_a_reference_and_in_parts() {
    let schema = json!({
        "$ref": "#/$defs/Input",
        "allOf": [{ "properties": { "extra": {} } }],
        "$defs": { "Input": { "properties": { "id": {} }, "required": ["id"] } },
    });
    let tool = constant("t").with_input_schema(schema);
    let parameters: Vec<_> = tool
        .parameters()
        .iter()
        .map(|it| (it.name(), it.is_required()))
        .collect();
    assert_eq!(parameters, [("id", true), ("extra", false)]);
}

#[tokio::test]
async fn registries_nest_route_and_describe_themselves() {
    let server = TestServer::http(Spec::new().on("write", [Act::error(-32050, "no")]));
    let (root, dev) = (Registry::new(), Registry::new());
    root.nest("dev", &dev).unwrap();
    let mut changes = root.changes();
    dev.mount(named("github", &server)).await.unwrap();
    changes.next().await.unwrap();
    root.add(constant("dev.lint")).unwrap();

    assert_eq!(
        addresses(&root),
        ["dev.github.echo", "dev.github.write", "dev.lint"]
    );
    assert_eq!(addresses(&dev), ["github.echo", "github.write", "lint"]);
    for address in ["dev.github.echo", "o://dev/github/echo"] {
        root.call(address, (), Context::new()).await.unwrap();
    }
    let error = root
        .call("dev.github.write", (), Context::new())
        .await
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.code(), error.tool()),
        (ErrorKind::Protocol, Some(-32050), Some("dev.github.write"))
    );

    let github = root.describe("o://dev/github").unwrap();
    assert_eq!(
        (github.name(), github.address(), &*github.path()),
        ("github", "dev.github", "o://dev/github")
    );
    assert_eq!(
        (github.state(), github.calls(), github.errors()),
        (State::Running, 3, 1)
    );
    assert_eq!(github.tools(), ["dev.github.echo", "dev.github.write"]);
    let whole = root.describe("").unwrap();
    assert_eq!(
        (
            whole.tools().len(),
            whole.calls(),
            whole.groups()[0].groups()[0].name()
        ),
        (3, 3, "github")
    );
    assert!(root.describe("dev.lint").is_none());

    assert!(root.remove("dev"));
    assert!(root.tools().is_empty());
    assert_eq!(dev.tools().len(), 3);
}

#[test]
fn taken_names_bad_names_and_cycles_are_refused() {
    let (outer, inner) = (Registry::new(), Registry::new());
    outer.nest("a.b", &inner).unwrap();
    outer.add(constant("a.tool")).unwrap();
    assert_has(
        outer.add(constant("a.tool")).unwrap_err(),
        "`a.tool` is already taken",
    );
    assert_has(
        outer.add(constant("a.tool.under")).unwrap_err(),
        "`a.tool` is already taken",
    );
    assert_has(
        outer.add(constant("a")).unwrap_err(),
        "`a` is already taken",
    );
    for name in ["", "a..b", "a.", "two words"] {
        assert_has(outer.add(constant(name)).unwrap_err(), "cannot be a name");
    }
    assert_has(inner.nest("up", &outer).unwrap_err(), "inside itself");
    assert_has(outer.nest("me", &outer).unwrap_err(), "inside itself");
    assert_has(
        outer.nest("a.b.again", &inner).unwrap_err(),
        "inside itself",
    );

    assert!(outer.remove("a.b") && outer.remove("o://a/tool"));
    assert!(!outer.remove("a.tool") && !outer.remove(""));
    outer
        .add(constant("a"))
        .expect("a group that was only implied goes with its last member");
}
