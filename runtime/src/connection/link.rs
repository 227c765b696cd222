//! One identity's way to a server: its sessions, and the queue of calls for them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::slot::Slot;
use super::{State, registry};
use crate::background::{self, lock};
use crate::session::{Context, Session};
use crate::{Error, ErrorKind};

/// As good as no cap, and few enough to take all at once.
const UNCAPPED: u32 = 1 << 24;

pub(crate) struct Link {
    pub(crate) context: Arc<Context>,
    slots: Vec<Arc<Slot>>,
    /// Each call holds one permit. Closing takes them all, and since the queue is fair, earlier
    /// calls finish first and later ones wait.
    gate: Arc<Semaphore>,
    permits: u32,
    load: Mutex<Load>,
    closers: AtomicUsize,
    is_watching_idleness: AtomicBool,
}

struct Load {
    /// Calls in flight on each slot.
    calls: Vec<usize>,
    last_call: Instant,
    /// By when every call so far will have timed out.
    last_deadline: Instant,
}

/// A call's turn on a link. It stays on one slot, where its tasks live.
pub(crate) struct Turn<'a> {
    link: &'a Link,
    slot: usize,
    _permit: tokio::sync::SemaphorePermit<'a>,
}

impl Link {
    pub(super) fn new(context: Context) -> Arc<Self> {
        let context = Arc::new(context);
        let options = &context.server().options;
        let cap = options
            .max_in_flight
            .or(Some(options.children).filter(|&n| n > 1));
        let permits = cap.map_or(UNCAPPED, |cap| cap.min(UNCAPPED as usize) as u32);
        let slots = (0..options.children).map(|_| Slot::new(Arc::clone(&context)));
        let link = Arc::new(Self {
            slots: slots.collect(),
            gate: Arc::new(Semaphore::new(permits as usize)),
            permits,
            load: Mutex::new(Load {
                calls: vec![0; options.children],
                last_call: Instant::now(),
                last_deadline: Instant::now(),
            }),
            closers: AtomicUsize::new(0),
            is_watching_idleness: AtomicBool::new(false),
            context,
        });
        registry::add(&link);
        link
    }

    pub(crate) async fn turn(self: &Arc<Self>, deadline: Instant) -> Turn<'_> {
        let permit = match self.gate.try_acquire() {
            Ok(permit) => permit,
            Err(_) => {
                self.expect_until(deadline);
                self.gate.acquire().await.expect("the gate is never closed")
            }
        };
        let mut load = lock(&self.load);
        load.last_deadline = load.last_deadline.max(deadline);
        // The first of the least busy, so that another child starts only when all have a call.
        let least_busy = (0..self.slots.len()).min_by_key(|&slot| load.calls[slot]);
        let slot = least_busy.unwrap_or_default();
        load.calls[slot] += 1;
        drop(load);
        if let Some(timeout) = self.context.server().options.idle_timeout
            && !self.is_watching_idleness.swap(true, Ordering::Relaxed)
        {
            background::spawn(stop_when_idle(Arc::downgrade(self), timeout));
        }
        Turn {
            link: self,
            slot,
            _permit: permit,
        }
    }

    fn expect_until(&self, deadline: Instant) {
        let mut load = lock(&self.load);
        load.last_deadline = load.last_deadline.max(deadline);
    }

    /// Holds every call back until the permit is dropped. `None` if one is in flight.
    pub(super) fn try_hold(&self) -> Option<OwnedSemaphorePermit> {
        let gate = Arc::clone(&self.gate);
        gate.try_acquire_many_owned(self.permits).ok()
    }

    /// Lets the calls in flight finish, then ends the sessions. It carries on if dropped.
    pub(super) fn close(self: &Arc<Self>) -> background::Done {
        let link = Arc::clone(self);
        link.closers.fetch_add(1, Ordering::Relaxed);
        background::spawn_shared(async move {
            // A call that is no longer polled never gives its permit back.
            let last_deadline = lock(&link.load).last_deadline;
            let _held = tokio::select! {
                biased;
                held = link.gate.acquire_many(link.permits) => held.ok(),
                () = background::sleep_until(last_deadline) => None,
            };
            join_all(link.slots.iter().map(|slot| slot.stop(None))).await;
            link.closers.fetch_sub(1, Ordering::Relaxed);
        })
    }

    pub(super) fn state(&self) -> State {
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

    pub(super) fn running(&self) -> impl Iterator<Item = Arc<Session>> {
        self.slots.iter().filter_map(|slot| slot.running())
    }
}

async fn stop_when_idle(link: Weak<Link>, timeout: Duration) {
    let mut due = background::deadline_after(Instant::now(), timeout);
    loop {
        // The floor keeps a tiny timeout from spinning while a call is in flight.
        background::sleep_until(due.max(Instant::now() + Duration::from_millis(10))).await;
        let Some(link) = link.upgrade() else { return };
        let held = link.try_hold();
        let since = held
            .as_ref()
            .map_or_else(Instant::now, |_| lock(&link.load).last_call);
        due = background::deadline_after(since, timeout);
        if held.is_some() && due <= Instant::now() {
            link.is_watching_idleness.store(false, Ordering::Relaxed);
            link.closers.fetch_add(1, Ordering::Relaxed);
            let idle = Error::new(ErrorKind::SessionLost, "it was closed for being idle");
            join_all(link.slots.iter().map(|slot| slot.stop(Some(idle.clone())))).await;
            link.closers.fetch_sub(1, Ordering::Relaxed);
            return;
        }
    }
}

impl Turn<'_> {
    pub(crate) fn context(&self) -> &Context {
        &self.link.context
    }

    pub(crate) async fn session(&self) -> Result<Arc<Session>, Error> {
        self.link.slots[self.slot].session().await
    }

    /// Gives up on a session that a request found to be gone. Returns the error for that request.
    pub(crate) fn lose(&self, session: &Arc<Session>, cause: Error) -> Error {
        self.link.slots[self.slot].lose(session, cause)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut load = lock(&self.link.load);
        load.calls[self.slot] -= 1;
        if self.link.context.server().options.idle_timeout.is_some() {
            load.last_call = Instant::now();
        }
    }
}
