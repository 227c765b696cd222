//! What the command makes of a declaration's protocol keys, and of prompts and resource templates.

use serde_json::{Value, json};
use test_servers::{Act, Era, Spec, TestServer};

use crate::project::{Project, http_declaration};

#[test]
fn sync_and_check_offer_the_capabilities_of_a_declaration_or_its_config_entry() {
    let server = TestServer::http(Spec::new());
    let keys = r#"era = "legacy", capabilities = ["sampling", "elicitation"]"#;
    let declared = Project::new(&http_declaration("s", &server, keys));
    let configured = Project::new(r#"mcp_server!("s");"#);
    let entry = json!({ "url": server.url(), "era": "legacy", "capabilities": ["roots"] });
    let config = json!({ "mcpServers": { "s": entry } });
    configured.write(".mcp.json", config.to_string());
    for project in [declared, configured] {
        project.run(&["sync"]).exits(0);
        project.run(&["check", "--strict"]).exits(0);
    }
    let offers = server.received("initialize").into_iter().map(|hello| {
        let offer = hello.params()["capabilities"].as_object().unwrap();
        Vec::from_iter(offer.keys().cloned()).join(" ")
    });
    let both = "elicitation sampling";
    assert_eq!(Vec::from_iter(offers), [both, both, "roots", "roots"]);
    assert!(server.received("server/discover").is_empty());
}

/// A server whose prompt and template change after they have been listed twice.
fn changing() -> TestServer {
    let hello = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "tools": {}, "prompts": {}, "resources": {} },
        "serverInfo": { "name": "shop", "version": "1" },
    });
    let prompts = [false, false, true].map(|required| {
        let arguments = json!([{ "name": "tone", "required": required }]);
        Act::result(json!({ "prompts": [{ "name": "dunning", "arguments": arguments }] }))
    });
    let templates = ["s://i/{id}", "s://i/{id}", "s://invoices/{id}"].map(|uri| {
        Act::result(json!({ "resourceTemplates": [{ "name": "invoice", "uriTemplate": uri }] }))
    });
    let spec = Spec::new().era(Era::Legacy);
    let spec = spec.on("initialize", [Act::result(hello)]);
    TestServer::http((spec.on("prompts/list", prompts)).on("resources/templates/list", templates))
}

#[test]
fn prompts_and_templates_are_synced_and_their_changes_are_drift() {
    let server = changing();
    let project = Project::synced(&server, "");
    let mut manifest = project.json("mcp/s.json");
    assert_eq!(manifest["prompts"][0]["name"], "dunning");
    assert_eq!(
        manifest["resourceTemplates"][0]["uriTemplate"],
        "s://i/{id}"
    );
    project.run(&["check", "--strict"]).exits(0);
    (project.run(&["check"]).exits(1))
        .says("prompts.dunning.arguments.tone")
        .says("now required")
        .says("resourceTemplates.invoice.uriTemplate");

    // A stored manifest may lack these keys.
    let keys = manifest.as_object_mut().unwrap();
    keys.retain(|key, _| key != "prompts" && key != "resourceTemplates");
    project.write("mcp/s.json", Value::to_string(&manifest));
    project.run(&["check", "--strict"]).exits(0);
    project.run(&["sync"]).exits(0);
    assert_eq!(project.json("mcp/s.json")["prompts"][0]["name"], "dunning");
}

#[cfg(unix)]
#[test]
fn a_declared_child_starts_from_its_crates_folder_wherever_the_command_is_run() {
    use std::os::unix::fs::symlink;

    let server = crate::project::stdio(Spec::new());
    let project =
        Project::new(r#"mcp_server!("s", command = "bin/server", args = ["stdio", "bin/spec"]);"#);
    let run = |folder: &str, args: &[&str]| {
        let mut command = project.command(args);
        command.current_dir(project.path(folder));
        crate::project::Ran::of(&mut command)
    };
    let folder = project.path("").canonicalize().unwrap();
    (run("src", &["sync"]).exits(2))
        .says(&format!("no file `bin/server` in {}", folder.display()))
        .never_says("PATH");

    project.write("bin/.keep", "");
    symlink(server.command(), project.path("bin/server")).unwrap();
    symlink(server.folder(), project.path("bin/spec")).unwrap();
    run("src", &["sync"]).exits(0);
    run("..", &["check", "--manifest-path", "app/Cargo.toml"]).exits(0);
}
