//! What is recorded of each call: a line in the audit file, a log event and the metrics.

use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use mcp_bindgen::json;
use mcp_bindgen::protocol::{RpcError, code};

use super::audit_file::AuditFile;
use super::metrics::Metrics;
use crate::gateway::route::request::ClientRequest;
use crate::runtime::lock;

/// More than an outcome and a duration take.
const OUTCOME_BYTES: u64 = 40;

/// A caller chooses these texts, and must not be able to fill the disk with them.
const LONGEST_TEXT_CHARS: usize = 1000;

/// Where calls are recorded.
#[derive(Default)]
pub(crate) struct Recorder {
    pub(super) file: Mutex<AuditFile>,
    pub(crate) metrics: Mutex<Metrics>,
}

impl Recorder {
    pub(crate) fn can_audit(&self) -> bool {
        lock(&self.file).can_write()
    }
}

/// One call. It is recorded when dropped, so that a cancelled call is too.
pub(crate) struct Record<'a> {
    recorder: &'a Recorder,
    time: SystemTime,
    started: Instant,
    user: Option<String>,
    tool: String,
    intent: Option<String>,
    /// Only listed clients and tools that exist become labels, or callers could add them at will.
    client_label: Option<&'a str>,
    pub(crate) is_known_tool: bool,
    /// `None` for a call that was cancelled.
    pub(crate) outcome: Option<&'static str>,
    /// The room that its line has in the audit file.
    reserved: Option<u64>,
}

fn clipped(text: &str) -> String {
    let end = text.char_indices().nth(LONGEST_TEXT_CHARS);
    text[..end.map_or(text.len(), |(end, _)| end)].to_owned()
}

impl<'a> Record<'a> {
    pub(crate) fn start(
        recorder: &'a Recorder,
        client_label: Option<&'a str>,
        request: &ClientRequest,
    ) -> Self {
        lock(&recorder.metrics).in_flight += 1;
        Self {
            recorder,
            time: SystemTime::now(),
            started: Instant::now(),
            user: request.context.user().map(str::to_owned),
            tool: clipped(request.subject().unwrap_or_default()),
            intent: request.intent().map(clipped),
            client_label,
            is_known_tool: false,
            outcome: None,
            reserved: None,
        }
    }

    /// The tool that was meant, where the request names another.
    pub(crate) fn set_tool(&mut self, tool: &str) {
        self.tool = clipped(tool);
    }

    /// Makes sure that the call's line can be written. The call must not run otherwise.
    pub(crate) fn reserve(&mut self) -> Result<(), RpcError> {
        let mut file = lock(&self.recorder.file);
        if !file.is_on() {
            return Ok(());
        }
        let bytes = self.line("", 0.0).len() as u64 + OUTCOME_BYTES;
        self.reserved = file.reserve(bytes).then_some(bytes);
        self.reserved.map(drop).ok_or_else(|| {
            let message = "the call was not made, since the gateway cannot write its audit file";
            let data = json!({ "kind": "config", "tool": self.tool, "mayHaveRun": false });
            RpcError::new(code::INTERNAL_ERROR, message).with_data(data)
        })
    }

    fn line(&self, outcome: &str, duration: f64) -> String {
        let line = json!({
            "time": humantime::format_rfc3339_millis(self.time).to_string(),
            "client": self.user,
            "tool": self.tool,
            "intent": self.intent,
            "outcome": outcome,
            "duration": duration,
        });
        format!("{line}\n")
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        let (tool, outcome) = (&*self.tool, self.outcome.unwrap_or("cancelled"));
        let duration = self.started.elapsed().as_micros() as f64 / 1e6;
        tracing::info!(client = self.user, tool, outcome, duration, "call");

        // A call that never ran has reserved nothing yet, and must not take the room of one that did.
        if self.reserved.is_none() {
            _ = self.reserve();
        }
        let mut file = lock(&self.recorder.file);
        let is_audited = match self.reserved {
            Some(bytes) => file.append(self.line(outcome, duration), bytes),
            None => !file.is_on(),
        };
        drop(file);

        let mut metrics = lock(&self.recorder.metrics);
        metrics.in_flight -= 1;
        metrics.audit_failures += u64::from(!is_audited);
        let tool = if self.is_known_tool { &self.tool } else { "" };
        metrics.count_call(
            self.client_label.unwrap_or_default(),
            tool,
            outcome,
            duration,
        );
    }
}
