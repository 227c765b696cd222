//! Typed calls to the reference servers, with checked results. `.ci/interop` sets the stage.

mod everything;
mod library;
mod node;
mod python;

use std::path::PathBuf;

use mcp_bindgen::Error;

#[tokio::main]
async fn main() -> Result<(), Error> {
    mcp_bindgen::set_client_info("interop", "1.0.0");
    node::racing_first_calls_start_one_child().await?;
    node::knowledge_graph().await?;
    node::files().await?;
    node::first_calls_find_the_roots().await?;
    everything::on_every_transport().await?;
    library::in_both_eras().await?;
    python::clock().await?;
    python::repository().await
}

fn scratch() -> PathBuf {
    std::env::var_os("SCRATCH").expect("SCRATCH").into()
}
