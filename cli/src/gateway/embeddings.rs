//! `serve --embeddings`.

use std::path::Path;

use mcp_bindgen_bridge::Registry;

use crate::error::Result;
use crate::terminal::Terminal;

/// A registry that searches with the model in `folder`, and makes its tools' vectors as they come.
#[cfg(feature = "embeddings")]
pub(super) fn registry(folder: &Path, terminal: Terminal) -> Result<Registry> {
    use futures_util::StreamExt;
    use mcp_bindgen_bridge::Embeddings;

    let embeddings = Embeddings::load(folder)?;
    let registry = Registry::with_ranker(embeddings.clone());
    let (watched, mut changes) = (registry.clone(), registry.changes());
    tokio::spawn(async move {
        while changes.next().await.is_some() {
            let tools = watched.tools();
            embeddings.prepare(&tools).await;
            if !tools.is_empty() {
                let tools = crate::terminal::count(tools.len(), "tool");
                terminal.status("Embedded", format!("{tools} for search by meaning"));
            }
        }
    });
    Ok(registry)
}

#[cfg(not(feature = "embeddings"))]
pub(super) fn registry(_: &Path, _: Terminal) -> Result<Registry> {
    Err(crate::error::Error::new(
        "--embeddings needs a build with that feature; add `--features embeddings` to the `cargo install` that made this one",
    ))
}
