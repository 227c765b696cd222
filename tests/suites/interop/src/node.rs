//! The filesystem and memory servers, which speak the older protocol.

use mcp_bindgen::{Era, Error, ErrorKind, Server, mcp_server};
use tokio::task::JoinSet;

use crate::scratch;

mcp_server!(
    "filesystem",
    command = "mcp-server-filesystem",
    args = ["${SCRATCH}"],
);

// The shell notes each start, and then becomes the server.
mcp_server!(
    "memory",
    command = "sh",
    args = ["-c", "echo $$ >>memory.pids; exec mcp-server-memory"],
    cwd = "${SCRATCH}",
    env = { "MEMORY_FILE_PATH" = "${SCRATCH}/memory.jsonl" },
);

pub async fn racing_first_calls_start_one_child() -> Result<(), Error> {
    let starts = scratch().join("memory.pids");
    std::fs::write(&starts, "").unwrap();
    let calls = JoinSet::from_iter((0..32).map(|_| memory::read_graph().call()));
    for graph in calls.join_all().await {
        assert!(graph?.entities.is_empty());
    }
    assert_eq!(std::fs::read_to_string(starts).unwrap().lines().count(), 1);
    println!("ok 32 racing first calls start one child");
    Ok(())
}

pub async fn knowledge_graph() -> Result<(), Error> {
    let entity = memory::create_entities::EntitiesItem::builder()
        .name("Rust")
        .entity_type("language");
    let entity = entity.observations(["is compiled"]).build();
    let created = memory::create_entities().entities([entity]).call().await?;
    assert_eq!(created.entities[0].name, "Rust");

    let found = memory::search_nodes().query("compiled").call().await?;
    assert_eq!(found.entities.len(), 1);
    assert_eq!(found.entities[0].entity_type, "language");

    let deletion = memory::delete_entities().entity_names(["Rust"]);
    assert!(deletion.call().await?.success);
    assert!(memory::read_graph().call().await?.entities.is_empty());
    println!("ok server-memory");
    Ok(())
}

pub async fn files() -> Result<(), Error> {
    let file = scratch().join("note.txt");
    let path = file.to_str().unwrap();
    let write = filesystem::write_file().path(path).content("één\ntwo\n");
    write.call().await?;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "één\ntwo\n");

    let edit = filesystem::edit_file::Edit::builder().old_text("two");
    let edit = edit.new_text("twee").build();
    let edits = filesystem::edit_file().path(path).edits([edit]);
    assert!(edits.call().await?.content.contains("+twee"));

    let read = filesystem::read_text_file().path(path);
    assert_eq!(read.clone().call().await?.content, "één\ntwee\n");
    assert_eq!(read.head(1).call().await?.content, "één");

    let outside = filesystem::list_directory().path("/").call().await;
    let error = outside.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool, "{error}");
    assert!(error.message().contains("Access denied"), "{error}");

    let era = filesystem::Client::shared().connection().era();
    assert_eq!(era, Some(Era::Legacy));
    println!("ok server-filesystem");
    Ok(())
}

/// With no folder among its arguments, the server denies every call until it has the roots.
pub async fn first_calls_find_the_roots() -> Result<(), Error> {
    let server = Server::stdio("mcp-server-filesystem").roots([scratch()]);
    for _ in 0..50 {
        let files = filesystem::Client::new(server.clone());
        let listing = files.list_directory().path(scratch().to_str().unwrap());
        listing.call().await?;
    }
    println!("ok 50 of 50 first calls find the roots");
    Ok(())
}
