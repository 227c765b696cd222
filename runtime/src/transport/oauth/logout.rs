//! Deletes a server's logins, and revokes their tokens.

use std::time::Duration;

use futures_util::future::join_all;

use super::error::auth_error;
use super::issuer_binding;
use super::provider::{LoginContext, Provider};
use super::record::Login;
use crate::{Error, background};

/// Logging out must work offline too, so revoking gets only this long.
const REVOCATION_TIMEOUT: Duration = Duration::from_secs(10);

/// Says whether there was a login.
pub(super) async fn log_out(context: &LoginContext) -> Result<bool, Error> {
    let settings = &context.settings;
    issuer_binding::forget(&context.account);
    let record = match context.account.delete().await? {
        Some(Ok(record)) => record,
        unreadable => return Ok(unreadable.is_some()),
    };
    // The secret that the user's client has now may be no business of an issuer that it has left.
    let may_revoke = |login: &&Login| {
        login.client_id != settings.client.id || issuer_binding::allows(settings, &record, login)
    };
    let logins = record.logins.iter().filter(may_revoke);
    let outcomes = join_all(logins.map(|login| revoke(context, login))).await;
    for error in outcomes.into_iter().filter_map(Result::err) {
        tracing::warn!("{}", error.masked(&context.secrets));
    }
    Ok(!record.logins.is_empty() || settings.is_service())
}

async fn revoke(context: &LoginContext, login: &Login) -> Result<(), Error> {
    let revoke = async {
        Provider::of_login(context, login)
            .await?
            .revoke(login)
            .await
    };
    let outcome = background::within(REVOCATION_TIMEOUT, revoke).await;
    let too_slow = || {
        Err(auth_error(format!(
            "no answer within {REVOCATION_TIMEOUT:?}"
        )))
    };
    let issuer = &login.issuer;
    outcome.unwrap_or_else(too_slow).map_err(|error| {
        error.context(format_args!(
            "the login is deleted, but {issuer} has not revoked its tokens"
        ))
    })
}
