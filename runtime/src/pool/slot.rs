//! Holds one session: opens it once however many callers race, and replaces it when lost.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::task::AbortHandle;

use super::State;
use crate::background::{self, Done, lock};
use crate::error::Recovery;
use crate::protocol::Topic;
use crate::server::Target;
use crate::session::{self, Identity, LatestChild, OpenSession};
use crate::{Backoff, Error, ErrorKind};

/// The pauses before a child that fails again and again is restarted.
const RESTART: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(5));

/// After this many failures in a row, a call no longer waits for more than one restart.
const PERSISTENT_FAILURES: u32 = 4;

type Opening = Shared<BoxFuture<'static, Result<Arc<OpenSession>, Error>>>;

pub(crate) struct Slot {
    identity: Arc<Identity>,
    child: Arc<LatestChild>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    phase: Phase,
    /// Failures since a session last answered, and when the latest was.
    failures: u32,
    failed_at: Option<Instant>,
    has_run: bool,
    /// The end of the previous session, which the next must wait for.
    previous: Option<Done>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Stopped,
    Starting(Opening, AbortHandle),
    Running(Arc<OpenSession>),
    Failed,
    /// Under `reconnect = false`: every call gets this error.
    Lost(Error),
}

impl Slot {
    pub(super) fn new(identity: Arc<Identity>) -> Arc<Self> {
        Arc::new(Self {
            identity,
            child: Arc::default(),
            inner: Mutex::default(),
        })
    }

    pub(super) fn state(&self) -> State {
        match &lock(&self.inner).phase {
            Phase::Stopped => State::Stopped,
            Phase::Starting(..) => State::Starting,
            Phase::Running(session) if session.peer.exchange.end_cause().is_none() => {
                State::Running
            }
            Phase::Running(_) | Phase::Failed | Phase::Lost(_) => State::Failed,
        }
    }

    pub(super) fn running(&self) -> Option<Arc<OpenSession>> {
        match &lock(&self.inner).phase {
            Phase::Running(session) => Some(Arc::clone(session)),
            _ => None,
        }
    }

    pub(super) fn is_being_checked(&self) -> bool {
        self.running().is_some_and(|it| it.is_being_checked())
    }

    /// A call that is sent to a stuck server is lost with it, so this waits for a check to end.
    pub(crate) async fn session(self: &Arc<Self>) -> Result<Arc<OpenSession>, Error> {
        let session = self.current_session().await?;
        if !session.is_being_checked() {
            return Ok(session);
        }
        Box::pin(session.checked()).await;
        drop(session);
        self.current_session().await
    }

    async fn current_session(self: &Arc<Self>) -> Result<Arc<OpenSession>, Error> {
        let opening = {
            let mut inner = lock(&self.inner);
            if let Phase::Running(session) = &inner.phase {
                match session.peer.exchange.end_cause() {
                    None => return Ok(Arc::clone(session)),
                    Some(cause) => self.retire(&mut inner, cause),
                }
            }
            match &inner.phase {
                Phase::Lost(error) => return Err(error.clone()),
                Phase::Starting(opening, _) => opening.clone(),
                _ => self.start(&mut inner),
            }
        };
        opening.await
    }

    /// Opens in the background, so that it goes on for the other callers if one gives up.
    fn start(self: &Arc<Self>, inner: &mut Inner) -> Opening {
        let (slot, identity) = (Arc::downgrade(self), Arc::clone(&self.identity));
        let (previous, child) = (inner.previous.clone(), Arc::clone(&self.child));
        let not_before = inner.failed_at.map(|at| at + pause(inner.failures));
        let task = background::spawn(async move {
            if let Some(previous) = previous {
                previous.await;
            }
            if let Some(not_before) = not_before.filter(|&at| at > Instant::now()) {
                background::sleep_until(not_before).await;
            }
            let opened = session::open(&identity, &child).await.map(Arc::new);
            match slot.upgrade() {
                Some(slot) => slot.settle(opened),
                None => opened,
            }
        });
        let abort = task.abort_handle();
        let stopped = |it| Error::new(ErrorKind::Connect, format!("connecting stopped: {it}"));
        let opening = task.map(move |opened| opened.map_err(stopped)?);
        let opening = opening.boxed().shared();
        inner.phase = Phase::Starting(opening.clone(), abort);
        opening
    }

    fn settle(&self, opened: Result<Arc<OpenSession>, Error>) -> Result<Arc<OpenSession>, Error> {
        let mut inner = lock(&self.inner);
        if !matches!(inner.phase, Phase::Starting(..)) {
            return opened;
        }
        match opened {
            Ok(session) => {
                let state = &self.identity.state;
                state.sessions_opened.fetch_add(1, Ordering::Relaxed);
                // A new session may offer other tools, prompts and resources than the last.
                if std::mem::replace(&mut inner.has_run, true) {
                    Topic::ALL.into_iter().for_each(|it| state.announce(it));
                }
                session.keep_verifying();
                inner.phase = Phase::Running(Arc::clone(&session));
                Ok(session)
            }
            Err(error) => {
                inner.phase = Phase::Failed;
                inner.previous = self.child.exit();
                if error.recovery() == Recovery::None || !self.is_child() {
                    return Err(error);
                }
                inner.count_failure();
                match self.identity.spec().reconnect() && inner.failures < PERSISTENT_FAILURES {
                    true => Err(error),
                    false => Err(error.with_recovery(Recovery::None)),
                }
            }
        }
    }

    /// Gives up on a session that a request found to be gone. Returns the error for that request.
    pub(crate) fn lose(&self, session: &Arc<OpenSession>, cause: Error) -> Error {
        let mut inner = lock(&self.inner);
        if matches!(&inner.phase, Phase::Running(current) if Arc::ptr_eq(current, session)) {
            self.retire(&mut inner, cause.clone());
        }
        if self.identity.spec().reconnect() {
            cause
        } else {
            session_lost(cause)
        }
    }

    /// Calls still in flight keep the session until they end.
    fn retire(&self, inner: &mut Inner, cause: Error) {
        let next = match self.identity.spec().reconnect() {
            true => Phase::Failed,
            false => Phase::Lost(session_lost(cause).with_may_have_run(false)),
        };
        if let Phase::Running(session) = std::mem::replace(&mut inner.phase, next)
            && self.is_child()
        {
            if session.peer.exchange.results() > 0 {
                inner.failures = 0;
            }
            inner.count_failure();
            inner.previous = Some(session.channel.shut_down.clone());
        }
    }

    /// Ends the session. With a `loss`, it counts as lost under `reconnect = false`.
    pub(super) async fn stop(&self, loss: Option<Error>) {
        let ending = {
            let mut inner = lock(&self.inner);
            let loss = loss.filter(|_| !self.identity.spec().reconnect());
            match (std::mem::take(&mut inner.phase), loss) {
                (Phase::Running(session), loss) => {
                    inner.previous = Some(session.channel.close());
                    inner.phase =
                        loss.map_or(Phase::Stopped, |loss| Phase::Lost(session_lost(loss)));
                }
                (Phase::Starting(_, task), _) => {
                    task.abort();
                    inner.previous = self.child.exit().or(inner.previous.take());
                }
                (lost @ Phase::Lost(_), Some(_)) => inner.phase = lost,
                _ => {}
            }
            inner.previous.clone()
        };
        if let Some(ending) = ending {
            ending.await;
        }
    }

    fn is_child(&self) -> bool {
        matches!(self.identity.server().target, Target::Command(_))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Phase::Starting(_, task) = &lock(&self.inner).phase {
            task.abort();
        }
    }
}

impl Inner {
    fn count_failure(&mut self) {
        self.failures = self.failures.saturating_add(1);
        self.failed_at = Some(Instant::now());
    }
}

/// The first restart is immediate.
fn pause(failures: u32) -> Duration {
    (failures.checked_sub(2)).map_or(Duration::ZERO, |earlier| RESTART.pause(earlier))
}

pub(super) fn session_lost(cause: Error) -> Error {
    cause
        .context("the session is lost, and `reconnect = false` forbids starting another")
        .with_kind(ErrorKind::SessionLost)
        .with_recovery(Recovery::None)
}
