//! A child's output, which a caller may read itself while calls to a quick server follow each other.
//!
//! A reply that the background thread reads must cross to its caller's thread, and for a server
//! that answers in microseconds that costs as much as the call. So the caller borrows the pipe, and
//! waits on it for a moment. It takes only a plain result: anything else, or nothing in time, sends
//! the pipe back to the reading task, which also takes back a pipe that is no longer used.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::task::AtomicWaker;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::unix::pipe::Receiver;
use tokio::process::ChildStdout;
use tokio::time::{Instant, Sleep};

use crate::background::{self, lock};
use crate::channel::Exchange;
use crate::protocol::Incoming;

/// A borrowed pipe that no caller reads for this long goes back to the reading task.
const LOAN: Duration = Duration::from_millis(2);

/// A longer reply is left to the reading task.
const LONGEST_REPLY: usize = 4096;

pub(super) struct SharedPipe {
    pipe: Mutex<Pipe>,
    exchange: Arc<Exchange>,
    limit: usize,
    is_lent: AtomicBool,
    was_used: AtomicBool,
    reader: AtomicWaker,
}

/// One of `watched` and `lent` has the pipe. A watched one wakes the background thread.
#[derive(Default)]
struct Pipe {
    watched: Option<Receiver>,
    lent: Option<OwnedFd>,
    /// The reading task has dealt with all that was read, and that ended in a line break.
    is_between_lines: bool,
    /// What a caller read, and left for the reading task.
    unread: Vec<u8>,
}

/// The reading task's end.
pub(super) struct PipeReader {
    shared: Arc<SharedPipe>,
    loan: Pin<Box<Sleep>>,
    is_line_start: bool,
}

impl SharedPipe {
    pub(super) const CAN_LEND: bool = true;

    pub(super) fn of_child(
        stdout: ChildStdout,
        exchange: &Arc<Exchange>,
        limit: usize,
    ) -> io::Result<(Arc<Self>, PipeReader)> {
        Self::new(stdout.into_owned_fd()?, exchange, limit)
    }

    fn new(
        output: OwnedFd,
        exchange: &Arc<Exchange>,
        limit: usize,
    ) -> io::Result<(Arc<Self>, PipeReader)> {
        let pipe = Pipe {
            watched: Some(Receiver::from_owned_fd(output)?),
            ..Pipe::default()
        };
        let shared = Arc::new(Self {
            pipe: Mutex::new(pipe),
            exchange: Arc::clone(exchange),
            limit,
            is_lent: AtomicBool::new(false),
            was_used: AtomicBool::new(false),
            reader: AtomicWaker::new(),
        });
        let reader = PipeReader {
            shared: Arc::clone(&shared),
            loan: Box::pin(background::sleep(Duration::ZERO)),
            is_line_start: true,
        };
        Ok((shared, reader))
    }

    /// Blocks for `wait` at most, and hands a result that comes to the exchange.
    pub(super) fn read_reply(&self, wait: Duration) {
        // On the background thread a reply has no thread to cross.
        if background::is_current_thread() || self.try_read_reply(wait).is_none() {
            self.give_back();
        }
    }

    fn try_read_reply(&self, wait: Duration) -> Option<()> {
        let mut pipe = self.pipe.try_lock().ok().filter(|it| it.is_between_lines)?;
        if let Some(watched) = pipe.watched.take() {
            pipe.lent = watched.into_nonblocking_fd().ok();
        }
        self.was_used.store(true, Ordering::Relaxed);
        if !self.is_lent.swap(true, Ordering::AcqRel) {
            self.reader.wake();
        }
        let (fd, wait) = (pipe.lent.as_ref()?, Timespec::try_from(wait).ok()?);
        poll(&mut [PollFd::new(fd, PollFlags::IN)], Some(&wait)).ok()?;
        let mut buffer = [MaybeUninit::uninit(); LONGEST_REPLY];
        let (bytes, _) = rustix::io::read(fd, &mut buffer).ok()?;
        // A result parses only if it is all that the line holds.
        if let Some(line) = bytes.strip_suffix(b"\n")
            && line.len() <= self.limit
            && let Ok(result @ Incoming::Result(..)) = Incoming::parse(line.to_vec())
        {
            self.exchange.dispatch(result, None);
            return Some(());
        }
        (pipe.unread, pipe.is_between_lines) = (bytes.to_vec(), false);
        None
    }

    pub(super) fn give_back(&self) {
        if self.is_lent.load(Ordering::Acquire) {
            self.is_lent.store(false, Ordering::Release);
            self.reader.wake();
        }
    }
}

impl AsyncRead for PipeReader {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let shared = &*this.shared;
        shared.reader.register(cx.waker());
        while shared.is_lent.load(Ordering::Acquire) {
            ready!(this.loan.as_mut().poll(cx));
            match shared.was_used.swap(false, Ordering::Relaxed) {
                true => this.loan.as_mut().reset(Instant::now() + LOAN),
                false => shared.is_lent.store(false, Ordering::Release),
            }
        }
        let mut pipe = lock(&shared.pipe);
        if let Some(lent) = pipe.lent.take() {
            pipe.watched = Some(Receiver::from_owned_fd_unchecked(lent)?);
        }
        let outcome = if pipe.unread.is_empty() {
            let watched = pipe.watched.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            Pin::new(watched).poll_read(cx, buffer)
        } else {
            let taken = pipe.unread.len().min(buffer.remaining());
            buffer.put_slice(pipe.unread.drain(..taken).as_slice());
            Poll::Ready(Ok(()))
        };
        if outcome.is_ready() {
            this.is_line_start = buffer.filled().ends_with(b"\n");
        }
        pipe.is_between_lines = outcome.is_pending() && this.is_line_start;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use futures_util::FutureExt;
    use tokio::io::AsyncReadExt;

    use super::*;
    use crate::channel::{CallContext, Listener, Purpose};
    use crate::protocol::ServerMessage;

    struct Deaf;

    impl Listener for Deaf {
        fn message(&self, _: ServerMessage, _: Option<Arc<CallContext>>) {}
        fn session_expired(&self) {}
    }

    /// A pipe whose reader waits for its first line.
    fn idle_pipe() -> (Arc<SharedPipe>, PipeReader, io::PipeWriter) {
        let (output, input) = io::pipe().unwrap();
        let (shared, mut reader) =
            SharedPipe::new(output.into(), &Exchange::new(Deaf), 100).unwrap();
        assert!(reader.read_u8().now_or_never().is_none());
        (shared, reader, input)
    }

    fn result(id: i64, result: &str) -> String {
        format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{result}}}\n")
    }

    async fn rest(mut reader: PipeReader, input: io::PipeWriter) -> String {
        drop(input);
        let mut text = String::new();
        reader.read_to_string(&mut text).await.unwrap();
        text
    }

    #[tokio::test]
    async fn a_caller_takes_its_result_and_an_unused_pipe_goes_back() {
        let (shared, reader, mut input) = idle_pipe();
        for _ in 0..2 {
            let mut pending = shared.exchange.register(Purpose::Internal).unwrap();
            write!(input, "{}", result(pending.id, "{}")).unwrap();
            shared.read_reply(Duration::ZERO);
            assert_eq!(pending.outcome.try_recv().unwrap().unwrap().as_json(), "{}");
        }
        input.write_all(b"later\n").unwrap();
        assert_eq!(rest(reader, input).await, "later\n");
    }

    #[tokio::test]
    async fn anything_else_reaches_the_reader_whole_and_in_order() {
        let (plain, long) = (result(1, "{}"), |n| {
            format!("{{\"a\":\"{}\"}}", "x".repeat(n))
        });
        for first in [
            "",
            "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\"}\n",
            plain.trim_end(),
            &plain.repeat(2),
            &result(1, &long(100)),
            &result(1, &long(LONGEST_REPLY)),
        ] {
            let (shared, reader, mut input) = idle_pipe();
            input.write_all(first.as_bytes()).unwrap();
            shared.read_reply(Duration::ZERO);
            assert!(!shared.is_lent.load(Ordering::Acquire));
            // A result that follows must not overtake what was left for the reader.
            let second = if first.is_empty() { "text" } else { &plain };
            input.write_all(second.as_bytes()).unwrap();
            shared.read_reply(Duration::ZERO);
            assert_eq!(rest(reader, input).await, format!("{first}{second}"));
        }
    }
}
