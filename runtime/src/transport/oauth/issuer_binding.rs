//! Keeps the credentials of the user's client from going to any issuer but its own.
//!
//! A server names its issuer anew in each discovery, and could name one that collects secrets.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::account::Account;
use super::browser::Trigger;
use super::error::auth_error;
use super::issuer::same_issuer;
use super::record::{Login, Record};
use super::settings::Settings;
use crate::background::lock;
use crate::{Error, ErrorKind};

/// The issuers of services whose store cannot be written, by account and client id.
static UNSTORED: Mutex<BTreeMap<(String, String), String>> = Mutex::new(BTreeMap::new());

/// The issuer that the user's client belongs to, if that is known.
pub(super) fn bound_issuer<'a>(settings: &'a Settings, record: &'a Record) -> Option<&'a str> {
    let remembered = || record.issuer_of(&settings.client.id);
    let has_own_client = settings.client_id().is_some() || settings.is_service();
    let given = settings.issuer.as_deref();
    given.or_else(|| remembered().filter(|_| has_own_client))
}

/// True if the user's client may present itself to the issuer of `login`.
pub(super) fn allows(settings: &Settings, record: &Record, login: &Login) -> bool {
    bound_issuer(settings, record).is_none_or(|bound| same_issuer(bound, &login.issuer))
}

/// Refuses `issuer` if the client is `bound` to another.
pub(super) fn check(settings: &Settings, bound: Option<&str>, issuer: &str) -> Result<(), Error> {
    match bound.filter(|bound| !same_issuer(bound, issuer)) {
        None => Ok(()),
        Some(bound) if settings.issuer.is_some() => Err(auth_error(format!(
            "its `issuer` is {bound}, but the server sends logins to {issuer}"
        ))),
        Some(bound) => Err(auth_error(format!(
            "its client is registered with {bound}, but the server now sends logins to {issuer}; \
             if that is expected, log out first, or set `issuer` in `oauth`"
        ))),
    }
}

/// Checks `issuer`, and remembers it as the client's own.
///
/// This comes before a credential is sent, and holds the store's lock, so that neither a failed
/// login nor a race lets a second issuer have the credential.
pub(super) async fn bind(
    settings: &Settings,
    account: &Account,
    issuer: &str,
    trigger: Trigger,
) -> Result<(), Error> {
    let has_credential = settings.client.is_confidential() || settings.is_service();
    if settings.pins_issuer() || !has_credential {
        return check(settings, settings.issuer.as_deref(), issuer);
    }
    let key = (account.key.clone(), settings.client.id.clone());
    let unstored = lock(&UNSTORED).get(&key).cloned();
    check(settings, unstored.as_deref(), issuer)?;
    match bind_in_store(settings, account, issuer, trigger).await {
        // A service may well run where nothing can be written.
        Err(error) if error.kind() == ErrorKind::Config && settings.is_service() => {
            if let Ok(record) = account.read().await {
                check(settings, bound_issuer(settings, &record), issuer)?;
            }
            let mut unstored = lock(&UNSTORED);
            let bound = unstored.entry(key).or_insert_with(|| {
                tracing::warn!(
                    "the next run will not know which issuer may get the client's credentials, \
                     so set `issuer` in `oauth`: {}",
                    error.message()
                );
                issuer.to_owned()
            });
            check(settings, Some(bound), issuer)
        }
        outcome => outcome,
    }
}

async fn bind_in_store(
    settings: &Settings,
    account: &Account,
    issuer: &str,
    trigger: Trigger,
) -> Result<(), Error> {
    let locked = account.lock().await?;
    let mut record = match trigger {
        Trigger::Login => account.read_or_start_over().await?,
        Trigger::Refusal => account.read().await?,
    };
    check(settings, bound_issuer(settings, &record), issuer)?;
    if record.bind(&settings.client.id, issuer) {
        account.write(&record, locked).await?;
    }
    Ok(())
}

/// Forgets what this process remembers in place of the store.
pub(super) fn forget(account: &Account) {
    lock(&UNSTORED).retain(|(key, _), _| *key != account.key);
}
