//! What a correct server does with each message, whatever carries it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::folder::{Folder, Signal};
use crate::{Act, Era, Event, Request, Spec, tools};

pub(crate) const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";

/// Something for a transport to do.
#[derive(Debug)]
pub(crate) enum Out {
    /// A notification, or a request of the server's.
    Message(String),
    /// The answer, after which nothing follows.
    Answer(String),
    /// Bytes that end no message.
    Fragment(Vec<u8>),
    Status(u16, Vec<(String, String)>, String),
    Disconnect,
}

pub(crate) type Outlet = mpsc::UnboundedSender<Out>;

/// How a request ends.
#[derive(Debug)]
pub(crate) enum Outcome {
    Result(String),
    Error(Value),
    Other(Out),
    Nothing,
}

impl Outcome {
    pub(crate) fn error(code: i64, message: &str) -> Self {
        Self::Error(json!({"code": code, "message": message}))
    }
}

/// The state of one run of a server.
#[derive(Debug)]
pub(crate) struct Core {
    pub(crate) spec: Spec,
    pub(crate) folder: Folder,
    pub(crate) owns_process: bool,
    pub(crate) stubborn: AtomicBool,
    /// Tasks as `tasks/get` shows them.
    pub(crate) tasks: Mutex<HashMap<String, Value>>,
    /// Whoever waits for a cancellation or for a client's response.
    waiting: Mutex<HashMap<String, oneshot::Sender<Value>>>,
    script_positions: Mutex<HashMap<String, usize>>,
    serial: AtomicU64,
}

impl Core {
    pub(crate) fn start(folder: Folder, owns_process: bool) -> Arc<Self> {
        let mut positions = HashMap::new();
        let events = folder.events();
        for event in &events {
            if let Event::Scripted(name) = event {
                *positions.entry(name.clone()).or_default() += 1;
            }
        }
        folder.record(Event::Started(std::process::id()));
        Arc::new(Self {
            spec: folder.spec(),
            folder,
            owns_process,
            stubborn: AtomicBool::new(false),
            tasks: Mutex::default(),
            waiting: Mutex::default(),
            script_positions: Mutex::new(positions),
            // So that no id of an earlier run is given out again.
            serial: AtomicU64::new((events.len() as u64) << 32),
        })
    }

    pub(crate) fn new_id(&self) -> String {
        format!("id-{}", self.serial.fetch_add(1, Ordering::Relaxed))
    }

    pub(crate) fn expect(&self, key: String) -> oneshot::Receiver<Value> {
        let (sender, receiver) = oneshot::channel();
        self.waiting.lock().unwrap().insert(key, sender);
        receiver
    }

    fn fulfil(&self, key: &str, value: &Value) {
        if let Some(waiter) = self.waiting.lock().unwrap().remove(key) {
            _ = waiter.send(value.clone());
        }
    }

    /// The next act of a script, or its current one again.
    pub(crate) fn act(&self, name: &str, advance: bool) -> Act {
        let Some(script) = self.spec.scripts.get(name) else {
            return Act::Normal;
        };
        let mut positions = self.script_positions.lock().unwrap();
        let position = positions.entry(name.to_owned()).or_default();
        if advance {
            *position += 1;
            self.folder.record(Event::Scripted(name.to_owned()));
        }
        script[(*position).clamp(1, script.len()) - 1].clone()
    }

    /// Takes a message of the client known as `session`. Whatever it causes goes to `out`.
    pub(crate) fn receive(self: &Arc<Self>, request: Request, session: &str, out: Outlet) {
        let id = request.message["id"].clone();
        let running = |id: &Value| format!("request {session} {id}");
        match request.method() {
            "" => self.fulfil(&format!("response {id}"), &request.message),
            "notifications/cancelled" => {
                self.fulfil(&running(&request.params()["requestId"]), &Value::Null);
            }
            _ if id.is_null() => {}
            _ => {
                let key = running(&id);
                let cancelled = self.expect(key.clone());
                let exchange = Exchange {
                    core: self.clone(),
                    request,
                    out,
                    task: None,
                };
                tokio::spawn(async move {
                    exchange.run(cancelled).await;
                    exchange.core.waiting.lock().unwrap().remove(&key);
                });
            }
        }
    }

    /// Passes on each announcement of a new tool list, until the client goes away.
    pub(crate) async fn announce_to(&self, out: &Outlet, params: Value) {
        let announce = async {
            let first = self.folder.times_raised(Signal::Announce);
            self.folder.record(Event::Listening);
            for seen in first.. {
                self.folder.raised_more_than(Signal::Announce, seen).await;
                _ = out.send(notification("notifications/tools/list_changed", &params));
            }
        };
        tokio::select! { () = announce => {}, () = out.closed() => {} }
    }
}

pub(crate) fn notification(method: &str, params: &Value) -> Out {
    Out::Message(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string())
}

/// One request on its way to an answer.
#[derive(Debug, Clone)]
pub(crate) struct Exchange {
    pub(crate) core: Arc<Core>,
    pub(crate) request: Request,
    pub(crate) out: Outlet,
    /// The task that it has become.
    pub(crate) task: Option<String>,
}

impl Exchange {
    async fn run(&self, cancelled: oneshot::Receiver<Value>) {
        let (request, id) = (&self.request, &self.request.message["id"]);
        let outcome = tokio::select! {
            biased;
            outcome = self.decide() => outcome,
            Ok(_) = cancelled => return self.record_cancellation(),
            // Only a modern client cancels by hanging up.
            () = self.out.closed(), if request.is_modern() => return self.record_cancellation(),
        };
        _ = self.out.send(match outcome {
            Outcome::Result(result) => Out::Answer(format!(
                r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#
            )),
            Outcome::Error(error) => {
                Out::Answer(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string())
            }
            Outcome::Other(out) => out,
            Outcome::Nothing => return,
        });
    }

    pub(crate) fn record_cancellation(&self) {
        if let Some(tool) = self.request.tool() {
            self.core.folder.record(Event::Cancelled(tool.to_owned()));
        }
    }

    async fn decide(&self) -> Outcome {
        let (core, request) = (&self.core, &self.request);
        if let Some(refusal) = self.refusal() {
            return refusal;
        }
        let first_round = request.params().get("requestState").is_none();
        let act = core.act(request.tool().unwrap_or(request.method()), first_round);
        if let Some(tool) = request.tool()
            && first_round
            && !matches!(act, Act::Status { .. })
        {
            core.folder.record(Event::Ran(tool.to_owned()));
        }
        self.perform_to_the_end(&act).await
    }

    fn refusal(&self) -> Option<Outcome> {
        let (core, request) = (&self.core, &self.request);
        let mut tool = None;
        if let Some(name) = request.tool() {
            let mut tools = core.folder.tools(&core.spec).into_iter();
            tool = tools.find(|tool| tool["name"] == name);
            if tool.is_none() {
                return Some(Outcome::error(-32602, &format!("Unknown tool: {name}")));
            }
        }
        if core.spec.era == Era::Modern && !request.is_modern() {
            return Some(Outcome::error(-32601, "Only 2026-07-28 is spoken here"));
        }
        if core.spec.era == Era::Legacy || !request.is_modern() || request.headers.is_empty() {
            return None;
        }
        let header = tools::mismatched_header(request, tool.as_ref())?;
        let error = json!({"code": -32020, "message": format!("Header mismatch: {header}")});
        let body = json!({"jsonrpc": "2.0", "id": request.message["id"], "error": error});
        Some(Outcome::Other(Out::Status(400, vec![], body.to_string())))
    }

    pub(crate) async fn answer_normally(&self) -> Outcome {
        let (core, spec, params) = (&self.core, &self.core.spec, self.request.params());
        let identity = json!({"name": spec.name, "version": spec.version});
        let capabilities = json!({"tools": {"listChanged": true}});
        let task = params["taskId"].as_str().unwrap_or_default();
        let mut result = match self.request.method() {
            "initialize" => json!({
                "protocolVersion": LEGACY,
                "capabilities": capabilities,
                "serverInfo": identity,
            }),
            "server/discover" if spec.era != Era::Legacy => json!({
                "supportedVersions": [MODERN],
                "capabilities": {
                    "tools": capabilities["tools"],
                    "extensions": {"io.modelcontextprotocol/tasks": {}},
                },
                "_meta": {"io.modelcontextprotocol/serverInfo": identity},
            }),
            "ping" => json!({}),
            "tools/list" => tools::page(spec, &core.folder.tools(spec), params["cursor"].as_str()),
            "tools/call" => return self.structured(self.request.arguments()),
            "subscriptions/listen" if spec.era != Era::Legacy => return self.listen().await,
            "tasks/get" => match core.tasks.lock().unwrap().get(task) {
                Some(task) => task.clone(),
                None => return Outcome::error(-32602, "Unknown task"),
            },
            "tasks/update" | "tasks/cancel" => {
                core.fulfil(&format!("{} {task}", self.request.method()), params);
                json!({})
            }
            _ => return Outcome::error(-32601, "Method not found"),
        };
        if let ("initialize" | "server/discover", Some(text)) =
            (self.request.method(), &spec.instructions)
        {
            result["instructions"] = json!(text);
        }
        if self.request.is_modern()
            && ["server/discover", "tools/list"].contains(&self.request.method())
        {
            // Long enough that a client which wrongly trusts its cache is caught.
            result["ttlMs"] = json!(3_600_000);
            result["cacheScope"] = json!("private");
        }
        self.complete(result)
    }

    async fn listen(&self) -> Outcome {
        let meta = json!({"io.modelcontextprotocol/subscriptionId": self.request.message["id"]});
        let accepted = json!({"_meta": meta, "notifications": {"toolsListChanged": true}});
        let method = "notifications/subscriptions/acknowledged";
        _ = self.out.send(notification(method, &accepted));
        self.core
            .announce_to(&self.out, json!({"_meta": meta}))
            .await;
        Outcome::Nothing
    }

    pub(crate) fn structured(&self, content: &Value) -> Outcome {
        let block = json!({"type": "text", "text": content.to_string()});
        self.complete(json!({"content": [block], "structuredContent": content}))
    }

    fn complete(&self, mut result: Value) -> Outcome {
        if self.request.is_modern() {
            result["resultType"] = json!("complete");
        }
        Outcome::Result(result.to_string())
    }
}
