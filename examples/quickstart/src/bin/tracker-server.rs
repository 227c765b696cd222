//! The tracker as a program of its own, which speaks MCP on stdin and stdout.

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    quickstart::serve().await
}
