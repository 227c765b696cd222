//! Follows the server's announcements that its tools changed.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rmcp::model::SubscriptionFilter;
use tokio::sync::oneshot;

use super::Session;
use crate::{Era, background};

/// How long a call waits for the server to confirm a subscription.
const CONFIRMATION_WAIT: Duration = Duration::from_secs(2);

/// The pause before subscribing again, which doubles while the server keeps refusing.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

impl Session {
    /// Starts passing changes on, and verifying the tools if that was asked for.
    pub(crate) fn watch(self: &Arc<Self>) {
        let session = Arc::downgrade(self);
        let exchange = Arc::clone(&self.channel.exchange);
        let context = Arc::clone(&self.context);
        let mut announcements = exchange.tool_changes.subscribe();
        let watching = async move {
            loop {
                let options = &context.server().options;
                if let (Some(_), Some(session)) = (options.verify, session.upgrade()) {
                    // If this fails, the next call tries again and reports it.
                    background::within(options.timeout(), session.findings()).await;
                }
                let _ = announcements.changed().await;
                context.knowledge.tool_changes.send_replace(());
            }
        };
        background::spawn(async move {
            tokio::select! {
                () = watching => {}
                () = exchange.ended() => {}
            }
        });
    }

    /// A legacy server announces changes unasked; a modern one only to a subscriber.
    pub(crate) async fn subscribe_if_wanted(&self) {
        let is_wanted = self.context.server().options.verify.is_some()
            || self
                .context
                .knowledge
                .follows_changes
                .load(Ordering::Relaxed);
        if is_wanted && self.era == Era::Modern && !self.subscribed.initialized() {
            Box::pin(self.subscribed.get_or_init(|| self.subscribe())).await;
        }
    }

    async fn subscribe(&self) {
        let info = self.service.peer_info();
        if info.and_then(|info| info.capabilities.tools.as_ref()?.list_changed) != Some(true) {
            return;
        }
        let peer = self.service.peer().clone();
        let exchange = Arc::clone(&self.channel.exchange);
        let (confirm, confirmed) = oneshot::channel::<()>();
        background::spawn(async move {
            let listening = async {
                let mut filter = SubscriptionFilter::default();
                filter.tools_list_changed = Some(true);
                let mut confirm = Some(confirm);
                let mut pause = FIRST_PAUSE;
                loop {
                    let subscription = peer.listen(filter.clone()).await;
                    let is_renewal = confirm.take().is_none();
                    if let Ok(mut subscription) = subscription {
                        // Anything may have changed while nobody was listening.
                        if is_renewal {
                            exchange.tool_changes.send_modify(|count| *count += 1);
                        }
                        let since = std::time::Instant::now();
                        // The exchange takes the announcements, so this only waits for the end.
                        while let Ok(Some(_)) = subscription.next().await {}
                        if since.elapsed() > pause {
                            pause = FIRST_PAUSE;
                        }
                    }
                    background::sleep(pause).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
            };
            tokio::select! {
                () = listening => {}
                () = exchange.ended() => {}
            }
        });
        background::within(CONFIRMATION_WAIT, confirmed).await;
    }
}
