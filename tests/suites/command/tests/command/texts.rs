//! `results` and `fails` in `call`, `list`, `sync` and `generate`.

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::project::{Project, tool};

fn configured(acts: impl IntoIterator<Item = Act>, results: Value) -> (TestServer, Project) {
    let server = TestServer::http(Spec::new().tools([tool("t", &[])]).on("t", acts));
    let entry = json!({ "url": server.url(), "fails": ["Error: *"], "results": results });
    let project = Project::empty();
    project.write(
        ".mcp.json",
        json!({ "mcpServers": { "s": entry } }).to_string(),
    );
    (server, project)
}

#[test]
fn call_prints_what_the_template_reads_or_says_why_not() {
    let texts = [
        "007: 9007199254740993",
        "a: 1\nmore",
        "a: 1\nmore",
        "Error: no",
    ];
    let results = json!({ "t": { "each": "{name}: {count:i64}" } });
    let (_server, project) = configured(texts.map(Act::text), results);
    let printed = project.run(&["call", "s", "t", "--json"]).exits(0).json();
    assert_eq!(
        printed,
        json!([{ "name": "007", "count": 9_007_199_254_740_993_u64 }])
    );
    let misfit = project.run(&["call", "s", "t"]).exits(1);
    assert_eq!(
        misfit.says("tool `t`").says("line 2").stdout,
        "a: 1\nmore\n"
    );
    project.run(&["call", "s", "t", "--raw"]).exits(0);
    let failure = project.run(&["call", "s", "t", "--json"]).exits(1).json();
    assert_eq!(failure["error"]["kind"], "tool");
}

#[test]
fn a_box_that_a_schema_may_declare_stays_shut() {
    let content = json!({ "content": "[1]" });
    let acts = [(); 2].map(|()| Act::structured(content.clone()));
    let (_server, project) = configured(acts, json!({}));
    assert_eq!(project.run(&["call", "s", "t", "--json"]).json(), content);
    project.run(&["sync"]).exits(0);
    assert_eq!(
        project.run(&["call", "s", "t", "--json"]).json(),
        json!([1])
    );
}

#[test]
fn a_config_entry_s_template_reaches_lists_skills_and_bindings() {
    let results = json!({ "t": { "text": "Total {total:f64}" }, "typo": { "fails": [] } });
    let (_server, project) = configured([Act::Normal], results);
    project
        .run(&["sync"])
        .exits(0)
        .says(r#"`results` names "typo""#);
    let listed = project.run(&["list", "s", "t"]).exits(0);
    listed
        .says("-> s::t::Output")
        .says("Result: { total: number }");
    for flags in [&["generate"][..], &["generate", "--shell-skills"]] {
        project.run(flags).exits(0);
        let reference = project.read(".claude/skills/s-server/references/tools.md");
        assert!(reference.contains("`{ total: number }`"), "{reference}");
    }
    assert!(project.read("src/mcp/s.rs").contains("total: f64"));
}
