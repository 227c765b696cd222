use std::fmt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use axum::Router;
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpSocket;
use tokio::sync::oneshot;

use crate::folder::{Folder, Signal};
use crate::protocol::Core;
use crate::{Event, Request, Spec, http, process};

pub(crate) const POLL: Duration = Duration::from_millis(10);

/// Generous, since it only matters when a test is about to fail.
const PATIENCE: Duration = Duration::from_secs(45);

/// Waits until `condition` holds, and panics with `what` if it never does.
pub async fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(POLL).await;
    }
}

pub(crate) fn wait<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(POLL);
    }
}

type Wrap = Arc<dyn Fn(Router) -> Router + Send + Sync>;

enum Host {
    Program(String),
    Thread(Wrap),
}

enum Running {
    Child(Child),
    Thread(oneshot::Sender<()>, JoinHandle<()>),
}

/// A test's handle on a server. Dropping it stops an HTTP server.
pub struct TestServer {
    folder: Folder,
    host: Host,
    /// Keeps the port ours while the server is stopped.
    port: Option<TcpSocket>,
    running: Option<Running>,
    _files: TempDir,
}

impl TestServer {
    /// Prepares a server for the client to start, as [`command`](Self::command) with
    /// [`args`](Self::args). `program` is a binary that calls [`main`](crate::main).
    pub fn stdio(program: &str, spec: Spec) -> Self {
        Self::prepare(Host::Program(program.to_owned()), &spec)
    }

    /// Starts an HTTP server on loopback, on a thread of its own. It needs no runtime.
    pub fn http(spec: Spec) -> Self {
        Self::http_with(spec, |router| router)
    }

    /// The same, with the test's own layers or routes around the server's.
    pub fn http_with(spec: Spec, wrap: impl Fn(Router) -> Router + Send + Sync + 'static) -> Self {
        Self::prepare(Host::Thread(Arc::new(wrap)), &spec).on_a_free_port()
    }

    /// Starts an HTTP server on loopback, as a child process.
    pub fn http_child(program: &str, spec: Spec) -> Self {
        Self::stdio(program, spec).on_a_free_port()
    }

    fn prepare(host: Host, spec: &Spec) -> Self {
        let files = TempDir::new().expect("a temporary folder");
        Self {
            folder: Folder::create(files.path(), spec),
            host,
            port: None,
            running: None,
            _files: files,
        }
    }

    fn on_a_free_port(mut self) -> Self {
        self.port = Some(http::bind(0).expect("a free port"));
        self.restart();
        self
    }

    /// The program of a stdio server.
    pub fn command(&self) -> &str {
        match &self.host {
            Host::Program(program) => program,
            Host::Thread(_) => panic!("this server runs on a thread"),
        }
    }

    /// The arguments of a stdio server.
    pub fn args(&self) -> [String; 2] {
        ["stdio".to_owned(), self.folder().display().to_string()]
    }

    /// A temporary folder that lasts as long as this handle.
    pub fn folder(&self) -> &Path {
        &self.folder.0
    }

    /// The port of an HTTP server.
    pub fn port(&self) -> u16 {
        let socket = self.port.as_ref().expect("an HTTP server");
        socket.local_addr().expect("a bound socket").port()
    }

    /// Where streamable HTTP is served with JSON replies, unless more than the answer is sent.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port())
    }

    /// Where streamable HTTP is served with every reply as an event stream.
    pub fn stream_url(&self) -> String {
        format!("http://127.0.0.1:{}/stream", self.port())
    }

    /// Where the older HTTP+SSE transport is served.
    pub fn sse_url(&self) -> String {
        format!("http://127.0.0.1:{}/sse", self.port())
    }

    /// Stops an HTTP server abruptly: its sockets close, and new connections are refused.
    pub fn stop(&mut self) {
        match self.running.take() {
            Some(Running::Child(mut child)) => _ = child.kill().and_then(|()| child.wait()),
            Some(Running::Thread(stop, thread)) => {
                drop(stop);
                _ = thread.join();
            }
            None => {}
        }
    }

    /// Starts an HTTP server again on the same port, with its sessions forgotten.
    pub fn restart(&mut self) {
        self.stop();
        let (port, folder, starts) = (self.port(), self.folder.clone(), self.starts());
        self.running = Some(match &self.host {
            Host::Program(program) => {
                let mut command = Command::new(program);
                command.arg("http").arg(&folder.0).arg(port.to_string());
                Running::Child(
                    command
                        .stdin(Stdio::piped())
                        .spawn()
                        .expect("the server's binary"),
                )
            }
            Host::Thread(wrap) => {
                let (wrap, (stop, stopped)) = (wrap.clone(), oneshot::channel());
                let serve = async move {
                    let listener = http::listen(port);
                    let serve = http::serve(Core::start(folder, false), listener, &*wrap);
                    tokio::select! { () = serve => {}, _ = stopped => {} }
                };
                Running::Thread(
                    stop,
                    std::thread::spawn(|| process::runtime().block_on(serve)),
                )
            }
        });
        wait("the server to listen", || {
            (self.starts() > starts).then_some(())
        });
    }

    /// Replaces the tool list, and tells nobody.
    pub fn set_tools(&self, tools: impl IntoIterator<Item = Value>) {
        self.folder.set_tools(&Vec::from_iter(tools));
    }

    /// Tells the clients that are [`Event::Listening`] by now that the tool list has changed.
    pub fn announce(&self) {
        self.folder.raise(Signal::Announce);
    }

    /// Ends every [`Act::Hold`](crate::Act::Hold), now and later.
    pub fn release(&self) {
        self.folder.raise(Signal::Release);
    }

    /// Everything that has happened, in order, over all of the server's starts.
    pub fn events(&self) -> Vec<Event> {
        self.folder.events()
    }

    /// How often this has happened.
    pub fn count(&self, event: &Event) -> usize {
        self.events().iter().filter(|other| *other == event).count()
    }

    /// The messages with this method that have arrived.
    pub fn received(&self, method: &str) -> Vec<Request> {
        let requests = self.events().into_iter().filter_map(|event| match event {
            Event::Received(request) if request.method() == method => Some(request),
            _ => None,
        });
        requests.collect()
    }

    /// The calls to this tool that have arrived, refused ones too.
    pub fn calls(&self, tool: &str) -> Vec<Request> {
        let mut calls = self.received("tools/call");
        calls.retain(|call| call.tool() == Some(tool));
        calls
    }

    /// How often this tool began to run.
    pub fn runs(&self, tool: &str) -> usize {
        self.count(&Event::Ran(tool.to_owned()))
    }

    /// How many runs of this tool were cancelled.
    pub fn cancellations(&self, tool: &str) -> usize {
        self.count(&Event::Cancelled(tool.to_owned()))
    }

    /// How often the server has started.
    pub fn starts(&self) -> usize {
        let is_start = |event: &&Event| matches!(event, Event::Started(_));
        self.events().iter().filter(is_start).count()
    }

    /// Every process that has been the server, or was started by it.
    pub fn pids(&self) -> Vec<u32> {
        let pids = self.events().into_iter().filter_map(|event| match event {
            Event::Started(pid) | Event::Grandchild(pid) => Some(pid),
            _ => None,
        });
        pids.collect()
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.stop();
    }
}

impl fmt::Debug for TestServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("TestServer")
            .field(&self.folder())
            .finish()
    }
}
