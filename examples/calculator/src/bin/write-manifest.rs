//! Run after a change to the tools: `cargo run -p calculator`.

use calculator::Calculator;
use mcp_bindgen::{Error, Server, write_manifest};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/mcp/calc.json");
    write_manifest(Server::in_process(|| Calculator), path).await?;
    Ok(())
}
