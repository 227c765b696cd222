//! What is recorded of each call: a line in the audit file, a log event and the metrics.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use mcp_bindgen::Error;
use serde::Serialize;

use super::metrics::Metrics;
use crate::gateway::route::request::ClientRequest;
use crate::runtime::lock;
use crate::{Context, misconfigured};

/// A caller chooses these texts, and must not be able to fill the disk with them.
const LONGEST_TEXT_CHARS: usize = 1000;

/// Where calls are recorded. It outlasts a reload, so a call under way ends up in the new file.
#[derive(Default)]
pub(crate) struct Recorder {
    file: Mutex<Option<File>>,
    pub(crate) metrics: Mutex<Metrics>,
}

impl Recorder {
    pub(super) fn write_to(&self, file: Option<File>) {
        *lock(&self.file) = file;
    }
}

pub(super) fn open(path: &Path) -> Result<File, Error> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .create(true)
        .append(true)
        .open(path)
        .map_err(|error| {
            misconfigured(format!(
                "cannot open the audit file {}: {error}",
                path.display()
            ))
        })
}

/// One call. It is recorded when dropped, so that a cancelled call is too.
pub(crate) struct Record<'a> {
    recorder: &'a Recorder,
    time: SystemTime,
    started: Instant,
    context: Context,
    tool: String,
    intent: Option<String>,
    /// Only listed clients and tools that exist become labels, or callers could add them at will.
    client_label: Option<&'a str>,
    pub(crate) is_known_tool: bool,
    /// `None` for a call that was cancelled.
    pub(crate) outcome: Option<&'static str>,
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    client: Option<&'a str>,
    tool: &'a str,
    intent: Option<&'a str>,
    outcome: &'a str,
    duration: f64,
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
            context: request.context.clone(),
            tool: clipped(request.subject().unwrap_or_default()),
            intent: request.intent().map(clipped),
            client_label,
            is_known_tool: false,
            outcome: None,
        }
    }

    /// In compact mode, the tool that was asked for through another.
    pub(crate) fn set_tool(&mut self, tool: &str) {
        self.tool = clipped(tool);
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        let (client, tool, outcome) = (
            self.context.user(),
            &*self.tool,
            self.outcome.unwrap_or("cancelled"),
        );
        let duration = self.started.elapsed().as_micros() as f64 / 1e6;
        let Recorder { file, metrics } = self.recorder;
        let label = if self.is_known_tool { tool } else { "" };
        {
            let mut metrics = lock(metrics);
            metrics.in_flight -= 1;
            metrics.count_call(
                self.client_label.unwrap_or_default(),
                label,
                outcome,
                duration,
            );
        }
        tracing::info!(client, tool, outcome, duration, "call");

        // One write for each line, before the caller has its answer.
        if let Some(file) = &mut *lock(file) {
            let line = Line {
                time: humantime::format_rfc3339_millis(self.time).to_string(),
                client,
                tool,
                intent: self.intent.as_deref(),
                outcome,
                duration,
            };
            let written = serde_json::to_string(&line)
                .map_err(Into::into)
                .and_then(|line| file.write_all((line + "\n").as_bytes()));
            if let Err(error) = written {
                lock(metrics).audit_failures += 1;
                tracing::error!("cannot write to the audit file: {error}");
            }
        }
    }
}
