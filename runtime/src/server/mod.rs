//! The description of a server, from which connections are made.

mod declared;
mod endpoint;
mod fixed_credentials;
mod hooks;
mod network;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
mod options;
mod policy;
mod template;

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use futures::{FutureExt, TryFutureExt};

pub use declared::DeclaredServer;
pub(crate) use endpoint::*;
#[cfg(feature = "http")]
pub(crate) use network::{CustomBody, CustomClient};
#[cfg(feature = "record")]
pub(crate) use options::Recording;
pub use options::{Capability, Era, Verify, set_client_info};
pub(crate) use options::{Expected, Options};
pub(crate) use template::Text;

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
    pub(crate) endpoint: Endpoint,
    pub(crate) options: Options,
}

impl Server {
    pub(crate) fn at(target: Target) -> Self {
        let endpoint = Endpoint::new(target);
        Self {
            name: endpoint.address(),
            endpoint,
            options: Options::default(),
        }
    }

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
            sse: false,
        }))
    }

    /// The name that errors and logs use. By default it is the address.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Adds an argument to the child's command line.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments to the child's command line.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let args = args.into_iter().map(|arg| Text::literal(arg.as_ref()));
        self.endpoint.args.extend(args);
        self
    }

    /// Sets a variable in the child's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl AsRef<OsStr>) -> Self {
        let value = Text::literal(value.as_ref());
        self.endpoint.env.push((name.into(), value));
        self
    }

    /// Sets the child's working directory.
    pub fn cwd(mut self, path: impl AsRef<Path>) -> Self {
        self.endpoint.cwd = Some(Text::literal(path.as_ref()));
        self
    }

    /// Gives the child this program's whole environment, secrets too.
    ///
    /// By default it gets only the variables for the path, home, locale, temporary folder, proxy
    /// and certificates, and the system's own on Windows.
    pub fn inherit_env(mut self, inherit: bool) -> Self {
        self.endpoint.inherit_env = inherit;
        self
    }

    /// Sets a header on every HTTP request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let header = (Text::literal(name.into()), Text::literal(value.into()));
        self.endpoint.headers.push(header);
        self
    }

    /// Sends this bearer token with every HTTP request.
    pub fn bearer(mut self, token: impl Into<String>) -> Self {
        self.endpoint.credential = Some(Credential::Token(Text::literal(token.into())));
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
        self.endpoint.credential = Some(Credential::Callback(Arc::new(callback)));
        self
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.name)
            .field("address", &self.endpoint.address())
            .finish_non_exhaustive()
    }
}
