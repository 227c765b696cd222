//! Which client a user logs in to: theirs, a metadata document, or one registered now (RFC 7591).

use http::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::client::{AuthMethod, Client};
use super::error::{auth_error, config_error};
use super::provider::Provider;
use super::requests::request;
use crate::Error;

const ADVICE: &str =
    "register an app there, and give its `client_id`, `client_secret` and `callback_port`";

/// The inner error is a refusal by the provider, which may take another redirect address.
pub(super) async fn client(
    provider: &Provider<'_>,
    redirect_uri: &str,
    scopes: &[String],
) -> Result<Result<Client, Error>, Error> {
    let (settings, metadata) = (&provider.context.settings, &provider.metadata);
    if settings.client_id().is_some() {
        return Ok(Ok(settings.client.clone()));
    }
    if let Some(url) = &settings.client_metadata_url
        && metadata.fields["client_id_metadata_document_supported"] == true
    {
        check_document_url(url)?;
        return Ok(Ok(Client::public(url)));
    }
    let issuer = &provider.issuer;
    let Some(url) = metadata.text("registration_endpoint") else {
        let message = format!("{issuer} does not let clients register themselves; {ADVICE}");
        return Err(auth_error(message));
    };
    let failed = |error: Error| match metadata.is_advertised {
        true => error.context(format!("{issuer} did not register this client; {ADVICE}")),
        false => {
            error.context("the server publishes no OAuth metadata, and may want a bearer token")
        }
    };
    let is_listed = |name| metadata.lists("token_endpoint_auth_methods_supported", name);
    let mut methods = ["none", "client_secret_basic", "client_secret_post"].into_iter();
    let mut asked = json!({
        "client_name": settings.client_name,
        "application_type": "native",
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": methods.find(|it| is_listed(it) == Some(true)).unwrap_or("none"),
    });
    if !scopes.is_empty() {
        asked["scope"] = scopes.join(" ").into();
    }
    let request = request(Method::POST, url, asked.to_string()).map_err(failed)?;
    let answer = provider
        .context
        .requests
        .send(request)
        .await
        .map_err(failed)?;
    let id = match &answer.fields["client_id"] {
        Value::Number(id) => Some(id.to_string()),
        _ => answer.text("client_id").map(str::to_owned),
    };
    let Some(id) = id.filter(|_| answer.is_success()) else {
        return match answer.status {
            StatusCode::BAD_REQUEST | StatusCode::FORBIDDEN => Ok(Err(failed(answer.error()))),
            _ => Err(failed(answer.error())),
        };
    };
    Ok(Ok(Client {
        id,
        secret: answer.text("client_secret").map(str::to_owned),
        private_key: None,
        auth_method: (answer.text("token_endpoint_auth_method")).and_then(AuthMethod::named),
    }))
}

fn check_document_url(text: &str) -> Result<(), Error> {
    let is_valid = Url::parse(text).is_ok_and(|url| {
        let has_user = !url.username().is_empty() || url.password().is_some();
        url.scheme() == "https" && url.path() != "/" && url.fragment().is_none() && !has_user
    });
    let message =
        "`client_metadata_url` must be an https address with a path, and no user or fragment";
    is_valid.then_some(()).ok_or_else(|| config_error(message))
}
