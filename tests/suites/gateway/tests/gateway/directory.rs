//! A stand-in for an MCP Registry, on loopback.

use std::collections::HashMap;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, Uri};
use axum::routing::get;
use mcp_bindgen::{Value, json};
use test_servers::{Spec, TestServer};

const PAGE_SIZE: usize = 2;

pub(crate) struct MockDirectory(TestServer);

impl MockDirectory {
    /// Publishes these `server.json` documents. A `status` in one moves to the registry's `_meta`.
    pub(crate) fn of(servers: impl IntoIterator<Item = Value>) -> Self {
        let entry = |server: Value| {
            let standing = json!({ "status": server["status"].as_str().unwrap_or("active"), "isLatest": true });
            json!({ "server": server, "_meta": { "io.modelcontextprotocol.registry/official": standing } })
        };
        let entries: Vec<_> = servers.into_iter().map(entry).collect();
        Self(TestServer::http_with(Spec::new(), move |router| {
            router.merge(routes(entries.clone()))
        }))
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.0.port())
    }
}

fn routes(entries: Vec<Value>) -> Router {
    let all = entries.clone();
    let latest = async move |Path(name): Path<String>| {
        let entry = entries.iter().find(|entry| entry["server"]["name"] == name);
        entry.map(Value::to_string).ok_or(StatusCode::NOT_FOUND)
    };
    Router::new()
        .route(
            "/v0.1/servers",
            get(async move |uri: Uri| page(&all, &uri).to_string()),
        )
        .route("/v0.1/servers/{name}/versions/latest", get(latest))
        .route(
            "/circular/v0.1/servers",
            get(async || {
                json!({ "servers": [], "metadata": { "nextCursor": "same" } }).to_string()
            }),
        )
        .route("/html/v0.1/servers", get(async || "<html>"))
        .route(
            "/broken/v0.1/servers",
            get(async || StatusCode::BAD_GATEWAY),
        )
        .route("/silent/v0.1/servers", get(std::future::pending::<()>))
}

fn page(entries: &[Value], uri: &Uri) -> Value {
    let query: HashMap<_, _> =
        url::form_urlencoded::parse(uri.query().unwrap().as_bytes()).collect();
    assert_eq!(query["version"], "latest");
    let named = entries.iter().filter(|entry| {
        entry["server"]["name"]
            .as_str()
            .unwrap()
            .contains(&*query["search"])
    });
    let named: Vec<_> = named.collect();
    // The cursor needs escaping, as the official registry's do.
    let number = query.get("cursor").map_or(0, |cursor| {
        cursor.strip_prefix("a/b&c+").unwrap().parse().unwrap()
    });
    let mut pages = named.chunks(PAGE_SIZE).skip(number);
    let servers = pages.next().unwrap_or_default();
    json!({ "servers": servers, "metadata": { "nextCursor": pages.next().map(|_| format!("a/b&c+{}", number + 1)) } })
}

pub(crate) fn published(name: &str, description: &str) -> Value {
    json!({ "name": name, "description": description, "version": "1.0.0" })
}

pub(crate) fn with(mut server: Value, key: &str, value: Value) -> Value {
    server[key] = value;
    server
}
