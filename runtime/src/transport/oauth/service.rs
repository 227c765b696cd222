//! Logins that need no browser: a service's, a workload's, or one by token exchange.

use super::browser::Trigger;
use super::challenge::Challenge;
use super::issuer_binding;
use super::provider::{LoginContext, Provider};
use super::record::{Login, Record};
use super::token_endpoint::Form;
use crate::Error;

/// Gets a token to replace that of the `earlier` login. It is never stored.
pub(super) async fn log_in(
    context: &LoginContext,
    earlier: Option<&Login>,
    challenge: &Challenge,
    trigger: Trigger,
) -> Result<Login, Error> {
    let (settings, account) = (&context.settings, &context.account);
    // `bind` reports what is wrong with the store.
    let record = match settings.pins_issuer() {
        true => Record::new(),
        false => account.read().await.unwrap_or_else(|_| Record::new()),
    };
    let bound = issuer_binding::bound_issuer(settings, &record);
    let bound = bound.or(earlier.map(|login| &*login.issuer));
    let provider = Provider::discover(context, challenge, bound).await?;
    issuer_binding::check(settings, bound, &provider.issuer)?;
    issuer_binding::bind(settings, account, &provider.issuer, trigger).await?;

    let mut scopes = provider.scopes_after(earlier);
    // A service keeps its credentials, and has no use for a refresh token.
    scopes.retain(|scope| scope != "offline_access");
    let redeem = async {
        let grant = match &settings.grant {
            #[cfg(feature = "oauth-federation")]
            super::settings::Grant::JwtBearer(identity) => {
                super::federation::grant(&provider, identity, &scopes).await?
            }
            _ => Form::grant("client_credentials"),
        };
        let form = grant
            .with("scope", &scopes.join(" "))
            .with_all(&settings.params);
        let login = provider.new_login(&settings.client, scopes)?;
        provider.redeem(form, login).await
    };
    redeem
        .await
        .map_err(|error| error.context("cannot log in as a service"))
}
