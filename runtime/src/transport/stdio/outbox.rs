//! Writes messages to a child's input, whole and in order.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker, ready};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::io::AsyncWrite;
use tokio::process::ChildStdin;
use tokio::sync::Notify;

use super::shared_pipe::SharedPipe;
use crate::Error;
use crate::background::{self, lock};
use crate::channel::{Sender, Sending};
use crate::request::OutgoingRequest;

/// How many queued messages go out in one system call.
const BATCH: usize = 128;

/// The longest that a request waits for another caller to flush it.
const LATEST_FLUSH: Duration = Duration::from_millis(5);

/// If a lone request follows the last one this soon, its caller waits as long for the reply itself.
/// That blocks an executor for no longer than ordinary work between two awaits may.
const QUICK: Duration = Duration::from_micros(100);

/// How many such requests in a row show a lone caller. Among many callers, a few are alone by chance.
const QUICK_RUN: u8 = 16;

pub(super) struct Outbox {
    stdout: Arc<SharedPipe>,
    queue: Mutex<Queue>,
    /// Starts the timer for [`LATEST_FLUSH`].
    flush_timer: Notify,
}

struct Queue {
    /// `None` once closed.
    stdin: Option<ChildStdin>,
    lines: VecDeque<Line>,
    /// How many lines have left the queue, which gives each line a position that stays the same.
    gone: u64,
    /// What the notifications and responses among them take. Requests are held by their callers.
    message_bytes: usize,
    limit: usize,
    /// How much of the first line has gone.
    written: usize,
    /// The writing task, while it waits for lines.
    idle_writer: Option<Waker>,
    /// A caller has been told to flush, so those after it need not.
    has_flusher: bool,
    is_flush_timer_set: bool,
    /// When the latest request was sent, if no other was in flight.
    sent_alone_at: Option<Instant>,
    quick_run: u8,
}

struct Line {
    request_id: Option<i64>,
    /// Empty once a request has been withdrawn.
    bytes: Vec<u8>,
}

impl Line {
    fn message_bytes(&self) -> usize {
        match self.request_id {
            Some(_) => 0,
            None => size_of::<Self>() + self.bytes.capacity(),
        }
    }
}

impl Outbox {
    pub(super) fn new(stdin: Option<ChildStdin>, stdout: Arc<SharedPipe>, limit: usize) -> Self {
        let queue = Queue {
            stdin,
            lines: VecDeque::new(),
            gone: 0,
            message_bytes: 0,
            limit,
            written: 0,
            idle_writer: None,
            has_flusher: false,
            is_flush_timer_set: false,
            sent_alone_at: None,
            quick_run: 0,
        };
        Self {
            stdout,
            queue: Mutex::new(queue),
            flush_timer: Notify::new(),
        }
    }

    /// Writes what the pipe takes at once, and leaves the rest to the writing task.
    fn write(mut queue: MutexGuard<'_, Queue>) {
        queue.has_flusher = false;
        // Writing from the caller's thread saves waking ours. Only Unix pipes allow it.
        if cfg!(unix) && queue.idle_writer.is_some() && !queue.lines.is_empty() {
            let _ = queue.poll_write(&mut Context::from_waker(Waker::noop()));
        }
        if !queue.lines.is_empty()
            && let Some(writer) = queue.idle_writer.take()
        {
            drop(queue);
            writer.wake();
        }
    }

    /// Writes lines as they are queued. Ends only if the child stops taking them for good.
    pub(super) async fn write_queued(&self) {
        let writing = poll_fn(|cx| {
            let mut queue = lock(&self.queue);
            if ready!(queue.poll_write(cx)).is_err() {
                return Poll::Ready(());
            }
            queue.idle_writer = Some(cx.waker().clone());
            Poll::Pending
        });
        tokio::select! {
            () = writing => {}
            () = self.flush_late() => {}
        }
    }

    /// The caller that should flush may never be polled again, and must not hold up the others.
    async fn flush_late(&self) {
        loop {
            self.flush_timer.notified().await;
            background::sleep(LATEST_FLUSH).await;
            let mut queue = lock(&self.queue);
            queue.is_flush_timer_set = false;
            Self::write(queue);
        }
    }

    /// Gives up on the child. Returns the requests that it cannot have seen whole.
    pub(super) fn abandon(&self) -> Vec<i64> {
        let mut queue = lock(&self.queue);
        queue.stdin = None;
        queue.gone += queue.lines.len() as u64;
        let lines = queue.lines.drain(..);
        lines.filter_map(|line| line.request_id).collect()
    }

    /// Closes the child's input, after whatever last messages it will take at once.
    pub(super) fn close(&self) {
        let mut queue = lock(&self.queue);
        let _ = queue.poll_write(&mut Context::from_waker(Waker::noop()));
        queue.stdin = None;
    }
}

impl Queue {
    /// Gives the line's position.
    fn push(&mut self, request_id: Option<i64>, mut bytes: Vec<u8>) -> u64 {
        bytes.push(b'\n');
        let line = Line { request_id, bytes };
        self.message_bytes += line.message_bytes();
        self.lines.push_back(line);
        self.gone + self.lines.len() as u64 - 1
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let stdin = self.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut stdin = Pin::new(stdin);
        while let Some(first) = self.lines.front() {
            let first = &first.bytes[self.written..];
            let write = if first.is_empty() {
                Poll::Ready(Ok(0))
            } else if self.lines.len() == 1 {
                stdin.as_mut().poll_write(cx, first)
            } else {
                let rest = self.lines.iter().skip(1).map(|line| &*line.bytes);
                let lines = std::iter::once(first).chain(rest).take(BATCH);
                let slices: Vec<_> = lines.map(IoSlice::new).collect();
                stdin.as_mut().poll_write_vectored(cx, &slices)
            };
            self.written += ready!(write)?;
            while let Some(line) = self.lines.front()
                && self.written >= line.bytes.len()
            {
                self.written -= line.bytes.len();
                self.message_bytes -= line.message_bytes();
                self.gone += 1;
                self.lines.pop_front();
            }
        }
        stdin.poll_flush(cx)
    }
}

impl Sender for Outbox {
    fn send_request(&self, id: i64, request: &OutgoingRequest<'_>, is_alone: bool) -> Sending {
        let json = request.to_json(id);
        let mut queue = lock(&self.queue);
        let position = queue.push(Some(id), json);
        let now = is_alone.then(Instant::now);
        let last = std::mem::replace(&mut queue.sent_alone_at, now);
        queue.quick_run = match now.zip(last) {
            Some((now, last)) if now - last < QUICK => queue.quick_run.saturating_add(1),
            Some(_) => queue.quick_run.min(QUICK_RUN - 1),
            None => 0,
        };
        let is_quick = queue.quick_run >= QUICK_RUN;
        let is_flusher = !is_alone && !std::mem::replace(&mut queue.has_flusher, true);
        if !is_quick {
            self.stdout.give_back();
        }
        if is_alone {
            Self::write(queue);
        } else if !is_flusher && !std::mem::replace(&mut queue.is_flush_timer_set, true) {
            drop(queue);
            self.flush_timer.notify_one();
        }
        Sending::Queued {
            position,
            needs_flush: is_flusher || (is_quick && SharedPipe::CAN_LEND),
        }
    }

    fn flush(&self) {
        let queue = lock(&self.queue);
        let is_quick = queue.quick_run >= QUICK_RUN;
        Self::write(queue);
        if is_quick {
            self.stdout.read_reply(QUICK);
        }
    }

    fn withdraw(&self, position: u64) -> bool {
        let mut queue = lock(&self.queue);
        let index = position.checked_sub(queue.gone);
        let Some(index) = index.filter(|&index| index > 0 || queue.written == 0) else {
            return false;
        };
        // Emptied in place, since removing it would move all the others.
        queue.lines[index as usize].bytes = Vec::new();
        // Its caller will not flush, and emptied lines must not pile up.
        Self::write(queue);
        true
    }

    fn send_message(&self, json: String) -> BoxFuture<'static, Result<(), Error>> {
        let mut queue = lock(&self.queue);
        // A child that keeps asking and never reads would otherwise fill our memory with answers.
        if queue.message_bytes <= queue.limit {
            queue.push(None, json.into_bytes());
            Self::write(queue);
        }
        // A dead child is reported by its supervisor, which knows the exit status.
        std::future::ready(Ok(())).boxed()
    }
}
