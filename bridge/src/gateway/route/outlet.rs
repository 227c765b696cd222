//! The messages that wait for one request's or one client's stream.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::sync::mpsc;

/// Past either of these, a slow client misses progress and logs.
const UNSENT_MESSAGES: usize = 4096;
const UNSENT_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(crate) struct Outlet {
    sender: mpsc::Sender<String>,
    unsent_bytes: Arc<AtomicUsize>,
}

pub(crate) struct Unsent {
    receiver: mpsc::Receiver<String>,
    bytes: Arc<AtomicUsize>,
}

pub(crate) fn open() -> (Outlet, Unsent) {
    let ((sender, receiver), bytes) = (mpsc::channel(UNSENT_MESSAGES), Arc::default());
    let outlet = Outlet {
        sender,
        unsent_bytes: Arc::clone(&bytes),
    };
    (outlet, Unsent { receiver, bytes })
}

impl Outlet {
    /// Waits for a place in the queue. A client that has gone gets nothing.
    pub(crate) async fn send(&self, message: String) {
        if let Ok(place) = self.sender.reserve().await {
            self.unsent_bytes.fetch_add(message.len(), Relaxed);
            place.send(message);
        }
    }

    /// Drops the message if the client is far behind.
    pub(crate) fn offer(&self, message: String) {
        if self.unsent_bytes.load(Relaxed) < UNSENT_BYTES
            && let Ok(place) = self.sender.try_reserve()
        {
            self.unsent_bytes.fetch_add(message.len(), Relaxed);
            place.send(message);
        }
    }
}

impl Unsent {
    /// Gives `None` once every outlet is dropped.
    pub(crate) async fn next(&mut self) -> Option<String> {
        let message = self.receiver.recv().await?;
        self.bytes.fetch_sub(message.len(), Relaxed);
        Some(message)
    }

    pub(crate) fn try_next(&mut self) -> Option<String> {
        let message = self.receiver.try_recv().ok()?;
        self.bytes.fetch_sub(message.len(), Relaxed);
        Some(message)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.receiver.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    #[test]
    fn a_client_that_is_far_behind_misses_logs_but_no_answer() {
        let (outlet, mut unsent) = super::open();
        for _ in 0..2 {
            (0..40).for_each(|_| outlet.offer("x".repeat(1 << 20)));
            outlet.send("answer".into()).now_or_never().unwrap();
            let taken = Vec::from_iter(std::iter::from_fn(|| unsent.try_next()));
            assert_eq!((taken.len(), &*taken[16]), (17, "answer"));
        }
    }
}
