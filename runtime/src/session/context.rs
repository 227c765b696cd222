//! What outlives a session, and is handed to the next.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;

use crate::secrets::Secrets;
use crate::wire::ProgressRoutes;
use crate::{Era, Server, background};

/// What is known about a server, whoever is calling it.
#[derive(Default)]
pub(crate) struct Knowledge {
    /// The era that it last spoke.
    pub(crate) era: Mutex<Option<Era>>,
    /// Touched whenever its tools may have changed.
    pub(crate) tool_changes: watch::Sender<()>,
    /// Whether anyone has asked to hear of that.
    pub(crate) follows_changes: AtomicBool,
    pub(crate) sessions_opened: AtomicU64,
}

/// What the sessions of one identity share: the program's own, or one end user's.
pub(crate) struct Context {
    server: Arc<Server>,
    pub(crate) knowledge: Arc<Knowledge>,
    pub(crate) user: Option<Arc<str>>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) progress: Arc<ProgressRoutes>,
    /// Above zero while a person is logging in, which no limit on connecting should cut short.
    pub(crate) logins_under_way: AtomicUsize,
}

impl Context {
    pub(crate) fn new(
        server: Arc<Server>,
        knowledge: Arc<Knowledge>,
        user: Option<Arc<str>>,
    ) -> Self {
        Self {
            server,
            knowledge,
            user,
            secrets: Arc::default(),
            progress: Arc::default(),
            logins_under_way: AtomicUsize::new(0),
        }
    }

    pub(crate) fn server(&self) -> &Server {
        &self.server
    }

    /// The output of `work`, unless the server keeps it waiting for `duration`.
    pub(crate) async fn within<T>(
        &self,
        duration: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let mut work = std::pin::pin!(work);
        let mut was_logging_in = false;
        loop {
            let output = background::within(duration, &mut work).await;
            let is_logging_in = self.logins_under_way.load(Ordering::Relaxed) > 0;
            if output.is_some() || !(is_logging_in || was_logging_in) {
                return output;
            }
            was_logging_in = is_logging_in;
        }
    }
}
