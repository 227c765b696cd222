//! One caller, and all that the gateway keeps apart for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;
use tokio::sync::watch;

use super::offer;
use super::rules::Rules;
use super::sessions::Sessions;
use crate::gateway::route::forward::Router;
use crate::gateway::route::view::View;
use crate::gateway::upstream::{Isolation, Upstreams};
use crate::runtime::lock;

/// Most clients never end their session, so one with no open request or stream ends after this.
const GUEST_IDLE_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// Whoever has one token, or a guest: one of several who have it, and can be told apart.
pub(crate) struct Caller {
    /// That of a listed client.
    pub(crate) name: Option<String>,
    token: Option<String>,
    rights: Mutex<Rights>,
    is_revoked: watch::Sender<bool>,
    pub(crate) router: Router,
    pub(crate) sessions: Sessions,
    /// With the time at which each was last seen.
    guests: Mutex<HashMap<GuestId, (Arc<Caller>, Instant)>>,
    /// Has the same view as this guest, until the guest has a session with a server.
    host: Weak<Caller>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum GuestId {
    /// As an app's middleware names them.
    User(String),
    /// An `Mcp-Session-Id`.
    Session(String),
}

struct Rights {
    rules: Arc<Rules>,
    /// With the revisions of the registry and of the caller's sessions that it was built at.
    view: Option<([u64; 2], Arc<View>)>,
}

impl Caller {
    pub(super) fn new(name: Option<&str>, token: Option<&str>, rules: Arc<Rules>) -> Self {
        Self {
            name: name.map(str::to_owned),
            token: token.map(str::to_owned),
            router: Router::new(Upstreams::new(isolation(&rules))),
            rights: Mutex::new(Rights { rules, view: None }),
            is_revoked: watch::Sender::new(false),
            sessions: Sessions::default(),
            guests: Mutex::default(),
            host: Weak::new(),
        }
    }

    pub(crate) fn isolation(&self) -> Isolation {
        self.router.upstreams.isolation
    }

    /// Whether it can go on as the caller of this name and token, under these rules.
    pub(super) fn is(&self, name: Option<&str>, token: Option<&str>, rules: &Rules) -> bool {
        (self.name.as_deref(), self.token.as_deref()) == (name, token)
            && self.isolation() == isolation(rules)
    }

    pub(crate) fn has_token(&self, given: &str) -> bool {
        let token = self.token.as_ref();
        token.is_some_and(|token| token.as_bytes().ct_eq(given.as_bytes()).into())
    }

    /// The guest with this id, which is made at its first request.
    pub(crate) fn guest(self: &Arc<Self>, id: GuestId) -> Arc<Self> {
        let mut guests = lock(&self.guests);
        if let Some((guest, seen)) = guests.get_mut(&id) {
            *seen = Instant::now();
            return Arc::clone(guest);
        }
        let rules = Arc::clone(&lock(&self.rights).rules);
        if guests.len() >= rules.options.max_sessions {
            // The one that has the least to lose.
            let least = guests.iter().min_by_key(|(_, (guest, seen))| {
                (is_busy(guest), !guest.router.upstreams.is_unused(), *seen)
            });
            if let Some((guest, _)) = least
                .map(|it| it.0.clone())
                .and_then(|id| guests.remove(&id))
            {
                guest.revoke();
            }
        }
        let is_anonymous = self.isolation() == Isolation::PerRequest;
        let guest = Arc::new(Self {
            router: Router::new(Upstreams::new(Isolation::PerCaller)),
            host: if is_anonymous {
                Arc::downgrade(self)
            } else {
                Weak::new()
            },
            ..Self::new(self.name.as_deref(), None, rules)
        });
        guests.insert(id, (Arc::clone(&guest), Instant::now()));
        guest
    }

    pub(crate) fn end_guest(&self, id: &GuestId) {
        if let Some((guest, _)) = lock(&self.guests).remove(id) {
            guest.revoke();
        }
    }

    pub(crate) fn end_idle_guests(&self, now: Instant) {
        lock(&self.guests).retain(|_, (guest, seen)| {
            if is_busy(guest) {
                *seen = now;
            }
            now.duration_since(*seen) < GUEST_IDLE_TIMEOUT
        });
    }

    fn for_each_guest(&self, action: impl Fn(&Self)) {
        lock(&self.guests).values().for_each(|it| action(&it.0));
    }

    pub(super) fn set_rules(&self, rules: &Arc<Rules>) {
        *lock(&self.rights) = Rights {
            rules: Arc::clone(rules),
            view: None,
        };
        self.for_each_guest(|guest| guest.set_rules(rules));
        self.note_change();
    }

    pub(crate) fn view(&self) -> Arc<View> {
        if let Some(host) = self
            .host
            .upgrade()
            .filter(|_| self.router.upstreams.is_unused())
        {
            return host.view();
        }
        let mut rights = lock(&self.rights);
        let revisions = self.revisions(&rights.rules);
        if let Some((_, view)) = rights.view.as_ref().filter(|it| it.0 == revisions) {
            return Arc::clone(view);
        }
        let view = Arc::new(offer::view(&rights.rules, &self.router.upstreams));
        Arc::clone(&rights.view.insert((revisions, view)).1)
    }

    fn revisions(&self, rules: &Rules) -> [u64; 2] {
        [
            rules.options.registry.revision(),
            &self.router.upstreams.revision,
        ]
        .map(|it| *it.borrow())
    }

    /// Lets go of the servers that it can no longer reach, and wakes its streams.
    pub(crate) fn note_change(&self) {
        let mut rights = lock(&self.rights);
        let mut servers = rights.rules.options.registry.servers();
        servers.retain(|(address, _)| rights.rules.may_reach(address));
        self.router.upstreams.retain(&servers);
        let revisions = self.revisions(&rights.rules);
        let outdated = rights.view.take_if(|(built_at, _)| *built_at != revisions);
        drop(rights);
        drop(outdated);
        self.router.upstreams.revision.send_modify(|_| {});
        self.for_each_guest(Self::note_change);
    }

    /// It gets no more requests. Calls under way finish, and its streams end.
    pub(super) fn revoke(&self) {
        self.is_revoked.send_replace(true);
        self.for_each_guest(Self::revoke);
    }

    pub(crate) async fn revoked(&self) {
        _ = self.is_revoked.subscribe().wait_for(|&it| it).await;
    }
}

/// Each open request and stream holds its caller.
fn is_busy(guest: &Arc<Caller>) -> bool {
    Arc::strong_count(guest) > 1
}

fn isolation(rules: &Rules) -> Isolation {
    match (rules.options.is_http, &rules.options.clients) {
        (false, _) => Isolation::None,
        (true, Some(_)) => Isolation::PerCaller,
        (true, None) => Isolation::PerRequest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;
    use crate::gateway::options::Options;

    #[test]
    fn guests_end_when_idle_or_too_many_unless_they_are_busy() {
        let options = Arc::new(Options::new(Registry::new()));
        let rules = Rules::new(&options, &Arc::default(), None);
        let host = Arc::new(Caller::new(None, None, rules.into()));
        let guest = |number: usize| host.guest(GuestId::Session(number.to_string()));
        let busy = guest(0);
        let idle = Vec::from_iter((1..=options.max_sessions).map(|it| Arc::downgrade(&guest(it))));
        let left = || idle.iter().filter_map(Weak::upgrade).count();
        assert_eq!(left(), options.max_sessions - 1);

        host.end_idle_guests(Instant::now());
        assert_eq!(left(), options.max_sessions - 1);
        host.end_idle_guests(Instant::now() + GUEST_IDLE_TIMEOUT);
        assert_eq!(left(), 0);
        assert!(Arc::ptr_eq(&busy, &guest(0)));
    }
}
