//! The sessions of end users: bounded in number, and closed when idle.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::State;
use super::sessions::SessionPool;
use super::slot::session_lost;
use crate::background::{self, lock};
use crate::server::ServerSpec;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(crate) struct Users {
    table: Mutex<Table>,
    /// Signals that a user has no calls left.
    freed: Notify,
}

#[derive(Default)]
struct Table {
    entries: HashMap<Arc<str>, Entry>,
    /// One call of each user waits for a place, and their others wait here for that one.
    queues: HashMap<Arc<str>, Weak<tokio::sync::Mutex<()>>>,
    /// Under `reconnect = false`, the users whose session was given up.
    lost: HashSet<Arc<str>>,
    is_sweeping: bool,
}

struct Entry {
    sessions: Arc<SessionPool>,
    leases: usize,
    last_used: Instant,
}

/// Keeps a user's sessions from being given up while a call is using them.
pub(super) struct Lease {
    users: Arc<Users>,
    user: Arc<str>,
}

impl Users {
    pub(super) fn get(&self, user: &str) -> Option<Arc<SessionPool>> {
        let table = lock(&self.table);
        Some(Arc::clone(&table.entries.get(user)?.sessions))
    }

    pub(super) fn all(&self) -> Vec<Arc<SessionPool>> {
        let table = lock(&self.table);
        let entries = table.entries.values();
        entries.map(|entry| Arc::clone(&entry.sessions)).collect()
    }

    /// The user's sessions. When the pool is full, the user who has been idle for longest makes
    /// room, and when none is idle this waits.
    pub(super) async fn lease(
        self: &Arc<Self>,
        user: &Arc<str>,
        spec: &ServerSpec,
        open: impl Fn() -> Arc<SessionPool>,
    ) -> Result<(Arc<SessionPool>, Lease), Error> {
        let mut first_in_queue = None;
        loop {
            let mut freed = std::pin::pin!(self.freed.notified());
            if first_in_queue.is_some() {
                freed.as_mut().enable();
            }
            if lock(&self.table).lost.contains(user) {
                let cause = "it was closed for being idle, or to make room for another user";
                return Err(session_lost(Error::new(ErrorKind::SessionLost, cause)));
            }
            if let Some(sessions) = self.try_lease(user, spec, &open) {
                let (users, user) = (Arc::clone(self), Arc::clone(user));
                return Ok((sessions, Lease { users, user }));
            }
            if first_in_queue.is_some() {
                freed.await;
            } else {
                first_in_queue = Some(self.queue(user).lock_owned().await);
            }
        }
    }

    fn queue(&self, user: &Arc<str>) -> Arc<tokio::sync::Mutex<()>> {
        let queues = &mut lock(&self.table).queues;
        let queue = queues.get(user).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(Arc::clone(user), Arc::downgrade(&queue));
        queue
    }

    /// Lets this user, or everyone, start a new session after a lost one.
    pub(crate) fn accept_loss(&self, user: Option<&str>) {
        let lost = &mut lock(&self.table).lost;
        match user {
            Some(user) => drop(lost.remove(user)),
            None => lost.clear(),
        }
    }

    fn try_lease(
        self: &Arc<Self>,
        user: &Arc<str>,
        spec: &ServerSpec,
        open: &impl Fn() -> Arc<SessionPool>,
    ) -> Option<Arc<SessionPool>> {
        let mut table = lock(&self.table);
        if let Some(entry) = table.entries.get_mut(user) {
            entry.leases += 1;
            // This caller may have been woken for a place that it did not need.
            self.freed.notify_one();
            return Some(Arc::clone(&entry.sessions));
        }
        let evicted = match table.entries.len() < spec.max_users() {
            true => None,
            false => Some(table.remove_stalest()?),
        };
        let sessions = open();
        if let Some(evicted) = evicted {
            // The newcomer waits for its place to be vacated, so the bound holds on the server too.
            let (held, closed) = (sessions.try_hold(), evicted.close());
            background::spawn(async move {
                closed.await;
                drop(held);
            });
        }
        let entry = Entry {
            sessions: Arc::clone(&sessions),
            leases: 1,
            last_used: Instant::now(),
        };
        table.entries.insert(Arc::clone(user), entry);
        if !std::mem::replace(&mut table.is_sweeping, true) {
            background::spawn(sweep(Arc::downgrade(self), spec.user_idle_timeout()));
        }
        Some(sessions)
    }
}

impl Table {
    fn remove_stalest(&mut self) -> Option<Arc<SessionPool>> {
        let unused = self.entries.iter().filter(|(_, entry)| entry.leases == 0);
        let (user, _) = unused.min_by_key(|(_, entry)| entry.last_used)?;
        let user = Arc::clone(user);
        self.remove(user)
    }

    fn remove(&mut self, user: Arc<str>) -> Option<Arc<SessionPool>> {
        let sessions = self.entries.remove(&user)?.sessions;
        if !sessions.identity.spec().reconnect() && sessions.state() != State::Stopped {
            self.lost.insert(user);
        }
        Some(sessions)
    }
}

/// Drops the sessions of idle users, which closes them, for as long as there are any users.
async fn sweep(users: Weak<Users>, idle_timeout: Duration) {
    loop {
        background::sleep((idle_timeout / 4).max(Duration::from_millis(10))).await;
        let Some(users) = users.upgrade() else { return };
        let mut table = lock(&users.table);
        let is_idle =
            |entry: &Entry| entry.leases == 0 && entry.last_used.elapsed() >= idle_timeout;
        let idle = table.entries.iter().filter(|(_, entry)| is_idle(entry));
        for user in Vec::from_iter(idle.map(|(user, _)| Arc::clone(user))) {
            table.remove(user);
        }
        table.queues.retain(|_, queue| queue.strong_count() > 0);
        if table.entries.is_empty() {
            table.is_sweeping = false;
            return;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(entry) = lock(&self.users.table).entries.get_mut(&self.user) {
            entry.leases -= 1;
            entry.last_used = Instant::now();
            if entry.leases == 0 {
                self.users.freed.notify_one();
            }
        }
    }
}
