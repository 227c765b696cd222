//! What a [`Server`] does by itself, with no connection: reading its entry, logging in and out,
//! and a plain GET.

use std::collections::BTreeMap;
use std::path::PathBuf;

#[cfg(feature = "http")]
use futures_util::FutureExt;

use crate::Error;
use crate::server::{Server, Setting, Target, Text};
#[cfg(feature = "http")]
use crate::transport::http::{get, outside_session};
#[cfg(feature = "oauth")]
use crate::{ErrorKind, background};

#[cfg(feature = "oauth")]
const NO_URL: &str = "it does not use OAuth, which is for servers with a URL";

/// What it does with no connection.
impl Server {
    /// Its whole URL as it was written, if it has one.
    ///
    /// It may hold a secret: compare it, and never show it. A config entry is read for this.
    pub fn url(&self) -> Option<String> {
        match self.resolved().ok()?.target {
            Target::Http(url) | Target::Sse(url) => Some(url.unexpanded()),
            _ => None,
        }
    }

    /// Its program and arguments as they were written, if it runs as a child process.
    ///
    /// They may hold a secret, as the [`url`](Self::url) may.
    pub fn command_line(&self) -> Option<Vec<String>> {
        let server = self.resolved().ok()?;
        let Target::Command(program) = &server.target else {
            return None;
        };
        let words = [program]
            .into_iter()
            .chain(server.spec.args.iter().flatten());
        Some(words.map(Text::unexpanded).collect())
    }

    /// Its keys, over those of its config entry if that can be read. They may hold secrets.
    #[doc(hidden)]
    pub fn resolved_spec(&self) -> mcp_bindgen_manifest::spec::ServerSpec {
        self.resolved()
            .map_or_else(|_| self.spec.clone(), |it| it.spec)
    }

    /// The config file that has its entry, if it has one.
    pub fn config_path(&self) -> Option<PathBuf> {
        match &self.target {
            #[cfg(feature = "config")]
            Target::Config(entry) => crate::config::file_of(entry, &self.variables).ok(),
            _ => self.config_file.clone(),
        }
    }

    /// Each variable that its keys name, with the value or default that it has now.
    ///
    /// The values may be secrets. A recording names the value of a header, a query parameter or a
    /// child's variable too. Unless it is one variable's value, that is here as `headers.NAME`,
    /// `query.NAME` or `env.NAME`.
    ///
    /// # Errors
    ///
    /// If its config entry cannot be used, or [`var`](Self::var) was given a name that no key uses.
    pub fn variables(&self) -> Result<BTreeMap<String, Option<String>>, Error> {
        let (server, mut texts, mut found) = (self.resolved()?, Vec::new(), BTreeMap::new());
        server.spec.texts(&mut texts);
        for text in texts {
            // Connecting reports a template that is malformed.
            _ = text.expand(|reference| {
                let value = server.variables.value_or_default(reference).ok();
                let known: &mut Option<String> = found.entry(reference.name.into()).or_default();
                *known = known.take().or(value.map(|it| it.to_string_lossy().into()));
                Ok(Default::default())
            });
        }
        let mut settings = server.variables.settings(&server.spec);
        settings.retain(|(_, value)| found.values().all(|known| known != value));
        found.extend(settings);
        Ok(found)
    }

    /// Logs in now, and stores the login for every program that uses this server's name and address.
    ///
    /// Unless [`OAuth::browser`](crate::OAuth::browser) replaces the step, this opens the browser,
    /// prints the address on standard error, and takes a pasted redirect from standard input.
    /// Dropping it cancels it.
    ///
    /// # Errors
    ///
    /// If the server does not use OAuth, or the login is refused, fails or takes too long.
    #[cfg(feature = "oauth")]
    pub fn login(&self) -> impl Future<Output = Result<(), Error>> + Send {
        outside_session(self, NO_URL, |requester| async move {
            let authenticator = requester.authenticator()?;
            let timeout = requester.context.server().spec.connect_timeout();
            let headers = background::within(timeout, requester.fetch_challenge()).await;
            let headers = headers.ok_or_else(|| {
                let message = format!("the server did not answer within {timeout:?}");
                Error::new(ErrorKind::Connect, message)
            })?;
            authenticator.log_in_on_request(&headers?).await
        })
        .boxed()
    }

    /// Deletes the stored login, and says whether there was one.
    ///
    /// Its tokens are revoked if their issuer offers that. A failure to revoke is only logged.
    ///
    /// # Errors
    ///
    /// If the server does not use OAuth, or the store fails.
    #[cfg(feature = "oauth")]
    pub fn logout(&self) -> impl Future<Output = Result<bool, Error>> + Send {
        outside_session(self, NO_URL, |requester| async move {
            requester.authenticator()?.log_out().await
        })
        .boxed()
    }

    /// The body of a plain GET of this address, for what lies beside MCP, such as a registry's pages.
    ///
    /// The request has the server's headers, credentials, certificates and proxy, its `timeout`
    /// and its `max_message_bytes`. It is made once, and any status but a success is an error that
    /// has the [`status`](Error::status).
    #[cfg(feature = "http")]
    pub fn fetch(&self) -> impl Future<Output = Result<Vec<u8>, Error>> + Send {
        outside_session(self, "it has no HTTP address", get).boxed()
    }
}
