//! Every kind of request on the official Python SDK, in both eras, over stdio and HTTP.

use std::sync::mpsc;

use mcp_bindgen::{
    Answer, CompletionTarget, Era, Error, ErrorKind, Server, Value, json, mcp_server,
};

mcp_server!(
    "library",
    command = "python",
    args = ["-B", "${LIBRARY_SERVER}"]
);

pub async fn in_both_eras() -> Result<(), Error> {
    let origin = std::env::var("LIBRARY_ORIGIN").expect("LIBRARY_ORIGIN");
    for era in [Era::Modern, Era::Legacy] {
        for (transport, server, header) in [
            ("stdio", library::Client::declared(), "none"),
            ("HTTP", Server::http(format!("{origin}/mcp")), "north"),
        ] {
            let server = server.era(era);
            questions_and_logs(server.clone()).await?;
            prompts_and_resources(&library::Client::new(server.clone())).await?;
            interceptors_and_headers(server, header).await?;
            println!("ok the Python SDK over {transport}, {era:?}");
        }
    }
    Ok(())
}

async fn questions_and_logs(server: Server) -> Result<(), Error> {
    let (sender, logs) = mpsc::channel();
    let server = server
        .validate_arguments(true)
        .roots(["/srv/books"])
        .on_elicitation(async |_| Answer::Accept(json!({ "name": "Ada" })))
        .on_sampling(async |request| Ok(format!("read {}", request.messages()[0].text()).into()))
        .on_log(move |message| _ = sender.send(message.to_string()));
    let lend = library::Client::new(server).lend().title("Dune");
    let loan = lend.clone().days(7).call().await?;
    assert_eq!(loan, "Ada, 7 days, read Dune, file:///srv/books");
    assert_eq!(logs.recv().unwrap(), "[warning] desk: lending Dune");

    let refusal = lend.days(31).call().await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Config, "{refusal}");
    assert!(refusal.message().contains("`/days`"), "{refusal}");
    Ok(())
}

async fn prompts_and_resources(client: &library::Client) -> Result<(), Error> {
    let reminder = library::Prompts::new(client).reminder().title("Emma");
    assert_eq!(reminder.call().await?.text(), "Ask kindly for Emma.");
    let cover = library::Resources::new(client).cover().title("War & Peace");
    assert_eq!(cover.call().await?.bytes()?, b"\x89War & Peace");

    let connection = client.connection();
    let listed = connection.resources().await?;
    let hours: Value = connection.read_resource(listed[0].uri()).await?.json()?;
    assert_eq!(hours["opens"], 9);
    let titles = connection.complete(CompletionTarget::prompt("reminder"), "title", "D");
    assert_eq!(titles.await?.values(), ["Dune"]);
    let raw = connection.request("prompts/list", ()).await?;
    assert!(raw.as_json().contains("reminder"));
    Ok(())
}

async fn interceptors_and_headers(server: Server, expected: &str) -> Result<(), Error> {
    let client = library::Client::new(server.intercept(|mut request, next| {
        request.arguments_mut()["name"] = json!("x-branch");
        next.run(request)
    }));
    let call = client.header().name("rewritten").call();
    assert_eq!(call.header("X-Branch", "north").await?, expected);
    Ok(())
}
