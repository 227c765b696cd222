//! A registry, served as an MCP server.
//!
//! The protocol is spoken here on plain JSON, because an SDK's types would drop the parts of tools
//! and results that they do not know. Each layer calls only those below it:
//!
//! | Layer | Decides |
//! |---|---|
//! | [`front`] | How messages travel, and what answers each method |
//! | [`policy`] | Who is calling, and what they may see and call |
//! | [`route`] | Which server a name or URI means, and how its answer reads to the client |
//! | [`upstream`] | Which session with that server is used |
//!
//! [`options`] and [`client`] are plain data beneath all.

mod client;
mod front;
mod options;
mod policy;
mod route;
mod upstream;

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use mcp_bindgen::{Error, Manifest};
use tokio::io::{AsyncRead, AsyncWrite};

pub use self::client::Client;
use self::front::{Core, stdio};
pub use self::front::{HttpListener, HttpService};
use self::options::Options;
use crate::runtime::lock;
use crate::{Management, Registry, address, misconfigured};

/// Serves a [`Registry`] to MCP clients of either era, over stdio or HTTP.
///
/// It needs a tokio runtime. Each option is also a flag of `cargo mcp-bindgen serve`.
#[derive(Clone)]
#[must_use]
pub struct Gateway {
    options: Options,
    reloader: Reloader,
}

/// Changes the options of a gateway while it runs, from [`Gateway::reloader`].
#[derive(Debug, Clone, Default)]
pub struct Reloader(Arc<Mutex<Weak<Core>>>);

impl Reloader {
    /// Puts the options of `gateway` in force, and opens its audit file anew.
    ///
    /// The registry and the management tools stay as they are. Calls under way finish, and a client
    /// whose name and token are unchanged keeps its sessions.
    ///
    /// # Errors
    ///
    /// If an option is not valid, or the gateway is not running. Nothing has changed then.
    pub fn reload(&self, gateway: Gateway) -> Result<(), Error> {
        let core = lock(&self.0).upgrade();
        let core = core.ok_or_else(|| misconfigured("the gateway is not running"))?;
        core.reload(gateway.options)
    }
}

impl Gateway {
    /// A gateway to every tool that `registry` has, now or later.
    pub fn new(registry: Registry) -> Self {
        Self {
            options: Options::new(registry),
            reloader: Reloader::default(),
        }
    }

    /// The name that clients see. Default: `mcp-bindgen-gateway`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.name = name.into();
        self
    }

    /// The version that clients see. Default: this crate's.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.options.version = version.into();
        self
    }

    /// What it recognises itself by in a loop. Replicas should share one. Default: random.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        (self.options.id, self.options.is_id_random) = (id.into(), false);
        self
    }

    /// Advice to clients on using its tools.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.options.instructions = Some(instructions.into());
        self
    }

    /// What stands for each dot in a tool's name, for hosts that refuse dots.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.options.naming.separator = Some(separator.into());
        self
    }

    /// Gives names that every model provider accepts: up to 64 ASCII letters, digits, `_` and `-`.
    pub fn portable_names(mut self, are_portable: bool) -> Self {
        self.options.naming.is_portable = are_portable;
        self
    }

    /// Exposes a tool or a group; `*` stands for any text. Once anything is, the rest is hidden.
    pub fn expose(mut self, pattern: impl AsRef<str>) -> Self {
        self.options.exposed.push(pattern.as_ref().to_owned());
        self
    }

    /// Exposes the tools of a category. Once anything is, the rest is hidden.
    pub fn expose_category(mut self, category: impl Into<String>) -> Self {
        self.options.categories.push(category.into());
        self
    }

    /// Hides a tool or a group, even if it is exposed; `*` stands for any text.
    pub fn hide(mut self, pattern: impl AsRef<str>) -> Self {
        self.options.hidden.push(pattern.as_ref().to_owned());
        self
    }

    /// Hides the tools whose address starts with this, and refuses a call of one with its path.
    pub fn deny_prefix(mut self, prefix: impl AsRef<str>) -> Self {
        self.options
            .denied_prefixes
            .push(address::dotted(prefix.as_ref()).into_owned());
        self
    }

    /// How many gateways a call may pass through, this one included. Default: 8.
    pub fn max_depth(mut self, gateways: usize) -> Self {
        self.options.max_depth = gateways;
        self
    }

    /// Lists only four tools, which search for, describe and call all the others.
    pub fn compact(mut self, is_compact: bool) -> Self {
        self.options.is_compact = is_compact;
        self
    }

    /// Gives each tool that has a template in its server's `results`, or a
    /// [type](crate::Mount::result_type), an output schema, and its replies structured content.
    pub fn typed(mut self, is_typed: bool) -> Self {
        self.options.is_typed = is_typed;
        self
    }

    /// Offers only the tools that are marked read-only.
    pub fn read_only(mut self, is_read_only: bool) -> Self {
        self.options.is_read_only = is_read_only;
        self
    }

    /// Offers of each server only what its manifest has, in the manifest's words.
    ///
    /// Each manifest comes with its server's address or name. A server that has none offers
    /// nothing, and a tool whose change would break a call is refused.
    pub fn locked(
        mut self,
        manifests: impl IntoIterator<Item = (impl Into<String>, Manifest)>,
    ) -> Self {
        let manifests = manifests
            .into_iter()
            .map(|(server, manifest)| (server.into(), manifest));
        self.options.manifests = Some(Arc::new(manifests.collect()));
        self
    }

    /// Admits these callers over HTTP. Every request then needs a token, even if there are none.
    pub fn clients(mut self, clients: impl IntoIterator<Item = Client>) -> Self {
        self.options.clients.get_or_insert_default().extend(clients);
        self
    }

    /// Appends a line of JSON to this file for each tool call. It has no arguments or results.
    pub fn audit(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.audit_file = Some(file.into());
        self
    }

    /// Refuses a call that has no `_meta.intent`.
    pub fn require_intent(mut self, is_required: bool) -> Self {
        self.options.requires_intent = is_required;
        self
    }

    /// Offers the management tools, in the group `manage`. Over HTTP this needs a token.
    #[inline] // So that only a program that offers them compiles them.
    pub fn manage(mut self, management: Management) -> Self {
        let start = move |registry| crate::manage::start(management.clone(), registry);
        self.options.management = Some(Arc::new(start));
        self
    }

    /// The bearer token that each HTTP request must carry. It is never sent upstream.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.options.token = Some(token.into());
        self
    }

    /// Accepts this `Host`, with any port unless it names one. Loopback's names always pass.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.options.hosts.push(host.into());
        self
    }

    /// Accepts this `Origin`, such as `https://app.example.com`. Those on loopback always pass.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        self.options.origins.push(origin.into());
        self
    }

    /// The largest HTTP body or line of input. Default: 4 MiB.
    pub fn max_body_bytes(mut self, bytes: usize) -> Self {
        self.options.max_body_bytes = bytes;
        self
    }

    /// How many session ids and named users are kept for each token. Default: 256.
    ///
    /// Each may have a child process of each server. Past this, the least used one is ended.
    pub fn max_sessions(mut self, sessions: usize) -> Self {
        self.options.max_sessions = sessions;
        self
    }

    /// How long after starting a list still waits for servers that have not answered. Default: 10 s.
    pub fn start_wait(mut self, wait: Duration) -> Self {
        self.options.start_wait = wait;
        self
    }

    /// How long a socket may wait without sending a request's head. Default: 10 s.
    ///
    /// A body gets three times as long, and a response that is not read six times.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        // A timer cannot be set for any time at all.
        self.options.idle_timeout = timeout.min(Duration::from_secs(365 * 24 * 60 * 60));
        self
    }

    /// How long calls under way get to finish at shutdown. Default: 30 s.
    pub fn drain_timeout(mut self, timeout: Duration) -> Self {
        self.options.drain_timeout = timeout;
        self
    }

    /// The means to change its options once it runs. Of its clones, that reaches the last started.
    pub fn reloader(&self) -> Reloader {
        self.reloader.clone()
    }

    fn start(mut self, is_http: bool) -> Result<Arc<Core>, Error> {
        self.options.is_http = is_http;
        let core = Core::start(self.options)?;
        *lock(&self.reloader.0) = Arc::downgrade(&core);
        Ok(core)
    }

    /// Serves on standard input and output, until the input or `shutdown` ends. Then it drains.
    ///
    /// # Errors
    ///
    /// If an option is not valid, or the input cannot be read.
    pub async fn serve_stdio(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        self.serve_streams(tokio::io::stdin(), tokio::io::stdout(), shutdown)
            .await
    }

    /// Like [`serve_stdio`](Self::serve_stdio), on any pair of streams.
    ///
    /// # Errors
    ///
    /// If an option is not valid, or `input` cannot be read.
    pub async fn serve_streams(
        self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        stdio::serve(self.start(false)?, input, output, shutdown).await
    }

    /// A tower service for one route of your own app, which then owns the listener.
    ///
    /// # Errors
    ///
    /// If an option is not valid, or management is on without a token.
    #[cfg(feature = "axum")]
    pub fn service(self) -> Result<HttpService, Error> {
        let core = self.start(true)?;
        core.report_mistakes();
        Ok(HttpService { core })
    }

    /// Listens at `address`, to serve at `/mcp`, `/healthz`, `/readyz` and `/metrics`.
    ///
    /// # Errors
    ///
    /// As for [`service`](Self::service), or if the address is taken, or if it is not on loopback
    /// and there is no token.
    pub async fn bind(mut self, address: SocketAddr) -> Result<HttpListener, Error> {
        if !self.options.requires_token() && !address.ip().to_canonical().is_loopback() {
            let refusal = format!("{address} is not on loopback, so the gateway needs a token");
            return Err(misconfigured(refusal));
        }
        self.options.runtime = Some(tokio::runtime::Handle::current());
        HttpListener::bind(address, || self.start(true)).await
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway")
            .field("name", &self.options.name)
            .field("registry", &self.options.registry)
            .finish_non_exhaustive()
    }
}
