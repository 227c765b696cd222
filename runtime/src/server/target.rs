//! Where a server is, and how the client proves itself there.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use mcp_bindgen_manifest::spec::Text;

use crate::Error;
use crate::channel::{Channel, Exchange};

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) type TokenCallback =
    Arc<dyn Fn(Option<String>) -> BoxFuture<'static, Result<String, BoxError>> + Send + Sync>;

pub(crate) type OpenChannel =
    Arc<dyn Fn(Arc<Exchange>) -> BoxFuture<'static, Result<Channel, Error>> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Target {
    Command(Text),
    Http(Text),
    Sse(Text),
    /// An entry of a config file, which is read on first use.
    Config(ConfigEntry),
    #[cfg_attr(not(any(feature = "mock", feature = "rmcp")), allow(dead_code))]
    Custom(OpenChannel),
    /// Cannot be connected to, for this reason.
    Unusable(String),
}

#[derive(Clone)]
pub(crate) struct ConfigEntry {
    pub(crate) name: String,
    /// `None` for the default file.
    pub(crate) file: Option<Text>,
    /// The declaring crate's folder, where the command knows it.
    pub(crate) crate_dir: Option<PathBuf>,
    /// The command works on that crate, whichever one cargo is running.
    pub(crate) is_for_command: bool,
}

#[derive(Clone)]
pub(crate) enum Credential {
    Token(Text),
    Callback(TokenCallback),
    OAuth,
    /// A config entry that names no credential logs in if its server turns out to offer that.
    OAuthIfOffered,
}

impl Target {
    /// The address, fit to show: unexpanded, and without the parts where secrets get written.
    pub(crate) fn address(&self) -> String {
        match self {
            Self::Command(command) => command.unexpanded(),
            Self::Http(url) | Self::Sse(url) => without_secret_parts(&url.unexpanded()),
            Self::Config(entry) => entry.name.clone(),
            Self::Custom(_) | Self::Unusable(_) => "custom".to_owned(),
        }
    }
}

/// Drops a URL's user, password, query and fragment. The text need not parse yet.
pub(crate) fn without_secret_parts(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |end| end + "://".len()));
    let authority = rest.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    [scheme, &rest[host_start..]].concat()
}
