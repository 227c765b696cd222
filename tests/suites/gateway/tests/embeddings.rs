//! Search by meaning, with the real model in the folder that `MCP_BINDGEN_MODEL` names.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use futures::FutureExt;
use mcp_bindgen::{Connection, ErrorKind, Server, Value, json};
use mcp_bindgen_bridge::{Embeddings, Registry, Tool};
use tempfile::tempdir;
use test_servers::{Spec, TestServer};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

/// Each tool, and a query that shares no word with any of them.
const TOOLS: [(&str, &str, &str); 3] = [
    (
        "forecast",
        "Gives the weather of a city",
        "umbrella or sunscreen",
    ),
    (
        "recipe",
        "Explains cooking a dish",
        "homemade lasagna for dinner",
    ),
    ("flights", "Books an airline ticket", "plane to Tokyo"),
];

fn model() -> PathBuf {
    let folder = env::var_os("MCP_BINDGEN_MODEL");
    folder
        .expect("MCP_BINDGEN_MODEL names a copy of Xenova/all-MiniLM-L6-v2")
        .into()
}

fn tool(name: &str, description: &str) -> Tool {
    Tool::local(name, |_: Value, _| async { Ok(()) }).with_description(description)
}

async fn best(registry: &Registry, query: &str) -> Option<String> {
    let hits = registry.search(query, 1).await.unwrap();
    Some(hits.first()?.tool().address().to_owned())
}

#[tokio::test]
async fn tools_are_found_by_meaning_and_until_then_by_words() {
    let embeddings = Embeddings::load(model()).unwrap();
    let (by_meaning, by_words) = (Registry::with_ranker(embeddings.clone()), Registry::new());
    for (name, description, _) in TOOLS {
        by_meaning.add(tool(name, description)).unwrap();
        by_words.add(tool(name, description)).unwrap();
    }
    embeddings.prepare(&by_meaning.tools()).await;
    for (name, _, query) in TOOLS {
        assert_eq!(best(&by_words, query).await, None);
        assert_eq!(best(&by_meaning, query).await.unwrap(), name);
    }
    assert_eq!(best(&by_meaning, " ").await, None);
    assert_eq!(
        best(&by_meaning, &"weather ".repeat(1 << 17))
            .await
            .unwrap(),
        "forecast"
    );

    // These keep the model's thread busy for far longer than the rest of the test takes.
    let long = "many words ".repeat(100);
    let backlog = Vec::from_iter((0..2000).map(|n| tool(&format!("t{n}"), &long)));
    drop(embeddings.prepare(&backlog));
    let (name, description, query) = TOOLS[0];
    by_meaning.remove(name);
    by_meaning.add(tool(name, description)).unwrap();
    assert!(
        embeddings
            .prepare(&by_meaning.tools())
            .now_or_never()
            .is_some()
    );
    assert_eq!(best(&by_meaning, query).await.unwrap(), name);

    by_meaning.add(tool("zebra", "Feeds it")).unwrap();
    assert_eq!(best(&by_meaning, query).await, None);
    assert_eq!(best(&by_meaning, "zebra").await.unwrap(), "zebra");
}

#[test]
fn a_wrong_folder_is_refused_with_the_file_at_fault() {
    let folder = tempdir().unwrap();
    let refused = |folder: &Path, fault: &str| {
        let error = Embeddings::load(folder).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(
            error.message().contains(&format!("model: {fault}: ")),
            "{error}"
        );
    };
    let [tokenizer, graph] = ["tokenizer.json", "onnx/model.onnx"];
    refused(&folder.path().join("absent"), "the folder");
    refused(folder.path(), tokenizer);
    fs::copy(model().join(tokenizer), folder.path().join(tokenizer)).unwrap();
    refused(folder.path(), graph);
    fs::create_dir(folder.path().join("onnx")).unwrap();
    let whole = fs::read(model().join(graph)).unwrap();
    for contents in [&b""[..], b"version https://git-lfs\n", &whole[..1 << 20]] {
        fs::write(folder.path().join(graph), contents).unwrap();
        refused(folder.path(), graph);
    }
}

#[tokio::test]
async fn serve_searches_by_meaning() {
    let tools = TOOLS.map(|(name, description, _)| json!({ "name": name, "description": description, "inputSchema": { "type": "object" } }));
    let (server, folder) = (
        TestServer::http(Spec::new().tools(tools)),
        tempdir().unwrap(),
    );
    let config = json!({ "mcpServers": { "s": { "url": server.url() } } });
    fs::write(folder.path().join(".mcp.json"), config.to_string()).unwrap();
    let serve = |model: &Path| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gateway-command"));
        command
            .args([
                "serve",
                "--compact",
                "--http",
                "127.0.0.1:0",
                "--embeddings",
            ])
            .arg(model);
        command
            .current_dir(folder.path())
            .env_remove("CARGO_MANIFEST_DIR");
        command
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap()
    };
    let refused = serve(folder.path()).wait_with_output().await.unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("tokenizer.json"));

    let mut gateway = serve(&model());
    let mut lines = BufReader::new(gateway.stderr.take().unwrap()).lines();
    let mut log = String::new();
    while !(log.contains("Embedded 3 tools") && log.contains("Listening at")) {
        log += &(lines.next_line().await.unwrap().expect(&log) + "\n");
    }
    let url = log.split_whitespace().find(|it| it.starts_with("http://"));
    let client = Connection::new(Server::http(url.unwrap()));
    let (name, _, query) = TOOLS[1];
    let found = client
        .call("search_tools", json!({ "query": query }))
        .await
        .unwrap();
    assert_eq!(
        found.structured().unwrap()["tools"][0]["name"],
        format!("s.{name}")
    );
}
