//! What is stored for one server. `tests/suites/auth/fixtures` has a file of each format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::AuthMethod;
use super::clock::now;
use super::error::auth_error;
use super::issuer::same_issuer;
use crate::Error;

const FORMAT: u64 = 1;

/// A token is renewed this many seconds before it expires, or halfway if its life is short.
const RENEWAL_MARGIN: u64 = 30;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    format: u64,
    /// One for each issuer, the latest first.
    pub(super) logins: Vec<Login>,
    /// Scopes that a program was refused for lacking, for the next login to ask for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) wanted_scopes: Vec<String>,
    /// For each client id, the issuer that was first sent its secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    issuers: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Login {
    pub(super) issuer: String,
    /// The `WWW-Authenticate` header that led to the issuer.
    pub(super) challenge: Option<String>,
    pub(super) client_id: String,
    /// Only a secret that registration gave. One from the user's settings stays there.
    pub(super) client_secret: Option<String>,
    /// How the token endpoint takes the secret, where its metadata would not lead to that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) token_endpoint_auth_method: Option<AuthMethod>,
    /// Those asked for, and those granted.
    pub(super) scopes: Vec<String>,
    pub(super) access_token: String,
    pub(super) refresh_token: Option<String>,
    /// In seconds since 1970, like `expires_at`.
    pub(super) issued_at: u64,
    pub(super) expires_at: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) dpop: Option<DpopKey>,
}

/// The key whose possession a login proves when it asks for tokens.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DpopKey {
    /// A P-256 key in PKCS #8, as base64url.
    pub(super) private_key: String,
    /// An issuer may bind the refresh token alone, and give a bearer token.
    pub(super) binds_access_token: bool,
}

impl Record {
    pub(super) fn new() -> Self {
        Self {
            format: FORMAT,
            logins: Vec::new(),
            wanted_scopes: Vec::new(),
            issuers: BTreeMap::new(),
        }
    }

    /// The parser's own messages can quote a token, so only the place of a fault is told.
    pub(super) fn parse(text: &str) -> Result<Self, Error> {
        let damaged = |cause| auth_error(format!("is damaged: {cause}")).with_needs_login();
        let json: Value = serde_json::from_str(text)
            .map_err(|error| damaged(format!("it is not JSON, at line {}", error.line())))?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > FORMAT) {
            let message = format!("has format {format}, which is too new; upgrade mcp-bindgen");
            return Err(auth_error(message));
        }
        serde_path_to_error::deserialize(json)
            .map_err(|error| damaged(format!("a value is missing or wrong at `{}`", error.path())))
    }

    pub(super) fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("texts and numbers serialise") + "\n"
    }

    /// The issuer that a client has been used with. A record without `issuers` has the login's.
    pub(super) fn issuer_of(&self, client_id: &str) -> Option<&str> {
        let login = || self.logins.iter().find(|it| it.client_id == client_id);
        let issuer = self
            .issuers
            .get(client_id)
            .or_else(|| Some(&login()?.issuer));
        issuer.map(String::as_str)
    }

    /// Notes the issuer of a client. True if that changed the record.
    pub(super) fn bind(&mut self, client_id: &str, issuer: &str) -> bool {
        let earlier = self.issuers.insert(client_id.to_owned(), issuer.to_owned());
        earlier.as_deref() != Some(issuer)
    }

    pub(super) fn put(&mut self, login: Login) {
        self.wanted_scopes
            .retain(|scope| !login.scopes.contains(scope));
        self.logins
            .retain(|other| !same_issuer(&other.issuer, &login.issuer));
        self.logins.insert(0, login);
    }
}

impl Login {
    /// When to get a new token without waiting for the server to refuse this one.
    pub(super) fn renew_at(&self) -> u64 {
        self.expires_at.map_or(u64::MAX, |expires_at| {
            let life = expires_at.saturating_sub(self.issued_at);
            expires_at - RENEWAL_MARGIN.min(life / 2)
        })
    }

    pub(super) fn is_due(&self) -> bool {
        self.renew_at() <= now()
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires_at
            .is_some_and(|expires_at| expires_at <= now())
    }

    pub(super) fn covers(&self, scopes: &[String]) -> bool {
        scopes.iter().all(|scope| self.scopes.contains(scope))
    }
}

pub(super) fn scope_list(scopes: &str) -> Vec<String> {
    scopes.split_whitespace().map(str::to_owned).collect()
}

/// Adds the scopes that `scopes` lacks, in their order.
pub(super) fn widen(scopes: &mut Vec<String>, more: &[String]) {
    for scope in more {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
}
