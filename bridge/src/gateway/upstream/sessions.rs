//! Which session with a server a caller's requests go to.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use mcp_bindgen::Value;
use tokio::sync::{broadcast, watch};

use crate::registry::{Listener, Mounted};
use crate::runtime::lock;

/// Notifications that wait for a caller's slowest stream. It misses those beyond them.
const UNREAD_NOTIFICATIONS: usize = 256;

/// How a caller's requests are kept from those of others, unless a server has `share_session`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Isolation {
    /// There are no others, as over stdio, so it uses the registry's sessions.
    None,
    /// It has a session of its own with each server.
    PerCaller,
    /// It may be anybody, so no two of its requests meet in a session.
    PerRequest,
}

/// One caller's sessions.
pub(crate) struct Upstreams {
    pub(crate) isolation: Isolation,
    /// By the server's address, from the caller's first request to it.
    used: Mutex<HashMap<String, Upstream>>,
    /// Rises whenever the lists of the caller's own sessions change.
    pub(crate) revision: watch::Sender<u64>,
    /// What arrives on the sessions that nobody else has used.
    pub(crate) notifications: broadcast::Sender<Arc<Notification>>,
}

#[derive(Clone)]
pub(crate) struct Upstream {
    /// The registry's own session.
    server: Arc<Mounted>,
    pub(crate) session: Arc<Mounted>,
    pub(crate) listener: Option<Listener>,
    /// Whether the session ends with this request.
    pub(crate) is_single_use: bool,
}

pub(crate) struct Notification {
    /// The address of the server that sent it.
    pub(crate) server: String,
    pub(crate) method: String,
    pub(crate) params: Value,
    /// The client's session that it is for, if not for all of the caller's.
    pub(crate) session: Option<String>,
}

impl Upstreams {
    pub(crate) fn new(isolation: Isolation) -> Self {
        Self {
            isolation,
            used: Mutex::default(),
            revision: watch::Sender::new(0),
            notifications: broadcast::Sender::new(UNREAD_NOTIFICATIONS),
        }
    }

    /// The session for a request to `server`. The caller's own starts here.
    pub(crate) fn open(&self, address: &str, server: &Arc<Mounted>) -> Upstream {
        let mut used = lock(&self.used);
        if let Some(known) = used.get(address).filter(|it| it.is_with(server)) {
            return known.clone();
        }
        let (revision, is_stateless) = (self.revision.clone(), server.is_stateless());
        let (session, is_single_use) = match self.isolation {
            Isolation::PerCaller if !server.is_shared => (
                server.duplicate(move |_| revision.send_modify(|it| *it += 1)),
                false,
            ),
            Isolation::PerRequest if !server.is_shared => {
                (server.anonymous(is_stateless), !is_stateless)
            }
            _ => (Arc::clone(server), false),
        };
        let listener: Option<Listener> = match self.isolation {
            // It makes the request the session's sole caller, but no stream is known to be its own.
            Isolation::PerRequest => is_single_use.then(|| Arc::new(|_: &str, _: &Value| {}) as _),
            _ => Some(self.listener(address)),
        };
        let upstream = Upstream {
            server: Arc::clone(server),
            session,
            listener,
            is_single_use,
        };
        if !is_single_use {
            used.insert(address.to_owned(), upstream.clone());
        }
        upstream
    }

    /// The session for a subscription. That of the registry runs no anonymous request.
    pub(crate) fn lasting(&self, address: &str, server: &Arc<Mounted>) -> Arc<Mounted> {
        match self.isolation {
            Isolation::PerRequest => Arc::clone(server),
            _ => self.open(address, server).session,
        }
    }

    pub(crate) fn is_unused(&self) -> bool {
        lock(&self.used).is_empty()
    }

    fn listener(&self, address: &str) -> Listener {
        let (server, notifications) = (address.to_owned(), self.notifications.clone());
        Arc::new(move |method, params| {
            if notifications.receiver_count() > 0 {
                _ = notifications.send(Arc::new(Notification {
                    server: server.clone(),
                    method: method.to_owned(),
                    params: params.clone(),
                    session: None,
                }));
            }
        })
    }

    /// The session whose lists the caller sees: the registry's until its own has listed, so that a
    /// list starts no process.
    pub(crate) fn listed(&self, address: &str, server: &Arc<Mounted>) -> Arc<Mounted> {
        let used = lock(&self.used);
        let own = used.get(address).filter(|it| it.is_with(server));
        let own = own.filter(|it| it.session.listing().manifest.is_some());
        Arc::clone(own.map_or(server, |it| &it.session))
    }

    /// Ends the sessions with all other servers, each after its last call.
    pub(crate) fn retain(&self, servers: &[(String, Arc<Mounted>)]) {
        lock(&self.used).retain(|address, upstream| {
            // A server may come back in another era.
            let Upstream { server, .. } = &*upstream;
            (self.isolation != Isolation::PerRequest || server.is_shared || server.is_stateless())
                && (servers.iter()).any(|(at, server)| at == address && upstream.is_with(server))
        });
    }
}

impl Upstream {
    pub(crate) fn is_with(&self, server: &Arc<Mounted>) -> bool {
        Arc::ptr_eq(&self.server, server)
    }
}
