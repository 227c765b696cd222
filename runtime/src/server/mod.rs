//! The description of a server, from which connections are made, and every way to adjust it.

mod declared;
mod fixed_credentials;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
mod options;
mod target;
mod variables;

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, TryFutureExt};
#[cfg(feature = "config")]
pub(crate) use mcp_bindgen_manifest::spec::Source;
use mcp_bindgen_manifest::spec::Transport;
pub use mcp_bindgen_manifest::spec::{Capability, Era, Verify};
pub(crate) use mcp_bindgen_manifest::spec::{ServerSpec, Setting, Text};
use serde_json::{Map, Value};

pub use declared::{
    DeclaredResults, DeclaredServer, SpecBuilder, declared_results, json_list, json_table,
};
pub(crate) use fixed_credentials::refuse_sharing;
#[cfg(feature = "record")]
pub(crate) use options::Recording;
pub use options::set_client_info;
#[cfg(feature = "http")]
pub(crate) use options::{CustomBody, CustomClient};
pub(crate) use options::{Expected, Options};
pub(crate) use target::*;
#[cfg(feature = "record")]
pub(crate) use variables::is_setting;
pub(crate) use variables::{Expander, Variables};

use crate::handlers::AsyncHandler;
use crate::secrets::Secrets;
use crate::{
    Answer, Elicitation, Error, LogMessage, Manifest, Next, Reply, Request, SamplingReply,
    SamplingRequest,
};

/// Describes an MCP server: where it is, what it is given, and how to treat it.
///
/// Nothing is checked, read or started until a [`Connection`](crate::Connection) is first used.
/// Every value given here is literal: `${VAR}` is expanded only in declarations and config files.
///
/// ```no_run
/// use std::time::Duration;
/// use mcp_bindgen::{Connection, Server};
///
/// let server = Server::stdio("uvx").arg("mcp-server-time").timeout(Duration::from_secs(10));
/// let connection = Connection::new(server);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Server {
    pub(crate) name: String,
    pub(crate) target: Target,
    pub(crate) credential: Option<Credential>,
    /// All that a key can say too.
    pub(crate) spec: ServerSpec,
    /// All that only a program can give.
    pub(crate) options: Options,
    pub(crate) variables: Variables,
    /// The config file that it came from.
    pub(crate) config_file: Option<PathBuf>,
}

/// Makes the methods that set the key of their name to their argument.
macro_rules! key_setters {
    ($($(#[$doc:meta])* $key:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $key(mut self, $key: $type) -> Self {
            self.spec.$key = Some($key);
            self
        }
    )*};
}

/// Where it is, and what it is given.
impl Server {
    /// A server that speaks streamable HTTP.
    pub fn http(url: impl Into<String>) -> Self {
        Self::at(Target::Http(Text::literal(url.into())))
    }

    /// A server that speaks the older HTTP+SSE transport.
    pub fn sse(url: impl Into<String>) -> Self {
        Self::at(Target::Sse(Text::literal(url.into())))
    }

    /// A server that runs as a child process, and speaks on its standard input and output.
    pub fn stdio(command: impl AsRef<OsStr>) -> Self {
        Self::at(Target::Command(Text::literal(command.as_ref())))
    }

    /// The server called `name` in an MCP config file, such as `.mcp.json`.
    pub fn from_config(path: impl AsRef<Path>, name: impl Into<String>) -> Self {
        Self::at(Target::Config(ConfigEntry {
            name: name.into(),
            file: Some(Text::literal(path.as_ref())),
            crate_dir: None,
            is_for_command: false,
        }))
    }

    /// The name that errors and logs use. By default it is the address.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Gives `${name}` in its declaration or config entry this value, ahead of the environment.
    ///
    /// If its keys never use that name, using the server is a [`Config`](crate::ErrorKind::Config)
    /// error.
    pub fn var(mut self, name: impl Into<String>, value: impl AsRef<OsStr>) -> Self {
        self.variables
            .given
            .insert(name.into(), value.as_ref().into());
        self
    }

    /// Adds to the variables that are not secrets, whose values errors and logs therefore show.
    pub fn public(mut self, variables: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = variables.into_iter().map(Into::into);
        self.spec.public.get_or_insert_default().extend(names);
        self
    }

    /// Adds an argument to the child's command line.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments to the child's command line.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let args = args.into_iter().map(|arg| Text::literal(arg.as_ref()));
        self.spec.args.get_or_insert_default().extend(args);
        self
    }

    /// Sets a variable in the child's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl AsRef<OsStr>) -> Self {
        let value = Text::literal(value.as_ref());
        self.spec
            .env
            .get_or_insert_default()
            .push((name.into(), value));
        self
    }

    /// Sets the child's working directory.
    pub fn cwd(mut self, path: impl AsRef<Path>) -> Self {
        self.spec.cwd = Some(Text::literal(path.as_ref()));
        self
    }

    /// Sets a header on every HTTP request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let header = (Text::literal(name.into()), Text::literal(value.into()));
        self.spec.headers.get_or_insert_default().push(header);
        self
    }

    /// Sends this bearer token with every HTTP request.
    pub fn bearer(mut self, token: impl Into<String>) -> Self {
        self.credential = Some(Credential::Token(Text::literal(token.into())));
        self
    }

    /// Asks `token` for the bearer token of each HTTP request, so it should keep a cache.
    ///
    /// It is given the id passed to [`for_user`](crate::Connection::for_user), if any. It runs on
    /// the thread that all connections share, and must not block.
    pub fn bearer_with<F, E>(
        mut self,
        token: impl Fn(Option<String>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
    {
        let callback = move |user| token(user).map_err(E::into as fn(E) -> BoxError).boxed();
        self.credential = Some(Credential::Callback(Arc::new(callback)));
        self
    }

    /// Logs in with OAuth 2.1 when the server asks for it, and keeps the tokens fresh.
    ///
    /// What `oauth` sets takes the place of what a declaration or a config file has set.
    #[cfg(feature = "oauth")]
    pub fn oauth(mut self, oauth: oauth::OAuth) -> Self {
        self.credential = Some(Credential::OAuth);
        self.oauth_overrides(oauth)
    }

    /// Like [`oauth`](Self::oauth), but leaves a server that does not use OAuth as it is.
    #[cfg(feature = "oauth")]
    pub fn oauth_overrides(mut self, oauth: oauth::OAuth) -> Self {
        if oauth.spec.store.is_some() {
            self.options.login.store = None;
        }
        self.spec.oauth.overlay(Some(oauth.spec));
        self.options.login.overlay(oauth.options);
        self
    }

    /// Trusts the certificates in this PEM file, beside the system's.
    ///
    /// Each may be a private authority's, or the server's own self-signed one.
    pub fn ca_cert(mut self, path: impl AsRef<Path>) -> Self {
        self.spec.ca_cert = Some(Text::literal(path.as_ref()));
        self
    }

    /// Shows the certificate chain in this PEM file to a server that asks for one.
    ///
    /// The private key is in the same file, or in [`client_key`](Self::client_key).
    pub fn client_cert(mut self, path: impl AsRef<Path>) -> Self {
        self.spec.client_cert = Some(Text::literal(path.as_ref()));
        self
    }

    /// The PEM file with the unencrypted private key of [`client_cert`](Self::client_cert).
    pub fn client_key(mut self, path: impl AsRef<Path>) -> Self {
        self.spec.client_key = Some(Text::literal(path.as_ref()));
        self
    }

    /// Connects through this `http`, `https` or `socks5` proxy, whatever the environment says.
    ///
    /// The address may hold a user name and password. An empty one means no proxy. Loopback is
    /// never proxied.
    pub fn proxy(mut self, address: impl Into<String>) -> Self {
        self.spec.proxy = Some(Text::literal(address.into()));
        self
    }

    /// Sends every HTTP request, those of a login too, with a client of your own.
    ///
    /// `send` takes and gives the types of the `http` crate, so any client fits, and any
    /// middleware. Headers, credentials, cookies, gzip, redirects and limits are still handled
    /// here, so the client should neither follow redirects nor repeat requests. Sockets,
    /// certificates and proxies are the client's business, and their settings have no effect.
    ///
    /// It runs on the tokio thread that all connections share, and must not block.
    #[cfg(feature = "http")]
    pub fn http_client<F, B, E>(
        mut self,
        send: impl Fn(http::Request<bytes::Bytes>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<http::Response<B>, E>> + Send + 'static,
        B: hyper::body::Body<Data = bytes::Bytes> + Send + 'static,
        B::Error: Into<Box<dyn std::error::Error + Send + Sync>>,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        use http_body_util::BodyExt;

        let boxed = |body: B| body.map_err(B::Error::into).boxed_unsync();
        self.options.http_client = Some(Arc::new(move |request| {
            let sent = send(request);
            async move { Ok(sent.await.map_err(E::into)?.map(boxed)) }.boxed()
        }));
        self
    }
}

/// How it is used.
impl Server {
    key_setters! {
        /// The deadline of a whole call, with its queueing, connecting and retries. Default: 60 s.
        timeout: Duration;

        /// How long the server has to start and answer. Default: 60 s.
        connect_timeout: Duration;

        /// Whether a lost session is replaced by a new one. Default: `true`.
        ///
        /// Turn it off for a server that holds state. Calls then fail with
        /// [`SessionLost`](crate::ErrorKind::SessionLost) until the program accepts the loss with
        /// [`close`](crate::Connection::close).
        reconnect: bool;

        /// How many times a call is tried again, where that is safe. Default: 2.
        retries: u32;

        /// Whether a call that may have run is repeated if the manifest marks its tool read-only.
        /// Default: `true`.
        retry_read_only: bool;

        /// Stops the server after this long without a call; the next call starts it again. Default:
        /// never, because servers hold state.
        idle_timeout: Duration;

        /// How long a child has to exit once its input is closed, before it is terminated.
        /// Default: 2 s.
        exit_timeout: Duration;

        /// The largest message accepted from the server. Default: 64 MiB.
        max_message_bytes: usize;

        /// Closes an end user's connection after this long without a call. Default: 5 minutes.
        user_idle_timeout: Duration;

        /// Lets every [end user](crate::Connection::for_user) act with this server's fixed token,
        /// login, headers, `env` and arguments. Default: `false`, which refuses their calls if one
        /// of those looks like a secret.
        share_credentials: bool;

        /// Whether HTTP connections are reused between requests. Default: `true`.
        keep_alive: bool;

        /// Whether the cookies that the server sets are sent back to it. Default: `true`.
        cookies: bool;

        /// Whether all callers of a gateway use one session, and so see each other's state.
        /// Default: `false`.
        share_session: bool;

        /// Speaks only this era of the protocol. Default: whichever the server speaks.
        era: Era;

        /// Whether an address that refuses its HTTP transport is tried with the other. Default: `true`.
        detect_transport: bool;

        /// Compares the live tools with the manifest on connecting, and when the server announces a
        /// change.
        ///
        /// A client's `declared()` server knows its manifest. Give any other one with
        /// [`expect_tools`](Self::expect_tools).
        verify: Verify;

        /// Gives the child this program's whole environment, secrets too.
        ///
        /// By default it gets only the variables for the path, home, locale, temporary folder,
        /// proxy and certificates, and the system's own on Windows.
        inherit_env: bool;

        /// Speaks only HTTP/2, even without TLS, or with `false` only HTTP/1.1.
        ///
        /// By default HTTP/2 is used with an `https` server that offers it.
        http2: bool;
    }

    /// Makes calls beyond this many wait their turn. Default: no cap.
    pub fn max_in_flight(mut self, calls: usize) -> Self {
        self.spec.max_in_flight = Some(calls.max(1));
        self
    }

    /// Runs up to this many copies of a server that handles one call at a time. Default: 1.
    ///
    /// Copies start as they are needed, and share no state. Each takes one call at a time, unless
    /// [`max_in_flight`](Self::max_in_flight) allows more.
    pub fn children(mut self, children: usize) -> Self {
        self.spec.children = Some(children.max(1));
        self
    }

    /// How many [end users](crate::Connection::for_user) are connected at once. Default: 256.
    pub fn max_users(mut self, users: usize) -> Self {
        self.spec.max_users = Some(users.max(1));
        self
    }

    /// The folders that the server may work in, as paths or `file:` URIs.
    ///
    /// A relative path starts at the working directory. They take the place of any declared ones.
    pub fn roots(mut self, roots: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let roots = roots.into_iter().map(|root| Text::literal(root.as_ref()));
        self.spec.roots = Some(roots.collect());
        self
    }

    /// Announces these even without a handler, for a server that lists some tools only then.
    ///
    /// A question is then declined, a sampling request is refused, and the roots are empty.
    pub fn capabilities(mut self, capabilities: impl IntoIterator<Item = Capability>) -> Self {
        self.spec.capabilities = Some(capabilities.into_iter().collect());
        self
    }

    /// The name and version that this server sees, in place of those from
    /// [`set_client_info`](crate::set_client_info).
    pub fn client_info(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.options.client_info = Some((name.into(), version.into()));
        self
    }

    /// Sends this as `_meta.intent` with every call that gives no [intent](crate::Call::intent).
    pub fn intent(self, intent: impl Into<String>) -> Self {
        let intent = intent.into();
        self.intent_with(move |_, _| Some(intent.clone()))
    }

    /// Like [`intent`](Self::intent), but worked out from each call's tool and arguments.
    pub fn intent_with(
        mut self,
        intent: impl Fn(&str, &Map<String, Value>) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.options.intent = Some(Arc::new(intent));
        self
    }

    /// Checks each call's arguments against its tool's whole schema first. Default: `false`.
    ///
    /// A call that breaks the schema, or has a key that the schema neither names nor invites, fails
    /// unsent with [`Config`](crate::ErrorKind::Config). The schema is the manifest's, or else the
    /// server's own.
    #[cfg(feature = "validate")]
    pub fn validate_arguments(mut self, validate: bool) -> Self {
        self.spec.validate_arguments = Some(validate);
        self
    }

    /// The tools that [`verify`](Self::verify) compares the live server with.
    pub fn expect_tools(mut self, manifest: Manifest) -> Self {
        self.options.expected = Some(Expected::Given(Arc::new(manifest)));
        self
    }
}

/// The program's code around requests, and for what the server asks and tells.
impl Server {
    /// Runs `interceptor` around every request that the program makes, typed or not.
    ///
    /// It runs once for a call, in the task that awaits it, inside its deadline and outside its
    /// retries. The first one added is outermost. It can change the request, and can answer or
    /// refuse without running `next`.
    ///
    /// ```
    /// use mcp_bindgen::{Error, ErrorKind, Server};
    ///
    /// let server = Server::stdio("shop-server").intercept(|request, next| async move {
    ///     if request.destructive_hint() == Some(true) {
    ///         return Err(Error::new(ErrorKind::Config, "not on a Friday"));
    ///     }
    ///     next.run(request).await
    /// });
    /// ```
    pub fn intercept<F>(
        mut self,
        interceptor: impl Fn(Request, Next) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Reply, Error>> + Send + 'static,
    {
        let boxed = move |request, next| interceptor(request, next).boxed();
        self.options.interceptors.push(Arc::new(boxed));
        self
    }

    /// Answers the server's requests for input. Without a handler, servers are told not to ask.
    ///
    /// The handler may block, and holds no thread while it awaits. The call's deadline keeps running.
    pub fn on_elicitation<F>(
        mut self,
        handler: impl Fn(Elicitation) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        self.options.handlers.elicitation = Some(AsyncHandler::new(handler));
        self
    }

    /// Answers the server's requests for a completion from the program's model. Without a handler,
    /// servers are told not to ask.
    ///
    /// It runs as [`on_elicitation`](Self::on_elicitation)'s does. An `Err` refuses the request.
    pub fn on_sampling<F>(
        mut self,
        handler: impl Fn(SamplingRequest) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<SamplingReply, Error>> + Send + 'static,
    {
        self.options.handlers.sampling = Some(AsyncHandler::new(handler));
        self
    }

    /// Takes the server's log messages, of every level, which otherwise go to `tracing`.
    ///
    /// The handler runs on the thread that all connections share, and must not block.
    pub fn on_log(mut self, handler: impl Fn(LogMessage) + Send + Sync + 'static) -> Self {
        self.options.handlers.log = Some(Arc::new(handler));
        self
    }

    /// Takes the method and parameters of each notification that is not progress, a log message
    /// or a cancellation, such as `notifications/resources/updated`.
    ///
    /// The handler runs on the thread that all connections share, and must not block.
    pub fn on_notification(
        mut self,
        handler: impl Fn(&str, &Value) + Send + Sync + 'static,
    ) -> Self {
        self.options.on_notification = Some(Arc::new(handler));
        self
    }
}

/// What the rest of the runtime asks of it.
impl Server {
    pub(crate) fn at(target: Target) -> Self {
        Self {
            name: target.address(),
            target,
            credential: None,
            spec: ServerSpec::default(),
            options: Options::default(),
            variables: Variables::default(),
            config_file: None,
        }
    }

    /// The server that `spec` describes. If that has no address, it is at `otherwise`.
    pub(crate) fn of(name: &str, spec: ServerSpec, otherwise: Target) -> Self {
        let target = match (spec.url.clone(), spec.command.clone()) {
            (Some(url), _) if spec.transport == Some(Transport::Sse) => Target::Sse(url),
            (Some(url), _) => Target::Http(url),
            (None, Some(command)) => Target::Command(command),
            (None, None) => otherwise,
        };
        let logs_in = spec.auth.is_some() || spec.oauth.is_some();
        let token = spec.bearer.clone().map(Credential::Token);
        Self {
            credential: token.or(logs_in.then_some(Credential::OAuth)),
            spec,
            ..Self::at(target).name(name)
        }
    }

    pub(crate) fn headers(&self) -> &[(Text, Text)] {
        self.spec.headers.as_deref().unwrap_or_default()
    }

    pub(crate) fn has_header(&self, wanted: &str) -> bool {
        let mut names = self.headers().iter().map(|(name, _)| name.unexpanded());
        names.any(|name| name.eq_ignore_ascii_case(wanted))
    }

    pub(crate) fn expander<'a>(&'a self, secrets: &'a Secrets) -> Expander<'a> {
        Expander {
            spec: &self.spec,
            variables: &self.variables,
            secrets,
        }
    }

    /// Its address for a message, with the values of public variables.
    #[cfg(feature = "http")]
    pub(crate) fn shown_address(&self) -> String {
        match &self.target {
            Target::Http(url) | Target::Sse(url) => {
                without_secret_parts(&self.expander(&Secrets::default()).shown(url))
            }
            other => other.address(),
        }
    }

    /// Notes the secrets that connecting will find, for a request that ends before then.
    pub(crate) fn note_secrets(&self, secrets: &Secrets) {
        let (expander, mut texts) = (self.expander(secrets), Vec::new());
        self.spec.texts(&mut texts);
        // Connecting reports what cannot be expanded.
        texts.iter().for_each(|text| _ = expander.os_string(text));
        let headers = self.headers().iter().map(|(_, value)| value);
        let values = headers.chain(self.spec.env.iter().flatten().map(|(_, value)| value));
        for literal in values.filter(|text| matches!(text, Text::Literal(_))) {
            secrets.add_suspect(&literal.unexpanded());
        }
        if let Some(Credential::Token(token)) = &self.credential {
            secrets.add_token(&expander.string(token).unwrap_or_default());
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.name)
            .field("address", &self.target.address())
            .finish_non_exhaustive()
    }
}
