//! Where declarations are found, and what happens when they clash.

use crate::project::{Project, Ran, http_declaration, package, serving, tool};

fn declare(name: &str) -> String {
    format!("mcp_server!({name:?}, command = \"unused\");\n")
}

fn names(ran: &Ran) -> Vec<String> {
    let servers = ran.json()["servers"].as_array().unwrap().clone();
    let mut names: Vec<_> = servers
        .iter()
        .map(|server| server["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn declarations_are_found_wherever_the_compiler_would_find_them() {
    let project = Project::new(&format!(
        "\u{feff}mod a; pub mod inline {{ mod r#type; }} mod absent;\r\n#[cfg_attr(unix, path = \"../odd/place.rs\")] mod moved;
         include!(\"part.rs\"); use mcp_bindgen::{{Error, mcp_server as server}};
         server!{{\"aliased\"}}
         fn f() {{ if true {{ mcp_bindgen::{} }} }}
         cfg_if! {{ if #[cfg(unix)] {{ {} }} }}
         // {}
         /// {}
         const TEXT: &str = r#\"{}\"#;
         fn g() {{ quote! {{ {} }} }}",
        declare("in-function"), declare("in-macro"), declare("comment"), declare("doc"), declare("string"), declare("quoted"),
    ));
    project.write("src/a.rs", "mod b;");
    let files = [
        ("src/a/b/mod.rs", "nested"),
        ("src/inline/type.rs", "under-inline"),
        ("odd/place.rs", "by-path"),
        ("src/part.rs", "included"),
        ("src/bin/tool.rs", "bin"),
        ("tests/t.rs", "test"),
        ("examples/e/main.rs", "example"),
        ("tests/ui/never_compiled.rs", "fixture"),
        ("target/debug/x.rs", "built"),
    ];
    files
        .iter()
        .for_each(|(file, name)| project.write(file, declare(name)));
    assert_eq!(
        names(&project.run(&["list", "--json"]).exits(0)),
        [
            "aliased",
            "bin",
            "by-path",
            "example",
            "in-function",
            "in-macro",
            "included",
            "nested",
            "test",
            "under-inline"
        ]
    );
}

#[test]
fn a_file_that_does_not_parse_still_gives_its_declarations_and_modules() {
    let project = Project::new(
        "mod child;\n// mcp_server!(\"no\");\nfn main( {{ mcp_server!(\n\"open\", command = \"a)\",\n); let s = \"never closed",
    );
    project.write(
        "src/child.rs",
        format!("fn f() -> {{ let = ; }}\n{}", declare("bad-syntax")),
    );
    assert_eq!(
        names(&project.run(&["list", "--json"]).exits(0)),
        ["bad-syntax", "open"]
    );
}

#[test]
fn a_faulty_declaration_is_named_by_its_line_and_stops_no_other() {
    let server = serving([tool("t", &[])]);
    let project = Project::new(
        &(http_declaration("good", &server, "")
            + "mcp_server!(\"bad\",\n  urll = \"x\");\nmod open;"),
    );
    project.write("src/open.rs", "\n\nmcp_server!(\"open\", args = [");
    project
        .run(&["sync"])
        .exits(2)
        .says("src/lib.rs:3")
        .says("urll")
        .says("src/open.rs:3");
    assert!(project.has("mcp/good.json"));
    project.run(&["sync", "good"]).exits(0).says("warning");
    project
        .run(&["sync", "god"])
        .exits(2)
        .says("known servers: good");
}

#[test]
fn a_template_is_skipped_with_a_warning() {
    let project = Project::new(
        &(declare("real") + "macro_rules! m { ($name:literal) => { mcp_server!($name); } }"),
    );
    project
        .run(&["list"])
        .exits(0)
        .says("src/lib.rs:2")
        .says("macro_rules!");
}

#[test]
fn one_manifest_is_fetched_once_and_never_from_two_servers() {
    let (real, stand_in) = (
        serving([tool("real", &[])]),
        serving([tool("stand_in", &[])]),
    );
    let project = Project::new(
        &(http_declaration("s", &real, "")
            + &http_declaration("again", &real, r#"manifest = "src/../mcp/s.json""#)),
    );
    project.write("tests/t.rs", http_declaration("s", &stand_in, ""));
    let ran = project.run(&["sync"]).exits(0);
    assert_eq!(ran.stderr.matches("Connecting").count(), 1);
    let synced = project.read("mcp/s.json");
    assert!(synced.contains("real"));

    project.write("src/main.rs", http_declaration("s", &stand_in, ""));
    project
        .run(&["sync"])
        .exits(2)
        .says("src/lib.rs:1 and src/main.rs:1 declare different servers");
    assert_eq!(project.read("mcp/s.json"), synced);
}

#[test]
fn each_member_of_a_workspace_gets_its_own_manifest() {
    let servers = [
        serving([tool("first", &[])]),
        serving([tool("second", &[])]),
    ];
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"3\"\n",
    );
    for (name, server) in ["a", "b"].iter().zip(&servers) {
        project.write(
            &format!("{name}/Cargo.toml"),
            package(name) + "[dependencies]\nnot-fetched = \"1\"\n",
        );
        project.write(
            &format!("{name}/src/lib.rs"),
            http_declaration("s", server, ""),
        );
    }
    project.run(&["sync", "-p", "b"]).exits(0);
    assert!(!project.has("a/mcp"));
    Ran::of(
        project
            .command(&["sync", "s"])
            .current_dir(project.path("b/src")),
    )
    .exits(0);
    assert!(
        project.read("a/mcp/s.json").contains("first")
            && project.read("b/mcp/s.json").contains("second")
    );
    project
        .run(&["call", "s", "second"])
        .exits(2)
        .says("--package");
    Ran::of(
        project
            .command(&["call", "s", "second"])
            .current_dir(project.path("b")),
    )
    .exits(0);
    project
        .run(&["sync", "-p", "c"])
        .exits(2)
        .says("no package named \"c\"");
}

#[test]
fn with_nothing_to_work_on_it_says_what_to_add() {
    Project::new("").run(&["sync"]).exits(2).says("mcp_server!");
    let project = Project::empty();
    project.run(&["list"]).exits(2).says(".mcp.json");
    project.write("Cargo.toml", "[package");
    project.run(&["sync"]).exits(2).says("Cargo.toml");
}
