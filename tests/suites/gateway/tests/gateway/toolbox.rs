//! Definitions for a provider, and single calls.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use gateway_tests::Corpus;
use mcp_bindgen::{ErrorKind, Reply, Server, Value, json};
use mcp_bindgen_bridge::{Context, Mount, Provider, Registry, Tool, Toolbox};
use serde::Deserialize;
use test_servers::{Act, Spec, TestServer};

use crate::support::*;

#[derive(Deserialize, schemars::JsonSchema)]
struct Sum {
    first: i64,
    second: Option<i64>,
}

pub(crate) fn add() -> Tool {
    let function = |sum: Sum, _| async move { Ok(sum.first + sum.second.unwrap_or(0)) };
    Tool::local("math.add", function).with_description("Adds numbers")
}

fn holding(tools: impl IntoIterator<Item = Tool>) -> Toolbox {
    let registry = Registry::new();
    tools.into_iter().for_each(|it| registry.add(it).unwrap());
    Toolbox::new(registry)
}

#[test]
fn definitions_are_in_each_providers_format() {
    let second = json!({ "anyOf": [{ "type": "null" }, { "type": "integer" }] });
    let schema = json!({ "type": "object", "properties": { "first": { "type": "integer" }, "second": second }, "required": ["first"] });
    let (name, about) = ("math__add", "Adds numbers");
    for (provider, expected) in [
        (
            Provider::OpenAi,
            json!({ "type": "function", "function": { "name": name, "description": about, "parameters": schema } }),
        ),
        (
            Provider::OpenAiResponses,
            json!({ "type": "function", "name": name, "description": about, "parameters": schema, "strict": false }),
        ),
        (
            Provider::Anthropic,
            json!({ "name": name, "description": about, "input_schema": schema }),
        ),
        (
            Provider::Gemini,
            json!({ "functionDeclarations": [{ "name": name, "description": about, "parametersJsonSchema": schema }] }),
        ),
    ] {
        assert_eq!(holding([add()]).definitions(provider).unwrap(), [expected]);
        assert!(holding([]).definitions(provider).unwrap().is_empty());
    }
}

#[test]
fn a_description_too_long_for_chat_completions_goes_on_in_the_schema() {
    for (text, kept) in [
        ("é".repeat(1024), 1024),
        ("é".repeat(1025), 1024),
        ("éleven words ".repeat(100), 1020),
    ] {
        let toolbox = holding([add().with_description(&text)]);
        let function = &toolbox.definitions(Provider::OpenAi).unwrap()[0]["function"];
        let [start, rest] = [function, &function["parameters"]]
            .map(|part| part["description"].as_str().unwrap_or_default());
        assert_eq!(start.chars().count(), kept);
        assert_eq!([start, rest].concat(), text);
        let whole = &toolbox.definitions(Provider::Anthropic).unwrap()[0];
        assert_eq!(whole["description"], text);
    }
}

fn is_name(name: &str, others: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || others.contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_allowed)
}

/// Holds a schema to what all three providers take.
fn assert_portable(schema: &Value) {
    let keywords = "type description enum items prefixItems minItems maxItems minimum maximum anyOf properties additionalProperties required";
    for (keyword, value) in schema.as_object().unwrap() {
        assert!(keywords.split(' ').any(|it| it == keyword), "{keyword}");
        match (keyword.as_str(), value) {
            ("type" | "description", _) => assert!(value.is_string()),
            ("items" | "additionalProperties", Value::Object(_)) => assert_portable(value),
            ("anyOf" | "prefixItems", Value::Array(all)) => all.iter().for_each(assert_portable),
            ("properties", Value::Object(all)) => {
                assert!(all.keys().all(|key| is_name(key, "_.-")), "{schema}");
                all.values().for_each(assert_portable);
            }
            ("required", Value::Array(keys)) => {
                let is_declared =
                    |key: &Value| schema["properties"][key.as_str().unwrap()].is_object();
                assert!(keys.iter().all(is_declared), "{schema}");
            }
            _ => {}
        }
    }
    assert_eq!(schema["type"] == "array", schema["items"].is_object());
}

fn assert_all_portable(toolbox: &Toolbox) -> usize {
    let mut names = HashSet::new();
    for tool in toolbox.definitions(Provider::Anthropic).unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["input_schema"]);
        assert!(
            is_name(name, "_-") && names.insert(name.to_owned()),
            "{name}"
        );
        assert!(schema["type"] == "object" && schema["properties"].is_object());
        assert!(schema.get("anyOf").or(schema.get("enum")).is_none());
        assert_portable(schema);
    }
    names.len()
}

#[tokio::test]
async fn awkward_names_and_schemas_are_made_portable_and_still_call_their_tool() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "anyOf": [{ "required": ["$filter"] }, { "required": ["ids"] }],
        "properties": {
            "$filter": { "$ref": "#/definitions/Filter" },
            "ids": { "type": "array" },
            "code": { "type": "string", "pattern": "^[A-Z]+$", "description": "Its code" },
        },
        "definitions": { "Filter": { "properties": { "a b": { "type": "integer" } }, "required": ["a b"] } },
    });
    let hidden = json!({ "name": "redraw", "_meta": { "ui": { "visibility": ["app"] } } });
    let odd = json!({ "name": format!("find/{}", "x".repeat(80)), "inputSchema": schema });
    let (server, registry) = (
        TestServer::http(Spec::new().tools([odd, hidden])),
        Registry::new(),
    );
    registry.mount(named("1st", &server)).await.unwrap();
    let toolbox = Toolbox::new(registry);
    assert_eq!(assert_all_portable(&toolbox), 1);
    assert!(toolbox.call("1st.redraw", ()).await.is_error());

    let declared = &toolbox.definitions(Provider::Gemini).unwrap()[0]["functionDeclarations"][0];
    let (name, properties) = (
        declared["name"].as_str().unwrap(),
        &declared["parametersJsonSchema"]["properties"],
    );
    assert!(name.starts_with("_1st__find_"), "{name}");
    assert_eq!(
        properties["code"]["description"],
        "Its code (pattern: ^[A-Z]+$)"
    );
    let mut keys = properties.as_object().unwrap().keys();
    let outer = keys.find(|key| key.starts_with("_filter_")).unwrap();
    let inner = properties[outer]["required"][0].as_str().unwrap();
    let result = toolbox.call(name, json!({ outer: { inner: 1 } })).await;
    let echoed: Value = result.outcome().unwrap().json().unwrap();
    assert_eq!(echoed, json!({ "$filter": { "a b": 1 } }));
    // What the definition could not say is still checked.
    assert!(toolbox.call(name, json!({ "code": "A" })).await.is_error());
    assert!(
        toolbox
            .call(name, json!({ "ids": [], "code": "a" }))
            .await
            .is_error()
    );
    assert_eq!(server.received("tools/call").len(), 1);
}

#[tokio::test]
async fn the_corpus_is_portable() {
    let Some(corpus) = Corpus::from_environment() else {
        return;
    };
    let registry = Registry::new();
    corpus.mount_in(&registry, "").await;
    assert!(assert_all_portable(&Toolbox::new(registry)) > 800);
}

#[tokio::test]
async fn more_tools_than_a_provider_takes_are_refused_and_can_be_searched() {
    let many = (0..128).map(|n| Tool::local(format!("t{n}"), |_: Value, _| async { Ok(()) }));
    let toolbox = holding(many.chain([add()]));
    let error = toolbox.definitions(Provider::OpenAi).unwrap_err();
    assert_has(error, "takes 128 tools, and there are 129");
    assert_eq!(
        toolbox
            .definitions(Provider::OpenAiResponses)
            .unwrap()
            .len(),
        129
    );
    let found = toolbox
        .search(Provider::OpenAi, "add numbers", 1)
        .await
        .unwrap();
    assert_eq!(found[0]["function"]["name"], "math__add");
}

#[tokio::test]
async fn only_valid_calls_reach_the_hook_and_only_approved_ones_the_tool() {
    let (asked, registry) = (Arc::new(Mutex::new(Vec::new())), Registry::new());
    let log = Arc::clone(&asked);
    let toolbox = Toolbox::new(registry.clone()).approve(move |tool, arguments| {
        log.lock().unwrap().push(tool.address().to_owned());
        async move { arguments["first"] != 13 }
    });
    assert!(toolbox.call("math__add", ()).await.is_error());
    registry.add(add()).unwrap();
    for (name, arguments, said) in [
        ("add", r#"{"first": 1}"#, r#"the nearest is "math__add""#),
        ("math__add", r#"{"first": 1"#, "not valid JSON"),
        ("math__add", "[1]", "must be a JSON object"),
        ("math__add", "", "first"),
        ("math__add", r#"{"first": "1"}"#, "/first"),
        ("math__add", r#"{"first": 1, "secnod": 2}"#, "`second`"),
        ("math__add", r#"{"first": 13}"#, "declined"),
    ] {
        let result = toolbox.call(name, arguments).await;
        assert!(result.text().starts_with("Error: "));
        assert!(!result.outcome().unwrap_err().may_have_run());
        assert_has(result.text(), said);
    }
    assert_eq!(*asked.lock().unwrap(), ["math.add"]);
    assert_eq!(registry.describe("math").unwrap().calls(), 0);
    let result = toolbox
        .call("math__add", json!({ "first": 1, "second": 2 }))
        .await;
    assert_eq!((result.text(), result.is_error()), ("3", false));
}

#[tokio::test]
async fn a_servers_failure_is_text_that_says_what_to_do() {
    let acts = [Act::tool_error("no such issue"), Act::status(502)];
    let server = TestServer::http(Spec::new().tools([listed("t")]).on("t", acts));
    let toolbox = Toolbox::new(over(&server).await);
    assert_eq!(
        toolbox.call("up__t", ()).await.text(),
        "Error: no such issue"
    );
    let result = toolbox.call("up__t", ()).await;
    assert_ne!(result.outcome().unwrap_err().kind(), ErrorKind::Tool);
    assert_has(result.text(), "The tool may have run");
}

#[tokio::test]
async fn a_text_is_read_by_its_template() {
    let acts = ["Sum: 3", "No sum", "Overflow"].map(Act::text);
    let server = TestServer::http(Spec::new().tools([listed("t")]).on("t", acts));
    let results = json!({ "t": { "text": "Sum: {sum:i64}" } });
    let entry = json!({ "url": server.url(), "fails": ["No *"], "results": results });
    let file = server.folder().join("servers.json");
    std::fs::write(&file, json!({ "mcpServers": { "up": entry } }).to_string()).unwrap();
    let registry = Registry::new();
    let mount = Mount::new(Server::from_config(file, "up"));
    registry.mount(mount.name("up")).await.unwrap();
    let toolbox = Toolbox::new(registry);
    assert_eq!(toolbox.call("up__t", ()).await.text(), r#"{"sum":3}"#);
    assert_eq!(toolbox.call("up__t", ()).await.text(), "Error: No sum");
    let misfit = toolbox.call("up__t", ()).await;
    assert_eq!(misfit.outcome().unwrap_err().kind(), ErrorKind::Decode);
    assert_has(misfit.text(), "The tool ran, and said:\nOverflow");
}

#[tokio::test]
async fn a_result_is_text_under_the_cap() {
    let echo = Tool::local("echo", |result: Value, _| async {
        Ok(Reply::from_json(result))
    });
    let who = Tool::local("who", |_: Value, context: Context| async move {
        Ok(context.user().map(str::to_owned))
    });
    let toolbox = holding([echo, who]).context(Context::new().with_user("ann"));
    assert_eq!(toolbox.call("who", ()).await.text(), "ann");
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "AQID" });
    for (result, expected) in [
        (
            json!({ "content": [] }),
            "The call succeeded, and gave no output.",
        ),
        (json!({ "content": [image] }), "[image image/png]"),
        (
            json!({ "content": text("Found one"), "structuredContent": { "id": 7 } }),
            "Found one\n{\"id\":7}",
        ),
        (
            json!({ "content": text("{\"id\": 7}"), "structuredContent": { "id": 7 } }),
            "{\"id\": 7}",
        ),
        (
            json!({ "content": text("Hi"), "structuredContent": { "result": "Hi" } }),
            "Hi",
        ),
        (
            json!({ "content": text("2"), "structuredContent": { "ids": [7, 8] } }),
            "2\n{\"ids\":[7,8]}",
        ),
        (
            json!({ "content": [text("a")[0], text("b")[0]], "structuredContent": { "result": ["a", "b"] } }),
            "a\nb",
        ),
        (
            json!({ "content": [image], "structuredContent": { "width": 1 } }),
            "[image image/png]\n{\"width\":1}",
        ),
        (
            json!({ "content": [image], "structuredContent": { "png": "AQID" } }),
            "[image image/png]",
        ),
    ] {
        assert_eq!(toolbox.call("echo", result).await.text(), expected);
    }
    let long = json!({ "content": text(&"é".repeat(1000)) });
    for most in [0, 5, 200, 201] {
        let capped = toolbox.clone().max_result_bytes(most);
        let result = capped.call("echo", long.clone()).await;
        assert!((most.saturating_sub(1)..=most).contains(&result.text().len()));
        assert_eq!(result.text().contains("has 2000 bytes"), most >= 200);
        assert_eq!(result.outcome().unwrap().text().len(), 2000);
    }
}
