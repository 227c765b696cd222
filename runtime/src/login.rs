//! The OAuth methods of a [`Server`]: setting it up, logging in and logging out.

use crate::server::oauth::OAuth;
use crate::server::{Credential, Server};
use crate::transport::http::outside_session;
use crate::{Error, ErrorKind, background};

const NO_URL: &str = "it does not use OAuth, which is for servers with a URL";

impl Server {
    /// Logs in with OAuth 2.1 when the server asks for it, and keeps the tokens fresh.
    ///
    /// What `oauth` sets takes the place of what a declaration or a config file has set.
    pub fn oauth(mut self, oauth: OAuth) -> Self {
        self.endpoint.credential = Some(Credential::OAuth);
        self.oauth_overrides(oauth)
    }

    /// Like [`oauth`](Self::oauth), but leaves a server that does not use OAuth as it is.
    pub fn oauth_overrides(mut self, oauth: OAuth) -> Self {
        self.endpoint.oauth.overlay(oauth);
        self
    }

    /// Logs in now, and stores the login for every program that uses this server's name and address.
    ///
    /// Unless [`OAuth::browser`] replaces the step, this opens the browser, prints the address on
    /// standard error, and takes a pasted redirect from standard input. Dropping it cancels it.
    ///
    /// # Errors
    ///
    /// If the server does not use OAuth, or the login is refused, fails or takes too long.
    pub async fn login(&self) -> Result<(), Error> {
        outside_session(self, NO_URL, |requester| async move {
            let authenticator = requester.authenticator()?;
            let timeout = requester.context.server().options.connect_timeout();
            let headers = background::within(timeout, requester.fetch_challenge()).await;
            let headers = headers.ok_or_else(|| {
                let message = format!("the server did not answer within {timeout:?}");
                Error::new(ErrorKind::Connect, message)
            })?;
            authenticator.log_in_on_request(&headers?).await
        })
        .await
    }

    /// Deletes the stored login, and says whether there was one.
    ///
    /// Its tokens are revoked if their issuer offers that. A failure to revoke is only logged.
    ///
    /// # Errors
    ///
    /// If the server does not use OAuth, or the store fails.
    pub async fn logout(&self) -> Result<bool, Error> {
        outside_session(self, NO_URL, |requester| async move {
            requester.authenticator()?.log_out().await
        })
        .await
    }
}
