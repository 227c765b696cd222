use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Something that happened on a server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The server started, in this process.
    Started(u32),
    /// It started this process of its own.
    Grandchild(u32),
    /// It accepted a TCP connection.
    Connected,
    /// A message arrived, whatever became of it.
    Received(Request),
    /// The script of this tool or method moved on by one act.
    Scripted(String),
    /// This tool began to run.
    Ran(String),
    /// The client cancelled a run of this tool, or its task.
    Cancelled(String),
    /// A client began to listen for changes of the tool list.
    Listening,
    /// A client ended its HTTP session.
    SessionEnded,
    /// Stdin ended.
    InputEnded,
}

/// A message as it arrived.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The JSON-RPC message.
    pub message: Value,
    /// Its HTTP headers, with names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The process that received it.
    pub pid: u32,
}

impl Request {
    /// Its method, or the empty string for a response.
    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or_default()
    }

    /// Its `params`, or null.
    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    /// The tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        let name = self.params()["name"].as_str();
        name.filter(|_| self.method() == "tools/call")
    }

    /// The tool's arguments, or null.
    pub fn arguments(&self) -> &Value {
        &self.params()["arguments"]
    }

    /// Its `_meta`, or null.
    pub fn meta(&self) -> &Value {
        &self.params()["_meta"]
    }

    /// One of its headers, by its name in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// Whether it follows 2026-07-28.
    pub fn is_modern(&self) -> bool {
        self.meta()["io.modelcontextprotocol/protocolVersion"] == crate::protocol::MODERN
    }
}
