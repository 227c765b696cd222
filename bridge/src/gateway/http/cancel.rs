//! Legacy clients cancel with a request of its own, and all of them number their requests alike.
//!
//! So each is given a random label as its session id. A label is never stored or checked, and any
//! replica serves any label; it only tells whose request a cancellation means.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http::{HeaderMap, HeaderValue};
use mcp_bindgen::Value;
use tokio::sync::Notify;

use crate::runtime::lock;

pub(super) const LABEL_HEADER: &str = "mcp-session-id";

type Key = (HeaderValue, Value);

#[derive(Clone, Default)]
pub(super) struct Cancellations(Arc<Mutex<HashMap<Key, Arc<Notify>>>>);

/// A request that can be cancelled until this is dropped.
pub(super) struct Cancellable {
    all: Cancellations,
    key: Key,
    cancelled: Arc<Notify>,
}

/// Not guessable, so that one client cannot cancel another's call.
pub(super) fn new_label() -> String {
    uuid::Uuid::new_v4().to_string()
}

impl Cancellations {
    pub(super) fn watch(&self, headers: &HeaderMap, id: &Value) -> Option<Cancellable> {
        let (key, cancelled) = (
            (headers.get(LABEL_HEADER)?.clone(), id.clone()),
            Arc::default(),
        );
        lock(&self.0).insert(key.clone(), Arc::clone(&cancelled));
        Some(Cancellable {
            all: self.clone(),
            key,
            cancelled,
        })
    }

    pub(super) fn cancel(&self, headers: &HeaderMap, id: Value) {
        if let Some(label) = headers.get(LABEL_HEADER)
            && let Some(cancelled) = lock(&self.0).get(&(label.clone(), id))
        {
            cancelled.notify_one();
        }
    }
}

impl Drop for Cancellable {
    fn drop(&mut self) {
        lock(&self.all.0).remove(&self.key);
    }
}

pub(super) async fn unless_cancelled<T>(
    cancellable: Option<Cancellable>,
    work: impl Future<Output = T>,
) -> Option<T> {
    let cancelled = async {
        match &cancellable {
            Some(cancellable) => cancellable.cancelled.notified().await,
            None => std::future::pending().await,
        }
    };
    tokio::select! {
        biased;
        output = work => Some(output),
        () = cancelled => None,
    }
}
