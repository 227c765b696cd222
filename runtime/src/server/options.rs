//! What only a program can give a server: its code, and the tools that it expects.

#[cfg(feature = "record")]
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Map, Value};

use crate::background::lock;
use crate::handlers::{Handlers, NotificationHandler};
use crate::request::Interceptor;
use crate::{Error, ErrorKind, Manifest, Tool};

static CLIENT_INFO: Mutex<Option<(String, String)>> = Mutex::new(None);

/// Sets the name and version that servers see, for connections opened from now on.
///
/// [`Server::client_info`](crate::Server::client_info) sets them for one server.
pub fn set_client_info(name: impl Into<String>, version: impl Into<String>) {
    *lock(&CLIENT_INFO) = Some((name.into(), version.into()));
}

/// The tools that a program was written against.
#[derive(Clone)]
pub(crate) enum Expected {
    /// A declaration's manifest file, and the tools that it binds.
    Declared {
        file: &'static [u8],
        bound: &'static [&'static str],
        /// Most programs never need it read.
        parsed: Arc<OnceLock<Result<Manifest, Error>>>,
    },
    Given(Arc<Manifest>),
}

impl Expected {
    pub(crate) fn declared(file: &'static [u8], bound: &'static [&'static str]) -> Self {
        let parsed = Arc::default();
        Self::Declared {
            file,
            bound,
            parsed,
        }
    }

    pub(crate) fn manifest(&self) -> Result<&Manifest, Error> {
        match self {
            Self::Declared { file, parsed, .. } => {
                let unusable =
                    |error: crate::ManifestError| Error::new(ErrorKind::Config, error.to_string());
                let parsed = parsed.get_or_init(|| Manifest::from_slice(file).map_err(unusable));
                parsed.as_ref().map_err(Error::clone)
            }
            Self::Given(manifest) => Ok(manifest),
        }
    }

    pub(crate) fn bound_tools(&self) -> Vec<&str> {
        match self {
            Self::Declared { bound, .. } => bound.to_vec(),
            Self::Given(manifest) => manifest.tools().iter().map(Tool::name).collect(),
        }
    }
}

/// Where requests are recorded.
#[cfg(feature = "record")]
#[derive(Clone, Default)]
pub(crate) enum Recording {
    /// In the folder that the environment names, if it names one.
    #[default]
    IfAsked,
    To(PathBuf),
    #[cfg(feature = "mock")]
    Never,
}

pub(crate) type IntentCallback =
    Arc<dyn Fn(&str, &Map<String, Value>) -> Option<String> + Send + Sync>;

#[cfg(feature = "http")]
pub(crate) type CustomBody =
    http_body_util::combinators::UnsyncBoxBody<bytes::Bytes, super::target::BoxError>;

#[cfg(feature = "http")]
type CustomResponse = futures_util::future::BoxFuture<
    'static,
    Result<http::Response<CustomBody>, super::target::BoxError>,
>;

#[cfg(feature = "http")]
pub(crate) type CustomClient =
    Arc<dyn Fn(http::Request<bytes::Bytes>) -> CustomResponse + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) client_info: Option<(String, String)>,
    pub(crate) intent: Option<IntentCallback>,
    pub(crate) handlers: Handlers,
    pub(crate) on_notification: Option<NotificationHandler>,
    pub(crate) interceptors: Vec<Interceptor>,
    #[cfg(feature = "record")]
    pub(crate) recording: Recording,
    /// Runs after the last interceptor. A connection makes it from `recording`.
    pub(crate) recorder: Option<Interceptor>,
    pub(crate) expected: Option<Expected>,
    #[cfg(feature = "http")]
    pub(crate) http_client: Option<CustomClient>,
    #[cfg(feature = "oauth")]
    pub(crate) login: super::oauth::LoginOptions,
}

impl Options {
    /// The code around each request, outermost first.
    pub(crate) fn interceptors(&self) -> impl Iterator<Item = &Interceptor> {
        self.interceptors.iter().chain(&self.recorder)
    }

    /// A tool as the manifest has it, if there is one.
    pub(crate) fn expected_tool(&self, name: &str) -> Option<&Tool> {
        self.expected.as_ref()?.manifest().ok()?.tool(name)
    }

    pub(crate) fn client_info(&self) -> (String, String) {
        let ours = || ("mcp-bindgen".into(), env!("CARGO_PKG_VERSION").into());
        let given = self.client_info.clone();
        given
            .or_else(|| lock(&CLIENT_INFO).clone())
            .unwrap_or_else(ours)
    }
}
