//! Chooses each answer: from a stub, or else the recording, or else the manifest.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Map, Value, json};

use super::matching::{has_arguments, uri_fits};
use super::outcome::Outcome;
use super::replay::Replay;
use super::rules::{Rules, Subject};
use super::values::Values;
use crate::Manifest;
use crate::background::lock;
use crate::protocol::{List, RpcError, code};
use crate::request::CALL_TOOL;
use crate::validate::SchemaCheck;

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
    pub(super) stubs: Mutex<Rules>,
    pub(super) calls: Mutex<Vec<ReceivedCall>>,
    replay: Option<Mutex<Replay>>,
    pub(super) values: Mutex<Values>,
    /// Made on a tool's first call, since a test uses few of them.
    checks: Mutex<HashMap<String, SchemaCheck>>,
}

impl MockServer {
    pub(super) fn new(
        name: &'static str,
        manifest: Manifest,
        replay: Option<Replay>,
        values: Values,
    ) -> Self {
        Self {
            name,
            manifest,
            stubs: Mutex::default(),
            calls: Mutex::default(),
            replay: replay.map(Mutex::new),
            values: Mutex::new(values),
            checks: Mutex::default(),
        }
    }

    pub(super) fn change_values(&self, change: impl FnOnce(&mut Values)) {
        let mut values = lock(&self.values);
        change(&mut values);
        if let Some(replay) = &self.replay {
            lock(replay).set_values(values.today());
        }
    }

    pub(super) fn answer(&self, method: &str, params: &Value) -> Outcome {
        let fault = lock(&self.values).fault.clone();
        match (method, fault) {
            ("initialize", _) => Outcome::from(json!({
                "protocolVersion": params["protocolVersion"],
                "capabilities": { "tools": {}, "prompts": {}, "resources": {} },
                "serverInfo": self.manifest.server.clone().unwrap_or_default(),
                "instructions": self.manifest.instructions,
            })),
            // The connection sends these by itself, so they must not use up recorded answers.
            ("ping", _) => json!({}).into(),
            (_, Some(error)) => Outcome::Error(error),
            (CALL_TOOL, _) => self.call(params),
            _ => (self.stubbed(method, params))
                .or_else(|| self.recorded(method, params))
                .or_else(|| self.list(method))
                .unwrap_or_else(|| self.unanswered(method, params)),
        }
    }

    /// The stub runs with no lock held, so that it may use the mock.
    fn stubbed(&self, method: &str, params: &Value) -> Option<Outcome> {
        let text = |key| params[key].as_str().unwrap_or_default().to_owned();
        let subject = match method {
            CALL_TOOL => Subject::Tool(text("name")),
            "prompts/get" => Subject::Prompt(text("name")),
            "resources/read" => return self.stubbed_resource(&text("uri")),
            _ => return None,
        };
        let arguments = &params["arguments"];
        let answer = lock(&self.stubs).take(&subject, |when| has_arguments(arguments, when))?;
        Some(lock(&answer)(arguments))
    }

    /// A URI belongs to itself, and then to the template that says the most about it.
    fn stubbed_resource(&self, uri: &str) -> Option<Outcome> {
        let templates = self.manifest.resource_templates().into_iter().flatten();
        let templates = templates.map(|it| it.uri_template());
        let fitting = templates.filter_map(|it| Some((uri_fits(it, &Map::new(), uri)?, it)));
        let answer = [Some(uri), fitting.max().map(|(_, template)| template)]
            .into_iter()
            .flatten()
            .find_map(|name| {
                let fits = |when: &Map<_, _>| name == uri || uri_fits(name, when, uri).is_some();
                lock(&self.stubs).take(&Subject::Resource(name.to_owned()), fits)
            })?;
        Some(lock(&answer)(&json!({ "uri": uri })).at_uri(uri))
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
                format!("the mock has no stub for this {method:?}, and no recording"),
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
        if fault.is_none()
            && let Some(outcome) = self.stubbed(CALL_TOOL, params)
        {
            return outcome;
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
        match lock(&self.stubs).has(&Subject::Tool(name.to_owned())) {
            true => format!(
                "the stubs for {name:?} are used up, or their `when` does not fit this call"
            ),
            false => format!("the mock has no stub for {name:?}; give it one with `Mock::on`"),
        }
    }

    /// Returns whether the manifest or the recording knows the argument.
    pub(super) fn ignore(&self, subject: &Subject, argument: &str) -> bool {
        let (method, name) = match subject {
            Subject::Tool(name) => (CALL_TOOL, name),
            Subject::Prompt(name) => ("prompts/get", name),
            Subject::Resource(_) => return false,
        };
        let Some(replay) = &self.replay else {
            return true;
        };
        let schema = self
            .manifest
            .tool(name)
            .and_then(|tool| tool.input_schema());
        let is_declared = schema.is_some_and(|it| it["properties"].get(argument).is_some());
        lock(replay).ignore(method, name, argument) || is_declared
    }

    fn recorded(&self, method: &str, params: &Value) -> Option<Outcome> {
        lock(self.replay.as_ref()?).answer(method, params)
    }

    fn not_recorded(&self, method: &str, params: &Value) -> Option<String> {
        Some(lock(self.replay.as_ref()?).explain_miss(method, params))
    }
}
