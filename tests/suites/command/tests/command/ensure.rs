use std::fs;

use cargo_mcp_bindgen::{Options, ensure, generate};

use crate::project::{Project, http_declaration, serving, tool};

#[test]
fn the_server_is_asked_only_when_its_last_answer_is_too_old() {
    let server = serving([tool("old", &[])]);
    let project = Project::new(&http_declaration("s", &server, ""));
    project.run(&["ensure"]).exits(0).says("Created mcp/s.json");
    server.set_tools([tool("newer", &[])]);
    let (files, events) = (project.files(), server.events().len());
    project.run(&["ensure"]).exits(0).says("Fresh");
    assert!(project.files() == files && server.events().len() == events);

    project
        .run(&["ensure", "--max-age", "0"])
        .exits(0)
        .says("tool removed");
    assert!(project.read("src/mcp/s.rs").contains("fn newer"));
    fs::remove_dir_all(project.path("target")).unwrap();
    project.run(&["ensure"]).exits(0).says("Connecting");

    let moved = serving([tool("elsewhere", &[])]);
    project.write("src/lib.rs", http_declaration("s", &moved, ""));
    project.run(&["ensure"]).exits(0).says("elsewhere");
}

#[test]
fn only_what_is_missing_or_stale_is_redone() {
    let server = serving([tool("t", &[])]);
    let project = Project::new(&http_declaration("s", &server, ""));
    project.run(&["generate"]).exits(0);
    project.write(
        "src/mcp/README.md",
        project.read("src/mcp/README.md").replace('\n', "\r\n"),
    );
    let whole = project.files();
    fs::remove_file(project.path("src/mcp/mod.rs")).unwrap();
    project.write(
        "src/mcp/s.rs",
        project.read("src/mcp/s.rs") + "// An edit.\n",
    );

    let damaged = project.files();
    let ran = project.run(&["ensure", "--no-regenerate"]).exits(1);
    assert_eq!(
        ran.stdout,
        "stale: src/mcp/s.rs is out of date\nstale: src/mcp/mod.rs is missing\n"
    );
    assert!(project.files() == damaged);

    assert_eq!(
        project
            .run(&["ensure"])
            .exits(0)
            .never_says("Connecting")
            .stderr
            .matches("Wrote")
            .count(),
        2
    );
    assert!(project.files() == whole);
    project.run(&["ensure", "--no-regenerate"]).exits(0);

    server.set_tools([]);
    project
        .run(&["ensure", "--no-regenerate", "--max-age", "0"])
        .exits(1)
        .says("mcp/s.json differs from the live server");
    assert!(project.files() == whole);
}

#[test]
fn an_unreachable_server_is_a_warning_while_its_manifest_is_there() {
    let mut server = serving([tool("t", &[])]);
    let project = Project::synced(&server, "");
    server.stop();
    project
        .run(&["ensure", "--max-age", "0", "--quiet"])
        .exits(0)
        .says("warning")
        .says("keeping mcp/s.json");
    assert!(project.has("src/mcp/s.rs"));
    fs::remove_file(project.path("mcp/s.json")).unwrap();
    project
        .run(&["ensure", "--no-regenerate"])
        .exits(1)
        .says("mcp/s.json is missing");
    project.run(&["ensure"]).exits(2);
    assert!(project.has("src/mcp/s.rs"));
}

#[tokio::test]
async fn both_verbs_are_library_functions_that_work_inside_a_runtime() {
    let mut server = serving([tool("t", &[])]);
    let project = Project::new(&http_declaration("s", &server, ""));
    let options = Options::new()
        .manifest_path(project.path("Cargo.toml"))
        .output(project.path("out"))
        .no_skill()
        .quiet();
    let written = generate(&options).unwrap().written().to_vec();
    assert_eq!(
        written,
        ["mcp/s.json", "out/README.md", "out/s.rs", "out/mod.rs"].map(|file| project.path(file))
    );
    server.stop();
    let outcome = ensure(&options.clone().max_age(std::time::Duration::ZERO)).unwrap();
    assert_eq!(
        (outcome.written(), outcome.unreachable()),
        (&[][..], &["s".to_owned()][..])
    );
    assert!(
        generate(&options)
            .unwrap_err()
            .to_string()
            .contains("keeping")
    );
}
