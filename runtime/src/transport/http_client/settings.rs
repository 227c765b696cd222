//! A server's settings for HTTP, with their variables expanded.

use std::path::PathBuf;

use crate::Error;
use crate::secrets::Secrets;
use crate::server::{CustomClient, Server, Text};

/// What a [`Client`](super::Client) is made from.
#[derive(Clone, Default)]
pub(crate) struct ClientSettings {
    pub(super) ca_cert: Option<PemFile>,
    pub(super) client_cert: Option<PemFile>,
    pub(super) client_key: Option<PemFile>,
    pub(super) proxy: Option<String>,
    pub(crate) http2: Option<bool>,
    /// Off until it is set.
    pub(crate) keep_alive: bool,
    pub(super) cookies: bool,
    pub(super) custom: Option<CustomClient>,
}

/// Each new client reads the file, so that a renewed certificate is picked up.
#[derive(Clone)]
pub(super) struct PemFile {
    pub(super) path: PathBuf,
    /// The key and the path as it was written, for errors.
    pub(super) label: String,
}

impl ClientSettings {
    pub(crate) fn of(server: &Server, secrets: &Secrets) -> Result<Self, Error> {
        let (spec, expander) = (&server.spec, server.expander(secrets));
        let file = |key: &str, path: &Option<Text>| {
            let Some(path) = path else { return Ok(None) };
            let label = match expander.shown_path(path) {
                // A private key in place of its path must not be shown.
                text if text.contains("-----") => format!("`{key}` (PEM text, not a path)"),
                text => format!("`{key}` file {text}"),
            };
            let path = PathBuf::from(expander.os_string(path)?);
            // `${CA_FILE:-}` gives an empty path where the variable is unset.
            let is_set = !path.as_os_str().is_empty();
            Ok::<_, Error>(is_set.then_some(PemFile { path, label }))
        };
        // HTTP/2 takes the host from the address, and would contradict such a header.
        let has_host = server.has_header("host");
        let proxy = spec.proxy.as_ref().map(|proxy| expander.string(proxy));
        Ok(Self {
            ca_cert: file("ca_cert", &spec.ca_cert)?,
            client_cert: file("client_cert", &spec.client_cert)?,
            client_key: file("client_key", &spec.client_key)?,
            proxy: proxy.transpose()?,
            http2: spec.http2.or(has_host.then_some(false)),
            keep_alive: false,
            cookies: spec.cookies(),
            custom: server.options.http_client.clone(),
        })
    }
}
