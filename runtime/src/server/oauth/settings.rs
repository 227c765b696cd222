//! How to log in, as a program, a declaration or a config file says it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use mcp_bindgen_manifest::spec::{Grant, OAuthSpec, Text};

use super::store::TokenStore;
use crate::server::target::BoxError;

pub(crate) type Browser =
    Arc<dyn Fn(String) -> BoxFuture<'static, Result<Option<String>, BoxError>> + Send + Sync>;

/// It is given the issuer that its token is for.
pub(crate) type IdentityCallback =
    Arc<dyn Fn(String) -> BoxFuture<'static, Result<String, BoxError>> + Send + Sync>;

/// How to log in to a server, for [`Server::oauth`](crate::Server::oauth).
///
/// With nothing set, the client registers itself, and a person approves it in the browser.
///
/// ```no_run
/// use mcp_bindgen::{OAuth, Server};
///
/// let oauth = OAuth::new().client_id("my-app").callback_port(8976).scopes(["issues:read"]);
/// let server = Server::http("https://example.com/mcp").oauth(oauth);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct OAuth {
    pub(crate) spec: OAuthSpec,
    pub(crate) options: LoginOptions,
}

/// What no key can say about a login.
#[derive(Clone, Default)]
pub(crate) struct LoginOptions {
    pub(crate) store: Option<Arc<dyn TokenStore>>,
    pub(crate) browser: Option<Browser>,
    /// Gives the workload's JWT or the user's ID token, whichever the grant needs.
    pub(crate) identity: Option<IdentityCallback>,
}

impl OAuth {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id of a client that was registered beforehand.
    pub fn client_id(mut self, id: impl Into<String>) -> Self {
        self.spec.client_id = Some(Text::literal(id.into()));
        self
    }

    /// That client's secret. It is never stored.
    pub fn client_secret(mut self, secret: impl Into<String>) -> Self {
        self.spec.client_secret = Some(Text::literal(secret.into()));
        self
    }

    /// The only authorization server that may get this client's secret and tokens. Default: the
    /// first one that is used, which is remembered until [`logout`](crate::Server::logout).
    pub fn issuer(mut self, issuer: impl Into<String>) -> Self {
        self.spec.issuer = Some(Text::literal(issuer.into()));
        self
    }

    /// How the client's secret is sent: `client_secret_basic`, `client_secret_post` or `none`.
    /// Default: as the authorization server says.
    pub fn token_endpoint_auth_method(mut self, method: impl Into<String>) -> Self {
        self.spec.token_endpoint_auth_method = Some(Text::literal(method.into()));
        self
    }

    /// The `https` address of your client ID metadata document, for servers that take one.
    pub fn client_metadata_url(mut self, url: impl Into<String>) -> Self {
        self.spec.client_metadata_url = Some(Text::literal(url.into()));
        self
    }

    /// The address of the authorization server's metadata, in place of the one that is discovered.
    pub fn auth_server_metadata_url(mut self, url: impl Into<String>) -> Self {
        self.spec.auth_server_metadata_url = Some(Text::literal(url.into()));
        self
    }

    /// The scopes to ask for, beside those in the server's challenge. Default: those that the
    /// server names.
    pub fn scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let scopes: Vec<String> = scopes.into_iter().map(Into::into).collect();
        self.spec.scopes = Some(Text::literal(scopes.join(" ")));
        self
    }

    /// Leaves out the `resource` parameter (`false`), or replaces it (an address). Default: the
    /// identifier in the server's metadata, or else its address.
    pub fn resource(mut self, resource: impl Into<ResourceIndicator>) -> Self {
        self.spec.resource = Some(Text::literal(resource.into().0));
        self
    }

    /// Adds parameters to the authorization request, such as Google's `access_type=offline`. A
    /// grant that has no such request sends them with its token request.
    pub fn params(
        mut self,
        params: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        for (name, value) in params {
            let (name, known) = (name.into(), self.spec.params.get_or_insert_default());
            known.push((name, Text::literal(value.into())));
        }
        self
    }

    /// Logs in as a service, with the client's own credentials. Its tokens stay in memory.
    pub fn client_credentials(mut self) -> Self {
        self.spec.grant = Some(Grant::ClientCredentials);
        self
    }

    /// The port in the redirect address, `http://127.0.0.1:PORT/callback`. Default: any free one.
    pub fn callback_port(mut self, port: u16) -> Self {
        self.spec.callback_port = Some(Text::literal(port.to_string()));
        self
    }

    /// The whole redirect address, for a client that was registered with another one.
    ///
    /// Only an `http` address on this machine is listened on. Any other must be pasted, or come
    /// from the [`browser`](Self::browser) step.
    pub fn redirect_uri(mut self, uri: impl Into<String>) -> Self {
        self.spec.redirect_uri = Some(Text::literal(uri.into()));
        self
    }

    /// The folder for stored logins. Default: `MCP_BINDGEN_OAUTH_STORE`, or else
    /// `mcp-bindgen/oauth` in the user's data folder.
    pub fn store_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.options.store = None;
        self.spec.store = Some(Text::literal(folder.as_ref()));
        self
    }

    /// Keeps logins somewhere other than in files.
    pub fn store(mut self, store: impl TokenStore) -> Self {
        self.spec.store = None;
        self.options.store = Some(Arc::new(store));
        self
    }

    /// Whether a call may start a login that needs a person. If not, it fails at once with an
    /// error that [needs a login](crate::Error::needs_login).
    ///
    /// Default: only if standard input and standard error are terminals, or the program has a
    /// [`browser`](Self::browser) step of its own.
    pub fn interactive(mut self, interactive: bool) -> Self {
        self.spec.interactive = Some(interactive);
        self
    }

    /// Replaces the step that shows a person the login page, whose address `show` is given.
    ///
    /// It returns the address that the person was redirected to, or `None` to wait for the
    /// browser to arrive there. It runs on a thread of its own and may block.
    pub fn browser<F, E>(mut self, show: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Option<String>, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
    {
        let show = move |url| show(url).map_err(E::into as fn(E) -> BoxError).boxed();
        self.options.browser = Some(Arc::new(show));
        self
    }

    /// How long a person has to log in. A call's own deadline waits meanwhile. Default: 5 minutes.
    pub fn login_timeout(mut self, timeout: Duration) -> Self {
        self.spec.login_timeout = Some(timeout);
        self
    }

    /// Whether a refresh names the server in `resource`, as the specification says. Some providers
    /// refuse that. Default: `true`.
    pub fn resource_on_refresh(mut self, send: bool) -> Self {
        self.spec.resource_on_refresh = Some(send);
        self
    }
}

impl LoginOptions {
    /// Takes whatever `over` sets.
    pub(crate) fn overlay(&mut self, over: Self) {
        self.store = over.store.or(self.store.take());
        self.browser = over.browser.or(self.browser.take());
        self.identity = over.identity.or(self.identity.take());
    }
}

/// What [`OAuth::resource`] takes: `false`, `true` or an address.
#[derive(Debug, Clone)]
pub struct ResourceIndicator(String);

impl From<bool> for ResourceIndicator {
    fn from(send: bool) -> Self {
        Self(send.to_string())
    }
}

impl From<String> for ResourceIndicator {
    fn from(address: String) -> Self {
        Self(address)
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for ResourceIndicator {
    fn from(address: &T) -> Self {
        Self(address.as_ref().to_owned())
    }
}

impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth")
            .field("scopes", &self.spec.scopes.as_ref().map(Text::unexpanded))
            .field("interactive", &self.spec.interactive)
            .finish_non_exhaustive()
    }
}
