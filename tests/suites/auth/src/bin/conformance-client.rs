//! The client that the official conformance suite runs: `conformance-client URL`.
//!
//! It knows no scenario by heart. It lists the server's tools and calls each, as a user's program
//! would, with whatever credentials and calls the suite passes in its context.

use std::convert::Infallible;
use std::env;
use std::process::ExitCode;

use futures::future::ok;
use mcp_bindgen::{Answer, Connection, Error, Map, OAuth, Server, Value, json};
use mcp_bindgen_auth_tests::visit;

/// The suite expects this client id where it supports metadata documents, and never fetches it.
const METADATA_URL: &str = "https://conformance-test.local/client-metadata.json";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let url = env::args().next_back().expect("the server's URL");
    let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default();
    let context = serde_json::from_str(&context).unwrap_or_default();
    let store = tempfile::tempdir().expect("a temporary folder");
    let server = Server::http(url)
        .oauth(oauth(&context).store_dir(store.path()))
        .on_elicitation(|_| async { Answer::Accept(json!({})) });

    let connection = Connection::new(server);
    let outcome = call_tools(&connection, &context).await;
    connection.close().await;
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn oauth(context: &Value) -> OAuth {
    let mut oauth = OAuth::new()
        .client_metadata_url(METADATA_URL)
        .browser(|page| async move { visit(&page).map(|_| None) });
    if let Some(id) = context["client_id"].as_str() {
        oauth = oauth.client_id(id);
    }
    if let Some(secret) = context["client_secret"].as_str() {
        oauth = oauth.client_secret(secret);
    }
    if let Some(pem) = context["private_key_pem"].as_str() {
        oauth = oauth.private_key(pem);
    }
    if let Some(algorithm) = context["signing_algorithm"].as_str() {
        oauth = oauth.signing_algorithm(algorithm);
    }
    if let Some(jwt) = context["valid_jwt"].as_str().map(str::to_owned) {
        oauth = oauth.jwt_bearer(move |_| ok::<_, Infallible>(jwt.clone()));
    }
    let identity = ["idp_issuer", "idp_client_id", "idp_id_token"];
    if let [Some(issuer), Some(id), Some(token)] = identity.map(|key| context[key].as_str()) {
        let token = token.to_owned();
        let id_token = move || ok::<_, Infallible>(token.clone());
        oauth = oauth.token_exchange(issuer, id_token).idp_client_id(id);
    }
    if context["name"]
        .as_str()
        .is_some_and(|name| name.contains("client-credentials"))
    {
        oauth = oauth.client_credentials();
    }
    oauth
}

async fn call_tools(connection: &Connection, context: &Value) -> Result<(), Error> {
    let tools = connection.tools().await?;
    let calls = context["toolCalls"].as_array().cloned().unwrap_or_else(|| {
        let call = |tool: &Map<_, _>| json!({ "name": tool["name"], "arguments": example(&tool["inputSchema"]) });
        tools.iter().map(|tool| call(tool.as_json())).collect()
    });
    for mut call in calls {
        // One server asks to have its first tool's schema back, to see that it arrived whole.
        if let Some(schema) = call["arguments"].get_mut("schema") {
            *schema = tools[0].as_json()["inputSchema"].clone();
        }
        let name = call["name"].as_str().unwrap_or_default();
        println!(
            "{name}: {}",
            connection.call(name, &call["arguments"]).await?.text()
        );
    }
    Ok(())
}

/// A value of the schema's type.
fn example(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("number" | "integer") => json!(2),
        Some("boolean") => json!(true),
        Some("string") => json!("example"),
        Some("array") => json!([]),
        _ => {
            let required = schema["required"].as_array().into_iter().flatten();
            let field = |name: &str| (name.to_owned(), example(&schema["properties"][name]));
            required.filter_map(Value::as_str).map(field).collect()
        }
    }
}
