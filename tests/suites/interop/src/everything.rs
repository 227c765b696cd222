//! The server that shows every feature, on each of its transports.

use std::sync::mpsc;

use mcp_bindgen::{Answer, CompletionTarget, Content, Error, Server, json, mcp_server};

// It lists some tools only to a client that has these capabilities.
mcp_server!(
    "everything",
    command = "mcp-server-everything",
    capabilities = ["elicitation", "sampling", "roots"],
);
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
        let client = everything::Client::new(server.clone());
        results(&client).await?;
        prompts_and_resources(&client).await?;
        questions_and_tasks(server).await?;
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

async fn prompts_and_resources(client: &everything::Client) -> Result<(), Error> {
    let prompt = everything::Prompts::new(client).args_prompt().city("Bonn");
    assert_eq!(prompt.call().await?.text(), "What's weather in Bonn?");
    let blob = everything::Resources::new(client).dynamic_blob_resource();
    let bytes = blob.resource_id("7").call().await?.bytes()?;
    assert!(bytes.starts_with(b"Resource 7: This is a base64 blob"));

    let connection = client.connection();
    let listed = connection.resources().await?;
    assert_ne!(connection.read_resource(listed[0].uri()).await?.text(), "");
    let team = CompletionTarget::prompt("completable-prompt").with_argument("department", "Sales");
    assert_eq!(
        connection.complete(team, "name", "E").await?.values(),
        ["Eve"]
    );
    Ok(())
}

async fn questions_and_tasks(server: Server) -> Result<(), Error> {
    let (sender, logs) = mpsc::channel();
    let answer = json!({ "name": "Typed", "interpretation": "snake" });
    let server = server
        .roots(["/srv/notes"])
        .on_elicitation(move |_| std::future::ready(Answer::Accept(answer.clone())))
        .on_sampling(async |_| Ok("a scripted answer".into()))
        .on_log(move |message| _ = sender.send(message.to_string()));
    let client = everything::Client::new(server);
    let says = |reply: mcp_bindgen::Reply, words: &str| {
        assert!(reply.text().contains(words), "{reply}");
    };
    let asking = client.trigger_elicitation_request();
    says(asking.call().await?, "Name: Typed");
    let sampling = client.trigger_sampling_request().prompt("Hello");
    says(sampling.call().await?, "a scripted answer");
    says(client.get_roots_list().call().await?, "file:///srv/notes");
    assert!(logs.iter().any(|line| line.contains("Roots updated")));

    let research = client.simulate_research_query().topic("python");
    says(research.ambiguous(true).call().await?, "python (snake)");

    let visit = client.trigger_url_elicitation().url("https://example.com");
    let error = visit.error_path(true).call().await.unwrap_err();
    let pages = error.elicitations();
    assert!(error.message().contains(pages[0].url().unwrap()), "{error}");
    Ok(())
}
