//! The sessions behind a connection and its clones.
//!
//! A [`Pool`] has a [`SessionPool`] for the program and one for each end user. That has a
//! [`Slot`] for each child, and a slot holds one session at a time.

mod metrics;
mod sessions;
mod slot;
mod state;
mod users;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub use metrics::{Metrics, ToolMetrics};
pub use sessions::shutdown;
pub use state::State;

use self::sessions::SessionPool;
use self::slot::Slot;
use self::users::{Lease, Users};
use crate::background::lock;
use crate::opaque::Opaque;
use crate::session::{Identity, ServerState};
use crate::{Error, Server};

/// A pool, as the program or one end user uses it.
#[derive(Clone)]
pub(crate) struct PoolHandle {
    pub(crate) pool: Arc<Opaque<Pool>>,
    pub(crate) user: Option<Arc<str>>,
}

impl PoolHandle {
    pub(crate) fn new(server: Server) -> Self {
        Self {
            pool: Arc::new(Opaque::new(Pool::new(server))),
            user: None,
        }
    }

    pub(crate) fn server_name(&self) -> &str {
        &self.pool.described.name
    }

    /// Waits for a call's turn on one of this identity's sessions. A subscription needs no turn.
    pub(crate) async fn check_out(
        &self,
        deadline: Instant,
        is_subscription: bool,
    ) -> Result<Checkout, Error> {
        let (pool, user) = (&self.pool, &self.user);
        let server = pool.server()?;
        let open = || {
            let state = Arc::clone(&pool.state);
            SessionPool::new(Identity::new(Arc::clone(server), state, user.clone()))
        };
        let (sessions, lease) = match user {
            None => (Arc::clone(pool.own.get_or_init(open)), None),
            // Boxed, so that the program's own calls do not carry its state.
            Some(user) => {
                let leased = Box::pin(pool.users.lease(user, &server.spec, open)).await?;
                (leased.0, Some(leased.1))
            }
        };
        let slot = if is_subscription {
            sessions.subscribe();
            None
        } else {
            Some(sessions.enter(deadline).await)
        };
        Ok(Checkout {
            sessions,
            slot,
            _lease: lease,
        })
    }

    /// This identity's sessions, if it has any.
    pub(crate) fn sessions(&self) -> Option<Arc<SessionPool>> {
        match &self.user {
            None => self.pool.own.get().cloned(),
            Some(user) => self.pool.users.get(user),
        }
    }
}

/// A call's turn. It stays on one slot, where its tasks live.
pub(crate) struct Checkout {
    sessions: Arc<SessionPool>,
    /// `None` for a subscription, which uses the first.
    slot: Option<usize>,
    _lease: Option<Lease>,
}

impl Checkout {
    pub(crate) fn identity(&self) -> &Identity {
        &self.sessions.identity
    }

    pub(crate) fn slot(&self) -> &Arc<Slot> {
        &self.sessions.slots[self.slot.unwrap_or_default()]
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        self.sessions.leave(self.slot);
    }
}

pub(crate) struct Pool {
    pub(crate) described: Server,
    /// The server with its config entry filled in, once that has been read.
    resolved: OnceLock<Arc<Server>>,
    pub(crate) state: Arc<ServerState>,
    own: OnceLock<Arc<SessionPool>>,
    pub(crate) users: Arc<Users>,
    metrics: Mutex<Metrics>,
    /// For the manifest's tools, each made on its first call.
    #[cfg(feature = "validate")]
    validators: Mutex<std::collections::HashMap<String, Arc<crate::ArgumentValidator>>>,
}

impl Pool {
    fn new(server: Server) -> Self {
        Self {
            users: Arc::default(),
            described: server,
            resolved: OnceLock::new(),
            state: Arc::default(),
            own: OnceLock::new(),
            metrics: Mutex::default(),
            #[cfg(feature = "validate")]
            validators: Mutex::default(),
        }
    }

    pub(crate) fn server(&self) -> Result<&Arc<Server>, Error> {
        if let Some(server) = self.resolved.get() {
            return Ok(server);
        }
        let server = self.described.resolved()?;
        Ok(self.resolved.get_or_init(|| Arc::new(server)))
    }

    /// The validator of a tool, if the manifest has that tool.
    #[cfg(feature = "validate")]
    pub(crate) fn validator(&self, tool: &str) -> Option<Arc<crate::ArgumentValidator>> {
        if let Some(validator) = lock(&self.validators).get(tool) {
            return Some(Arc::clone(validator));
        }
        let expected = self.described.options.expected_tool(tool)?;
        let validator = Arc::new(crate::ArgumentValidator::new(expected));
        lock(&self.validators).insert(tool.to_owned(), Arc::clone(&validator));
        Some(validator)
    }

    pub(crate) fn all_sessions(&self) -> Vec<Arc<SessionPool>> {
        let mut pools = self.users.all();
        pools.extend(self.own.get().cloned());
        pools
    }

    pub(crate) fn metrics(&self) -> Metrics {
        let mut metrics = lock(&self.metrics).clone();
        metrics.sessions_opened = self.state.sessions_opened.load(Ordering::Relaxed);
        metrics.users = self.users.all().len();
        metrics
    }

    pub(crate) fn count_call<'a>(&'a self, tool: &'a str) -> InFlight<'a> {
        lock(&self.metrics).in_flight += 1;
        InFlight {
            metrics: &self.metrics,
            tool,
            outcome: None,
        }
    }
}

/// Counts a call of a tool as in flight until it is dropped.
pub(crate) struct InFlight<'a> {
    metrics: &'a Mutex<Metrics>,
    tool: &'a str,
    /// The latency of a call that has finished, and whether it failed.
    pub(crate) outcome: Option<(Duration, bool)>,
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        let mut metrics = lock(self.metrics);
        metrics.in_flight -= 1;
        if let Some((latency, is_error)) = self.outcome {
            metrics.record(self.tool, latency, is_error);
        }
    }
}
