//! Keeps a mounted server's lists up to date.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, Stream, StreamExt};
use mcp_bindgen::{Backoff, Connection, Error, background};
use tokio::sync::watch;
use tokio::task::JoinHandle;

const BACKOFF: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));

/// Keeps a server that announces changes without end from being listed without end.
const PAUSE_BETWEEN_LISTINGS: Duration = Duration::from_millis(100);

/// A session that has lasted this long is not one of a run of crashes.
const STEADY_AFTER: Duration = Duration::from_secs(60);

/// The task that follows a list, until this is dropped.
pub(super) struct Follower {
    task: JoinHandle<()>,
    listings: watch::Sender<Listings>,
}

/// Counts the listings, so that all who ask for a new one at once share it.
#[derive(Default)]
struct Listings {
    wanted: u64,
    started: u64,
    finished: u64,
    running_since: Option<Instant>,
    is_backing_off: bool,
}

impl Follower {
    /// Asks for a new listing, and waits for it, unless the server has just been failing or slow.
    pub(super) async fn refresh(&self, wait: Duration) {
        let mut wanted = 0;
        self.listings.send_if_modified(|it| {
            let is_slow = it.running_since.is_some_and(|at| at.elapsed() >= wait);
            if !is_slow && !it.is_backing_off {
                wanted = it.started + 1;
            }
            it.wanted = it.wanted.max(wanted);
            wanted > 0
        });
        let mut listings = self.listings.subscribe();
        let has_ended = |it: &Listings| it.finished >= wanted || it.is_backing_off;
        background::within(wait, listings.wait_for(has_ended).map(drop)).await;
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// How to ask for one list, and how its owner takes the outcome.
pub(super) struct Followed<O, T, F> {
    pub(super) name: &'static str,
    pub(super) ask: fn(Connection) -> F,
    pub(super) record: fn(&O, Result<T, Error>) -> Result<(), Error>,
}

impl<O, T, F> Followed<O, T, F>
where
    O: Send + Sync + 'static,
    T: 'static,
    F: Future<Output = Result<T, Error>> + Send + 'static,
{
    /// Lists after each change, and at once unless the list `is_current`.
    pub(super) fn follow(
        self,
        owner: &Arc<O>,
        connection: Connection,
        changes: impl Stream<Item = ()> + Send + Unpin + 'static,
        is_current: bool,
    ) -> Follower {
        let (owner, listings) = (Arc::downgrade(owner), watch::Sender::default());
        let following = self.run(owner, connection, changes, listings.clone(), is_current);
        let task = background::spawn(following);
        Follower { task, listings }
    }

    async fn run(
        self,
        owner: Weak<O>,
        connection: Connection,
        mut changes: impl Stream<Item = ()> + Unpin,
        listings: watch::Sender<Listings>,
        mut is_current: bool,
    ) {
        let (list, server) = (self.name, connection.name());
        let (mut failures, mut restarts) = (0, 0);
        let mut latest_start = Instant::now();
        let mut asked = listings.subscribe();
        loop {
            if is_current {
                tokio::select! {
                    Some(()) = changes.next() => {}
                    () = asked.wait_for(|it| it.wanted > it.started).map(drop) => {}
                }
            }
            listings.send_modify(|it| {
                (it.started, it.running_since) = (it.started + 1, Some(Instant::now()));
            });
            let sessions = connection.metrics().sessions_opened();
            let recorded = {
                let outcome = (self.ask)(connection.clone()).await;
                let Some(owner) = owner.upgrade() else {
                    return;
                };
                (self.record)(&owner, outcome)
            };
            is_current = recorded.is_ok();
            let has_restarted = sessions > 0 && connection.metrics().sessions_opened() > sessions;
            let pause = if let Err(error) = recorded {
                if failures == 0 {
                    tracing::warn!("cannot list {list}, and will keep trying: {error}");
                }
                failures += 1;
                BACKOFF.pause(failures - 1)
            } else if has_restarted {
                // Each new session counts as a change, so the next listing may start yet another.
                let is_new_run = latest_start.elapsed() > STEADY_AFTER;
                (failures, restarts) = (0, if is_new_run { 1 } else { restarts + 1 });
                latest_start = Instant::now();
                if restarts == 2 {
                    tracing::warn!("{server} keeps ending its session, and is listed less often");
                }
                BACKOFF.pause(restarts - 1)
            } else {
                if std::mem::take(&mut failures) > 0 {
                    tracing::info!("{server} lists its {list} again");
                }
                PAUSE_BETWEEN_LISTINGS
            };
            listings.send_modify(|it| {
                (it.finished, it.running_since) = (it.started, None);
                it.is_backing_off = !is_current || has_restarted;
            });
            background::sleep(pause).await;
            if is_current {
                listings.send_modify(|it| it.is_backing_off = false);
            }
        }
    }
}
