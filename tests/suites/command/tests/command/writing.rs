//! Commands that write at the same time, or cannot write.

use std::process::Stdio;

use serde_json::json;

use crate::learning::{recorded, text};
use crate::project::{Project, Ran, serving, tool};

fn at_once(project: &Project, lines: impl IntoIterator<Item = String>) {
    let start = |line: String| {
        let mut command = project.command(&Vec::from_iter(line.split(' ')));
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in Vec::from_iter(lines.into_iter().map(start)) {
        Ran::from(child.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn commands_that_change_one_manifest_at_once_lose_nothing() {
    let server = serving((0..5).map(|n| tool(&format!("t{n}"), &[])));
    let project = Project::synced(&server, "");
    server.set_tools((0..6).map(|n| tool(&format!("t{n}"), &[])));
    let lines = (0..4).flat_map(|n| {
        let sample = json!({ "id": 1, format!("only_{}", ["a", "b", "c", "d"][n]): true });
        project.write(
            &format!("{n}.jsonl"),
            recorded("t4", json!({}), text(sample)),
        );
        [
            format!(r#"call s t{n} --learn --args {{"id":1}}"#),
            format!("learn {n}.jsonl"),
            ["sync", "generate"][n % 2].to_owned(),
        ]
    });
    at_once(&project, lines);
    let manifest = project.json("mcp/s.json");
    assert_eq!(manifest["learned"].as_object().unwrap().len(), 5);
    assert_eq!(
        manifest["learned"]["t4"]["properties"]
            .as_object()
            .unwrap()
            .len(),
        5
    );
    assert_eq!(manifest["tools"].as_array().unwrap().len(), 6);
}

#[test]
fn servers_that_are_added_at_once_are_all_kept() {
    let project = Project::new("");
    at_once(&project, (0..8).map(|n| format!("add s{n} -- server")));
    assert_eq!(
        project.json(".mcp.json")["mcpServers"]
            .as_object()
            .unwrap()
            .len(),
        8
    );
    assert_eq!(
        Vec::from_iter(project.files().into_keys()),
        [".mcp.json", "Cargo.toml", "src/lib.rs"]
    );
}

#[cfg(unix)]
#[test]
fn a_write_passes_through_a_dangling_link_and_clears_what_a_killed_one_left() {
    let server = serving([tool("t", &[])]);
    let project = Project::synced(&server, "");
    let manifest = project.read("mcp/s.json");
    project.write("mcp/.tmp-mcp-bindgen-Ab12Cd", "{");
    project.write("mcp/.tmp-of-mine", "kept");
    project.run(&["sync"]).exits(0).says("Unchanged");
    assert!(!project.has("mcp/.tmp-mcp-bindgen-Ab12Cd") && project.has("mcp/.tmp-of-mine"));

    std::fs::remove_file(project.path("mcp/s.json")).unwrap();
    std::os::unix::fs::symlink("../shared/s.json", project.path("mcp/s.json")).unwrap();
    project.run(&["sync"]).exits(0);
    assert!(project.path("mcp/s.json").is_symlink());
    assert_eq!(project.read("shared/s.json"), manifest);
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_written_is_a_failure() {
    let server = serving([tool("t", &[])]);
    let project = Project::synced(&server, "");
    for verb in [&["call", "s", "t"][..], &["list"], &["check", "--json"]] {
        let full = std::fs::File::create("/dev/full").unwrap();
        Ran::of(project.command(verb).stdout(full))
            .exits(2)
            .says("cannot write the result");
    }
}
