//! The `Authorization` of each request.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use http::HeaderValue;

use crate::error::chain;
use crate::secrets::Secrets;
use crate::server::{Credential, TokenCallback};
use crate::session::Context;
use crate::{Error, ErrorKind};

pub(super) enum Credentials {
    None,
    Fixed(HeaderValue),
    Callback(TokenCallback, Arc<Context>),
}

impl Credentials {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self, Error> {
        let endpoint = &context.server().endpoint;
        let mut headers = endpoint.headers.iter();
        let has_header = headers.any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
        match &endpoint.credential {
            Some(Credential::Callback(callback)) => {
                Ok(Self::Callback(Arc::clone(callback), Arc::clone(context)))
            }
            credential if context.user.is_some() && (credential.is_some() || has_header) => {
                let message = "`for_user` would share one credential between users; \
                               give each their own with `Server::bearer_with`";
                Err(Error::new(ErrorKind::Config, message))
            }
            Some(Credential::Token(token)) => {
                let token = endpoint.expander(&context.secrets).string(token)?;
                bearer(&token, &context.secrets).map(Self::Fixed)
            }
            None => Ok(Self::None),
        }
    }

    pub(super) async fn authorization(&self) -> Result<Option<HeaderValue>, Error> {
        match self {
            Self::None => Ok(None),
            Self::Fixed(value) => Ok(Some(value.clone())),
            Self::Callback(callback, context) => {
                let user = context.user.as_deref().map(str::to_owned);
                let token = AssertUnwindSafe(async { callback(user).await }).catch_unwind();
                let token = token.await.unwrap_or_else(|_| Err("it panicked".into()));
                let token = token.map_err(|error| {
                    Error::new(ErrorKind::Auth, chain(&*error)).context("the token callback failed")
                })?;
                bearer(&token, &context.secrets).map(Some)
            }
        }
    }
}

fn bearer(token: &str, secrets: &Secrets) -> Result<HeaderValue, Error> {
    // A token read from a file ends in a line break.
    let token = token.trim();
    secrets.add_token(token);
    let mut value = HeaderValue::try_from(format!("Bearer {token}"))
        .ok()
        .filter(|_| !token.is_empty())
        .ok_or_else(|| {
            let message = "the bearer token is empty, or has a character that a header cannot";
            Error::new(ErrorKind::Config, message)
        })?;
    value.set_sensitive(true);
    Ok(value)
}
