//! Copies a folder of notes from the reference filesystem server into the reference memory server.

use std::collections::HashSet;
use std::path::{Path, absolute};

use mcp_bindgen::{Error, ErrorKind, mcp_server};
use memory::create_entities::EntitiesItem as Note;

mcp_server!(
    "files",
    command = "node_modules/.bin/mcp-server-filesystem",
    args = ["${NOTES}"],
    public = ["NOTES"],
    tools = ["list_directory", "read_text_file"],
    results = { "list_directory" = { each = ["[FILE] {file}", "[DIR] {_}"] } },
);

mcp_server!(
    "memory",
    command = "node_modules/.bin/mcp-server-memory",
    env = { "MEMORY_FILE_PATH" = "${GRAPH}" },
    public = ["GRAPH"],
    tools = ["open_nodes", "create_entities"],
    // It loses writes that overlap.
    max_in_flight = 1,
    derive = [Eq, Hash],
);

/// Stores the notes that are new, and says what became of each.
async fn copy(
    files: &files::Client,
    memory: &memory::Client,
    folder: &Path,
) -> Result<Vec<String>, Error> {
    let (mut notes, mut report) = (Vec::new(), Vec::new());
    let entries = files.list_directory().path(folder).await?;
    for name in entries.into_iter().filter_map(|entry| entry.file) {
        match files.read_text_file().path(folder.join(&name)).await {
            Ok(file) => {
                let note = Note::builder().name(name).entity_type("note");
                notes.push(note.observations(file.content.lines()).build());
            }
            Err(error) if error.kind() == ErrorKind::Tool => report.push(format!("skipped {name}")),
            Err(error) => return Err(error),
        }
    }

    let names = notes.iter().map(|note| &note.name);
    let stored = memory.open_nodes().names(names).await?.entities;
    let stored = HashSet::<Note>::from_iter(stored.into_iter().map(Note::from));
    let created = memory.create_entities().entities(&notes).await?.entities;
    for note in &notes {
        let outcome = match created.iter().any(|new| new.name == note.name) {
            true => "stored",
            false if stored.contains(note) => "unchanged",
            false => "kept another version of",
        };
        report.push(format!("{outcome} {}", note.name));
    }
    Ok(report)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1).map(absolute);
    let (Some(folder), Some(graph)) = (paths.next(), paths.next()) else {
        return Err("usage: notes FOLDER GRAPH_FILE".into());
    };
    let folder = folder?;
    let files = files::Client::new(files::Client::declared().var("NOTES", &folder));
    let memory = memory::Client::new(memory::Client::declared().var("GRAPH", graph?));
    for line in copy(&files, &memory, &folder).await? {
        println!("{line}");
    }
    Ok(())
}

#[tokio::test]
async fn each_note_is_stored_once_and_a_missing_one_is_skipped() -> Result<(), Error> {
    use mcp_bindgen::mock::Mock;

    let folder = &Path::new(env!("CARGO_MANIFEST_DIR")).join("notes");
    let files = Mock::<files::Client>::replay("recordings/files.jsonl")?.var("NOTES", folder);
    let memory = Mock::<memory::Client>::replay("recordings/memory.jsonl")?;
    let run = async || copy(&files.client(), &memory.client(), folder).await;
    assert_eq!(run().await?, ["stored tea.md", "stored writing.md"]);
    assert_eq!(run().await?, ["unchanged tea.md", "unchanged writing.md"]);

    let read = files.on(files::Client::read_text_file);
    read.when(|call| call.path(folder.join("tea.md")))
        .fails("no such file");
    memory.on(memory::Client::open_nodes).ignoring("names");
    let create = memory.on(memory::Client::create_entities);
    create.ignoring("entities");
    assert_eq!(run().await?, ["skipped tea.md", "unchanged writing.md"]);
    Ok(())
}
