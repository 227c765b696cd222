//! What the command writes, put through cargo.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::generate::ODD_NAMES;
use crate::learning::{boxing, returning};
use crate::project::{COMMAND, Project, Ran, http_declaration, package, serving, tool};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

/// A crate that can be built. All have the same dependencies, on the host as on the target, so
/// that those are compiled once; each needs its own name, since they share a target folder.
fn buildable(name: &str) -> Project {
    let root = Path::new(ROOT).canonicalize().unwrap();
    let (runtime, command) = (root.join("runtime"), root.join("cli"));
    let dependencies = format!(
        "mcp-bindgen = {{ path = {runtime:?} }}
         cargo-mcp-bindgen = {{ path = {command:?}, default-features = false }}
         tokio = {{ version = \"1\", features = [\"macros\", \"rt\"] }}"
    );
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        format!(
            "{}[workspace]
             [dependencies]\n{dependencies}
             [build-dependencies]\n{dependencies}
             [profile.dev]\ndebug = \"line-tables-only\"
             [profile.dev.package.\"*\"]\ndebug = false",
            package(name)
        ),
    );
    project.write("Cargo.lock", fs::read(root.join("Cargo.lock")).unwrap());
    project
}

fn cargo(project: &Project, verb: &str) -> Command {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = project.program(env!("CARGO"), &[verb, "--offline"]);
    cargo.env("CARGO_TARGET_DIR", target);
    cargo
}

/// A program that has `items`, and runs `body`.
fn program(items: &str, body: &str) -> String {
    format!(
        "#![deny(warnings)]
         {items}
         #[tokio::main(flavor = \"current_thread\")]
         async fn main() -> Result<(), mcp_bindgen::Error> {{ {body} Ok(()) }}"
    )
}

/// The inside of each Rust block in a Markdown text.
fn rust_blocks(markdown: &str) -> impl Iterator<Item = &str> {
    let blocks = markdown.split("```rust").skip(1);
    blocks.filter_map(|block| Some(block.split_once('\n')?.1.split_once("```")?.0))
}

#[test]
fn generated_files_and_every_call_in_a_skill_compile_with_warnings_denied_and_run() {
    let tracker = fs::read(format!("{ROOT}/examples/quickstart/mcp/tracker.json")).unwrap();
    let tracker: Value = serde_json::from_slice(&tracker).unwrap();
    let nested = json!({ "name": "nested", "inputSchema": {
        "type": "object",
        "properties": {
            "type": { "enum": ["+1", "-1"] },
            "rows": { "type": "array", "items": tool("", &["self"])["inputSchema"] },
            "either": { "anyOf": [{ "type": "integer" }, { "type": "string" }, { "type": "null" }] },
        },
        "required": ["type", "rows", "either"],
    } });
    let mut tools = tracker["tools"].as_array().unwrap().clone();
    tools.extend(ODD_NAMES.map(|name| tool(name, &[name])));
    tools.push(nested);
    let (rich, plain) = (serving(tools.clone()), serving([tool("t", &[])]));

    let project = buildable("generated-files");
    let mut servers: Value = ODD_NAMES
        .iter()
        .map(|&name| (name, json!({ "url": plain.url() })))
        .collect();
    servers["rich"] = json!({ "url": rich.url() });
    project.write("servers.json", json!({ "mcpServers": servers }).to_string());
    project.write("src/main.rs", "");
    project
        .run(&["generate", "--config", "servers.json"])
        .exits(0);

    let files = project.files().into_keys();
    let references: String = files
        .filter(|file| file.ends_with("tools.md"))
        .map(|file| project.read(&file))
        .collect();
    // The test server echoes its arguments, which few output types fit.
    let attempt =
        |call| format!("_ = async {{ {call} Ok::<_, mcp_bindgen::Error>(output) }}.await;");
    let calls: String = rust_blocks(&references).map(attempt).collect();
    project.write("src/main.rs", program("mod mcp; use mcp::*;", &calls));
    Ran::of(&mut cargo(&project, "run")).exits(0);
    for tool in &tools {
        assert_eq!(rich.runs(tool["name"].as_str().unwrap()), 1, "{tool}");
    }
    assert_eq!(plain.runs("t"), ODD_NAMES.len());
}

#[test]
fn a_build_follows_the_manifest_and_does_nothing_while_that_is_unchanged() {
    let manifest = |argument| json!({ "tools": [tool("get", &[argument])] }).to_string();
    let declaration = r#"mcp_bindgen::mcp_server!("s", command = "unused");"#;
    let project = buildable("follows-manifest");
    project.write("mcp/s.json", manifest("repo"));
    project.write(
        "src/main.rs",
        program(declaration, r#"_ = s::get().repo("x");"#),
    );
    let build = || Ran::of(&mut cargo(&project, "build"));
    build().exits(0).says("Compiling follows-manifest");
    build().exits(0).never_says("Compiling follows-manifest");

    project.write("mcp/s.json", manifest("repository"));
    build().exits(101).says("no method named `repo`");
}

#[test]
fn the_documented_build_script_follows_the_live_server() {
    let docs = fs::read_to_string(format!("{ROOT}/docs/reference/command.md")).unwrap();
    let script = rust_blocks(&docs).find(|block| block.starts_with("// build.rs"));
    let mut server = serving([tool("get", &["repo"])]);
    let declaration = format!("mcp_bindgen::{}", http_declaration("s", &server, ""));
    let calling = |setter| {
        program(
            &declaration,
            &format!("_ = s::get().{setter}(\"x\").call();"),
        )
    };
    let project = buildable("build-script");
    project.write("build.rs", script.unwrap());
    project.write("src/main.rs", calling("repo"));
    let build = || Ran::of(&mut cargo(&project, "build"));
    build().exits(0);

    server.set_tools([tool("get", &["repository"])]);
    build()
        .exits(101)
        .says("input.repo: argument removed")
        .says("no method named `repo`");
    project.write("src/main.rs", calling("repository"));
    server.stop();
    build().exits(0).says("keeping mcp/s.json");
    assert!(!project.has("src/mcp") && !project.has(".claude"));

    // This is how cargo leaves a crate that it has packaged.
    project.write("Cargo.toml.orig", "");
    server.restart();
    server.set_tools([]);
    build().exits(0).never_says("warning");
}

#[test]
fn a_build_fetches_a_missing_manifest_if_asked_and_the_next_uses_what_was_learned() {
    let reply = Act::text(r#"{"title": "First", "votes": {"ann@example.com": 3}}"#);
    // A map of strings is the one type that the box itself would fit.
    let boxed = Act::structured(json!({ "result": r#"{"10.0.0.1": "up"}"# }));
    let hosts = returning("hosts", boxing(json!({ "type": "string" })));
    let spec = Spec::new().tools([tool("get", &[]), hosts]);
    let server = TestServer::http(spec.on("get", [reply]).on("hosts", [boxed]));
    let declaration = format!("mcp_bindgen::{}", http_declaration("s", &server, ""));
    let printing = |what| {
        program(
            &declaration,
            &format!("let it = s::get().call().await?; println!(\"{{}}\", {what});"),
        )
    };
    let project = buildable("sync-missing");
    project.write("src/main.rs", printing("it.text()"));

    // A copy that is installed on this machine must stay out of sight.
    let (name, home) = (
        format!("cargo-mcp-bindgen{EXE_SUFFIX}"),
        project.path("home"),
    );
    let hiding = format!("cargo::rustc-env=CARGO_HOME={}", home.display());
    project.write(
        "build.rs",
        format!("fn main() {{ println!(\"{{}}\", {hiding:?}); }}"),
    );
    let mut path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    path.retain(|folder| !folder.join(&name).exists());
    path.extend(Path::new(env!("CARGO")).parent().map(Path::to_owned));
    let run = |sync| {
        let mut run = cargo(&project, "run");
        Ran::of(
            run.env("PATH", env::join_paths(&path).unwrap())
                .env("MCP_BINDGEN_SYNC", sync),
        )
    };
    run("missing")
        .exits(101)
        .says("cargo install --locked --git URL cargo-mcp-bindgen");

    fs::create_dir_all(home.join("bin")).unwrap();
    fs::copy(COMMAND, home.join("bin").join(&name)).unwrap();
    run("").exits(101).says("cargo mcp-bindgen sync s");
    assert!(!project.has("mcp"));
    run("missing").exits(0).says("First");

    project.run(&["call", "s", "get", "--learn"]).exits(0);
    project.run(&["call", "s", "hosts", "--learn"]).exits(0);
    project.write(
        "src/main.rs",
        printing("it.votes.unwrap()[\"ann@example.com\"] + (it.title.unwrap() + &s::hosts().call().await?[\"10.0.0.1\"]).len() as f64"),
    );
    assert_eq!(run("").exits(0).stdout, "10\n");
}
