//! One conversation with a server, from its handshake until it is lost or closed.

mod answers;
mod changes;
mod handler;
mod handshake;
mod health;
mod identity;
mod listed;
mod listing;
mod lists;
mod open;
mod roots;
mod roots_wait;
mod verify;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;
use tokio::sync::{Notify, OnceCell};
use tokio::task::AbortHandle;

pub(crate) use identity::{Identity, ServerState};
pub(crate) use listing::Needs;
pub(crate) use open::{LatestChild, OpenSession, open};

use self::handler::Handler;
use self::handshake::Greeting;
use self::listed::SharedListing;
use crate::channel::{Peer, Purpose};
use crate::handlers::Handlers;
use crate::request::{OutgoingRequest, SenderMeta};
use crate::{Era, Error, Reply, Request};

/// A session after its handshake. Only an [`OpenSession`] keeps it open, so its own tasks do not.
pub(crate) struct Session {
    pub(crate) identity: Arc<Identity>,
    pub(crate) greeting: Greeting,
    pub(crate) peer: Peer,
    handler: Arc<Handler>,
    /// Whether each request has an HTTP exchange of its own, as opposed to a stream that all share.
    is_streamable_http: bool,
    opened_at: Instant,
    /// `None` in a legacy session.
    meta: Option<SenderMeta>,
    listing: Mutex<Option<SharedListing>>,
    /// For each topic, whether its changes have been asked for.
    subscribed: [OnceCell<()>; 3],
    /// For each topic, the timer that marks its last listing as stale.
    expiries: Mutex<[Option<AbortHandle>; 3]>,
    /// Its health is being checked. Every call looks at this, so it takes no lock.
    is_probing: AtomicBool,
    probe_ended: Notify,
}

impl Session {
    /// The request with what this session says of its sender.
    pub(crate) fn outgoing<'a>(&'a self, request: &'a Request) -> OutgoingRequest<'a> {
        OutgoingRequest::new(request, self.meta.as_ref())
    }

    /// Sends a request of the session's own, once. Dropping the future cancels it.
    async fn ask(&self, method: &str, params: Value, purpose: Purpose) -> Result<Reply, Error> {
        let request = Request::of(method, params);
        self.peer.request(self.outgoing(&request), purpose).await
    }

    /// The `_meta` of a call whose handlers add to what its session says.
    ///
    /// `has_offer` says that the call names its capabilities itself.
    pub(crate) fn meta_of_call(&self, call: &Handlers, has_offer: bool) -> Option<SenderMeta> {
        let adds = call.log.is_some() || (!has_offer && !call.is_empty());
        (adds && self.meta.is_some()).then(|| self.identity.request_meta(Some(call)))
    }

    /// Whether arguments marked `x-mcp-header` are repeated in headers.
    fn sends_header_arguments(&self) -> bool {
        self.is_streamable_http && self.greeting.era == Era::Modern
    }
}
