//! Opens a session, in whichever era and over whichever HTTP transport the server speaks.

use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::FutureExt;

use super::handler::Handler;
use super::handshake::{Greeting, Handshake, Probed};
use super::{Identity, Session, roots};
use crate::background::{Done, lock};
use crate::channel::{Channel, Exchange, StderrTail};
use crate::error::Recovery;
use crate::server::Target;
use crate::{Era, Error, ErrorKind, transport};

/// A session and its channel, which closes when this is dropped.
pub(crate) struct OpenSession {
    pub(crate) session: Arc<Session>,
    pub(crate) channel: Channel,
}

impl Deref for OpenSession {
    type Target = Arc<Session>;

    fn deref(&self) -> &Arc<Session> {
        &self.session
    }
}

/// How a handshake begins.
#[derive(Clone, Copy, PartialEq)]
enum FirstRequest {
    /// `server/discover`, and `initialize` on the same channel if the server does not know it.
    Probe,
    Only(Era),
}

/// A handshake that failed, and the opening that might do better on a new channel.
struct FailedHandshake {
    error: Error,
    next: Option<FirstRequest>,
}

/// The child that a handshake started last, for when the handshake is cut short.
#[derive(Default)]
pub(crate) struct LatestChild(Mutex<Option<(Done, StderrTail)>>);

impl LatestChild {
    pub(crate) fn exit(&self) -> Option<Done> {
        lock(&self.0).as_ref().map(|(exit, _)| exit.clone())
    }

    fn stderr(&self) -> String {
        let tail = lock(&self.0).as_ref().map(|(_, tail)| tail.to_string());
        tail.unwrap_or_default()
    }
}

pub(crate) async fn open(
    identity: &Arc<Identity>,
    child: &LatestChild,
) -> Result<OpenSession, Error> {
    roots::list(&identity.context)?;
    let timeout = identity.spec().connect_timeout();
    // A custom transport is the user's code.
    let opening = AssertUnwindSafe(open_on_any_transport(identity, child)).catch_unwind();
    let failed = |message: String| Err(Error::new(ErrorKind::Connect, message));
    let opened = match identity.context.within(timeout, opening).await {
        Some(Ok(opened)) => opened,
        Some(Err(_)) => failed("opening the transport panicked".into()),
        None => failed(format!(
            "the server did not answer within {timeout:?} of connecting{}",
            child.stderr()
        )),
    };
    let session = opened.map_err(|error| {
        let error = match error.kind() {
            ErrorKind::Auth | ErrorKind::Config => error,
            _ => error.with_kind(ErrorKind::Connect),
        };
        error.with_may_have_run(false)
    })?;
    session.wait_for_roots().await;
    Ok(session)
}

async fn open_on_any_transport(
    identity: &Arc<Identity>,
    child: &LatestChild,
) -> Result<OpenSession, Error> {
    let (named, spec) = (&identity.server().target, identity.spec());
    let other = match named {
        _ if !spec.detect_transport() => None,
        Target::Http(url) if spec.era != Some(Era::Modern) => Some(Target::Sse(url.clone())),
        Target::Sse(url) => Some(Target::Http(url.clone())),
        _ => None,
    };
    let Some(other) = &other else {
        return open_in_any_era(identity, named, child).await;
    };
    let speaks_other = &identity.state.speaks_other_transport;
    let (first, second) = match speaks_other.load(Ordering::Relaxed) {
        false => (named, other),
        true => (other, named),
    };
    let error = match open_in_any_era(identity, first, child).await {
        Err(error) if matches!(error.status(), Some(400 | 404 | 405)) => error,
        outcome => return outcome,
    };
    match open_in_any_era(identity, second, child).await {
        Ok(session) => {
            speaks_other.store(std::ptr::eq(second, other), Ordering::Relaxed);
            Ok(session)
        }
        // The address does speak this transport, and wants a credential for it.
        Err(refusal) if refusal.kind() == ErrorKind::Auth => Err(refusal),
        Err(_) => Err(error),
    }
}

async fn open_in_any_era(
    identity: &Arc<Identity>,
    target: &Target,
    child: &LatestChild,
) -> Result<OpenSession, Error> {
    let is_old_transport = matches!(target, Target::Sse(_));
    let fixed = (identity.spec().era).or(is_old_transport.then_some(Era::Legacy));
    let remembered = lock(&identity.state.era).filter(|&era| era == Era::Legacy);
    let opening = fixed
        .or(remembered)
        .map_or(FirstRequest::Probe, FirstRequest::Only);
    let session = match attempt(identity, target, opening, child).await {
        Ok(session) => session,
        Err(FailedHandshake {
            error,
            next: Some(next),
        }) if fixed.is_none() => {
            let second = attempt(identity, target, next, child).await;
            // A server that was busy, and then refuses the other era, is worth asking again.
            let was_busy = matches!(error.recovery(), Recovery::Wait(_));
            second.map_err(|second| match was_busy && second.error.code().is_some() {
                true => error,
                false => second.error,
            })?
        }
        Err(failure) => return Err(failure.error),
    };
    *lock(&identity.state.era) = Some(session.greeting.era);
    Ok(session)
}

async fn attempt(
    identity: &Arc<Identity>,
    target: &Target,
    opening: FirstRequest,
    child: &LatestChild,
) -> Result<OpenSession, FailedHandshake> {
    let handler = Handler::new(identity);
    let exchange = Exchange::new(Arc::clone(&handler));
    let channel = transport::open(target, &identity.context, exchange).await;
    let channel = channel.map_err(|error| FailedHandshake { error, next: None })?;
    handler.attach(&channel.peer);
    *lock(&child.0) = (channel.stderr.clone()).map(|tail| (channel.shut_down.clone(), tail));
    let peer = &channel.peer;
    match greet(Handshake { identity, peer }, opening).await {
        Ok(greeting) => {
            peer.exchange.establish();
            let session = Arc::new(Session {
                meta: (greeting.era == Era::Modern).then(|| identity.request_meta(None)),
                identity: Arc::clone(identity),
                greeting,
                peer: peer.clone(),
                handler,
                is_streamable_http: matches!(target, Target::Http(_)),
                opened_at: Instant::now(),
                listing: Mutex::default(),
                subscribed: Default::default(),
                expiries: Mutex::default(),
                is_probing: false.into(),
                probe_ended: Default::default(),
            });
            Ok(OpenSession { session, channel })
        }
        Err(failure) => {
            // Two copies of a server must not run at once.
            if matches!(target, Target::Command(_)) && failure.next.is_some() {
                channel.close().await;
            }
            Err(failure)
        }
    }
}

async fn greet(
    handshake: Handshake<'_>,
    opening: FirstRequest,
) -> Result<Greeting, FailedHandshake> {
    let legacy = Some(FirstRequest::Only(Era::Legacy));
    // The outcome, what to try if it is a JSON-RPC error, and what if it is any other.
    let (outcome, if_refused, if_broken) = match opening {
        // The server may have been upgraded since we learned its era.
        FirstRequest::Only(Era::Legacy) => (
            handshake.initialize().await,
            Some(FirstRequest::Probe),
            None,
        ),
        FirstRequest::Only(_) => (handshake.discover().await, None, None),
        FirstRequest::Probe => match handshake.probe().await {
            Ok(Probed::Modern(greeting)) => return Ok(greeting),
            // Some servers refuse the probe and then exit, so a new channel may do better.
            Ok(Probed::Refused) => (handshake.initialize().await, legacy, legacy),
            // A modern server that was slow to start refuses the `initialize` that follows.
            Ok(Probed::Unanswered) => {
                let modern = Some(FirstRequest::Only(Era::Modern));
                (handshake.initialize().await, modern, legacy)
            }
            Err(error) => (Err(error), legacy, legacy),
        },
    };
    outcome.map_err(|error| {
        let next = match (error.kind(), error.recovery()) {
            (ErrorKind::Auth | ErrorKind::Config | ErrorKind::Connect, _) => None,
            (_, Recovery::Wait(asked)) if !asked.is_zero() => None,
            _ if error.code().is_some() => if_refused,
            // An HTTP refusal has nothing to do with the channel that it came on.
            _ if matches!(error.status(), Some(400 | 404 | 405)) => None,
            _ => if_broken,
        };
        FailedHandshake { error, next }
    })
}
