//! The ways to a new token: the store, a refresh, a service's credentials, or a user's login.

use std::sync::{Arc, Mutex};

use http::{HeaderMap, Uri};

use super::account::Account;
use super::authorization_code;
use super::browser::{self, Trigger};
use super::challenge::Challenge;
use super::error::auth_error;
use super::issuer_binding::{self, bound_issuer};
use super::provider::{LoginContext, Provider};
use super::record::{Login, Record, widen};
use super::requests::Requests;
use super::service;
use super::settings::Settings;
use super::token::{Token, TokenSource};
use crate::background::lock;
use crate::secrets::Secrets;
use crate::server::{Credential, Server};
use crate::transport::http_client::ClientSettings;
use crate::{Error, ErrorKind};

pub(super) struct Grants {
    /// Nobody has said that this server uses OAuth.
    is_optional: bool,
    pub(super) context: LoginContext,
    /// A refresh token that was refused, and why. It stays in the store, which is not ours alone.
    refused: Mutex<Option<(String, String)>>,
}

/// A new token, or the reason why a person must log in for one.
pub(super) type Renewal = Result<Token, String>;

impl Grants {
    /// `headers` are those that were declared for the server.
    pub(super) fn new(
        uri: &Uri,
        headers: &HeaderMap,
        server: &Server,
        secrets: &Arc<Secrets>,
    ) -> Result<Self, Error> {
        let settings = Settings::new(server, secrets)?;
        let client_settings = ClientSettings::of(server, secrets)?;
        let requests = Requests::new(uri, headers, settings.addresses(), client_settings)?;
        Ok(Self {
            is_optional: matches!(server.credential, Some(Credential::OAuthIfOffered)),
            context: LoginContext {
                account: Account::new(Arc::clone(&settings.store), server, uri),
                settings,
                secrets: Arc::clone(secrets),
                requests,
            },
            refused: Mutex::default(),
        })
    }

    pub(super) fn challenge(&self, headers: &HeaderMap) -> Challenge {
        Challenge::new(headers, &self.context.requests.server)
    }

    pub(super) fn masked(&self, error: Error) -> Error {
        error.masked(&self.context.secrets)
    }

    /// Replaces a token that is due, or that the server has objected to, if that needs no person.
    pub(super) async fn renew(
        &self,
        stale: &Token,
        challenge: Option<&Challenge>,
    ) -> Result<Renewal, Error> {
        if self.context.settings.is_service() {
            return self.renew_as_service(stale, challenge).await;
        }
        let record = match self.context.account.read().await {
            // A server that needs no login must work where there is no store.
            Err(error)
                if error.kind() == ErrorKind::Config && self.is_optional && challenge.is_none() =>
            {
                Record::new()
            }
            record => record?,
        };
        if let Some(login) = self.better_than(stale, &record) {
            return Token::new(login.clone(), TokenSource::Store).map(Ok);
        }
        let missing = challenge.map_or(&[][..], |it| &it.missing_scopes);
        let Some(login) = self.logins(&record).next() else {
            return Ok(match challenge {
                None => Ok(Token::none()),
                Some(_) => Err("it needs a login".into()),
            });
        };
        if challenge.is_none() {
            return self.refresh_when_due(stale, login).await;
        }
        check_renewal_could_help(stale, missing)?;
        if !missing.is_empty() {
            let cause = format!("it needs a login with the scope `{}`", missing.join(" "));
            return Ok(Err(cause));
        }
        if stale.never_worked_since(TokenSource::Refresh) {
            return Ok(Err("it refuses the refreshed token".into()));
        }
        self.refresh(stale, challenge).await
    }

    /// A token that is due may still work, so failing to replace it is no reason to stop.
    async fn refresh_when_due(&self, stale: &Token, login: &Login) -> Result<Renewal, Error> {
        match self.refresh(stale, None).await {
            Ok(Ok(token)) => return Ok(Ok(token)),
            Err(error) if login.has_expired() || error.kind() == ErrorKind::Config => {
                return Err(error);
            }
            Err(error) => {
                let server = &self.context.settings.server_name;
                tracing::warn!(server, "{}", self.masked(error));
            }
            Ok(Err(_)) => {}
        }
        Token::new(login.clone(), TokenSource::Store).map(Ok)
    }

    async fn refresh(
        &self,
        stale: &Token,
        challenge: Option<&Challenge>,
    ) -> Result<Renewal, Error> {
        let needs_login = |cause: &str| Ok(Err(cause.to_owned()));
        let locked = self.context.account.lock().await?;
        // Another process may have been here first, and spent the refresh token that we knew.
        let mut record = self.context.account.read().await?;
        if let Some(login) = self.better_than(stale, &record) {
            return Token::new(login.clone(), TokenSource::Store).map(Ok);
        }
        let Some(latest) = self.logins(&record).next() else {
            return needs_login("it needs a login");
        };
        if latest.refresh_token.is_none() {
            return needs_login("the login has expired");
        }
        if let Some((token, cause)) = &*lock(&self.refused)
            && Some(token) == latest.refresh_token.as_ref()
        {
            return needs_login(cause);
        }
        let challenge = challenge.filter(|it| it.header.is_some()).cloned();
        let challenge = challenge.unwrap_or_else(|| self.challenge_of(latest));
        let provider = Provider::discover(&self.context, &challenge, Some(&latest.issuer)).await?;
        let login = self.logins(&record).find(|login| provider.issued(login));
        let Some((login, token)) = login.and_then(|it| Some((it, it.refresh_token.clone()?)))
        else {
            return needs_login("it has moved to another authorization server");
        };
        match provider.refresh(login, &token).await? {
            Ok(login) => {
                record.put(login.clone());
                self.context.account.write(&record, locked).await?;
                Token::new(login, TokenSource::Refresh).map(Ok)
            }
            Err(cause) => {
                *lock(&self.refused) = Some((token, cause.clone()));
                needs_login(&cause)
            }
        }
    }

    async fn renew_as_service(
        &self,
        stale: &Token,
        challenge: Option<&Challenge>,
    ) -> Result<Renewal, Error> {
        let earlier = stale.login.as_ref();
        let of_earlier = || earlier.map(|login| self.challenge_of(login));
        let Some(challenge) = challenge.cloned().or_else(of_earlier) else {
            // The first request goes without, since its refusal says where tokens come from.
            return Ok(Ok(Token::none()));
        };
        check_renewal_could_help(stale, &challenge.missing_scopes)?;
        let login = service::log_in(&self.context, earlier, &challenge, Trigger::Refusal).await?;
        Token::new(login, TokenSource::Login).map(Ok)
    }

    /// Whether a 401 asks for OAuth, and not for a key of some other kind.
    pub(super) async fn is_offered(&self, challenge: &Challenge) -> bool {
        if !self.is_optional || challenge.metadata_url.is_some() {
            return true;
        }
        let provider = Provider::discover(&self.context, challenge, None).await;
        provider.is_ok_and(|provider| provider.metadata.is_advertised)
    }

    /// Fails if nobody may be asked to log in, and leaves word of the scopes for whoever does.
    pub(super) async fn require_user(
        &self,
        trigger: Trigger,
        challenge: &Challenge,
        cause: &str,
    ) -> Result<(), Error> {
        if browser::is_available(&self.context.settings, trigger) {
            return Ok(());
        }
        if !challenge.missing_scopes.is_empty() {
            let locked = self.context.account.lock().await?;
            let mut record = self.context.account.read().await?;
            widen(&mut record.wanted_scopes, &challenge.missing_scopes);
            self.context.account.write(&record, locked).await?;
        }
        Err(self.context.account.needs_login(cause))
    }

    pub(super) async fn log_in_when_needed(
        &self,
        refused: &Token,
        challenge: &Challenge,
    ) -> Result<Token, Error> {
        let _terminal = browser::lock_terminal(&self.context.settings).await;
        // The login that we waited for may have been for this server too.
        let record = self.context.account.read().await?;
        if let Some(login) = self.better_than(refused, &record) {
            return Token::new(login.clone(), TokenSource::Store);
        }
        let login = self.log_in(&record, challenge, Trigger::Refusal).await?;
        Token::new(login, TokenSource::Login)
    }

    pub(super) async fn log_in_on_request(&self, challenge: &Challenge) -> Result<(), Error> {
        if self.context.settings.is_service() {
            let login = service::log_in(&self.context, None, challenge, Trigger::Login);
            return login.await.map(drop);
        }
        self.require_user(
            Trigger::Login,
            challenge,
            "a login needs a person, and none may be asked",
        )
        .await?;
        let _terminal = browser::lock_terminal(&self.context.settings).await;
        let record = self.context.account.read_or_start_over().await?;
        self.log_in(&record, challenge, Trigger::Login)
            .await
            .map(drop)
    }

    async fn log_in(
        &self,
        record: &Record,
        challenge: &Challenge,
        trigger: Trigger,
    ) -> Result<Login, Error> {
        let (settings, account) = (&self.context.settings, &self.context.account);
        // A store that cannot be written should fail before the user's effort, not after it.
        drop(account.lock().await?);
        let bound = bound_issuer(settings, record);
        let provider = Provider::discover(&self.context, challenge, bound).await?;
        issuer_binding::check(settings, bound, &provider.issuer)?;
        let earlier = self.logins(record).find(|login| provider.issued(login));
        let mut scopes = provider.scopes_after(earlier);
        widen(&mut scopes, &record.wanted_scopes);
        let (grant, login) = authorization_code::authorize(&provider, scopes, trigger).await?;
        issuer_binding::bind(settings, account, &provider.issuer, trigger).await?;
        let login = provider.redeem(grant, login).await;
        let login = login.map_err(|error| error.context("cannot log in"))?;
        // Nothing was locked while the user was busy.
        let locked = account.lock().await?;
        let mut record = account.read_or_start_over().await?;
        if let Some(client_id) = settings.client_id() {
            record.bind(client_id, &login.issuer);
        }
        record.put(login.clone());
        account.write(&record, locked).await?;
        Ok(login)
    }

    fn challenge_of(&self, login: &Login) -> Challenge {
        Challenge::of_login(login, &self.context.requests.server)
    }

    /// The stored logins of our client with its issuer, the latest first.
    fn logins<'a>(&self, record: &'a Record) -> impl Iterator<Item = &'a Login> {
        let settings = &self.context.settings;
        record.logins.iter().filter(move |login| {
            settings.client_id().is_none_or(|id| id == login.client_id)
                && issuer_binding::allows(settings, record, login)
        })
    }

    fn better_than<'a>(&self, stale: &Token, record: &'a Record) -> Option<&'a Login> {
        let latest = self.logins(record).next();
        latest.filter(|login| Some(&*login.access_token) != stale.secret() && !login.is_due())
    }
}

/// Keeps a server that is never satisfied from causing one login after another.
fn check_renewal_could_help(refused: &Token, missing_scopes: &[String]) -> Result<(), Error> {
    let was_asked_for = refused
        .login
        .as_ref()
        .is_some_and(|login| login.covers(missing_scopes));
    if !missing_scopes.is_empty() && was_asked_for {
        let scopes = missing_scopes.join(" ");
        return Err(auth_error(format!(
            "it needs the scope `{scopes}`, which the login asked for and was not given"
        )));
    }
    if missing_scopes.is_empty() && refused.never_worked_since(TokenSource::Login) {
        return Err(auth_error(
            "it refuses the token that its authorization server has just issued",
        ));
    }
    Ok(())
}
