//! A server's authorization server, and the requests for tokens that need no browser.

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::account::Account;
use super::challenge::Challenge;
use super::client::{AuthMethod, Client};
use super::discovery;
use super::dpop::{self, Prover};
use super::error::auth_error;
use super::issuer::same_issuer;
use super::metadata::Metadata;
use super::protected_resource::ProtectedResource;
use super::record::{DpopKey, Login, widen};
use super::requests::Requests;
use super::response::OAuthResponse;
use super::settings::{Resource, Settings};
use super::token_endpoint::{Form, TokenEndpoint};
use crate::Error;
use crate::secrets::Secrets;

/// What every step of a server's logins works with.
pub(super) struct LoginContext {
    pub(super) settings: Settings,
    pub(super) account: Account,
    pub(super) secrets: Arc<Secrets>,
    pub(super) requests: Requests,
}

pub(super) struct Provider<'a> {
    pub(super) context: &'a LoginContext,
    pub(super) metadata: Metadata,
    /// The issuer's identifier, or its token endpoint if it has none.
    pub(super) issuer: String,
    /// The `resource` parameter. Empty if there is to be none.
    pub(super) resource: String,
    challenge: Challenge,
    /// What the server names, for a user who names none.
    default_scopes: Vec<String>,
    requires_dpop: bool,
}

impl<'a> Provider<'a> {
    /// Finds the provider that the server names. Of several it takes the one that is `known`.
    pub(super) async fn discover(
        context: &'a LoginContext,
        challenge: &Challenge,
        known: Option<&str>,
    ) -> Result<Self, Error> {
        let (settings, requests) = (&context.settings, &context.requests);
        // The user's own `resource` is sent in place of the server's identifier.
        let checks_id = settings.resource == Resource::Discovered;
        let discover = async {
            let server = ProtectedResource::find(requests, challenge, checks_id).await;
            if let Some(issuer) = overridden(context).await? {
                // The server's metadata then only tells its identifier and its scopes.
                return Ok((server.unwrap_or_default(), issuer));
            }
            let server = server?;
            let issuer = match (server.issuers.as_slice(), settings.issuer.as_deref()) {
                ([], Some(given)) => discovery::named_by(requests, given).await?,
                ([], None) => discovery::of_server(requests).await?,
                (named, given) => discovery::one_of(requests, named, given.or(known)).await?,
            };
            Ok::<_, Error>((server, issuer))
        };
        let (server, issuer) = discover
            .await
            .map_err(|error| error.context("cannot find out how to log in"))?;
        Ok(Self {
            resource: match &settings.resource {
                Resource::Discovered => server.id.unwrap_or_else(|| requests.server.to_string()),
                Resource::Omitted => String::new(),
                Resource::Given(resource) => resource.clone(),
            },
            challenge: challenge.clone(),
            default_scopes: server.scopes,
            requires_dpop: challenge.requires_dpop || server.requires_dpop,
            ..Self::new(context, issuer)
        })
    }

    /// The provider that issued `login`, whichever the server names by now.
    pub(super) async fn of_login(context: &'a LoginContext, login: &Login) -> Result<Self, Error> {
        let overridden = overridden(context).await?.map(|it| Self::new(context, it));
        if let Some(provider) = overridden.filter(|it| it.issued(login)) {
            return Ok(provider);
        }
        let issuer = discovery::named_by(&context.requests, &login.issuer).await?;
        Ok(Self::new(context, issuer))
    }

    fn new(context: &'a LoginContext, mut metadata: Metadata) -> Self {
        if let Some(url) = &context.settings.authorization_url {
            metadata.fields["authorization_endpoint"] = url.as_str().into();
        }
        if let Some(url) = &context.settings.token_url {
            // A revocation carries the tokens and the secret, which are for the user's endpoint alone.
            let published = metadata.text("revocation_endpoint").map(Url::parse);
            if !matches!(published, Some(Ok(it)) if it.origin() == url.origin()) {
                metadata.fields["revocation_endpoint"] = Value::Null;
            }
            metadata.fields["token_endpoint"] = url.as_str().into();
        }
        let issuer = (metadata.issuer.as_deref()).or(metadata.text("token_endpoint"));
        Self {
            context,
            issuer: issuer.unwrap_or_default().to_owned(),
            metadata,
            resource: String::new(),
            challenge: Challenge::default(),
            default_scopes: Vec::new(),
            requires_dpop: false,
        }
    }

    pub(super) fn issued(&self, login: &Login) -> bool {
        same_issuer(&login.issuer, &self.issuer)
    }

    /// An earlier login's scopes, the user's or else the server's, and those in the challenge.
    pub(super) fn scopes_after(&self, earlier: Option<&Login>) -> Vec<String> {
        let mut scopes = earlier.map(|it| it.scopes.clone()).unwrap_or_default();
        match self.context.settings.scopes.as_slice() {
            [] => widen(&mut scopes, &self.default_scopes),
            chosen => widen(&mut scopes, chosen),
        }
        widen(&mut scopes, &self.challenge.scopes);
        scopes
    }

    /// A login of `client` that has no tokens yet.
    pub(super) fn new_login(&self, client: &Client, scopes: Vec<String>) -> Result<Login, Error> {
        let settings = &self.context.settings;
        let is_registered_here = settings.client_id().is_none();
        let binds = settings.dpop.unwrap_or(self.requires_dpop);
        let private_key = binds.then(dpop::generate_key).transpose()?;
        Ok(Login {
            issuer: self.issuer.clone(),
            challenge: self.challenge.header.clone(),
            client_id: client.id.clone(),
            client_secret: client.secret.clone().filter(|_| is_registered_here),
            token_endpoint_auth_method: client
                .auth_method
                .filter(|_| is_registered_here && client.secret.is_some()),
            scopes,
            dpop: private_key.map(|private_key| DpopKey {
                private_key,
                binds_access_token: false,
            }),
            ..Login::default()
        })
    }

    /// Asks for tokens with the grant in `form`, and puts them in `login`.
    pub(super) async fn redeem(&self, form: Form, login: Login) -> Result<Login, Error> {
        let form = form.with("resource", &self.resource);
        self.ask(&form, login)
            .await?
            .map_err(|answer| answer.error())
    }

    /// The inner error says why the refresh token will never work again.
    pub(super) async fn refresh(
        &self,
        login: &Login,
        token: &str,
    ) -> Result<Result<Login, String>, Error> {
        self.context.secrets.add_token(token);
        let mut form = Form::grant("refresh_token").with("refresh_token", token);
        let names_resource = self.context.settings.resource_on_refresh && !self.resource.is_empty();
        if names_resource {
            form = form.with("resource", &self.resource);
        }
        let fail = |error: Error| error.context("cannot refresh the login");
        let answer = match self.ask(&form, login.clone()).await.map_err(fail)? {
            Ok(login) => return Ok(Ok(login)),
            Err(answer) => answer,
        };
        Ok(Err(
            match answer.code().filter(|_| !answer.is_transient()) {
                Some("invalid_target") if names_resource => {
                    "the provider refuses `resource` in a refresh (invalid_target), which \
                     `resource_on_refresh = false` leaves out"
                        .to_owned()
                }
                Some(code) => format!("the login has expired or was revoked ({code})"),
                None => return Err(fail(answer.error())),
            },
        ))
    }

    /// Revokes the login's tokens (RFC 7009), if the provider offers that.
    pub(super) async fn revoke(&self, login: &Login) -> Result<(), Error> {
        let Some(url) = self.metadata.text("revocation_endpoint") else {
            return Ok(());
        };
        let client = self.client_of(login);
        let endpoint = self.endpoint(url, &client, None);
        let form = |kind, token| {
            self.context.secrets.add_token(token);
            (Form::default().with("token", token)).with("token_type_hint", kind)
        };
        if let Some(token) = &login.refresh_token {
            let (answer, _) = endpoint.post(&form("refresh_token", token)).await?;
            if !answer.is_success() {
                return Err(answer.error());
            }
        }
        let form = form("access_token", &login.access_token);
        let (answer, _) = endpoint.post(&form).await?;
        // Many providers revoke an access token only with its refresh token, and then refuse this.
        match answer.is_success() || login.refresh_token.is_some() {
            true => Ok(()),
            false => Err(answer.error()),
        }
    }

    /// The inner error is the provider's refusal.
    async fn ask(
        &self,
        form: &Form,
        mut login: Login,
    ) -> Result<Result<Login, OAuthResponse>, Error> {
        let url = self.metadata.text("token_endpoint");
        let url =
            url.ok_or_else(|| auth_error(format!("{} has no token endpoint", self.issuer)))?;
        let prover = login.dpop.as_ref().map(|key| Prover::new(&key.private_key));
        let client = self.client_of(&login);
        let (answer, method) = self
            .endpoint(url, &client, prover.transpose()?)
            .post(form)
            .await?;
        if !answer.put_tokens_in(&mut login) {
            return Ok(Err(answer));
        }
        self.context.secrets.add_token(&login.access_token);
        login.token_endpoint_auth_method = method.or(login.token_endpoint_auth_method);
        Ok(Ok(login))
    }

    /// The user's client with its credentials, or else the one that was registered for `login`.
    fn client_of(&self, login: &Login) -> Client {
        let settings = &self.context.settings;
        let mut client = match settings.client.id == login.client_id {
            true => settings.client.clone(),
            false => Client::public(&login.client_id),
        };
        client.secret = login.client_secret.clone().or(client.secret);
        client.auth_method = client.auth_method.or(login.token_endpoint_auth_method);
        client
    }

    fn endpoint<'b>(
        &'b self,
        url: &'b str,
        client: &'b Client,
        prover: Option<Prover>,
    ) -> TokenEndpoint<'b> {
        let (settings, secrets) = (&self.context.settings, &*self.context.secrets);
        secrets.add_suspect(client.secret.as_deref().unwrap_or_default());
        let usual = match settings.is_service() {
            true => AuthMethod::ClientSecretPost,
            false => AuthMethod::ClientSecretBasic,
        };
        let mut auth_methods = client.auth_methods(&self.metadata, usual);
        // What the user has chosen is not second-guessed.
        if settings.client.auth_method.is_some() && client.private_key.is_none() {
            auth_methods.truncate(1);
        }
        TokenEndpoint {
            url,
            issuer: &self.issuer,
            client,
            auth_methods,
            prover,
            requests: &self.context.requests,
            secrets,
        }
    }
}

/// The issuer, if the user's addresses alone say which it is.
async fn overridden(context: &LoginContext) -> Result<Option<Metadata>, Error> {
    let settings = &context.settings;
    if let Some(url) = &settings.metadata_url {
        return discovery::at_url(&context.requests, url).await.map(Some);
    }
    let has_login_page = settings.authorization_url.is_some() || settings.is_service();
    let fields = json!({ "code_challenge_methods_supported": ["S256"], "issuer": settings.issuer });
    Ok((has_login_page && settings.token_url.is_some()).then(|| Metadata::new(fields)))
}
