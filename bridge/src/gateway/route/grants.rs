//! The links and tasks that a caller has been given, and may therefore ask for.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::Mutex;

use lru::LruCache;

use crate::runtime::lock;

const REMEMBERED_LINKS: usize = 10_000;
const REMEMBERED_TASKS: usize = 1000;

pub(crate) struct Grants {
    /// A URI may be long, so only a keyed hash of it is kept.
    hasher: RandomState,
    links: Mutex<LruCache<u64, ()>>,
    /// By the ids that the client knows.
    tasks: Mutex<LruCache<String, ()>>,
}

impl Default for Grants {
    fn default() -> Self {
        Self {
            hasher: RandomState::new(),
            links: Mutex::new(LruCache::unbounded()),
            tasks: Mutex::new(LruCache::unbounded()),
        }
    }
}

impl Grants {
    pub(crate) fn add_link(&self, server: &str, uri: &str) {
        let link = self.hasher.hash_one((server, uri));
        remember(&self.links, link, REMEMBERED_LINKS);
    }

    pub(crate) fn has_link(&self, server: &str, uri: &str) -> bool {
        let link = self.hasher.hash_one((server, uri));
        lock(&self.links).get(&link).is_some()
    }

    pub(crate) fn add_task(&self, id: &str) {
        remember(&self.tasks, id.into(), REMEMBERED_TASKS);
    }

    pub(crate) fn has_task(&self, id: &str) -> bool {
        lock(&self.tasks).get(id).is_some()
    }

    /// The latest used comes first.
    pub(crate) fn tasks(&self) -> Vec<String> {
        lock(&self.tasks).iter().map(|it| it.0.clone()).collect()
    }
}

/// `LruCache::new` would allocate for the whole limit at once, for each client.
fn remember<K: Hash + Eq>(cache: &Mutex<LruCache<K, ()>>, key: K, limit: usize) {
    let mut cache = lock(cache);
    cache.put(key, ());
    if cache.len() > limit {
        cache.pop_lru();
    }
}
