//! The manual's recipes, against recorded replies of the real servers.
//!
//! Each line of `recipes/NAME.jsonl` has an `expect` beside its result: the value that a call must
//! give, or null for a failure. The values are model-labelled.

use std::fs;

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::project::Project;

const SUITE: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(format!("{SUITE}/{path}")).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// What is wrong with the recipe for the server `name`.
fn faults(name: &str, declaration: &str) -> Vec<String> {
    let recording = read(&format!("recipes/{name}.jsonl"));
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let calls = Vec::from_iter(recording.lines().map(parse));
    let manifest = parse(&read(&format!("../docs/mcp/{name}.json")));
    let tools = manifest["tools"].as_array().unwrap();
    let spec = tools.iter().fold(Spec::new(), |spec, tool| {
        let own = calls
            .iter()
            .filter(|it| it["params"]["name"] == tool["name"]);
        let acts = own.map(|it| Act::result(it["result"].clone()));
        spec.on(tool["name"].as_str().unwrap(), acts)
    });
    let server = TestServer::http(spec.tools(tools.clone()));
    let project = Project::new(&declaration.replace("\n# ", "\n"));
    let config = json!({ "mcpServers": { name: { "url": server.url() } } });
    project.write(".mcp.json", config.to_string());
    project.write(&format!("mcp/{name}.json"), manifest.to_string());
    project.write("calls.jsonl", &recording);
    project.run(&["learn", "calls.jsonl"]).exits(0);
    let fault = |call: &Value| {
        let (tool, expected) = (call["params"]["name"].as_str().unwrap(), &call["expect"]);
        let ran = project.run(&["call", name, tool, "--json"]);
        let ran = ran.exits(expected.is_null().into());
        let is_right = expected.is_null() || ran.json() == *expected;
        (!is_right || ran.stderr.contains("would fail")).then(|| format!("{name} {tool}: {ran:?}"))
    };
    calls.iter().filter_map(fault).collect()
}

#[test]
fn every_recipe_reads_its_servers_replies() {
    let page = read("../../../docs/reference/recipes.md").replace("\r\n", "\n");
    let blocks = page.split("\n```rust\n").skip(1);
    let recipes = Vec::from_iter(blocks.map(|block| block.split("\n```\n").next().unwrap()));
    assert!(recipes.len() >= 10);
    let of_recipe = |recipe: &&str| faults(recipe.split('"').nth(1).unwrap(), recipe);
    let faults = Vec::from_iter(recipes.iter().flat_map(of_recipe));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
