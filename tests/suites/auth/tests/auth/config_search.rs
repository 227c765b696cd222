//! Which file a running program reads.

use std::fs;

use mcp_bindgen::json;
use test_servers::TestServer;

use crate::support::{Project, assert_says, describing, run};

/// A workspace with a crate, and a program that cargo runs from a third folder.
fn which_file(files: &[&str], variables: &[(&str, &str)]) -> Result<String, String> {
    let (server, project) = (TestServer::http(describing()), Project::new());
    project.write("Cargo.toml", "[workspace]\n");
    project.write("crates/Cargo.toml", "# [workspace]\n");
    project.write("crates/app/Cargo.toml", "[package]\n");
    fs::create_dir(project.root.join("here")).unwrap();
    for file in files {
        let _ = project.configure(
            file,
            &json!({ "url": server.url(), "headers": { "File": file } }),
        );
    }
    let mut program = project.program("call");
    program
        .current_dir(project.root.join("here"))
        .envs(variables.iter().copied());
    let seen = run(program.env("CARGO_MANIFEST_DIR", project.root.join("crates/app")))?;
    Ok(seen["headers"]["file"].as_str().unwrap().to_owned())
}

#[test]
fn the_default_file_is_the_first_of_five() {
    let files = [
        "here/named.json",
        "here/chosen.json",
        "here/.mcp.json",
        "crates/app/.mcp.json",
        ".mcp.json",
    ];
    let variables = [
        ("MCP_BINDGEN_CONFIG", "named.json"),
        ("CHOSEN", "chosen.json"),
    ];
    for first in 0..files.len() {
        let found = which_file(&files[first..], &variables[first.min(2)..]);
        assert_eq!(found.unwrap(), files[first]);
    }
    let error = which_file(&["crates/.mcp.json"], &[]).unwrap_err();
    assert_says(&error, "no config file at");
    assert_says(&error, "MCP_BINDGEN_CONFIG");
}

#[test]
fn a_named_file_that_is_missing_is_not_passed_over() {
    let error = which_file(&["here/.mcp.json"], &[("MCP_BINDGEN_CONFIG", "typo.json")]);
    assert_says(error.unwrap_err(), "cannot read typo.json");
}

#[test]
fn a_declared_file_is_the_crates_before_any_other() {
    let files = ["crates/app/own.json", "here/own.json", "own.json"];
    let variables = [
        ("DECLARED", "${STEM}.json"),
        ("STEM", "own"),
        ("MCP_BINDGEN_CONFIG", "other.json"),
    ];
    for first in 0..files.len() {
        assert_eq!(
            which_file(&files[first..], &variables).unwrap(),
            files[first]
        );
    }
}

#[test]
fn a_deployed_program_does_not_read_the_tree_that_built_it() {
    let (server, project) = (TestServer::http(describing()), Project::new());
    for file in ["source/.mcp.json", "source/own.json"] {
        let _ = project.configure(file, &json!({ "url": server.url() }));
    }
    let source = project.root.join("source");
    let call = |variable, value: &std::ffi::OsStr| {
        run(project
            .program("call")
            .env("BUILT_IN", &source)
            .env(variable, value))
    };
    assert_says(call("OTHER", "".as_ref()).unwrap_err(), "no config file at");
    call("CARGO_MANIFEST_DIR", source.as_ref()).unwrap();
    call("DECLARED", "own.json".as_ref()).unwrap();

    // A cargo that runs some other project has started it.
    let _ = project.configure("other/.mcp.json", &json!({ "url": server.url() }));
    for variable in ["OTHER", "DECLARED"] {
        let mut program = project.program("call");
        program.env("BUILT_IN", &source).env(variable, "own.json");
        let started = run(program.env("CARGO_MANIFEST_DIR", project.root.join("other")));
        assert_says(started.unwrap_err(), "no config file at");
    }
    // Another crate of its workspace is no stranger.
    project.write("Cargo.toml", "[workspace]\n");
    call("CARGO_MANIFEST_DIR", project.root.join("other").as_ref()).unwrap();
}
