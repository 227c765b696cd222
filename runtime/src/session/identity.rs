//! The state that a connection keeps from one session to the next.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use crate::background::lock;
use crate::handlers::ProgressQueue;
use crate::protocol::Topic;
use crate::request::Hints;
use crate::server::{Options, ServerSpec};
use crate::transport::{Logins, TransportContext};
use crate::{Era, Progress, Server};

/// What is known about a server, whoever is calling it.
#[derive(Default)]
pub(crate) struct ServerState {
    /// The era that it last spoke.
    pub(crate) era: Mutex<Option<Era>>,
    /// Its address turned out to speak the other of the two HTTP transports.
    pub(super) speaks_other_transport: AtomicBool,
    /// For each topic, touched whenever that list may have changed.
    changes: [watch::Sender<()>; 3],
    pub(crate) sessions_opened: AtomicU64,
    pub(crate) logins: Arc<Logins>,
}

impl ServerState {
    pub(crate) fn follow(&self, topic: Topic) -> watch::Receiver<()> {
        self.changes[topic as usize].subscribe()
    }

    pub(super) fn is_followed(&self, topic: Topic) -> bool {
        self.changes[topic as usize].receiver_count() > 0
    }

    pub(crate) fn announce(&self, topic: Topic) {
        self.changes[topic as usize].send_replace(());
    }
}

/// What the sessions of one identity share: the program's own, or one end user's.
pub(crate) struct Identity {
    pub(crate) context: Arc<TransportContext>,
    pub(crate) state: Arc<ServerState>,
    /// What its last listing said of each tool.
    pub(super) hints: Mutex<HashMap<String, Hints>>,
    progress: Mutex<HashMap<i64, Arc<ProgressQueue>>>,
    progress_tokens: AtomicI64,
}

/// Routes the progress reports with this token to a call's queue, until it is dropped.
pub(crate) struct ProgressRoute<'a> {
    identity: &'a Identity,
    pub(crate) token: i64,
}

impl Identity {
    pub(crate) fn new(
        server: Arc<Server>,
        state: Arc<ServerState>,
        user: Option<Arc<str>>,
    ) -> Self {
        Self {
            context: Arc::new(TransportContext::new(
                server,
                Arc::clone(&state.logins),
                user,
            )),
            state,
            hints: Mutex::default(),
            progress: Mutex::default(),
            // Some servers take a token of 0 for none.
            progress_tokens: AtomicI64::new(1),
        }
    }

    pub(crate) fn server(&self) -> &Server {
        self.context.server()
    }

    pub(crate) fn spec(&self) -> &ServerSpec {
        &self.server().spec
    }

    pub(crate) fn options(&self) -> &Options {
        &self.server().options
    }

    pub(crate) fn listed_hints(&self, tool: &str) -> Option<Hints> {
        lock(&self.hints).get(tool).copied()
    }

    pub(crate) fn route_progress(&self, queue: &Arc<ProgressQueue>) -> ProgressRoute<'_> {
        let token = self.progress_tokens.fetch_add(1, Ordering::Relaxed);
        lock(&self.progress).insert(token, Arc::clone(queue));
        ProgressRoute {
            identity: self,
            token,
        }
    }

    pub(super) fn report_progress(&self, token: i64, report: Progress) {
        let queue = lock(&self.progress).get(&token).cloned();
        if let Some(queue) = queue {
            queue.push(report);
        }
    }
}

impl Drop for ProgressRoute<'_> {
    fn drop(&mut self) {
        lock(&self.identity.progress).remove(&self.token);
    }
}
