use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use tokio::sync::watch;

/// Says when one of a server's lists may have changed. Changes in quick succession count as one.
///
/// It is a [`Stream`], and ends when every handle to the connection is dropped.
#[must_use]
pub struct Changes(BoxStream<'static, ()>);

impl Changes {
    pub(super) fn new(changes: watch::Receiver<()>) -> Self {
        let changed = |mut changes: watch::Receiver<()>| async {
            changes.changed().await.ok().map(|()| ((), changes))
        };
        Self(stream::unfold(changes, changed).fuse().boxed())
    }

    /// Waits for the next change.
    pub async fn next(&mut self) -> Option<()> {
        self.0.next().await
    }
}

impl Stream for Changes {
    type Item = ();

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<()>> {
        self.0.poll_next_unpin(cx)
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Changes").finish_non_exhaustive()
    }
}
