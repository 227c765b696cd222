//! The server's side of the protocol, behind a wire that answers as it is sent to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::{self, BoxFuture};
use rmcp::model::{ClientJsonRpcMessage, ErrorData};
use serde_json::{Value, json};

use super::ReceivedCall;
use super::stub::Answer;
use super::validate::Check;
use crate::background::{self, lock};
use crate::server::Target;
use crate::wire::{Channel, Exchange, Request, Wire};
use crate::{Era, Error, Manifest, Server};

pub(super) struct MockServer {
    name: &'static str,
    pub(super) manifest: Manifest,
    pub(super) stubs: Mutex<HashMap<String, Arc<Mutex<Answer>>>>,
    pub(super) calls: Mutex<Vec<ReceivedCall>>,
    /// Made on a tool's first call, since a test uses few of them.
    checks: Mutex<HashMap<String, Check>>,
}

impl MockServer {
    pub(super) fn new(name: &'static str, manifest: Manifest) -> Self {
        Self {
            name,
            manifest,
            stubs: Mutex::default(),
            calls: Mutex::default(),
            checks: Mutex::default(),
        }
    }

    pub(super) fn describe(self: &Arc<Self>) -> Server {
        let server = Arc::clone(self);
        let open = move |exchange: Arc<Exchange>| {
            let wire = Arc::new(MockWire {
                server: Arc::clone(&server),
                exchange: Arc::clone(&exchange),
            });
            let shut_down = background::spawn_shared(async {});
            let channel = Channel {
                last_words: None,
                wire,
                exchange,
                shut_down,
            };
            future::ok(channel).boxed()
        };
        let server = Server::at(Target::Custom(Arc::new(open)));
        server.name(self.name).era(Era::Legacy)
    }

    fn result(&self, method: &str, params: &Value) -> Result<Value, ErrorData> {
        match method {
            "initialize" => {
                let identity = self.manifest.server.clone().unwrap_or_default();
                Ok(json!({
                    "protocolVersion": params["protocolVersion"],
                    "capabilities": { "tools": {} },
                    "serverInfo": identity,
                    "instructions": self.manifest.instructions,
                }))
            }
            "tools/list" => Ok(json!({ "tools": self.manifest.tools() })),
            "tools/call" => self.call(params),
            _ => Ok(json!({})),
        }
    }

    fn call(&self, params: &Value) -> Result<Value, ErrorData> {
        let name = params["name"].as_str().unwrap_or_default();
        let arguments = &params["arguments"];
        lock(&self.calls).push(ReceivedCall {
            tool: name.into(),
            arguments: arguments.clone(),
            meta: params["_meta"].clone(),
        });
        let refuse = |message: String| ErrorData::invalid_params(message, None);
        let tool = self.manifest.tool(name);
        let tool = tool.ok_or_else(|| refuse(format!("the manifest has no tool {name:?}")))?;
        let faults = lock(&self.checks)
            .entry(name.into())
            .or_insert_with(|| Check::new(tool))
            .faults(arguments);
        if !faults.is_empty() {
            let faults = faults.join("; ");
            return Err(refuse(format!("the arguments break the schema: {faults}")));
        }
        let stub = lock(&self.stubs).get(name).cloned();
        let stub = stub.ok_or_else(|| {
            refuse(format!(
                "the mock has no stub for {name:?}; give it one with `Mock::on`"
            ))
        })?;
        let result = lock(&stub)(arguments);
        result.map_err(|error| {
            ErrorData::internal_error(format!("the stub's output is not JSON: {error}"), None)
        })
    }
}

struct MockWire {
    server: Arc<MockServer>,
    exchange: Arc<Exchange>,
}

impl MockWire {
    fn answer(&self, message: serde_json::Result<Value>) {
        let message = message.expect("our own messages are JSON");
        let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) else {
            return;
        };
        let reply = match self.server.result(method, &message["params"]) {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
        };
        self.exchange.receive(reply.to_string().into_bytes());
    }
}

impl Wire for MockWire {
    fn send_request(&self, request: &Request<'_>, _is_alone: bool) {
        let params = serde_json::to_value(request.params);
        let message =
            |params| json!({ "id": request.id, "method": request.method, "params": params });
        self.answer(params.map(|params: Value| message(params)));
    }

    fn send_message(&self, message: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Error>> {
        self.answer(serde_json::to_value(message));
        future::ok(()).boxed()
    }
}
