//! One server's place in the token store.

use std::any::Any;
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, Weak};

use http::Uri;
use sha2::{Digest, Sha256};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::error::{auth_error, config_error};
use super::login_hint::login_hint;
use super::record::Record;
use crate::background::{self, lock};
use crate::server::oauth::TokenStore;
use crate::{Error, Server};

const NAME_CHARS: usize = 40;
const DIGEST_DIGITS: usize = 24;

pub(super) struct Account {
    store: Arc<dyn TokenStore>,
    pub(super) key: String,
    /// How to log in, for messages.
    login_hint: String,
}

/// The right to change an account's record.
pub(super) struct Locked {
    _across_processes: Box<dyn Any + Send>,
    _in_this_process: OwnedMutexGuard<()>,
}

impl Account {
    /// The name is part of the key, so that two entries for one address are two accounts.
    pub(super) fn new(store: Arc<dyn TokenStore>, server: &Server, url: &Uri) -> Self {
        let name = &server.name;
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let readable: String = name.chars().take(NAME_CHARS).map(plain).collect();
        let digest = format!("{:x}", Sha256::digest(format!("{name}\n{url}")));
        let key = format!("{readable}-{}", &digest[..DIGEST_DIGITS]);
        Self {
            store,
            key,
            login_hint: login_hint(server),
        }
    }

    /// Says why a login is needed, and how to log in.
    pub(super) fn needs_login(&self, cause: impl std::fmt::Display) -> Error {
        auth_error(format!("{cause}; {}", self.login_hint)).with_needs_login()
    }

    pub(super) async fn read(&self) -> Result<Record, Error> {
        let record = (self.load().await?).map_or(Ok(Record::new()), |text| Record::parse(&text));
        record.map_err(|error| {
            let message = format!("the stored login `{}` {}", self.key, error.message());
            match error.needs_login() {
                true => self.needs_login(message),
                false => auth_error(message),
            }
        })
    }

    /// The record for a new login to go into, which replaces a damaged one.
    pub(super) async fn read_or_start_over(&self) -> Result<Record, Error> {
        match self.read().await {
            Err(error) if error.needs_login() => Ok(Record::new()),
            record => record,
        }
    }

    pub(super) async fn lock(&self) -> Result<Locked, Error> {
        let in_this_process = mutex_of(&self.key).lock_owned().await;
        Ok(Locked {
            _across_processes: self.with_store(|store, key| store.lock(key)).await?,
            _in_this_process: in_this_process,
        })
    }

    /// The lock is held until the record is written, even if the caller stops waiting.
    pub(super) async fn write(&self, record: &Record, locked: Locked) -> Result<(), Error> {
        let text = record.to_text();
        self.with_store(move |store, key| {
            let _locked = locked;
            store.save(key, &text)
        })
        .await
    }

    /// Removes the record. Gives `None` if there was none, and else what could be read of it.
    pub(super) async fn delete(&self) -> Result<Option<Result<Record, Error>>, Error> {
        if self.load().await?.is_none() {
            return Ok(None);
        }
        // A refresh that is under way would otherwise put the login back.
        let _locked = self.lock().await?;
        let text = self.load().await?;
        self.with_store(|store, key| store.delete(key)).await?;
        Ok(text.as_deref().map(Record::parse))
    }

    async fn load(&self) -> Result<Option<String>, Error> {
        self.with_store(|store, key| store.load(key)).await
    }

    async fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn TokenStore, &str) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let (store, key) = (Arc::clone(&self.store), self.key.clone());
        let outcome = background::handle()
            .spawn_blocking(move || work(&*store, &key))
            .await;
        let outcome = outcome.unwrap_or_else(|_| Err(io::Error::other("it panicked")));
        outcome.map_err(|error| config_error(format!("the token store failed: {error}")))
    }
}

fn mutex_of(key: &str) -> Arc<AsyncMutex<()>> {
    static IN_USE: Mutex<BTreeMap<String, Weak<AsyncMutex<()>>>> = Mutex::new(BTreeMap::new());

    let mut in_use = lock(&IN_USE);
    in_use.retain(|_, mutex| mutex.strong_count() > 0);
    let mutex = in_use.get(key).and_then(Weak::upgrade).unwrap_or_default();
    in_use.insert(key.to_owned(), Arc::downgrade(&mutex));
    mutex
}
