//! Follows the server's announcements that its lists changed.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::json;

use super::Session;
use crate::channel::Purpose;
use crate::protocol::{LISTEN, Topic};
use crate::{Backoff, Era, background};

/// How long a call waits for the server to confirm a subscription.
const CONFIRMATION_WAIT: Duration = Duration::from_secs(2);

/// The pauses before subscribing again, while the server keeps refusing.
const RESUBSCRIBE: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));

impl Session {
    /// A legacy server announces changes unasked; a modern one only to a subscriber.
    pub(crate) async fn subscribe_if_wanted(self: &Arc<Self>) {
        let (identity, greeting) = (&self.identity, &self.greeting);
        let is_due = |&topic: &Topic| {
            let is_verified = topic == Topic::Tools && identity.spec().verify.is_some();
            (is_verified || identity.state.is_followed(topic))
                && !self.subscribed[topic as usize].initialized()
        };
        if greeting.era == Era::Modern && Topic::ALL.iter().any(is_due) {
            let subscribe =
                |topic| self.subscribed[topic as usize].get_or_init(move || self.subscribe(topic));
            let subscriptions = Topic::ALL.into_iter().filter(is_due).map(subscribe);
            let subscriptions = Vec::from_iter(subscriptions.map(|it| it.map(drop).boxed()));
            join_all(subscriptions).await;
        }
    }

    async fn subscribe(self: &Arc<Self>, topic: Topic) {
        if self.greeting.announces_changes(topic) {
            let mut confirmed = self.handler.confirmations[topic as usize].subscribe();
            self.peer.exchange.spawn(listen(Arc::clone(self), topic));
            background::within(CONFIRMATION_WAIT, confirmed.changed()).await;
        }
    }
}

async fn listen(session: Arc<Session>, topic: Topic) {
    let mut refusals = 0;
    for attempt in 0_u64.. {
        let mut confirmed = session.handler.confirmations[topic as usize].subscribe();
        let since = Instant::now();
        let params = json!({ "notifications": { topic.filter(): true } });
        let mut subscription = pin!(session.ask(LISTEN, params, Purpose::Subscription));
        tokio::select! {
            biased;
            _ = confirmed.changed() => {
                // Anything may have changed while nobody was listening.
                if attempt > 0 {
                    session.handler.announce(topic);
                }
                let _ = subscription.await;
                if since.elapsed() > RESUBSCRIBE.pause(refusals) {
                    refusals = 0;
                }
            }
            _ = &mut subscription => {}
        }
        background::sleep(RESUBSCRIBE.pause(refusals)).await;
        refusals = refusals.saturating_add(1);
    }
}
