//! Logging in with an identity from elsewhere: a workload's, or a user's at their organization.

use url::Url;

use super::client::{AuthMethod, Client};
use super::discovery;
use super::error::auth_error;
use super::issuer::without_slash;
use super::provider::Provider;
use super::settings::FederatedIdentity;
use super::token_endpoint::{Form, TokenEndpoint};
use crate::Error;

const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const TOKEN_EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ID_TOKEN: &str = "urn:ietf:params:oauth:token-type:id_token";
const ID_JAG: &str = "urn:ietf:params:oauth:token-type:id-jag";

/// The JWT bearer grant (RFC 7523) for `identity`.
pub(super) async fn grant(
    provider: &Provider<'_>,
    identity: &FederatedIdentity,
    scopes: &[String],
) -> Result<Form, Error> {
    let secrets = &provider.context.secrets;
    let assertion = match &identity.provider {
        None => {
            identity
                .token
                .read("the assertion", &provider.issuer)
                .await?
        }
        Some((issuer, client)) => {
            let id_token = identity.token.read("the ID token", issuer.as_str()).await?;
            secrets.add_token(&id_token);
            let assertion = exchange(provider, issuer, client, &id_token, scopes).await;
            assertion.map_err(|error| {
                error.context(format!("the identity provider {issuer} gave no assertion"))
            })?
        }
    };
    secrets.add_token(&assertion);
    Ok(Form::grant(JWT_BEARER).with("assertion", &assertion))
}

/// Has the identity provider exchange an ID token (RFC 8693) for an assertion that is good only
/// at `provider`, and only for this server.
async fn exchange(
    provider: &Provider<'_>,
    issuer: &Url,
    client: &Client,
    id_token: &str,
    scopes: &[String],
) -> Result<String, Error> {
    let (context, issuer) = (provider.context, without_slash(issuer.as_str()));
    let metadata = discovery::named_by(&context.requests, issuer).await?;
    let endpoint = TokenEndpoint {
        url: metadata.text("token_endpoint").unwrap_or_default(),
        issuer,
        client,
        auth_methods: client.auth_methods(&metadata, AuthMethod::ClientSecretBasic),
        prover: None,
        requests: &context.requests,
        secrets: &context.secrets,
    };
    let form = Form::grant(TOKEN_EXCHANGE)
        .with("requested_token_type", ID_JAG)
        .with("subject_token", id_token)
        .with("subject_token_type", ID_TOKEN)
        .with("audience", &provider.issuer)
        .with("resource", &provider.resource)
        .with("scope", &scopes.join(" "));
    let (answer, _) = endpoint.post(&form).await?;
    let assertion = answer.text("access_token").filter(|_| answer.is_success());
    let assertion = assertion.ok_or_else(|| answer.error())?;
    // Any other kind of token is the identity provider's own, and must not be passed on.
    if answer.text("issued_token_type") != Some(ID_JAG) {
        return Err(auth_error("it issued another kind of token than an ID-JAG"));
    }
    Ok(assertion.to_owned())
}
