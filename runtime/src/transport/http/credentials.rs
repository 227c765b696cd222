//! The `Authorization` of each request.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, StatusCode, Uri};

use super::awaited::Awaited;
use crate::error::chain;
use crate::secrets::Secrets;
use crate::server::{Credential, TokenCallback};
use crate::transport::TransportContext;
use crate::transport::http_client::body::Response;
use crate::transport::http_client::sensitive;
#[cfg(feature = "oauth")]
use crate::transport::oauth::Authenticator;
use crate::{Error, ErrorKind};

pub(super) enum Credentials {
    None,
    Fixed(HeaderValue),
    Callback(TokenCallback),
    #[cfg(feature = "oauth")]
    OAuth(Arc<Authenticator>),
}

impl Credentials {
    /// `_headers` are those that were declared for the server.
    pub(super) fn new(
        _uri: &Uri,
        _headers: &HeaderMap,
        context: &Arc<TransportContext>,
    ) -> Result<Self, Error> {
        let server = context.server();
        let has_header = server.has_header("authorization");
        let is_private = context.user.is_some() && !server.spec.share_credentials();
        let can_log_in = cfg!(feature = "oauth") && !is_private && !has_header;
        let credential = server.credential.as_ref();
        match credential.filter(|it| can_log_in || !matches!(it, Credential::OAuthIfOffered)) {
            Some(Credential::Callback(callback)) => Ok(Self::Callback(Arc::clone(callback))),
            credential if is_private && (credential.is_some() || has_header) => {
                let message = "`for_user` would share one credential between users; \
                               give each their own with `Server::bearer_with`, or set `share_credentials`";
                Err(Error::new(ErrorKind::Config, message))
            }
            Some(Credential::Token(token)) => {
                let token = server.expander(&context.secrets).string(token)?;
                bearer(&token, &context.secrets).map(Self::Fixed)
            }
            #[cfg(feature = "oauth")]
            Some(Credential::OAuth | Credential::OAuthIfOffered) => {
                // All the sessions of an identity share the first that is made.
                let (server, secrets) = (context.server(), &context.secrets);
                let new = Authenticator::new(_uri, _headers, server, secrets, &context.logins)?;
                let shared = context.authenticator.get_or_init(|| Arc::new(new));
                Ok(Self::OAuth(Arc::clone(shared)))
            }
            #[cfg(not(feature = "oauth"))]
            Some(Credential::OAuth | Credential::OAuthIfOffered) => {
                let message = "logging in needs the `oauth` feature of mcp-bindgen";
                Err(Error::new(ErrorKind::Config, message))
            }
            None => Ok(Self::None),
        }
    }

    /// Explains the refusal of a server that offers OAuth, and was given no credential at all.
    pub(super) fn check(
        &self,
        response: &Response,
        context: &TransportContext,
    ) -> Result<(), Error> {
        if response.status() != StatusCode::UNAUTHORIZED || !matches!(self, Self::None) {
            return Ok(());
        }
        let challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
        let mut challenges = challenges.filter_map(|challenge| challenge.to_str().ok());
        if context.server().has_header("authorization")
            || !challenges.any(|challenge| challenge.contains("resource_metadata="))
        {
            return Ok(());
        }
        let message = "HTTP 401 Unauthorized: the server offers an OAuth login; declare it with \
                       `auth = \"oauth\"` (`Server::oauth`), or give a bearer token";
        Err(Error::new(ErrorKind::Auth, message).with_needs_login())
    }

    /// Adds a token that is not OAuth's.
    pub(super) async fn add_to(
        &self,
        headers: &mut HeaderMap,
        context: &TransportContext,
        awaited: Option<Awaited<'_>>,
    ) -> Result<(), Error> {
        if let Self::Fixed(value) = self {
            headers.insert(AUTHORIZATION, value.clone());
        } else if let Self::Callback(callback) = self {
            let token = ask_for_token(callback, context).await?;
            headers.insert(AUTHORIZATION, bearer(&token, &context.secrets)?);
            // The identity remembers only its latest tokens, and this call may outlast that.
            if let Some(secrets) = awaited.and_then(Awaited::secrets) {
                secrets.add_token(token.trim());
            }
            awaited.map_or(Ok(()), Awaited::check)?;
        }
        Ok(())
    }
}

async fn ask_for_token(
    callback: &TokenCallback,
    context: &TransportContext,
) -> Result<String, Error> {
    let user = context.user.as_deref().map(str::to_owned);
    let token = AssertUnwindSafe(async { callback(user).await }).catch_unwind();
    let token = token.await.unwrap_or_else(|_| Err("it panicked".into()));
    token.map_err(|error| {
        Error::new(ErrorKind::Auth, chain(&*error)).context("the token callback failed")
    })
}

fn bearer(token: &str, secrets: &Secrets) -> Result<HeaderValue, Error> {
    // A token read from a file ends in a line break.
    let token = token.trim();
    secrets.add_token(token);
    let value = sensitive(&format!("Bearer {token}")).filter(|_| !token.is_empty());
    let message = "the bearer token is empty, or has a character that a header cannot";
    value.ok_or_else(|| Error::new(ErrorKind::Config, message))
}
