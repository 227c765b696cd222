use std::pin::Pin;
use std::task::{Context, Poll};

use futures::Stream;
use serde_json::Value;
use tokio::sync::mpsc;

/// A server's report on a call under way.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    progress: f64,
    total: Option<f64>,
    message: Option<String>,
}

impl Progress {
    /// A report of one's own, such as a local tool's.
    pub fn new(progress: f64, total: Option<f64>, message: Option<String>) -> Self {
        Self {
            progress,
            total,
            message,
        }
    }

    /// How much is done, in the server's own unit.
    pub fn progress(&self) -> f64 {
        self.progress
    }

    /// How much there is to do, if the server knows.
    pub fn total(&self) -> Option<f64> {
        self.total
    }

    /// What the server is doing.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The token and the report in a notification's parameters.
    pub(crate) fn from_json(params: &Value) -> Option<(i64, Self)> {
        let token = &params["progressToken"];
        let token = token.as_i64().or_else(|| token.as_str()?.parse().ok())?;
        let message = params["message"].as_str().map(str::to_owned);
        let report = Self::new(
            params["progress"].as_f64()?,
            params["total"].as_f64(),
            message,
        );
        Some((token, report))
    }
}

/// A call's progress, from [`Call::with_progress`](crate::Call::with_progress).
///
/// It is a [`Stream`], and ends when the call does.
#[derive(Debug)]
#[must_use]
pub struct ProgressStream(pub(super) mpsc::Receiver<Progress>);

impl ProgressStream {
    /// Waits for the next report.
    pub async fn next(&mut self) -> Option<Progress> {
        self.0.recv().await
    }
}

impl Stream for ProgressStream {
    type Item = Progress;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Progress>> {
        self.0.poll_recv(cx)
    }
}
