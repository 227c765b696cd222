//! Chooses each answer: from a stub, or else the recording, or else the manifest.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::outcome::Outcome;
use super::replay::Replay;
use crate::Manifest;
use crate::background::lock;
use crate::protocol::{List, RpcError, code};
use crate::request::CALL_TOOL;
use crate::validate::SchemaCheck;

/// Makes the outcome of a call from its arguments.
pub(super) type Answer = Arc<Mutex<dyn FnMut(&Value) -> Outcome + Send>>;

/// The stubs of one tool.
#[derive(Default)]
pub(super) struct ToolStubs {
    /// In the order given, each with the number of calls that it has left.
    pub(super) limited: VecDeque<(Answer, usize)>,
    pub(super) unlimited: Option<Answer>,
}

impl ToolStubs {
    /// The answer to the next call.
    pub(super) fn take(&mut self) -> Option<Answer> {
        while let Some((answer, left)) = self.limited.front_mut() {
            if *left > 0 {
                *left -= 1;
                return Some(Arc::clone(answer));
            }
            self.limited.pop_front();
        }
        self.unlimited.clone()
    }
}

/// A call that a [`Mock`](crate::mock::Mock) received.
#[derive(Debug, Clone, PartialEq)]
pub struct ReceivedCall {
    tool: String,
    arguments: Value,
    meta: Value,
}

impl ReceivedCall {
    /// The server's name for the tool.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The arguments, as they were on the wire.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// The request's `_meta`, or null.
    pub fn meta(&self) -> &Value {
        &self.meta
    }
}

pub(super) struct MockServer {
    pub(super) name: &'static str,
    pub(super) manifest: Manifest,
    pub(super) stubs: Mutex<HashMap<String, ToolStubs>>,
    pub(super) calls: Mutex<Vec<ReceivedCall>>,
    replay: Option<Mutex<Replay>>,
    /// Made on a tool's first call, since a test uses few of them.
    checks: Mutex<HashMap<String, SchemaCheck>>,
}

impl MockServer {
    pub(super) fn new(name: &'static str, manifest: Manifest, replay: Option<Replay>) -> Self {
        Self {
            name,
            manifest,
            stubs: Mutex::default(),
            calls: Mutex::default(),
            replay: replay.map(Mutex::new),
            checks: Mutex::default(),
        }
    }

    pub(super) fn answer(&self, method: &str, params: &Value) -> Outcome {
        match method {
            "initialize" => Outcome::from(json!({
                "protocolVersion": params["protocolVersion"],
                "capabilities": { "tools": {}, "prompts": {}, "resources": {} },
                "serverInfo": self.manifest.server.clone().unwrap_or_default(),
                "instructions": self.manifest.instructions,
            })),
            // The connection sends these by itself, so they must not use up recorded answers.
            "ping" => json!({}).into(),
            CALL_TOOL => self.call(params),
            _ => (self.recorded(method, params))
                .or_else(|| self.list(method))
                .unwrap_or_else(|| self.unanswered(method, params)),
        }
    }

    fn list(&self, method: &str) -> Option<Outcome> {
        let manifest = &self.manifest;
        let (list, entries) = match method {
            "tools/list" => (List::TOOLS, json!(manifest.tools())),
            "prompts/list" => (List::PROMPTS, json!(manifest.prompts())),
            "resources/templates/list" => (
                List::RESOURCE_TEMPLATES,
                json!(manifest.resource_templates()),
            ),
            _ => return None,
        };
        Some(json!({ list.key: entries }).into())
    }

    fn unanswered(&self, method: &str, params: &Value) -> Outcome {
        Outcome::Refusal(match self.not_recorded(method, params) {
            Some(message) => RpcError::new(code::INVALID_PARAMS, message),
            None => RpcError::new(
                code::METHOD_NOT_FOUND,
                format!("a mock answers {method:?} only from a recording; use `Mock::replay`"),
            ),
        })
    }

    fn call(&self, params: &Value) -> Outcome {
        let name = params["name"].as_str().unwrap_or_default();
        let arguments = &params["arguments"];
        lock(&self.calls).push(ReceivedCall {
            tool: name.into(),
            arguments: arguments.clone(),
            meta: params["_meta"].clone(),
        });
        let fault = self.fault(name, arguments);
        if fault.is_none() {
            let stub = lock(&self.stubs).get_mut(name).and_then(ToolStubs::take);
            if let Some(stub) = stub {
                return lock(&stub)(arguments);
            }
        }
        // What the real server took is answered, whatever the manifest says of it.
        self.recorded(CALL_TOOL, params).unwrap_or_else(|| {
            let causes = fault
                .into_iter()
                .chain(self.not_recorded(CALL_TOOL, params));
            let message = causes.reduce(|fault, more| format!("{fault}; {more}"));
            let message = message.unwrap_or_else(|| self.no_stub(name));
            Outcome::Refusal(RpcError::new(code::INVALID_PARAMS, message))
        })
    }

    /// Why the manifest rules the call out, if it does.
    fn fault(&self, name: &str, arguments: &Value) -> Option<String> {
        let Some(tool) = self.manifest.tool(name) else {
            return Some(format!("the manifest has no tool {name:?}"));
        };
        let faults = lock(&self.checks)
            .entry(name.into())
            .or_insert_with(|| SchemaCheck::new(tool))
            .faults(arguments);
        (!faults.is_empty())
            .then(|| format!("the arguments break the schema: {}", faults.join("; ")))
    }

    fn no_stub(&self, name: &str) -> String {
        match lock(&self.stubs).contains_key(name) {
            true => format!("the stubs for {name:?} are used up; add one, or raise `times`"),
            false => format!("the mock has no stub for {name:?}; give it one with `Mock::on`"),
        }
    }

    fn recorded(&self, method: &str, params: &Value) -> Option<Outcome> {
        lock(self.replay.as_ref()?).answer(method, params)
    }

    fn not_recorded(&self, method: &str, params: &Value) -> Option<String> {
        Some(lock(self.replay.as_ref()?).explain_miss(method, params))
    }
}
