//! A server's authorization server, and the requests for tokens that need no browser.

use std::sync::Arc;

use super::account::Account;
use super::challenge::Challenge;
use super::client::{AuthMethod, Client};
use super::discovery::{self, Issuer};
use super::dpop::{self, Prover};
use super::error::auth_error;
use super::issuer::same_issuer;
use super::metadata::Metadata;
use super::protected_resource::ProtectedResource;
use super::record::{DpopKey, Login, widen};
use super::requests::Requests;
use super::response::Answer;
use super::settings::{Resource, Settings};
use super::token_endpoint::{Form, TokenEndpoint};
use crate::Error;
use crate::secrets::Secrets;

/// What every step of a server's logins works with.
pub(super) struct Shared {
    pub(super) settings: Settings,
    pub(super) account: Account,
    pub(super) secrets: Arc<Secrets>,
    pub(super) requests: Requests,
}

pub(super) struct Provider<'a> {
    pub(super) shared: &'a Shared,
    pub(super) metadata: Metadata,
    /// The issuer's identifier, or its token endpoint if it has none.
    pub(super) issuer: String,
    /// False if the server publishes nothing, and the endpoints are the defaults of 2025-03-26.
    pub(super) is_advertised: bool,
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
        shared: &'a Shared,
        challenge: &Challenge,
        known: Option<&str>,
    ) -> Result<Self, Error> {
        let (settings, requests) = (&shared.settings, &shared.requests);
        // The user's own `resource` is sent in place of the server's identifier.
        let checks_id = settings.resource == Resource::Discovered;
        let discover = async {
            let server = ProtectedResource::find(requests, challenge, checks_id).await;
            match overridden(shared).await? {
                // The server's metadata then only tells its identifier and its scopes.
                Some(issuer) => Ok((server.unwrap_or_default(), issuer)),
                None => {
                    let server = server?;
                    let issuer = find_issuer(shared, &server.issuers, known).await?;
                    Ok::<_, Error>((server, issuer))
                }
            }
        };
        let (server, issuer) = discover
            .await
            .map_err(|error| error.context("cannot find out how to log in"))?;
        Ok(Self {
            resource: match &settings.resource {
                Resource::Discovered => server.id.unwrap_or_else(|| requests.server().to_string()),
                Resource::Omitted => String::new(),
                Resource::Given(resource) => resource.clone(),
            },
            challenge: challenge.clone(),
            default_scopes: server.scopes,
            requires_dpop: challenge.requires_dpop || server.requires_dpop,
            ..Self::new(shared, issuer)
        })
    }

    /// The provider that issued `login`, whichever the server names by now.
    pub(super) async fn of_login(shared: &'a Shared, login: &Login) -> Result<Self, Error> {
        let overridden = overridden(shared).await?.map(|it| Self::new(shared, it));
        if let Some(provider) = overridden.filter(|it| it.issued(login)) {
            return Ok(provider);
        }
        let issuer = discovery::named_by(&shared.requests, &login.issuer).await?;
        Ok(Self::new(shared, issuer))
    }

    fn new(shared: &'a Shared, mut issuer: Issuer) -> Self {
        shared.settings.overrides.apply(&mut issuer.metadata);
        let token_endpoint = issuer.metadata.text("token_endpoint").unwrap_or_default();
        Self {
            shared,
            issuer: issuer.id.unwrap_or_else(|| token_endpoint.to_owned()),
            metadata: issuer.metadata,
            is_advertised: issuer.is_advertised,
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
        match self.shared.settings.scopes.as_slice() {
            [] => widen(&mut scopes, &self.default_scopes),
            chosen => widen(&mut scopes, chosen),
        }
        widen(&mut scopes, &self.challenge.scopes);
        scopes
    }

    /// A login of `client` that has no tokens yet.
    pub(super) fn new_login(&self, client: &Client, scopes: Vec<String>) -> Result<Login, Error> {
        let settings = &self.shared.settings;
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
        self.shared.secrets.add_token(token);
        let mut form = Form::grant("refresh_token").with("refresh_token", token);
        let names_resource = self.shared.settings.resource_on_refresh && !self.resource.is_empty();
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
        if let Some(token) = &login.refresh_token {
            let answer = post_revocation(&endpoint, "refresh_token", token).await?;
            if !answer.is_success() {
                return Err(answer.error());
            }
        }
        let answer = post_revocation(&endpoint, "access_token", &login.access_token).await?;
        // Many providers revoke an access token only with its refresh token, and then refuse this.
        match answer.is_success() || login.refresh_token.is_some() {
            true => Ok(()),
            false => Err(answer.error()),
        }
    }

    /// The inner error is the provider's refusal.
    async fn ask(&self, form: &Form, mut login: Login) -> Result<Result<Login, Answer>, Error> {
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
        self.shared.secrets.add_token(&login.access_token);
        login.token_endpoint_auth_method = method.or(login.token_endpoint_auth_method);
        Ok(Ok(login))
    }

    /// The user's client with its credentials, or else the one that was registered for `login`.
    fn client_of(&self, login: &Login) -> Client {
        let settings = &self.shared.settings;
        let mut client = match settings.client.id == login.client_id {
            true => settings.client.clone(),
            false => Client {
                id: login.client_id.clone(),
                ..Client::default()
            },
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
        let Shared {
            settings,
            secrets,
            requests,
            ..
        } = self.shared;
        client
            .secret
            .iter()
            .for_each(|secret| secrets.add_suspect(secret));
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
            requests,
            secrets,
        }
    }
}

/// One of the issuers that the server has `named`, or else the user's, or else the server itself.
async fn find_issuer(
    shared: &Shared,
    named: &[String],
    known: Option<&str>,
) -> Result<Issuer, Error> {
    let (requests, given) = (&shared.requests, shared.settings.issuer.as_deref());
    match (named, given) {
        ([], Some(issuer)) => discovery::named_by(requests, issuer).await,
        ([], None) => discovery::of_server(requests).await,
        _ => discovery::one_of(requests, named, given.or(known)).await,
    }
}

/// The issuer, if the user's addresses alone say which it is.
async fn overridden(shared: &Shared) -> Result<Option<Issuer>, Error> {
    let (settings, overrides) = (&shared.settings, &shared.settings.overrides);
    if let Some(url) = &overrides.metadata_url {
        return discovery::at_url(&shared.requests, url).await.map(Some);
    }
    let lacks_login_page = overrides.authorization_url.is_none() && !settings.is_service();
    if lacks_login_page || overrides.token_url.is_none() {
        return Ok(None);
    }
    let mut metadata = Metadata::default();
    metadata.set("code_challenge_methods_supported", vec!["S256"]);
    metadata.set("issuer", settings.issuer.clone());
    Ok(Some(Issuer::described_by(metadata)))
}

async fn post_revocation(
    endpoint: &TokenEndpoint<'_>,
    kind: &str,
    token: &str,
) -> Result<Answer, Error> {
    endpoint.secrets.add_token(token);
    let form = Form::default()
        .with("token", token)
        .with("token_type_hint", kind);
    Ok(endpoint.post(&form).await?.0)
}
