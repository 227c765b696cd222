//! Whole files, as people and their hosts save them.

use mcp_bindgen::{ConfigFile, Connection, ErrorKind, Server, json};
use test_servers::{Spec, TestServer};

use crate::support::{Project, assert_says, call_once, echo};

fn names(file: &ConfigFile) -> Vec<&str> {
    file.servers().iter().map(|entry| entry.name()).collect()
}

#[tokio::test]
async fn every_layout_and_encoding_reaches_the_server() {
    let (server, project) = (TestServer::http(Spec::new()), Project::new());
    let url = server.url();
    let entry = format!(r#"{{ "demo": {{ "url": "{url}", "alwaysAllow": [] }} }}"#);
    let plain = format!(r#"{{ "mcpServers": {entry} }}"#);
    let commented = format!(
        "{{\r\n// ours\r\n\"servers\": {{ /* one */ \"demo\": {{ \"url\": \"{url}\", }}, }},\r\n\"inputs\": [],\r\n}}"
    );
    let toml = format!(
        "model = \"x\"\r\n[mcp_servers.demo]\r\nurl = \"{url}\" # ours\r\nseen = 2026-01-01\r\n"
    );
    let marked = format!("\u{feff}{plain}");
    let files: [(&str, Vec<u8>); 11] = [
        ("plain.json", plain.clone().into()),
        ("bare.json", entry.clone().into()),
        (
            "nested.json",
            format!(r#"{{ "mcp": {{ "servers": {entry} }} }}"#).into(),
        ),
        (
            "opencode.json",
            format!(r#"{{ "theme": {{ "type": "dark" }}, "mcp": {entry} }}"#).into(),
        ),
        (
            "twice.json",
            format!(r#"{{ "servers": {entry}, "mcpServers": {entry} }}"#).into(),
        ),
        ("commented.json", commented.into()),
        ("bom.json", marked.clone().into()),
        (
            "utf16le.json",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        (
            "utf16be.json",
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        ("config.toml", toml.clone().into()),
        ("bom.TOML", format!("\u{feff}{toml}").into()),
    ];
    for (name, content) in files {
        let path = project.write(name, content);
        assert_eq!(names(&ConfigFile::read(&path).unwrap()), ["demo"], "{name}");
        call_once(Server::from_config(path, "demo"))
            .await
            .expect(name);
    }
    assert_eq!(server.runs("echo"), 11);
}

#[test]
fn a_server_may_be_named_like_a_wrapper() {
    let file =
        r#"{ "servers": { "command": "a" }, "mcp": { "command": "b" }, "settings": { "x": 1 } }"#;
    let file = ConfigFile::read(Project::new().write("a.json", file)).unwrap();
    assert_eq!(names(&file), ["mcp", "servers"]);
}

#[test]
fn a_fault_in_the_text_gives_its_place_and_quotes_nothing() {
    let project = Project::new();
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    let cases: [(&str, &[u8], &str); 7] = [
        (
            "a.json",
            b"{\n  \"servers\": {\n    \"k\": hunter2\n  }\n}",
            "a.json:3:10: ",
        ),
        (
            "b.json",
            b"{\r\n\"a\": \"hunter2\"\r\n\"b\": 1 }",
            "b.json:2:15: Expected comma",
        ),
        (
            "c.json",
            b"{ \"command\": \"C:\\Users\\hunter2\" }",
            "c.json:1:17: ",
        ),
        (
            "d.json",
            b"{\n\"hunter2\": \"caf\xe9\" }",
            "d.json: line 2 is not UTF-8",
        ),
        ("e.json", b"[\"hunter2\"]", "e.json:1:1: expected an object"),
        (
            "f.toml",
            b"[mcp_servers.a]\ntoken = hunter2\n",
            "f.toml:2:9: ",
        ),
        ("g.json", deep.as_bytes(), "nesting depth"),
    ];
    for (name, content, expected) in cases {
        let error = ConfigFile::read(project.write(name, content)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_says(&error, expected);
        assert!(!format!("{error:?}").contains("hunter2"), "{error}");
    }
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let project = Project::new();
    let path = project.write("huge.json", "");
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len((32 << 20) + 1).unwrap();
    assert_says(
        ConfigFile::read(path).unwrap_err(),
        "over the limit of 32 MiB",
    );
}

#[tokio::test]
async fn an_unknown_server_lists_the_known_ones() {
    let project = Project::new();
    let two = r#"{ "mcpServers": { "b/2": {}, "A one": {}, "_comment": "ours" } }"#;
    for (content, expected) in [
        (two, "named `demo`; it has `A one`, `b/2`"),
        ("", "it is empty"),
    ] {
        let server = Server::from_config(project.write("a.json", content), "demo");
        assert_says(call_once(server).await.unwrap_err(), expected);
    }
}

#[tokio::test]
async fn a_file_is_read_on_first_use_and_again_after_a_failure() {
    let (server, project) = (TestServer::http(Spec::new()), Project::new());
    let connection = Connection::new(Server::from_config(project.root.join("late.json"), "demo"));
    assert_says(echo(&connection).await.unwrap_err(), "cannot read");
    let _ = project.configure("late.json", &json!({ "url": server.url() }));
    echo(&connection).await.unwrap();
}

#[tokio::test]
async fn a_listing_has_every_entry_and_a_broken_one_harms_no_other() {
    let (server, project) = (TestServer::http(Spec::new()), Project::new());
    let file = json!({
        "mcpServers": {
            "broken": { "command": "x", "args": "hunter2" },
            "good": { "url": server.url(), "description": "Ours", "includeTools": ["a", "b"], "excludeTools": ["b"] },
            "off": { "url": server.url(), "disabled": true, "headers": { "X-Key": "hunter2" } },
            "off too": { "url": server.url(), "enabled": false },
            "rival": { "command": "x" },
        },
        "servers": { "rival": { "command": "y" } },
    });
    let file = ConfigFile::read(project.write("a.json", file.to_string())).unwrap();
    let [broken, good, off, off_too, rival] = file.servers() else {
        panic!("{file:?}");
    };
    assert!(!format!("{file:?}").contains("hunter2"));
    assert_eq!(
        (good.description(), off.description()),
        (Some("Ours"), None)
    );
    assert_eq!(
        [good, off, off_too].map(|it| it.is_enabled()),
        [true, false, false]
    );
    assert_eq!(
        ["a", "b", "c"].map(|tool| good.allows_tool(tool)),
        [true, false, false]
    );
    assert!(off.allows_tool("c"));
    call_once(good.server()).await.unwrap();
    for (entry, expected) in [
        (broken, "`args` takes a list"),
        (off, "it is disabled"),
        (rival, "two sections"),
    ] {
        let error = call_once(entry.server()).await.unwrap_err();
        assert_eq!(
            (error.kind(), error.server()),
            (ErrorKind::Config, entry.name())
        );
        assert_says(error, expected);
    }
    assert_eq!(server.runs("echo"), 1);
}
