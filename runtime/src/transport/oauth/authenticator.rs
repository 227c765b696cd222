//! Gives a connection's requests their token, and gets one new token however many need it.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use http::{HeaderMap, StatusCode, Uri};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::browser::Trigger;
use super::challenge::Challenge;
use super::error::auth_error;
use super::grants::Grants;
use super::logout;
use super::token::Token;
use crate::Error;
use crate::background::{self, lock};
use crate::protocol::header::SESSION_ID;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::transport::http_client::HttpRequest;
use crate::transport::http_client::body::Response;
use crate::transport::logins::Logins;

/// Enough for one request to need another process's token, a refresh, a login and a wider scope.
const MAX_RENEWALS: usize = 4;

/// A server may want a new DPoP nonce with each new token.
const MAX_NONCES: usize = MAX_RENEWALS + 1;

pub(crate) struct Authenticator {
    grants: Grants,
    logins: Arc<Logins>,
    token: Mutex<Arc<Token>>,
    /// Held while a new token is being got.
    renewing: Arc<AsyncMutex<LastFailure>>,
}

/// Requests that were waiting when a renewal failed share its error, so that a user who has
/// said no is not asked again for each of them.
#[derive(Default)]
struct LastFailure(Option<(Instant, Error)>);

type RenewalGuard = OwnedMutexGuard<LastFailure>;

impl LastFailure {
    fn since(&self, start: Instant) -> Result<(), Error> {
        match &self.0 {
            Some((at, error)) if *at > start => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn note(&mut self, error: Error) -> Error {
        self.0 = Some((Instant::now(), error.clone()));
        error
    }
}

impl Authenticator {
    pub(crate) fn new(
        uri: &Uri,
        headers: &HeaderMap,
        server: &Server,
        secrets: &Arc<Secrets>,
        logins: &Arc<Logins>,
    ) -> Result<Self, Error> {
        Ok(Self {
            grants: Grants::new(uri, headers, server, secrets)?,
            logins: Arc::clone(logins),
            token: Mutex::new(Arc::new(Token::unknown())),
            renewing: Arc::default(),
        })
    }

    /// Has `send` send the request with a token, and again if it is refused for that token.
    ///
    /// The server has not acted on a request that it refuses so.
    pub(crate) async fn send<F: Future<Output = Result<Response, Error>>>(
        self: &Arc<Self>,
        request: HttpRequest,
        may_log_in: bool,
        send: impl Fn(HttpRequest) -> F,
    ) -> Result<Response, Error> {
        let has_session = request.headers().contains_key(SESSION_ID);
        let (mut renewals, mut nonces) = (0, 0);
        loop {
            let (sent_at, mut request) = (Instant::now(), request.clone());
            let token = self.token().await?;
            token.authorize(&mut request, &self.grants.context.secrets)?;
            let response = send(request).await?;
            let (status, headers) = (response.status(), response.headers());
            let has_nonce = (token.prover.as_ref()).is_some_and(|it| it.note_nonce(headers));
            let Some(challenge) = self.challenge(&token, status, headers) else {
                return Ok(response);
            };
            let goes_on = if has_nonce && challenge.wants_nonce {
                nonces += 1;
                nonces <= MAX_NONCES
            } else {
                renewals += 1;
                // Some servers give a bare 401 for a session that they have forgotten.
                let may_log_in = may_log_in && !(has_session && challenge.header.is_none());
                let renewal = self.answer(token, challenge, sent_at, may_log_in);
                renewals <= MAX_RENEWALS && Box::pin(renewal).await?
            };
            if !goes_on {
                return Ok(response);
            }
        }
    }

    /// The token to send now.
    async fn token(self: &Arc<Self>) -> Result<Arc<Token>, Error> {
        let token = self.current();
        if !token.is_due() {
            return Ok(token);
        }
        let started = Instant::now();
        let guard = Arc::clone(&self.renewing).lock_owned().await;
        if !self.is_current(&token) || !token.is_due() {
            return Ok(self.current());
        }
        guard.since(started)?;
        let (mut guard, renewal) = self.renew(guard, token, None).await?;
        renewal.map_err(|error| guard.note(self.grants.masked(error)))?;
        let token = self.current();
        // It may work still. If not, the server's refusal leads to a login.
        if token.is_due() {
            token.postpone_renewal();
        }
        Ok(token)
    }

    /// The server's objection to `token`, if its response has one.
    fn challenge(
        &self,
        token: &Token,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> Option<Challenge> {
        let challenge = || self.grants.challenge(headers);
        if status == StatusCode::UNAUTHORIZED {
            return Some(challenge());
        }
        token.note_accepted();
        let challenge = (status == StatusCode::FORBIDDEN).then(challenge);
        challenge.filter(|it| !it.missing_scopes.is_empty())
    }

    /// Gets a token to replace the one that was refused. Says whether the request should be repeated.
    async fn answer(
        self: &Arc<Self>,
        refused: Arc<Token>,
        challenge: Challenge,
        sent_at: Instant,
        may_log_in: bool,
    ) -> Result<bool, Error> {
        let guard = Arc::clone(&self.renewing).lock_owned().await;
        if !self.is_current(&refused) {
            return Ok(true);
        }
        guard.since(sent_at)?;
        let (mut guard, renewal) = self
            .renew(guard, Arc::clone(&refused), Some(challenge.clone()))
            .await?;
        let outcome = match renewal {
            Ok(None) => Ok(true),
            Ok(Some(cause)) if may_log_in => self.log_in(&refused, &challenge, &cause).await,
            Ok(Some(_)) => Ok(false),
            Err(error) => Err(error),
        };
        outcome.map_err(|error| guard.note(self.grants.masked(error)))
    }

    pub(crate) async fn log_in_on_request(&self, refusal: &HeaderMap) -> Result<(), Error> {
        let challenge = self.grants.challenge(refusal);
        self.grants.log_in_on_request(&challenge).await
    }

    pub(crate) async fn log_out(&self) -> Result<bool, Error> {
        logout::log_out(&self.grants.context).await
    }

    /// Does what needs no browser, and gives the reason if a login is needed after all.
    ///
    /// It is a task of its own: a caller that gave up in mid-refresh would lose the only refresh
    /// token that works.
    async fn renew(
        self: &Arc<Self>,
        guard: RenewalGuard,
        stale: Arc<Token>,
        challenge: Option<Challenge>,
    ) -> Result<(RenewalGuard, Result<Option<String>, Error>), Error> {
        let this = Arc::clone(self);
        let task = background::spawn(async move {
            let renewal = this.grants.renew(&stale, challenge.as_ref()).await;
            let outcome = renewal.map(|renewal| renewal.map(|token| this.set_token(token)).err());
            (guard, outcome)
        });
        task.await
            .map_err(|_| auth_error("renewing the login panicked"))
    }

    async fn log_in(
        &self,
        refused: &Token,
        challenge: &Challenge,
        cause: &str,
    ) -> Result<bool, Error> {
        if refused.login.is_none() && !self.grants.is_offered(challenge).await {
            return Ok(false);
        }
        self.grants
            .require_user(Trigger::Refusal, challenge, cause)
            .await?;
        let login = self.grants.log_in_when_needed(refused, challenge);
        let token = self.logins.track(login).await?;
        self.set_token(token);
        Ok(true)
    }

    fn current(&self) -> Arc<Token> {
        Arc::clone(&lock(&self.token))
    }

    fn is_current(&self, token: &Arc<Token>) -> bool {
        Arc::ptr_eq(&lock(&self.token), token)
    }

    fn set_token(&self, token: Token) {
        *lock(&self.token) = Arc::new(token);
    }
}
