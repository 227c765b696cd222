//! Subscriptions to a server's resources, which last for as long as any client wants them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::{self, BoxStream, StreamExt};
use mcp_bindgen::{Backoff, Connection, Era, Error, background, json};
use tokio::sync::broadcast::{self, error::RecvError};

use crate::registry::{Mounted, Relay};
use crate::runtime::lock;

const BACKOFF: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));

/// A stream that has lasted this long is not one of a run of failures.
const STEADY_AFTER: Duration = Duration::from_secs(60);

/// Updates that wait for the slowest subscriber. It misses those beyond them.
const UNREAD_UPDATES: usize = 64;

/// For each update of a resource or of a part of it, the text that its URI adds to `uri`.
///
/// The server is told when the last such stream is dropped.
pub(crate) async fn subscribe(
    session: &Mounted,
    relay: &Arc<Relay>,
    uri: &str,
    era: Era,
) -> Result<BoxStream<'static, String>, Error> {
    let start = || {
        let subscribers = broadcast::Sender::new(UNREAD_UPDATES);
        let subscription = Subscription {
            connection: session.connection.clone(),
            relay: Arc::clone(relay),
            uri: uri.to_owned(),
            subscribers: subscribers.clone(),
        };
        background::spawn(subscription.run(era, session.dropped()));
        subscribers
    };
    let updates = (lock(&relay.subscriptions).entry(uri.to_owned()))
        .or_insert_with(start)
        .subscribe();
    if era == Era::Legacy {
        ask(&session.connection, "resources/subscribe", uri).await?;
    }
    Ok(received(updates))
}

/// What a channel carries from now on, less what its reader is too slow for.
pub(crate) fn received<T: Clone + Send + 'static>(
    receiver: broadcast::Receiver<T>,
) -> BoxStream<'static, T> {
    let next = |mut receiver: broadcast::Receiver<T>| async move {
        loop {
            match receiver.recv().await {
                Ok(item) => return Some((item, receiver)),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    };
    stream::unfold(receiver, next).fuse().boxed()
}

async fn ask(connection: &Connection, method: &str, uri: &str) -> Result<(), Error> {
    let asking = connection.request(method, json!({ "uri": uri }));
    asking.await.map(drop)
}

struct Subscription {
    connection: Connection,
    relay: Arc<Relay>,
    uri: String,
    subscribers: broadcast::Sender<String>,
}

impl Subscription {
    /// It must not keep a server running that has been removed, or taken from the caller.
    async fn run(self, era: Era, session_dropped: impl Future<Output = ()>) {
        let is_unwanted = tokio::select! {
            () = self.renew(era) => false,
            () = session_dropped => false,
            () = self.unwanted() => true,
        };
        if is_unwanted && era == Era::Legacy {
            _ = ask(&self.connection, "resources/unsubscribe", &self.uri).await;
        }
    }

    async fn unwanted(&self) {
        loop {
            self.subscribers.closed().await;
            let mut all = lock(&self.relay.subscriptions);
            if self.subscribers.receiver_count() == 0 {
                all.remove(&self.uri);
                return;
            }
        }
    }

    /// A subscription ends with its session or its stream, and must then be made again.
    async fn renew(&self, era: Era) {
        let (connection, uri) = (&self.connection, &self.uri);
        if era == Era::Legacy {
            let mut changes = connection.resource_changes();
            let mut sessions = connection.metrics().sessions_opened().max(1);
            while changes.next().await.is_some() {
                let now = connection.metrics().sessions_opened();
                if now > sessions && ask(connection, "resources/subscribe", uri).await.is_ok() {
                    sessions = now;
                }
            }
            return;
        }
        let params = json!({ "notifications": { "resourceSubscriptions": [uri] } });
        let mut failures = 0;
        loop {
            let started = Instant::now();
            let listening = connection.request("subscriptions/listen", &params);
            _ = listening.timeout(Duration::MAX).await;
            if started.elapsed() > STEADY_AFTER {
                failures = 0;
            }
            background::sleep(BACKOFF.pause(failures)).await;
            failures += 1;
        }
    }
}
