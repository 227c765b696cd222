//! The server that shows every feature, on each of its transports.

use std::sync::mpsc;

use mcp_bindgen::{Answer, Content, Error, Server, json, mcp_server};

mcp_server!("everything", command = "mcp-server-everything");
mcp_server!("streamable", url = "${STREAMABLE_ORIGIN}/mcp");
mcp_server!("older", url = "${SSE_ORIGIN}/sse", transport = "sse");

pub async fn on_every_transport() -> Result<(), Error> {
    assert_eq!(
        streamable::echo().message("a").call().await?.text(),
        "Echo: a"
    );
    assert_eq!(older::echo().message("b").call().await?.text(), "Echo: b");
    for (transport, server) in [
        ("stdio", everything::Client::declared()),
        ("streamable HTTP", streamable::Client::declared()),
        ("HTTP+SSE", older::Client::declared()),
    ] {
        results(&everything::Client::new(server.clone())).await?;
        elicitation(server).await?;
        println!("ok server-everything over {transport}");
    }
    Ok(())
}

async fn results(client: &everything::Client) -> Result<(), Error> {
    let sum = client.get_sum().a(2).b(0.5).call().await?;
    assert_eq!(sum.text(), "The sum of 2 and 0.5 is 2.5.");

    let chicago = everything::get_structured_content::Location::Chicago;
    let weather = client.get_structured_content().location(chicago);
    let weather = weather.call().await?;
    assert_eq!((weather.temperature, weather.humidity), (36.0, 82.0));

    let reply = client.get_tiny_image().call().await?;
    let is_png = |block: &Content| matches!(block, Content::Image { mime_type, .. } if mime_type == "image/png");
    assert!(reply.content().iter().any(is_png));

    let (sender, reports) = mpsc::channel();
    let operation = client.trigger_long_running_operation().duration(0.3);
    let call = operation.steps(3).call();
    call.on_progress(move |report| sender.send(report.progress()).unwrap())
        .await?;
    assert_eq!(Vec::from_iter(reports), [1.0, 2.0, 3.0]);
    Ok(())
}

/// The server offers this tool only to a client that can answer, so no manifest has it.
async fn elicitation(server: Server) -> Result<(), Error> {
    let server = server.on_elicitation(|_| async { Answer::Accept(json!({ "name": "Typed" })) });
    let client = everything::Client::new(server);
    let asking = client.connection().call("trigger-elicitation-request", ());
    let text = asking.await?.text();
    assert!(text.contains("Name: Typed"), "{text}");
    Ok(())
}
