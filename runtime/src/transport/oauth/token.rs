//! The token that a connection is sending.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use http::header::AUTHORIZATION;

use super::clock::now;
use super::dpop::Prover;
use super::error::auth_error;
use super::record::Login;
use crate::Error;
use crate::secrets::Secrets;
use crate::transport::http_client::{HttpRequest, sensitive};

/// For this long, a server that refuses a new token is taken to refuse the next one too.
const NEW_FOR: Duration = Duration::from_secs(30);

/// How many seconds pass before an early refresh that failed is tried again.
const POSTPONEMENT: u64 = 5;

pub(super) struct Token {
    /// `None` while requests go out with no token.
    pub(super) login: Option<Login>,
    /// Signs each request, if the token is bound to a key.
    pub(super) prover: Option<Prover>,
    source: TokenSource,
    taken_at: Instant,
    renew_at: AtomicU64,
    was_accepted: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenSource {
    Store,
    Refresh,
    Login,
}

impl Token {
    pub(super) fn new(login: Login, source: TokenSource) -> Result<Self, Error> {
        let key = login.dpop.as_ref().filter(|key| key.binds_access_token);
        Ok(Self {
            prover: key.map(|key| Prover::new(&key.private_key)).transpose()?,
            renew_at: AtomicU64::new(login.renew_at()),
            login: Some(login),
            source,
            ..Self::none()
        })
    }

    /// For requests that go without a token.
    pub(super) fn none() -> Self {
        Self {
            login: None,
            prover: None,
            source: TokenSource::Store,
            taken_at: Instant::now(),
            renew_at: AtomicU64::new(u64::MAX),
            was_accepted: AtomicBool::new(false),
        }
    }

    /// Stands in until the store has been read.
    pub(super) fn unknown() -> Self {
        Self {
            renew_at: AtomicU64::new(0),
            ..Self::none()
        }
    }

    pub(super) fn secret(&self) -> Option<&str> {
        self.login.as_ref().map(|login| &*login.access_token)
    }

    /// Adds the token, and the proof that goes with it, to the headers of a request.
    pub(super) fn authorize(
        &self,
        request: &mut HttpRequest,
        secrets: &Secrets,
    ) -> Result<(), Error> {
        let Some(token) = self.secret().map(str::trim) else {
            return Ok(());
        };
        secrets.add_token(token);
        let mut scheme = "Bearer";
        if let Some(prover) = &self.prover {
            prover.add_proof(request, Some(token))?;
            scheme = "DPoP";
        }
        let value = sensitive(&format!("{scheme} {token}"))
            .ok_or_else(|| auth_error("the access token has a character that a header cannot"))?;
        request.headers_mut().insert(AUTHORIZATION, value);
        Ok(())
    }

    pub(super) fn is_due(&self) -> bool {
        self.renew_at.load(Ordering::Relaxed) <= now()
    }

    pub(super) fn postpone_renewal(&self) {
        self.renew_at.store(now() + POSTPONEMENT, Ordering::Relaxed);
    }

    pub(super) fn note_accepted(&self) {
        self.was_accepted.store(true, Ordering::Relaxed);
    }

    /// True if it came from `source` moments ago, and the server has never accepted it.
    pub(super) fn never_worked_since(&self, source: TokenSource) -> bool {
        self.source == source
            && !self.was_accepted.load(Ordering::Relaxed)
            && self.taken_at.elapsed() < NEW_FOR
    }
}
