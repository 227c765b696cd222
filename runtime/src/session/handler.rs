//! Takes the requests and notifications that a server sends of its own accord.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use serde_json::Value;
use tokio::sync::{oneshot, watch};

use super::Identity;
use crate::background::lock;
use crate::channel::{CallContext, Exchange, Listener, Peer, Sender};
use crate::protocol::{self, RpcError, ServerMessage, Topic, code};
use crate::{LogMessage, Progress};

/// Requests beyond this many are refused, and beyond twice as many they get no answer at all.
const MAX_OPEN_REQUESTS: usize = 4096;

pub(super) struct Handler {
    identity: Arc<Identity>,
    /// Weak, since the exchange owns this.
    peer: OnceLock<(Weak<dyn Sender>, Weak<Exchange>)>,
    /// Counts the times that the last listing of tools went out of date.
    tool_generation: AtomicU64,
    /// Touched when the server says that its tools changed.
    pub(super) tool_announcements: watch::Sender<()>,
    /// For each topic, touched when the server confirms a subscription.
    pub(super) confirmations: [watch::Sender<()>; 3],
    /// Whether the server has asked for the roots, and has been sent them.
    pub(super) roots_sent: watch::Sender<bool>,
    open_requests: Mutex<OpenRequests>,
}

#[derive(Default)]
struct OpenRequests {
    count: usize,
    bytes: usize,
    /// By each request's id as JSON. Dropping a sender cancels the request.
    cancellers: HashMap<String, oneshot::Sender<()>>,
}

/// Counts a request as open until it is dropped.
struct OpenRequest {
    handler: Arc<Handler>,
    key: String,
    size: usize,
}

impl Handler {
    pub(super) fn new(identity: &Arc<Identity>) -> Arc<Self> {
        Arc::new(Self {
            identity: Arc::clone(identity),
            peer: OnceLock::new(),
            tool_generation: AtomicU64::new(0),
            tool_announcements: watch::Sender::default(),
            confirmations: Default::default(),
            roots_sent: watch::Sender::default(),
            open_requests: Mutex::default(),
        })
    }

    /// Gives it the way to answer.
    pub(super) fn attach(&self, peer: &Peer) {
        let weak = (Arc::downgrade(&peer.sender), Arc::downgrade(&peer.exchange));
        self.peer.get_or_init(|| weak);
    }

    pub(super) fn tool_generation(&self) -> u64 {
        self.tool_generation.load(Ordering::Acquire)
    }

    /// Notes that a list may have changed, though the server has not said so.
    pub(super) fn mark_stale(&self, topic: Topic) {
        if topic == Topic::Tools {
            self.tool_generation.fetch_add(1, Ordering::Release);
        }
        self.identity.state.announce(topic);
    }

    pub(super) fn announce(&self, topic: Topic) {
        self.mark_stale(topic);
        if topic == Topic::Tools {
            self.tool_announcements.send_replace(());
        }
    }

    fn log(&self, mut params: Value, call: Option<&CallContext>) {
        let context = &self.identity.context;
        let secrets = call.map_or(&context.secrets, |call| &call.secrets);
        secrets.mask_json(&mut params);
        let message = LogMessage::new(params, context.user.clone());
        let handler = call.and_then(|call| call.handlers.log.as_ref());
        match handler.or(self.identity.options().handlers.log.as_ref()) {
            Some(handler) => contain_panic(|| handler(message)),
            None => message.trace(&context.server().name),
        }
    }

    fn confirm_subscription(&self, params: &Value) {
        for topic in Topic::ALL {
            if params["notifications"][topic.filter()] == true {
                self.confirmations[topic as usize].send_replace(());
            }
        }
    }
}

/// A user's function must not take the reading of a connection down with it.
fn contain_panic(handler: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(handler));
}

impl Listener for Arc<Handler> {
    fn message(&self, mut message: ServerMessage, call: Option<Arc<CallContext>>) {
        match message.id.take() {
            Some(id) => self.request(id, message, call),
            None => self.notification(&message.method, message.params, call.as_deref()),
        }
    }

    fn session_expired(&self) {
        Topic::ALL.into_iter().for_each(|it| self.mark_stale(it));
    }
}

impl Handler {
    fn notification(&self, method: &str, params: Value, call: Option<&CallContext>) {
        match method {
            "notifications/progress" => {
                if let Some((token, report)) = Progress::from_json(&params) {
                    self.identity.report_progress(token, report);
                }
            }
            "notifications/message" => self.log(params, call),
            "notifications/cancelled" => {
                let key = params["requestId"].to_string();
                lock(&self.open_requests).cancellers.remove(&key);
            }
            "notifications/subscriptions/acknowledged" => self.confirm_subscription(&params),
            _ => {
                if let Some(topic) = Topic::announced_by(method) {
                    self.announce(topic);
                }
                if let Some(handler) = &self.identity.options().on_notification {
                    contain_panic(|| handler(method, &params));
                }
            }
        }
    }

    fn request(
        self: &Arc<Self>,
        id: Value,
        request: ServerMessage,
        call: Option<Arc<CallContext>>,
    ) {
        let peer = self.peer.get();
        let peer = peer.and_then(|(sender, exchange)| sender.upgrade().zip(exchange.upgrade()));
        let Some((sender, exchange)) = peer else {
            return;
        };
        let mut open = lock(&self.open_requests);
        if open.count >= 2 * MAX_OPEN_REQUESTS {
            return;
        }
        let has_room = open.count < MAX_OPEN_REQUESTS
            && open.bytes + request.size <= self.identity.spec().max_message_bytes();
        let is_for_roots = request.method == "roots/list";
        let request = has_room.then_some(request);
        let size = request.as_ref().map_or(0, |request| request.size);
        let (key, (canceller, cancelled)) = (id.to_string(), oneshot::channel());
        open.count += 1;
        open.bytes += size;
        open.cancellers.insert(key.clone(), canceller);
        drop(open);
        let handler = Arc::clone(self);
        let open = OpenRequest { handler, key, size };
        exchange.spawn(async move {
            let answering = async {
                let full = || RpcError::new(code::INTERNAL_ERROR, "too many requests are open");
                let ServerMessage { method, params, .. } = request.ok_or_else(full)?;
                let handlers = call.as_ref().map(|call| &call.handlers);
                (open.handler.identity)
                    .answer(&method, params, handlers)
                    .await
            };
            let outcome = tokio::select! {
                biased;
                outcome = answering => outcome.map(|result| result.to_string()),
                _ = cancelled => return,
            };
            let response = protocol::response(&id, outcome.as_deref());
            let _ = sender.send_message(response).await;
            if is_for_roots {
                open.handler.roots_sent.send_replace(true);
            }
            drop(open);
        });
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        let mut open = lock(&self.handler.open_requests);
        open.count -= 1;
        open.bytes -= self.size;
        // The id may have been used again since.
        if (open.cancellers.get(&self.key)).is_some_and(oneshot::Sender::is_closed) {
            open.cancellers.remove(&self.key);
        }
    }
}
