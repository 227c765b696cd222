//! Whoever one token stands for, and all that the gateway keeps apart for them.

use std::sync::{Arc, Mutex};

use subtle::ConstantTimeEq;
use tokio::sync::watch;

use super::offer;
use super::rules::Rules;
use super::sessions::Sessions;
use crate::gateway::route::forward::Router;
use crate::gateway::route::view::View;
use crate::gateway::upstream::Upstreams;
use crate::runtime::lock;

pub(crate) struct Caller {
    /// That of a listed client.
    pub(crate) name: Option<String>,
    token: Option<String>,
    rights: Mutex<Rights>,
    is_revoked: watch::Sender<bool>,
    pub(crate) router: Router,
    pub(crate) sessions: Sessions,
}

struct Rights {
    rules: Rules,
    /// With the revisions of the registry and of the caller's sessions that it was built at.
    view: Option<([u64; 2], Arc<View>)>,
}

impl Caller {
    pub(super) fn new(name: Option<&str>, token: Option<&str>, rules: Rules) -> Self {
        // Where clients are listed the operator has its own too, since all see the registry's lists.
        let has_own_sessions = rules.options.clients.is_some();
        let is_one_caller = name.is_some() || !rules.options.is_http;
        Self {
            name: name.map(str::to_owned),
            token: token.map(str::to_owned),
            rights: Mutex::new(Rights { rules, view: None }),
            is_revoked: watch::Sender::new(false),
            router: Router::new(Upstreams::new(is_one_caller, has_own_sessions)),
            sessions: Sessions::default(),
        }
    }

    /// Whether it can go on as the caller of this name and token, under these rules.
    pub(super) fn is(&self, name: Option<&str>, token: Option<&str>, rules: &Rules) -> bool {
        let has_clients = |rules: &Rules| rules.options.clients.is_some();
        (self.name.as_deref(), self.token.as_deref()) == (name, token)
            && has_clients(&lock(&self.rights).rules) == has_clients(rules)
    }

    pub(crate) fn has_token(&self, given: &str) -> bool {
        let token = self.token.as_ref();
        token.is_some_and(|token| token.as_bytes().ct_eq(given.as_bytes()).into())
    }

    pub(super) fn set_rules(&self, rules: Rules) {
        *lock(&self.rights) = Rights { rules, view: None };
        self.note_change();
    }

    pub(crate) fn view(&self) -> Arc<View> {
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
    }

    /// Its token is no longer accepted. Calls under way finish, and its streams end.
    pub(super) fn revoke(&self) {
        self.is_revoked.send_replace(true);
    }

    pub(crate) async fn revoked(&self) {
        _ = self.is_revoked.subscribe().wait_for(|&it| it).await;
    }
}
