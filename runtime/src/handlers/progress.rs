//! A server's reports on a call under way.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use futures_util::Stream;
use serde_json::Value;

use crate::background::lock;
use crate::protocol;

/// What the unread reports of one call may take. Beyond it the oldest are dropped.
const UNREAD_BYTES: usize = 1 << 20;

/// A server's report on a call under way.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    progress: f64,
    total: Option<f64>,
    message: Option<String>,
    skipped: u64,
}

impl Progress {
    /// A report of one's own, such as a local tool's.
    pub fn new(progress: f64, total: Option<f64>, message: Option<String>) -> Self {
        Self {
            progress,
            total,
            message,
            skipped: 0,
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

    /// How many reports just before this one were dropped, because they were not read in time.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }

    /// The token and the report in a notification's parameters.
    pub(crate) fn from_json(params: &Value) -> Option<(i64, Self)> {
        let token = protocol::integer(&params[protocol::meta::PROGRESS_TOKEN].to_string())?;
        let message = params["message"].as_str().map(str::to_owned);
        let report = Self::new(
            params["progress"].as_f64()?,
            params["total"].as_f64(),
            message,
        );
        Some((token, report))
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.message().map_or(0, str::len)
    }
}

/// Reports that wait to be read, in bounded memory. The newest is never dropped.
#[derive(Debug, Default)]
pub(crate) struct ProgressQueue(Mutex<Unread>);

#[derive(Debug, Default)]
struct Unread {
    reports: VecDeque<Progress>,
    bytes: usize,
    is_closed: bool,
    reader: Option<Waker>,
}

impl Unread {
    fn pop(&mut self) -> Option<Progress> {
        let report = self.reports.pop_front()?;
        self.bytes -= report.size();
        Some(report)
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes && self.reports.len() > 1 {
            let dropped = self.pop().map_or(0, |report| report.skipped + 1);
            self.reports[0].skipped += dropped;
        }
    }
}

impl ProgressQueue {
    pub(crate) fn push(&self, report: Progress) {
        self.change(|unread| {
            if !unread.is_closed {
                unread.bytes += report.size();
                unread.reports.push_back(report);
                unread.shrink_to(UNREAD_BYTES);
            }
        });
    }

    /// Takes no more reports. Those that wait can still be read.
    pub(crate) fn close(&self) {
        self.change(|unread| unread.is_closed = true);
    }

    pub(crate) fn keep_only_newest(&self) {
        lock(&self.0).shrink_to(0);
    }

    pub(crate) async fn next(&self) -> Option<Progress> {
        poll_fn(|cx| self.poll_next(cx)).await
    }

    fn change(&self, change: impl FnOnce(&mut Unread)) {
        let mut unread = lock(&self.0);
        change(&mut unread);
        let reader = unread.reader.take();
        drop(unread);
        if let Some(reader) = reader {
            reader.wake();
        }
    }

    fn poll_next(&self, cx: &Context<'_>) -> Poll<Option<Progress>> {
        let mut unread = lock(&self.0);
        if unread.reports.is_empty() && !unread.is_closed {
            unread.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(unread.pop())
    }
}

/// A call's progress, from [`Call::with_progress`](crate::Call::with_progress).
///
/// It is a [`Stream`], and ends when the call does.
#[derive(Debug)]
#[must_use]
pub struct ProgressStream(Arc<ProgressQueue>);

impl ProgressStream {
    /// A stream, and the listener that feeds it until it is dropped.
    pub(crate) fn with_listener() -> (Self, impl FnMut(Progress) + Send + 'static) {
        struct Feed(Arc<ProgressQueue>);

        impl Feed {
            fn push(&self, report: Progress) {
                self.0.push(report);
            }
        }

        impl Drop for Feed {
            fn drop(&mut self) {
                self.0.close();
            }
        }

        let queue = Arc::<ProgressQueue>::default();
        let feed = Feed(Arc::clone(&queue));
        (Self(queue), move |report| feed.push(report))
    }

    /// Waits for the next report.
    pub async fn next(&mut self) -> Option<Progress> {
        self.0.next().await
    }
}

impl Stream for ProgressStream {
    type Item = Progress;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Progress>> {
        self.0.poll_next(cx)
    }
}
