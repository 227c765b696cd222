//! What a transport and a session share: the sending half, and the requests in flight.
//!
//! Replies are matched with their requests as text, so that a result is parsed once, straight into
//! its type.

mod exchange;
mod salvage;

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use serde_json::json;
use tokio::task::AbortHandle;

#[cfg(feature = "http")]
pub(crate) use exchange::STRAY_ERROR_GRACE;
pub(crate) use exchange::{CallContext, Exchange, Listener, Purpose};
#[cfg(feature = "stdio")]
pub(crate) use salvage::ReplyScanner;

use crate::background::Done;
use crate::protocol;
use crate::request::OutgoingRequest;
use crate::{Error, ErrorKind, Reply};

/// The sending half of a transport. What it receives, it hands to the [`Exchange`].
pub(crate) trait Sender: Send + Sync {
    /// Sends a request. A failure goes to [`Exchange::fail`].
    ///
    /// `is_alone` says that no other is in flight, so there is nothing to batch it with. Otherwise a
    /// request that is [queued](Sending::Queued) may wait for [`flush`](Self::flush).
    fn send_request(&self, id: i64, request: &OutgoingRequest<'_>, is_alone: bool) -> Sending;

    /// Runs once other callers have had their turn. It sends the requests that were queued to go
    /// together, or may take a quick reply to one that is still alone.
    fn flush(&self) {}

    /// Takes back the request at this place in the queue. Returns whether it had not left yet.
    fn withdraw(&self, _position: u64) -> bool {
        false
    }

    /// Sends a notification or a response. It goes whether or not the future is awaited.
    fn send_message(&self, json: String) -> BoxFuture<'static, Result<(), Error>>;

    /// Learns the revision that `initialize` agreed on.
    fn set_version(&self, _version: &str) {}

    /// Opens the stream for a legacy server's own messages, where that is a step of its own.
    /// The future ends when the server has answered.
    fn open_server_stream(&self) -> Option<BoxFuture<'static, ()>> {
        None
    }
}

/// How a request that is on its way can be stopped.
pub(crate) enum Sending {
    /// It has this place in the transport's queue. One caller of each batch must flush it.
    Queued {
        position: u64,
        needs_flush: bool,
    },
    /// This task carries it. On modern HTTP, ending the task is what cancels the request.
    Task {
        task: AbortHandle,
        abort_cancels: bool,
    },
    Gone,
}

/// An open transport. It shuts down when its exchange ends, which dropping it brings about.
pub(crate) struct Channel {
    pub(crate) peer: Peer,
    /// Resolves once the transport has released everything.
    pub(crate) shut_down: Done,
    pub(crate) stderr: Option<StderrTail>,
}

/// What a child last wrote to stderr, as the end of an error message.
pub(crate) type StderrTail = Arc<dyn std::fmt::Display + Send + Sync>;

impl Channel {
    pub(crate) fn new(sender: Arc<dyn Sender>, exchange: Arc<Exchange>, shut_down: Done) -> Self {
        Self {
            peer: Peer { sender, exchange },
            shut_down,
            stderr: None,
        }
    }

    pub(crate) fn close(&self) -> Done {
        let closed = Error::new(ErrorKind::Transport, "the connection was closed");
        self.peer.exchange.end(closed);
        self.shut_down.clone()
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        drop(self.close());
    }
}

/// Sends on a channel, without keeping it open.
#[derive(Clone)]
pub(crate) struct Peer {
    pub(crate) sender: Arc<dyn Sender>,
    pub(crate) exchange: Arc<Exchange>,
}

impl Peer {
    /// Sends one request, once. Dropping the future cancels it.
    pub(crate) async fn request(
        &self,
        request: OutgoingRequest<'_>,
        purpose: Purpose,
    ) -> Result<Reply, Error> {
        // The specification forbids cancelling `initialize`, and a probe is not worth it.
        let tells_server = !matches!(purpose, Purpose::Handshake | Purpose::Probe);
        let pending = self.exchange.register(purpose)?;
        let mut guard = CancelOnDrop {
            peer: self,
            id: pending.id,
            sending: Some(Sending::Gone),
            tells_server,
        };
        let sending = (self.sender).send_request(pending.id, &request, pending.is_alone);
        let needs_flush = matches!(sending, Sending::Queued { needs_flush, .. } if needs_flush);
        guard.sending = Some(sending);
        if needs_flush {
            let_other_callers_run().await;
            self.sender.flush();
        }
        let outcome = pending.outcome.await.unwrap_or_else(|_| {
            let dropped = Error::new(ErrorKind::Transport, "the connection was dropped");
            Err(dropped.with_may_have_run(true))
        });
        // After a failure the guard still ends the request's task, which may wait for ever.
        if outcome.is_ok() {
            guard.sending = None;
        }
        outcome.map(|reply| reply.with_protocol_keys(request.method()))
    }

    pub(crate) fn notify(
        &self,
        method: &str,
        params: &serde_json::Value,
    ) -> BoxFuture<'static, Result<(), Error>> {
        self.exchange.note_notification();
        (self.sender).send_message(protocol::notification(method, params))
    }
}

/// Goes to the back of the executor's queue. tokio's own `yield_now` would poll for I/O first.
async fn let_other_callers_run() {
    let mut has_yielded = false;
    let yield_once = |cx: &mut Context<'_>| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    };
    std::future::poll_fn(yield_once).await;
}

struct CancelOnDrop<'a> {
    peer: &'a Peer,
    id: i64,
    /// `None` once the request has succeeded.
    sending: Option<Sending>,
    tells_server: bool,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let Some(sending) = self.sending.take() else {
            return;
        };
        let Peer { sender, exchange } = self.peer;
        let is_settled = match sending {
            Sending::Queued { position, .. } => sender.withdraw(position),
            Sending::Task {
                task,
                abort_cancels,
            } => {
                task.abort();
                abort_cancels
            }
            Sending::Gone => false,
        };
        if exchange.forget(self.id, !is_settled) && !is_settled && self.tells_server {
            let params = json!({ "requestId": self.id, "reason": "the caller stopped waiting" });
            drop(self.peer.notify("notifications/cancelled", &params));
        }
    }
}
