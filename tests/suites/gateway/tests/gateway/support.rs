use std::path::Path;
use std::process::Command;

use axum::body::Bytes;
use axum::http::{self, HeaderMap};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use mcp_bindgen::{Connection, Era, Server, Value, json};
use mcp_bindgen_bridge::{Gateway, Mount, Registry, Tool};
use test_servers::{Act, Spec, TestServer};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub(crate) const ERAS: [Era; 2] = [Era::Modern, Era::Legacy];
pub(crate) const TOKEN: &str = "gateway-token-1234";

pub(crate) fn child(spec: Spec) -> TestServer {
    TestServer::stdio(env!("CARGO_BIN_EXE_gateway-test-server"), spec)
}

pub(crate) fn stdio(server: &TestServer) -> Server {
    Server::stdio(server.command()).args(server.args())
}

pub(crate) fn named(name: &str, server: &TestServer) -> Mount {
    Mount::new(Server::http(server.url())).name(name)
}

/// A registry with this server as `up`.
pub(crate) async fn over(server: &TestServer) -> Registry {
    let registry = Registry::new();
    registry.mount(named("up", server)).await.unwrap();
    registry
}

pub(crate) const UPSTREAM_ERAS: [test_servers::Era; 2] =
    [test_servers::Era::Modern, test_servers::Era::Legacy];

/// A server that announces these capabilities beside its tools.
pub(crate) fn capable(era: test_servers::Era, mut capabilities: Value) -> Spec {
    capabilities["tools"] = json!({ "listChanged": true });
    let mut hello = json!({ "capabilities": capabilities });
    let method = if era == test_servers::Era::Legacy {
        hello["protocolVersion"] = "2025-11-25".into();
        hello["serverInfo"] = json!({ "name": "capable", "version": "1" });
        "initialize"
    } else {
        hello["supportedVersions"] = json!(["2026-07-28"]);
        "server/discover"
    };
    Spec::new().era(era).on(method, [Act::result(hello)])
}

/// A registry of these servers, mounted as `serve` mounts them.
pub(crate) async fn relaying(servers: impl IntoIterator<Item = (&str, Server)>) -> Registry {
    let registry = Registry::new();
    for (name, server) in servers {
        registry
            .mount(Mount::new(server).name(name).relay())
            .await
            .unwrap();
    }
    registry
}

pub(crate) fn http(server: &TestServer) -> Server {
    Server::http(server.url())
}

pub(crate) fn logs(level: &str, text: &str) -> Act {
    let params = json!({ "level": level, "data": text });
    let message = json!({ "jsonrpc": "2.0", "method": "notifications/message", "params": params });
    Act::Send(message.to_string())
}

pub(crate) fn modern_meta(capabilities: Value) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    })
}

pub(crate) fn listed(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object" } })
}

/// A local tool that answers with its own name.
pub(crate) fn constant(name: &'static str) -> Tool {
    Tool::local(name, move |_: Value, _| async move { Ok(name) })
}

pub(crate) fn addresses(registry: &Registry) -> Vec<String> {
    registry
        .tools()
        .iter()
        .map(|tool| tool.address().to_owned())
        .collect()
}

pub(crate) async fn names(client: &Connection) -> Vec<String> {
    client
        .tools()
        .await
        .unwrap()
        .iter()
        .map(|tool| tool.name().to_owned())
        .collect()
}

pub(crate) fn is_running(pid: u32) -> bool {
    let output = Command::new("ps")
        .args(["-o", "stat=", "-p", &pid.to_string()])
        .output()
        .unwrap();
    output
        .stdout
        .trim_ascii()
        .first()
        .is_some_and(|&state| state != b'Z')
}

/// A gateway on a loopback port, until this is dropped.
pub(crate) struct Served {
    pub(crate) url: String,
    pub(crate) stop: oneshot::Sender<()>,
    pub(crate) task: JoinHandle<()>,
}

pub(crate) async fn serve(gateway: Gateway) -> Served {
    let listener = gateway.bind(([127, 0, 0, 1], 0).into()).await.unwrap();
    let (stop, stopped) = oneshot::channel();
    Served {
        url: listener.url(),
        stop,
        task: tokio::spawn(listener.serve(async { _ = stopped.await })),
    }
}

impl Served {
    pub(crate) fn client(&self, era: Era) -> Connection {
        Connection::new(Server::http(&self.url).era(era).bearer(TOKEN))
    }

    pub(crate) fn server(&self, era: Era, token: &str) -> Server {
        Server::http(&self.url).era(era).bearer(token)
    }

    /// A modern request, with the headers that must go with it.
    pub(crate) async fn ask_modern(
        &self,
        method: &str,
        mut params: Value,
        capabilities: Value,
    ) -> Answer {
        params["_meta"] = modern_meta(capabilities);
        let mut headers = vec![
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", method),
        ];
        let name = ["name", "uri", "taskId"]
            .into_iter()
            .find_map(|key| params[key].as_str());
        headers.extend(name.map(|name| ("mcp-name", name)));
        post(&self.url, &headers, request(method, params.clone())).await
    }

    /// The whole response to a legacy request, with no handshake before it.
    pub(crate) async fn ask(&self, method: &str, params: Value) -> Value {
        post(&self.url, &[], request(method, params)).await.json()
    }
}

pub(crate) fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

impl Answer {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }
}

pub(crate) async fn post(url: &str, headers: &[(&str, &str)], body: impl ToString) -> Answer {
    send("POST", url, headers, body.to_string()).await
}

/// One request on a socket of its own. `headers` replace the usual ones.
pub(crate) async fn send(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: String,
) -> Answer {
    let uri: http::Uri = url.parse().unwrap();
    let host = uri.authority().unwrap().as_str();
    let socket = TokioIo::new(TcpStream::connect(host).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let usual = [
        ("host", host),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    let usual = usual
        .into_iter()
        .filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
    let mut request = http::Request::builder().method(method).uri(uri.path());
    for (name, value) in usual.chain(headers.iter().copied()) {
        request = request.header(name, value);
    }
    let response = sender
        .send_request(request.body(Full::new(Bytes::from(body))).unwrap())
        .await;
    let (head, body) = response.unwrap().into_parts();
    let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
    Answer {
        status: head.status.as_u16(),
        headers: head.headers,
        body,
    }
}

/// `cargo mcp-bindgen`, to run in `folder`.
pub(crate) fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gateway-command"));
    command
        .current_dir(folder)
        .args(arguments)
        .env("MCP_BINDGEN_OAUTH_STORE", folder.join("logins"));
    for variable in [
        "CARGO_MANIFEST_DIR",
        "MCP_BINDGEN_CONFIG",
        "MCP_BINDGEN_GATEWAY_TOKEN",
    ] {
        command.env_remove(variable);
    }
    command
}

pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn run(folder: &Path, arguments: &[&str]) -> Ran {
    let output = command(folder, arguments).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn refused(self, cause: &str) {
        assert_eq!(self.status, 2, "{}", self.stderr);
        assert_has(&self.stderr, cause);
    }
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
