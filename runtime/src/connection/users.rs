//! The links of end users: bounded in number, and closed when idle.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::link::Link;
use crate::background::{self, lock};
use crate::server::Options;

pub(super) struct Users {
    limit: usize,
    idle_timeout: Duration,
    table: Mutex<Table>,
    /// Signals that a link has no calls left.
    freed: Notify,
}

#[derive(Default)]
struct Table {
    entries: HashMap<Arc<str>, Entry>,
    is_sweeping: bool,
}

struct Entry {
    link: Arc<Link>,
    leases: usize,
    last_used: Instant,
}

/// Keeps a link from being given up while a call is using it.
pub(crate) struct Lease {
    pub(crate) link: Arc<Link>,
    users: Option<Arc<Users>>,
}

impl Lease {
    /// The program's own link is never given up.
    pub(super) fn permanent(link: Arc<Link>) -> Self {
        Self { link, users: None }
    }
}

impl Users {
    pub(super) fn new(options: &Options) -> Arc<Self> {
        Arc::new(Self {
            limit: options.max_users,
            idle_timeout: options.user_idle_timeout,
            table: Mutex::default(),
            freed: Notify::new(),
        })
    }

    pub(super) fn get(&self, user: &str) -> Option<Arc<Link>> {
        let table = lock(&self.table);
        table.entries.get(user).map(|entry| Arc::clone(&entry.link))
    }

    pub(super) fn all(&self) -> Vec<Arc<Link>> {
        let table = lock(&self.table);
        let entries = table.entries.values();
        entries.map(|entry| Arc::clone(&entry.link)).collect()
    }

    /// The user's link. When the pool is full it takes the place of the one unused for longest,
    /// and when all are in use it waits.
    pub(super) async fn lease(
        self: &Arc<Self>,
        user: &Arc<str>,
        open: impl Fn() -> Arc<Link>,
    ) -> Lease {
        loop {
            let mut freed = std::pin::pin!(self.freed.notified());
            freed.as_mut().enable();
            if let Some(link) = self.try_lease(user, &open) {
                let users = Some(Arc::clone(self));
                return Lease { link, users };
            }
            freed.await;
        }
    }

    fn try_lease(
        self: &Arc<Self>,
        user: &Arc<str>,
        open: &impl Fn() -> Arc<Link>,
    ) -> Option<Arc<Link>> {
        let mut table = lock(&self.table);
        if let Some(entry) = table.entries.get_mut(user) {
            entry.leases += 1;
            // This caller may have been woken for a place that it did not need.
            self.freed.notify_one();
            return Some(Arc::clone(&entry.link));
        }
        let evicted = match table.entries.len() < self.limit {
            true => None,
            false => Some(table.remove_stalest()?),
        };
        let link = open();
        if let Some(evicted) = evicted {
            // The newcomer waits for its place to be vacated, so the bound holds on the server too.
            let (held, closed) = (link.try_hold(), evicted.close());
            background::spawn(async move {
                closed.await;
                drop(held);
            });
        }
        let entry = Entry {
            link: Arc::clone(&link),
            leases: 1,
            last_used: Instant::now(),
        };
        table.entries.insert(Arc::clone(user), entry);
        if !std::mem::replace(&mut table.is_sweeping, true) {
            background::spawn(sweep(Arc::downgrade(self), self.idle_timeout));
        }
        Some(link)
    }
}

impl Table {
    fn remove_stalest(&mut self) -> Option<Arc<Link>> {
        let unused = self.entries.iter().filter(|(_, entry)| entry.leases == 0);
        let (user, _) = unused.min_by_key(|(_, entry)| entry.last_used)?;
        let user = Arc::clone(user);
        self.entries.remove(&user).map(|entry| entry.link)
    }
}

/// Drops idle links, which closes them, for as long as there are any links.
async fn sweep(users: Weak<Users>, idle_timeout: Duration) {
    loop {
        background::sleep((idle_timeout / 4).max(Duration::from_millis(10))).await;
        let Some(users) = users.upgrade() else { return };
        let mut table = lock(&users.table);
        let is_wanted =
            |entry: &Entry| entry.leases > 0 || entry.last_used.elapsed() < idle_timeout;
        table.entries.retain(|_, entry| is_wanted(entry));
        if table.entries.is_empty() {
            table.is_sweeping = false;
            return;
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let (Some(users), Some(user)) = (&self.users, &self.link.context.user)
            && let Some(entry) = lock(&users.table).entries.get_mut(user)
        {
            entry.leases -= 1;
            entry.last_used = Instant::now();
            if entry.leases == 0 {
                users.freed.notify_one();
            }
        }
    }
}
