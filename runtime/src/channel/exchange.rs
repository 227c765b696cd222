//! Matches what a server sends with whoever is waiting for it.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::Value;
use tokio::sync::{Notify, oneshot, watch};
use tokio::task::AbortHandle;

use crate::background::{self, lock};
use crate::handlers::Handlers;
use crate::protocol::{Incoming, RpcError, ServerMessage, code, integer};
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, Reply};

/// So high that no log record's `id` is mistaken for one of ours.
const FIRST_ID: i64 = 100_000_000;

/// How long a request may still be answered after an error that names no request.
pub(crate) const STRAY_ERROR_GRACE: Duration = Duration::from_secs(2);

/// How long a server may go on working for a call that was given up.
const ABANDONED_CALL_LIFE: Duration = Duration::from_secs(60);

type Outcome = Result<Reply, Error>;

/// Takes the messages that a server sends of its own accord.
pub(crate) trait Listener: Send + Sync {
    /// `call` is the call that caused it, where that is known.
    fn message(&self, message: ServerMessage, call: Option<Arc<CallContext>>);

    /// The server has forgotten the session, and no call was there to find out.
    fn session_expired(&self);
}

/// What a call shares with the transport and the session.
#[derive(Default)]
pub(crate) struct CallContext {
    pub(crate) handlers: Handlers,
    /// Its headers and its token, beside its identity's secrets.
    pub(crate) secrets: Arc<Secrets>,
    /// The server could have one of its requests now.
    pub(crate) is_sent: AtomicBool,
    /// The id of its latest request, or 0.
    pub(crate) request_id: AtomicI64,
}

#[derive(Clone)]
pub(crate) enum Purpose {
    Call(Arc<CallContext>),
    /// A listing or another request that the session makes for itself.
    Internal,
    Handshake,
    /// Finds out whether the server answers at all.
    Probe,
    /// Lasts until either side ends it, so it says nothing of whether the server is busy.
    Subscription,
}

impl Purpose {
    /// Whether a reply that names no request could be meant for this one.
    fn is_foreground(&self) -> bool {
        !matches!(self, Self::Probe | Self::Subscription)
    }

    fn call(&self) -> Option<&Arc<CallContext>> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }
}

/// The requests in flight on one channel.
pub(crate) struct Exchange {
    state: Mutex<InFlightRequests>,
    ended: watch::Sender<bool>,
    /// Whether [`InFlightRequests::end_cause`] is set, so that checking it takes no lock.
    is_unusable: AtomicBool,
    /// Signals that a call is no longer in flight, once anyone waits for that.
    call_ended: Notify,
    listener: Box<dyn Listener>,
}

#[derive(Default)]
struct InFlightRequests {
    sent: i64,
    /// We choose the ids, so no server can make them collide.
    waiting: FxHashMap<i64, Waiter>,
    /// How many of those are probes and subscriptions.
    in_background: usize,
    /// How many are calls.
    calls: usize,
    end_cause: Option<Error>,
    has_ended: bool,
    is_established: bool,
    results: u64,
    /// When a request was last given up that the server may still be working on.
    abandoned_at: Option<Instant>,
    /// Notifications since the last reply, each of which a server might refuse with an error.
    unacknowledged: usize,
    /// The request that such an error will fail, unless its reply comes first.
    suspected: Option<i64>,
    /// Whether anyone waits for the calls to end.
    is_watched: bool,
}

struct Waiter {
    outcome: oneshot::Sender<Outcome>,
    purpose: Purpose,
}

/// A request that has its id, and waits for its reply.
pub(crate) struct Pending {
    pub(crate) id: i64,
    pub(super) is_alone: bool,
    pub(crate) outcome: oneshot::Receiver<Outcome>,
}

impl InFlightRequests {
    fn remove(&mut self, id: i64) -> Option<Waiter> {
        let waiter = self.waiting.remove(&id)?;
        self.in_background -= usize::from(!waiter.purpose.is_foreground());
        self.calls -= usize::from(waiter.purpose.call().is_some());
        Some(waiter)
    }

    fn is_one_in_flight(&self) -> bool {
        self.waiting.len() - self.in_background == 1
    }

    /// The request in flight, if there is just one.
    fn only(&self) -> Option<i64> {
        let waiting = self.is_one_in_flight().then_some(&self.waiting)?;
        let (id, _) = waiting.iter().find(|(_, it)| it.purpose.is_foreground())?;
        Some(*id)
    }

    fn call(&self, id: i64) -> Option<Arc<CallContext>> {
        self.waiting.get(&id)?.purpose.call().cloned()
    }
}

impl Exchange {
    pub(crate) fn new(listener: impl Listener + 'static) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            ended: watch::Sender::default(),
            is_unusable: AtomicBool::new(false),
            call_ended: Notify::new(),
            listener: Box::new(listener),
        })
    }

    /// Notes that the handshake is over.
    pub(crate) fn establish(&self) {
        lock(&self.state).is_established = true;
    }

    pub(crate) fn register(&self, purpose: Purpose) -> Result<Pending, Error> {
        let (sender, outcome) = oneshot::channel();
        let mut state = lock(&self.state);
        if let Some(cause) = &state.end_cause {
            return Err(cause.clone());
        }
        let id = FIRST_ID + state.sent;
        state.sent += 1;
        state.in_background += usize::from(!purpose.is_foreground());
        if let Some(call) = purpose.call() {
            state.calls += 1;
            call.is_sent.store(true, Ordering::Relaxed);
            call.request_id.store(id, Ordering::Relaxed);
        }
        let waiter = Waiter {
            outcome: sender,
            purpose,
        };
        state.waiting.insert(id, waiter);
        Ok(Pending {
            id,
            is_alone: state.is_one_in_flight(),
            outcome,
        })
    }

    pub(super) fn note_notification(&self) {
        lock(&self.state).unacknowledged += 1;
    }

    /// Stops waiting for a reply. Returns whether it was still due.
    pub(super) fn forget(&self, id: i64, may_be_running: bool) -> bool {
        let mut state = lock(&self.state);
        let Some(waiter) = state.remove(id) else {
            return false;
        };
        if may_be_running && state.is_established && waiter.purpose.is_foreground() {
            state.abandoned_at = Some(Instant::now());
        }
        drop(state);
        self.call_ended.notify_waiters();
        true
    }

    /// Whether a reply may still come to a request that was given up.
    pub(crate) fn has_abandoned(&self) -> bool {
        lock(&self.state).abandoned_at.is_some()
    }

    pub(crate) fn is_waiting_for(&self, id: i64) -> bool {
        lock(&self.state).waiting.contains_key(&id)
    }

    /// The secrets of the call that waits for this request, if a call does.
    pub(crate) fn secrets_of(&self, id: i64) -> Option<Arc<Secrets>> {
        Some(Arc::clone(&lock(&self.state).call(id)?.secrets))
    }

    /// How many results the server has given since the handshake.
    pub(crate) fn results(&self) -> u64 {
        lock(&self.state).results
    }

    /// Ends when no call is in flight.
    pub(crate) async fn calls_ended(&self) {
        loop {
            let ended = self.call_ended.notified();
            {
                let mut state = lock(&self.state);
                state.is_watched = state.calls > 0;
                if !state.is_watched {
                    return;
                }
            }
            ended.await;
        }
    }

    /// `owner` is the request on whose own stream the message came, if it did.
    pub(crate) fn dispatch(self: &Arc<Self>, incoming: Incoming, owner: Option<i64>) {
        match incoming {
            Incoming::Result(id, reply) => self.settle(id, Ok(reply)),
            Incoming::Error(Some(id), error) if id >= FIRST_ID => self.fail(id, error.into()),
            Incoming::Error(_, error) => self.take_stray_error(error),
            Incoming::FromServer(message) => {
                if message.method == "notifications/cancelled" {
                    self.end_subscription(&message.params);
                }
                self.listener.message(message, self.cause(owner));
            }
            Incoming::Batch(messages) => {
                let messages = messages.into_iter().map(Incoming::parse);
                messages.flatten().for_each(|it| self.dispatch(it, owner));
            }
            Incoming::Ignored => {}
        }
    }

    /// A modern server ends a subscription by cancelling it, and may send no result for it.
    fn end_subscription(&self, params: &Value) {
        let is_subscription = |id: &i64| {
            let waiting = &lock(&self.state).waiting;
            (waiting.get(id)).is_some_and(|it| matches!(it.purpose, Purpose::Subscription))
        };
        if let Some(id) = integer(&params["requestId"].to_string()).filter(is_subscription) {
            let reason = params["reason"].as_str().unwrap_or("no reason was given");
            let message = format!("the server ended the subscription: {reason}");
            self.fail(id, Error::new(ErrorKind::Protocol, message));
        }
    }

    /// On a stream that all calls share, a message's cause is known only if one call could be it.
    fn cause(&self, owner: Option<i64>) -> Option<Arc<CallContext>> {
        let state = lock(&self.state);
        let is_clear = || (state.abandoned_at).is_none_or(|at| at.elapsed() > ABANDONED_CALL_LIFE);
        match owner {
            Some(id) => state.call(id),
            None if state.calls == 1 && is_clear() => {
                let mut waiting = state.waiting.values();
                waiting.find_map(|it| it.purpose.call()).cloned()
            }
            None => None,
        }
    }

    /// An error that names no request may refuse the one in flight, or a notification, or nothing.
    fn take_stray_error(self: &Arc<Self>, error: RpcError) {
        let mut state = lock(&self.state);
        if state.unacknowledged > 0 {
            state.unacknowledged -= 1;
            return;
        }
        // A server that had read the method would have named the id, except in a handshake.
        let could_refuse = !state.is_established || error.code() != code::METHOD_NOT_FOUND;
        if let Some(id) = state.only().filter(|_| could_refuse)
            && state.suspected.replace(id) != Some(id)
        {
            let exchange = Arc::downgrade(self);
            background::spawn(async move {
                background::sleep(STRAY_ERROR_GRACE).await;
                if let Some(exchange) = exchange.upgrade() {
                    exchange.fail(id, Error::from(error).with_may_have_run(true));
                }
            });
        }
    }

    pub(crate) fn fail(&self, id: i64, error: Error) {
        self.settle(id, Err(error));
    }

    /// Fails the request that a broken reply was for. Without an id, that is known only when a
    /// single one is in flight. Returns whether it was known.
    pub(crate) fn fail_owner(&self, id: Option<i64>, error: Error) -> bool {
        let owner = id.or_else(|| lock(&self.state).only());
        owner.map(|id| self.fail(id, error)).is_some()
    }

    /// Ends the exchange for a fault in one message, whose own request gets the error as it is.
    pub(crate) fn end_with_fault(&self, cause: Error, own_error: Error) {
        let mut state = lock(&self.state);
        let owner = state.only().and_then(|id| state.remove(id));
        drop(state);
        self.end(cause);
        // Told last, so that its next call finds the session ended.
        if let Some(owner) = owner {
            let _ = owner.outcome.send(Err(own_error));
        }
    }

    fn settle(&self, id: i64, outcome: Outcome) {
        let mut state = lock(&self.state);
        let Some(waiter) = state.remove(id) else {
            return;
        };
        state.results += u64::from(outcome.is_ok() && state.is_established);
        state.unacknowledged = 0;
        let is_watched = state.is_watched;
        drop(state);
        // Dropped first, so that the call's memory is freed on the thread that took it.
        drop(waiter.purpose);
        let _ = waiter.outcome.send(outcome);
        if is_watched {
            self.call_ended.notify_waiters();
        }
    }

    /// Refuses all later requests. Those in flight still get the server's own answer.
    pub(crate) fn expire(&self, cause: Error) {
        self.refuse_requests(cause);
        self.listener.session_expired();
    }

    fn refuse_requests(&self, cause: Error) {
        let cause = cause.with_may_have_run(false);
        lock(&self.state).end_cause.get_or_insert(cause);
        self.is_unusable.store(true, Ordering::Release);
    }

    /// Fails every request in flight, and all later ones. Only the first cause counts.
    pub(crate) fn end(&self, cause: Error) {
        self.refuse_requests(cause.clone());
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.has_ended, true) {
            return;
        }
        (state.in_background, state.calls) = (0, 0);
        let waiting = std::mem::take(&mut state.waiting);
        drop(state);
        self.ended.send_replace(true);
        self.call_ended.notify_waiters();
        for waiter in waiting.into_values() {
            let _ = (waiter.outcome).send(Err(cause.clone().with_may_have_run(true)));
        }
    }

    /// Why no more requests can be sent, if that is so.
    pub(crate) fn end_cause(&self) -> Option<Error> {
        let is_unusable = self.is_unusable.load(Ordering::Acquire);
        is_unusable.then(|| lock(&self.state).end_cause.clone())?
    }

    pub(crate) async fn ended(&self) {
        let _ = self.ended.subscribe().wait_for(|&ended| ended).await;
    }

    /// Runs a task for as long as the exchange lasts.
    pub(crate) fn spawn(
        self: &Arc<Self>,
        task: impl Future<Output = ()> + Send + 'static,
    ) -> AbortHandle {
        let exchange = Arc::clone(self);
        let task = background::spawn(async move {
            tokio::select! {
                () = task => {}
                () = exchange.ended() => {}
            }
        });
        task.abort_handle()
    }
}
