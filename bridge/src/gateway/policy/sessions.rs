//! The little that is kept for a legacy client's session, and the requests that it may cancel.
//!
//! A session's id is never checked. One that is not known here has the default settings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::{AbortHandle, abortable};
use lru::LruCache;
use mcp_bindgen::{LogLevel, Value};
use tokio_util::task::AbortOnDropHandle;

use crate::runtime::lock;

const REMEMBERED_SESSIONS: usize = 1000;

/// By the ids of the session and of the request, since all clients number their requests alike.
type Running = Arc<Mutex<HashMap<(String, Value), AbortHandle>>>;

pub(crate) struct Sessions {
    settings: Mutex<LruCache<String, Session>>,
    running: Running,
}

#[derive(Default)]
pub(crate) struct Session {
    pub(crate) log_level: Option<LogLevel>,
    /// The tasks that pass on updates, by the URI that the client gave.
    pub(crate) subscriptions: HashMap<String, AbortOnDropHandle<()>>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            settings: Mutex::new(LruCache::unbounded()),
            running: Running::default(),
        }
    }
}

impl Sessions {
    pub(crate) fn change<T>(&self, id: &str, change: impl FnOnce(&mut Session) -> T) -> T {
        let mut sessions = lock(&self.settings);
        let output = change(sessions.get_or_insert_mut_ref(id, Session::default));
        if sessions.len() > REMEMBERED_SESSIONS {
            sessions.pop_lru();
        }
        output
    }

    pub(crate) fn end(&self, id: &str) {
        lock(&self.settings).pop(id);
    }

    /// A client with a session gets every message until it chooses a level.
    pub(crate) fn log_level(&self, id: &str) -> Option<LogLevel> {
        let chosen = lock(&self.settings).get(id).and_then(|it| it.log_level);
        chosen.or((!id.is_empty()).then_some(LogLevel::Debug))
    }

    /// Gives the output of `work`, or `None` if the request is cancelled from this moment on.
    pub(crate) fn cancellable<F: Future>(
        &self,
        key: (String, Value),
        work: F,
    ) -> impl Future<Output = Option<F::Output>> + use<F> {
        struct Registered(Running, (String, Value));

        impl Drop for Registered {
            fn drop(&mut self) {
                lock(&self.0).remove(&self.1);
            }
        }

        let (work, handle) = abortable(work);
        lock(&self.running).insert(key.clone(), handle);
        let registered = Registered(Arc::clone(&self.running), key);
        futures_util::FutureExt::map(work, |output| {
            drop(registered);
            output.ok()
        })
    }

    pub(crate) fn cancel(&self, session: &str, request: &Value) {
        if let Some(handle) = lock(&self.running).get(&(session.to_owned(), request.clone())) {
            handle.abort();
        }
    }
}
