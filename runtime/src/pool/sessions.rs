//! One identity's sessions, and the queue of calls for them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::State;
use super::slot::Slot;
use crate::background::{self, lock};
use crate::session::{Identity, OpenSession};
use crate::{Error, ErrorKind};

/// As good as no cap, and few enough to take all at once.
const UNCAPPED: u32 = 1 << 24;

const MAX_CHILDREN: usize = 1024;

/// Every pool of sessions in the process, so that all can be closed.
static POOLS: Mutex<Vec<Weak<SessionPool>>> = Mutex::new(Vec::new());

pub(crate) struct SessionPool {
    pub(crate) identity: Arc<Identity>,
    pub(super) slots: Vec<Arc<Slot>>,
    /// Each call holds one permit. Closing takes them all, and since the queue is fair, earlier
    /// calls finish first and later ones wait.
    permits: Arc<Semaphore>,
    permit_count: u32,
    load: Mutex<Load>,
    closers: AtomicUsize,
    is_watching_idleness: AtomicBool,
}

struct Load {
    /// Calls in flight on each slot.
    calls: Vec<usize>,
    /// These take no turn and hold up no closing, but a pool that has one is not idle.
    subscriptions: usize,
    last_call: Instant,
    /// By when every call so far will have timed out.
    last_deadline: Instant,
}

impl SessionPool {
    pub(super) fn new(identity: Identity) -> Arc<Self> {
        let identity = Arc::new(identity);
        let children = identity.spec().children().min(MAX_CHILDREN);
        let cap = (identity.spec().max_in_flight).or(Some(children).filter(|&n| n > 1));
        let permit_count = cap.map_or(UNCAPPED, |cap| cap.min(UNCAPPED as usize) as u32);
        let slots = (0..children).map(|_| Slot::new(Arc::clone(&identity)));
        let sessions = Arc::new(Self {
            slots: slots.collect(),
            permits: Arc::new(Semaphore::new(permit_count as usize)),
            permit_count,
            load: Mutex::new(Load {
                calls: vec![0; children],
                subscriptions: 0,
                last_call: Instant::now(),
                last_deadline: Instant::now(),
            }),
            closers: AtomicUsize::new(0),
            is_watching_idleness: AtomicBool::new(false),
            identity,
        });
        let mut pools = lock(&POOLS);
        // Sweeping only when the list would have to grow keeps the cost constant for each pool.
        if pools.len() == pools.capacity() {
            pools.retain(|sessions| sessions.strong_count() > 0);
            let live = pools.len();
            pools.reserve(live);
        }
        pools.push(Arc::downgrade(&sessions));
        sessions
    }

    /// Waits for a call's turn, and gives its slot. The call must then [`leave`](Self::leave).
    pub(super) async fn enter(self: &Arc<Self>, deadline: Instant) -> usize {
        let permit = match self.permits.try_acquire() {
            Ok(permit) => Ok(permit),
            Err(_) => {
                drop(self.load_until(deadline));
                self.permits.acquire().await
            }
        };
        permit.expect("the semaphore is never closed").forget();
        let mut load = self.load_until(deadline);
        // The first of the least busy, so that another child starts only when all have a call.
        // One that may be stuck comes last.
        let is_avoided = |slot: usize| self.slots.len() > 1 && self.slots[slot].is_being_checked();
        let least_busy =
            (0..self.slots.len()).min_by_key(|&slot| (is_avoided(slot), load.calls[slot]));
        let slot = least_busy.unwrap_or_default();
        load.calls[slot] += 1;
        drop(load);
        self.watch_idleness();
        slot
    }

    /// Starts a subscription, which must then [`leave`](Self::leave) with no slot.
    pub(super) fn subscribe(self: &Arc<Self>) {
        lock(&self.load).subscriptions += 1;
        self.watch_idleness();
    }

    fn watch_idleness(self: &Arc<Self>) {
        if let Some(timeout) = self.identity.spec().idle_timeout
            && !self.is_watching_idleness.swap(true, Ordering::Relaxed)
        {
            background::spawn(stop_when_idle(Arc::downgrade(self), timeout));
        }
    }

    pub(super) fn leave(&self, slot: Option<usize>) {
        let mut load = lock(&self.load);
        match slot {
            Some(slot) => load.calls[slot] -= 1,
            None => load.subscriptions -= 1,
        }
        if self.identity.spec().idle_timeout.is_some() {
            load.last_call = Instant::now();
        }
        drop(load);
        self.permits.add_permits(usize::from(slot.is_some()));
    }

    /// The load, with a call that lasts until `deadline` at the latest.
    fn load_until(&self, deadline: Instant) -> MutexGuard<'_, Load> {
        let mut load = lock(&self.load);
        load.last_deadline = load.last_deadline.max(deadline);
        load
    }

    /// Holds every call back until the permit is dropped. `None` if one is in flight.
    pub(super) fn try_hold(&self) -> Option<OwnedSemaphorePermit> {
        let permits = Arc::clone(&self.permits);
        permits.try_acquire_many_owned(self.permit_count).ok()
    }

    /// Lets the calls in flight finish, then ends the sessions. It carries on if dropped.
    pub(crate) fn close(self: &Arc<Self>) -> background::Done {
        let sessions = Arc::clone(self);
        sessions.closers.fetch_add(1, Ordering::Relaxed);
        background::spawn_shared(async move {
            // A call that is no longer polled never gives its permit back.
            let last_deadline = lock(&sessions.load).last_deadline;
            let _held = tokio::select! {
                biased;
                held = sessions.permits.acquire_many(sessions.permit_count) => held.ok(),
                () = background::sleep_until(last_deadline) => None,
            };
            sessions.finish_closing(None).await;
        })
    }

    async fn finish_closing(&self, loss: Option<Error>) {
        join_all(
            self.slots
                .iter()
                .map(|slot| slot.stop(loss.clone()).boxed()),
        )
        .await;
        self.closers.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn state(&self) -> State {
        if self.closers.load(Ordering::Relaxed) > 0 {
            return State::Stopping;
        }
        let states: Vec<State> = self.slots.iter().map(|slot| slot.state()).collect();
        let by_precedence = [State::Running, State::Starting, State::Failed];
        let state = by_precedence
            .into_iter()
            .find(|state| states.contains(state));
        state.unwrap_or(State::Stopped)
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = Arc<OpenSession>> {
        self.slots.iter().filter_map(|slot| slot.running())
    }
}

async fn stop_when_idle(sessions: Weak<SessionPool>, timeout: Duration) {
    let mut due = background::deadline_after(Instant::now(), timeout);
    loop {
        // The floor keeps a tiny timeout from spinning while a call is in flight.
        background::sleep_until(due.max(Instant::now() + Duration::from_millis(10))).await;
        let Some(sessions) = sessions.upgrade() else {
            return;
        };
        let held = (sessions.try_hold()).filter(|_| lock(&sessions.load).subscriptions == 0);
        let since = held
            .as_ref()
            .map_or_else(Instant::now, |_| lock(&sessions.load).last_call);
        due = background::deadline_after(since, timeout);
        if held.is_some() && due <= Instant::now() {
            sessions
                .is_watching_idleness
                .store(false, Ordering::Relaxed);
            sessions.closers.fetch_add(1, Ordering::Relaxed);
            let idle = Error::new(ErrorKind::SessionLost, "it was closed for being idle");
            return sessions.finish_closing(Some(idle)).await;
        }
    }
}

/// Closes every connection, as [`Connection::close`](crate::Connection::close) does one.
///
/// Calls in flight finish first, and servers get the chance to exit cleanly. A program need not
/// call this to exit, or to be rid of its children.
pub async fn shutdown() {
    let pools: Vec<_> = lock(&POOLS).iter().filter_map(Weak::upgrade).collect();
    join_all(pools.iter().map(|pool| pool.close().boxed())).await;
}
