//! Matches what a server sends with whoever is waiting for it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::model::{ErrorCode, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use tokio::sync::{mpsc, oneshot, watch};

use super::{Incoming, Response, rpc_error};
use crate::background::lock;
use crate::{Error, Progress};

/// rmcp counts its own few requests up from zero.
const FIRST_ID: i64 = 100_000_000;

/// Beyond these, a server that floods us loses messages, and we lose no memory.
const QUEUED_FOR_RMCP: usize = 1024;
const QUEUED_PROGRESS: usize = 4096;

pub(crate) fn is_our_id(id: i64) -> bool {
    id >= FIRST_ID
}

type Outcome = Result<Response, Error>;

/// The requests in flight on one channel.
pub(crate) struct Exchange {
    state: Mutex<State>,
    ended: watch::Sender<Option<Error>>,
    /// Counts the server's announcements that its tools changed.
    pub(crate) tool_changes: watch::Sender<u64>,
    progress: Arc<ProgressRoutes>,
}

struct State {
    next_id: i64,
    waiting: HashMap<i64, oneshot::Sender<Outcome>>,
    /// `None` once the exchange has ended.
    to_rmcp: Option<mpsc::Sender<ServerJsonRpcMessage>>,
    /// Whether rmcp has had a reply to anything.
    has_heard: bool,
    is_established: bool,
    has_answered: bool,
    /// Whether a reply may still come to a request that was given up.
    has_abandoned: bool,
}

/// A place in the exchange for one request.
pub(crate) struct Ticket {
    pub(crate) id: i64,
    pub(crate) is_alone: bool,
    pub(crate) outcome: oneshot::Receiver<Outcome>,
}

impl Exchange {
    pub(crate) fn new(
        progress: Arc<ProgressRoutes>,
    ) -> (Arc<Self>, mpsc::Receiver<ServerJsonRpcMessage>) {
        let (to_rmcp, inbox) = mpsc::channel(QUEUED_FOR_RMCP);
        let exchange = Self {
            state: Mutex::new(State {
                next_id: FIRST_ID,
                waiting: HashMap::new(),
                to_rmcp: Some(to_rmcp),
                has_heard: false,
                is_established: false,
                has_answered: false,
                has_abandoned: false,
            }),
            ended: watch::Sender::default(),
            tool_changes: watch::Sender::default(),
            progress,
        };
        (Arc::new(exchange), inbox)
    }

    /// Notes that the handshake is over.
    pub(crate) fn establish(&self) {
        lock(&self.state).is_established = true;
    }

    pub(crate) fn register(&self) -> Result<Ticket, Error> {
        let (sender, outcome) = oneshot::channel();
        let mut state = lock(&self.state);
        if state.to_rmcp.is_none()
            && let Some(error) = self.end_cause()
        {
            return Err(error);
        }
        let id = state.next_id;
        state.next_id += 1;
        state.waiting.insert(id, sender);
        Ok(Ticket {
            id,
            is_alone: state.waiting.len() == 1,
            outcome,
        })
    }

    /// Stops waiting for a reply. Returns whether it was still due.
    pub(crate) fn forget(&self, id: i64) -> bool {
        let mut state = lock(&self.state);
        let was_due = state.waiting.remove(&id).is_some();
        state.has_abandoned |= was_due && state.is_established;
        was_due
    }

    pub(crate) fn has_abandoned(&self) -> bool {
        lock(&self.state).has_abandoned
    }

    pub(crate) fn is_waiting_for(&self, id: i64) -> bool {
        lock(&self.state).waiting.contains_key(&id)
    }

    /// Whether the server has ever given us a result.
    pub(crate) fn has_answered(&self) -> bool {
        lock(&self.state).has_answered
    }

    pub(crate) fn dispatch(&self, incoming: Incoming) {
        match incoming {
            Incoming::Result(id, response) => self.settle(id, Ok(response)),
            Incoming::Error(Some(id), error) if is_our_id(id) => self.fail(id, rpc_error(error)),
            Incoming::Error(None, error) if lock(&self.state).is_established => {
                // Whoever read a request's method read its id, so that refuses a notification.
                if error.code != ErrorCode::METHOD_NOT_FOUND {
                    self.fail_owner(None, rpc_error(error).with_may_have_run(true));
                }
            }
            Incoming::Error(id, error) => {
                self.forward(ServerJsonRpcMessage::error(
                    error,
                    id.map(RequestId::Number),
                ));
            }
            Incoming::Progress(token, progress) => self.progress.send(token, progress),
            Incoming::ToolsChanged => self.tool_changes.send_modify(|count| *count += 1),
            Incoming::ForRmcp(message) => self.forward(*message),
            Incoming::Ignored => {}
        }
    }

    fn forward(&self, message: ServerJsonRpcMessage) {
        let mut state = lock(&self.state);
        state.has_heard |= matches!(
            message,
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)
        );
        if let Some(to_rmcp) = &state.to_rmcp {
            let _ = to_rmcp.try_send(message);
        }
    }

    /// Gives rmcp this error for its opening request, unless the server has answered it.
    pub(crate) fn refuse_unanswered_probe(&self, error: ErrorData) {
        if !lock(&self.state).has_heard {
            self.forward(JsonRpcMessage::error(error, None));
        }
    }

    pub(crate) fn fail(&self, id: i64, error: Error) {
        self.settle(id, Err(error));
    }

    /// Fails the request that a broken reply was for. Without an id, that is known only when a
    /// single one is in flight. Returns whether it was known.
    pub(crate) fn fail_owner(&self, id: Option<i64>, error: Error) -> bool {
        let state = lock(&self.state);
        let only = state
            .waiting
            .keys()
            .next()
            .filter(|_| state.waiting.len() == 1);
        let (owner, is_established) = (id.or(only.copied()), state.is_established);
        drop(state);
        match owner {
            _ if !is_established => self.end(error),
            Some(id) => self.fail(id, error),
            None => return false,
        }
        true
    }

    /// Takes out the request in flight, if there is just one, for the caller to settle.
    pub(crate) fn take_only_waiter(&self) -> Option<oneshot::Sender<Outcome>> {
        let waiting = &mut lock(&self.state).waiting;
        let is_alone = waiting.len() == 1;
        is_alone
            .then(|| waiting.drain().next())?
            .map(|(_, waiter)| waiter)
    }

    fn settle(&self, id: i64, outcome: Outcome) {
        let mut state = lock(&self.state);
        state.has_answered |= outcome.is_ok() && state.is_established;
        let waiter = state.waiting.remove(&id);
        drop(state);
        if let Some(waiter) = waiter {
            let _ = waiter.send(outcome);
        }
    }

    /// Fails every request in flight, and all later ones. Only the first cause counts.
    pub(crate) fn end(&self, cause: Error) {
        let mut state = lock(&self.state);
        if state.to_rmcp.is_none() {
            return;
        }
        self.ended
            .send_replace(Some(cause.clone().with_may_have_run(false)));
        state.to_rmcp = None;
        let waiting = std::mem::take(&mut state.waiting);
        drop(state);
        for waiter in waiting.into_values() {
            let _ = waiter.send(Err(cause.clone().with_may_have_run(true)));
        }
    }

    pub(crate) fn end_cause(&self) -> Option<Error> {
        self.ended.borrow().clone()
    }

    pub(crate) async fn ended(&self) {
        let _ = self.ended.subscribe().wait_for(Option::is_some).await;
    }
}

/// Where each call's progress goes. A token lasts for the whole call, across rounds and retries.
#[derive(Default)]
pub(crate) struct ProgressRoutes {
    last_token: AtomicI64,
    routes: Mutex<HashMap<i64, mpsc::Sender<Progress>>>,
}

pub(crate) struct ProgressRoute<'a> {
    routes: &'a ProgressRoutes,
    pub(crate) token: i64,
    pub(crate) reports: mpsc::Receiver<Progress>,
}

impl ProgressRoutes {
    pub(crate) fn open(&self) -> ProgressRoute<'_> {
        let token = FIRST_ID + self.last_token.fetch_add(1, Ordering::Relaxed);
        let (sender, reports) = mpsc::channel(QUEUED_PROGRESS);
        lock(&self.routes).insert(token, sender);
        ProgressRoute {
            routes: self,
            token,
            reports,
        }
    }

    fn send(&self, token: i64, progress: Progress) {
        if let Some(route) = lock(&self.routes).get(&token) {
            let _ = route.try_send(progress);
        }
    }
}

impl Drop for ProgressRoute<'_> {
    fn drop(&mut self) {
        lock(&self.routes.routes).remove(&self.token);
    }
}
