//! The authorization code flow with PKCE, up to the code.

use url::Url;

use super::browser::{BrowserStep, Trigger};
use super::callback::Redirect;
use super::encoding::{random, sha256};
use super::error::auth_error;
use super::issuer::{is_tenant_of, same_issuer};
use super::provider::Provider;
use super::record::{Login, widen};
use super::registration;
use super::response::with_advice;
use super::token_endpoint::Form;
use crate::Error;

/// Has the user approve. Gives the grant, and the login that its tokens are for.
pub(super) async fn authorize(
    provider: &Provider<'_>,
    mut scopes: Vec<String>,
    trigger: Trigger,
) -> Result<(Form, Login), Error> {
    let (settings, metadata) = (&provider.context.settings, &provider.metadata);
    let mut page = login_page(provider).await?;
    if !scopes.is_empty() && metadata.lists("scopes_supported", "offline_access") == Some(true) {
        widen(&mut scopes, &["offline_access".to_owned()]);
    }
    let mut step = BrowserStep::prepare(settings, &settings.redirect_uri, trigger).await?;
    let mut client = registration::client(provider, &step.callback.redirect_uri, &scopes).await?;
    // Web firewalls block a loopback IP address in a request, and some providers allow only this name.
    let by_name = settings.redirect_uri.replacen("127.0.0.1", "localhost", 1);
    if client.is_err() && !settings.has_own_redirect_uri && by_name != settings.redirect_uri {
        drop(step);
        step = BrowserStep::prepare(settings, &by_name, trigger).await?;
        client = registration::client(provider, &step.callback.redirect_uri, &scopes).await?;
    }
    let client = client?;
    let redirect_uri = step.callback.redirect_uri.clone();
    let (verifier, state) = (random()?, random()?);
    let query = Form::default()
        .with("response_type", "code")
        .with("client_id", &client.id)
        .with("state", &state)
        .with("code_challenge", &sha256(&verifier))
        .with("code_challenge_method", "S256")
        .with("redirect_uri", &redirect_uri)
        .with("scope", &scopes.join(" "))
        .with("resource", &provider.resource)
        .with_all(&provider.context.settings.params);
    // Azure AD B2C has its policy in the endpoint's own query.
    let own_query = page.query().map(|it| format!("{it}&")).unwrap_or_default();
    page.set_query(Some(&(own_query + &query.encode())));

    let login = provider.new_login(&client, scopes)?;
    let redirect = step.run(page.as_str(), &state).await?;
    provider.context.secrets.add_token(&redirect.code);
    check_redirect(provider, &redirect)?;
    let grant = Form::grant("authorization_code")
        .with("code", &redirect.code)
        .with("code_verifier", &verifier)
        .with("redirect_uri", &redirect_uri);
    Ok((grant, login))
}

async fn login_page(provider: &Provider<'_>) -> Result<Url, Error> {
    let (context, metadata, issuer) = (provider.context, &provider.metadata, &provider.issuer);
    let refused = |cause: &str| Err(auth_error(format!("{issuer} {cause}")));
    let (Some(page), None | Some(true)) = (
        metadata.text("authorization_endpoint"),
        metadata.lists("response_types_supported", "code"),
    ) else {
        return refused(
            "offers no login in a browser; a service sets `grant = \"client_credentials\"`",
        );
    };
    match metadata.lists("code_challenge_methods_supported", "S256") {
        Some(true) => {}
        Some(false) => return refused("does not support PKCE with S256, which a login needs"),
        // Some large providers support PKCE without saying so. A user who has registered a
        // client with one has chosen to trust it.
        None if context.settings.client_id().is_some() || !provider.metadata.is_advertised => {}
        None => return refused("does not advertise PKCE, which a login needs"),
    }
    let page = Url::parse(page)
        .map_err(|error| auth_error(format!("the login page is not a URL: {error}")))?;
    context.requests.check(&page).await?;
    Ok(page)
}

/// Refuses a redirect that is a refusal, or is not from the issuer that was asked (RFC 9207).
fn check_redirect(provider: &Provider<'_>, redirect: &Redirect) -> Result<(), Error> {
    let metadata = &provider.metadata;
    let is_foreign = match (redirect.issuer.as_deref(), metadata.text("issuer")) {
        (Some(sender), Some(issuer)) => sender != issuer && !is_tenant_of(issuer, sender),
        // Endpoints that the user gave have no issuer to compare with, and cannot be mixed up.
        (Some(_), None) if provider.metadata.is_advertised => false,
        // A server that publishes nothing is its own issuer.
        (Some(sender), None) => {
            let origin = provider.context.requests.server.origin();
            !same_issuer(sender, &origin.ascii_serialization())
        }
        (None, _) => false,
    };
    let issuer = &provider.issuer;
    if is_foreign {
        return Err(auth_error(format!(
            "cannot log in: the answer came from another issuer than {issuer}"
        )));
    }
    if !redirect.refusal.is_empty() {
        let cause = with_advice(&redirect.refusal.join(": "));
        return Err(auth_error(format!("the login was not approved: {cause}")).with_needs_login());
    }
    if redirect.issuer.is_none()
        && metadata.fields["authorization_response_iss_parameter_supported"] == true
    {
        return Err(auth_error(format!(
            "cannot log in: the answer lacks the `iss` that {issuer} says it sends"
        )));
    }
    Ok(())
}
