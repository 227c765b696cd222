use std::fmt::Debug;
use std::ops::{Deref, DerefMut};
use std::panic::AssertUnwindSafe;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use mcp_bindgen::{Call, Connection, Error, ErrorKind, Reply, Server, Value, json};
use test_servers::{Era, Spec, TestServer, eventually};

pub(crate) const SERVER: &str = env!("CARGO_BIN_EXE_faulty-server");
pub(crate) const MANIFEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/mcp/faulty.json");

/// A call that takes this long has hung, however busy the machine is.
pub(crate) const PATIENCE: Duration = Duration::from_secs(40);

/// A deadline that is meant to pass, but not before the request has reached an open server.
pub(crate) const SHORT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wire {
    Stdio,
    Json,
    Events,
    OlderSse,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Setup(pub(crate) Wire, pub(crate) Era);

pub(crate) const ALL: &[Setup] = &[
    Setup(Wire::Stdio, Era::Modern),
    Setup(Wire::Stdio, Era::Legacy),
    Setup(Wire::Json, Era::Modern),
    Setup(Wire::Json, Era::Legacy),
    Setup(Wire::Events, Era::Modern),
    Setup(Wire::Events, Era::Legacy),
    Setup(Wire::OlderSse, Era::Legacy),
];
pub(crate) const STDIO: &[Setup] = ALL.split_at(2).0;
pub(crate) const HTTP: &[Setup] = ALL.split_at(2).1;
pub(crate) const STREAMABLE: &[Setup] = HTTP.split_at(4).0;
pub(crate) const MODERN: &[Setup] = &[ALL[0], ALL[2], ALL[4]];
pub(crate) const MODERN_HTTP: &[Setup] = MODERN.split_at(1).1;
pub(crate) const LEGACY: &[Setup] = &[ALL[1], ALL[3], ALL[5], ALL[6]];
pub(crate) const LEGACY_HTTP: &[Setup] = &[ALL[3], ALL[5], ALL[6]];

/// Runs a test on every case at once, and says which ones failed.
pub(crate) async fn each<T: Debug + Clone>(cases: &[T], test: impl AsyncFn(T)) {
    let runs = cases.iter().map(async |case| {
        let run = AssertUnwindSafe(tokio::time::timeout(PATIENCE * 2, test(case.clone())));
        match run.catch_unwind().await {
            Ok(Ok(())) => None,
            Ok(Err(_)) => Some(format!("{case:?}: hung")),
            Err(panic) => Some(format!(
                "{case:?}: {}",
                panic.downcast_ref().unwrap_or(&String::new())
            )),
        }
    });
    let failures: Vec<String> = join_all(runs).await.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Every pairing of two lists.
pub(crate) fn pairs<A: Clone, B: Clone>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    let with = |a: &A| Vec::from_iter(right.iter().map(|b| (a.clone(), b.clone())));
    left.iter().flat_map(with).collect()
}

/// A server with the tools of the `faulty` bindings.
pub(crate) fn spec() -> Spec {
    Spec::new().tools(tools())
}

pub(crate) fn tools() -> Vec<Value> {
    let manifest: Value = serde_json::from_str(include_str!("../../mcp/faulty.json")).unwrap();
    manifest["tools"].as_array().unwrap().clone()
}

/// A test server, and the way to it.
pub(crate) struct Rig(TestServer, Wire);

impl Setup {
    pub(crate) fn start(self, spec: Spec) -> Rig {
        match self {
            Self(Wire::Stdio, era) => Rig(TestServer::stdio(SERVER, spec.era(era)), Wire::Stdio),
            Self(wire, era) => Rig(TestServer::http(spec.era(era)), wire),
        }
    }

    /// The same, but never in the test's own process.
    pub(crate) fn start_apart(self, spec: Spec) -> Rig {
        match self {
            Self(Wire::Stdio, _) => self.start(spec),
            Self(wire, era) => Rig(TestServer::http_child(SERVER, spec.era(era)), wire),
        }
    }
}

impl Rig {
    pub(crate) fn server(&self) -> Server {
        let server = match self.1 {
            Wire::Stdio => Server::stdio(self.command()).args(self.args()),
            Wire::Json => Server::http(self.url()),
            Wire::Events => Server::http(self.stream_url()),
            Wire::OlderSse => Server::sse(self.sse_url()),
        };
        server.name("faulty").timeout(PATIENCE)
    }

    pub(crate) fn connection(&self) -> Connection {
        Connection::new(self.server())
    }

    /// A connection that has already made a call.
    pub(crate) async fn connected(&self) -> Connection {
        let connection = self.connection();
        works(&connection).await;
        connection
    }

    pub(crate) fn client(&self) -> crate::faulty::Client {
        crate::faulty::Client::new(self.server())
    }

    pub(crate) async fn has_run(&self, tool: &str, times: usize) {
        eventually("the tool to run", || self.runs(tool) >= times).await;
    }

    pub(crate) async fn has_cancelled(&self, tool: &str) {
        eventually("a cancellation", || self.cancellations(tool) == 1).await;
    }
}

impl Deref for Rig {
    type Target = TestServer;

    fn deref(&self) -> &TestServer {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut TestServer {
        &mut self.0
    }
}

pub(crate) fn write(connection: &Connection) -> Call<Reply> {
    connection.call("write", json!({}))
}

/// Makes a call that nothing would repeat, and checks its result.
pub(crate) async fn works(connection: &Connection) {
    let arguments = json!({"still": "works"});
    let reply = connection.call("put", &arguments).await.unwrap();
    assert_eq!(reply.structured(), Some(&arguments));
}

/// Checks that this is an error of this kind, which mentions each of these words.
#[track_caller]
pub(crate) fn fails<T: Debug>(result: Result<T, Error>, kind: ErrorKind, words: &[&str]) -> Error {
    let error = result.expect_err("this should have failed");
    assert_eq!(error.kind(), kind, "{error}");
    let text = error.to_string().to_lowercase();
    for word in words {
        assert!(
            text.contains(&word.to_lowercase()),
            "no {word:?} in: {error}"
        );
    }
    error
}

const OWN_PROCESS: &str = "RUNTIME_TEST_IN_OWN_PROCESS";

/// Whether this is the process that [`rerun`] started.
pub(crate) fn in_own_process() -> bool {
    std::env::var_os(OWN_PROCESS).is_some()
}

/// Runs a test again in a process of its own, for what is global: the environment, the peak of
/// memory, logging and `shutdown`. Gives what it wrote to stdout and stderr.
pub(crate) fn rerun(test: impl Sized, variables: &[(&str, &str)]) -> String {
    let (_crate, name) = std::any::type_name_of_val(&test).split_once("::").unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", name, "--nocapture"])
        .env(OWN_PROCESS, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && text.contains(" 1 passed"),
        "{text}"
    );
    text
}

/// Prints every crate's logs and spans, at every level.
pub(crate) fn log_everything() {
    let spans = tracing_subscriber::fmt::format::FmtSpan::CLOSE;
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    subscriber.with_span_events(spans).init();
}

/// The state of a process as `ps` shows it, or `None` once it has been reaped.
pub(crate) fn process_state(pid: u32) -> Option<char> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.chars().next()
}

/// Waits until no process of this server runs. Whoever adopts an orphan may be slow to reap it.
pub(crate) async fn all_ended(server: &TestServer) {
    let ended = |pid: &u32| matches!(process_state(*pid), None | Some('Z'));
    eventually("the server's processes to end", || {
        server.pids().iter().all(ended)
    })
    .await;
}

/// The most memory that this process has held.
#[cfg(target_os = "linux")]
pub(crate) fn peak_megabytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let (_, rest) = status.split_once("VmHWM:").unwrap();
    let kilobytes = rest.split_whitespace().next().unwrap();
    kilobytes.parse::<usize>().unwrap() / 1000
}

/// A list that a handler adds to, and a test reads.
#[derive(Clone)]
pub(crate) struct Heard<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Heard<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    pub(crate) fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub(crate) fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

/// A legacy server in the shell, which runs `on_call` with `$id` set for each call of a tool.
#[cfg(unix)]
pub(crate) fn shell_server(on_call: &str) -> Server {
    let server = Server::stdio("sh").args(["-c", &shell_script(on_call)]);
    server.era(mcp_bindgen::Era::Legacy).timeout(PATIENCE)
}

#[cfg(unix)]
pub(crate) fn shell_script(on_call: &str) -> String {
    format!(
        r#"while read -r line; do
            id=${{line#*\"id\":}}; id=${{id%%,*}}
            answer() {{ echo "{{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$1}}"; }}
            case $line in
                *'"initialize"'*) answer '{{"protocolVersion":"2025-11-25"}}' ;;
                *'"ping"'*) sleep 0.2; answer '{{}}' ;;
                *'"tools/call"'*) {on_call} ;;
            esac
        done"#
    )
}
