//! `agent URL MODEL REQUEST` answers a request from the clock and the files of this folder.

use mcp_bindgen::Server;
use mcp_bindgen_bridge::{Mount, Provider, Registry, Toolbox};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, model, request] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: agent URL MODEL REQUEST".into());
    };
    let registry = Registry::new();
    let time = Server::stdio("mcp-server-time");
    let files = Server::stdio("mcp-server-filesystem").arg(".");
    registry.mount(Mount::new(time).name("time")).await?;
    registry.mount(Mount::new(files).name("files")).await?;
    let toolbox = Toolbox::new(registry)
        .approve(|tool, _| async move { tool.read_only_hint() == Some(true) });

    let http = reqwest::Client::new();
    let run = toolbox.run(Provider::OpenAi, request, |mut body| {
        body["model"] = model.as_str().into();
        let post = http.post(url).header("content-type", "application/json");
        let response = post.body(body.to_string()).send();
        async { Ok(serde_json::from_slice(&response.await?.bytes().await?)?) }
    });
    let run = run.await?;
    println!("{}", run.answer().ok_or(format!("{:?}", run.stop()))?);
    Ok(())
}
