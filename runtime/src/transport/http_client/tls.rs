//! TLS, with a server's own certificates.

use std::fmt::Display;
use std::sync::Arc;

use http::Uri;
use hyper_rustls::HttpsConnector;
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tower::Service;

use super::ClientSettings;
use super::settings::PemFile;
use super::socket::{Stream, as_connector};
use super::verifier::Verifier;
use crate::server::BoxError;
use crate::{Error, ErrorKind};

pub(super) struct Tls(Arc<ClientConfig>);

impl Tls {
    pub(super) fn new(settings: &ClientSettings) -> Result<Self, Error> {
        // ring builds in seconds with no more than a C compiler. A program that wants another
        // provider, such as one with post-quantum key exchange, installs it as rustls's default.
        #[allow(deprecated)]
        let ring = || Arc::new(rustls::crypto::ring::default_provider());
        let provider = CryptoProvider::get_default().map_or_else(ring, Arc::clone);
        let verifier = match &settings.ca_cert {
            None => Verifier::shared(Vec::new(), provider.clone()).map_err(cannot_set_up)?,
            Some(file) => Verifier::shared(file.certificates()?, provider.clone())
                .map_err(|error| file.fault(error))?,
        };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(cannot_set_up)?
            // rustls asks this of any verifier but its own, the system's too.
            .dangerous()
            .with_custom_certificate_verifier(verifier);
        let mut config = match (&settings.client_cert, &settings.client_key) {
            (None, None) => builder.with_no_client_auth(),
            (None, Some(key)) => return Err(key.fault("there is no `client_cert` to go with it")),
            (Some(certificate), key) => {
                let key = key.as_ref().unwrap_or(certificate);
                let config =
                    builder.with_client_auth_cert(certificate.certificates()?, key.private_key()?);
                config.map_err(|error| {
                    key.fault(format_args!(
                        "its key does not fit the certificate: {error}"
                    ))
                })?
            }
        };
        config.alpn_protocols = match settings.http2 {
            None => vec![b"h2".into(), b"http/1.1".into()],
            Some(true) => vec![b"h2".into()],
            Some(false) => Vec::new(),
        };
        Ok(Self(Arc::new(config)))
    }

    pub(super) async fn handshake(&self, stream: Stream, peer: Uri) -> Result<Stream, BoxError> {
        let mut connector = HttpsConnector::from((as_connector(stream), Arc::clone(&self.0)));
        Ok(Box::new(connector.call(peer).await?))
    }
}

fn cannot_set_up(error: rustls::Error) -> Error {
    Error::new(ErrorKind::Connect, format!("cannot set up TLS: {error}")).with_source(error)
}

impl PemFile {
    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, Error> {
        match CertificateDer::pem_slice_iter(&self.read()?).collect::<Result<Vec<_>, _>>() {
            Ok(certificates) if !certificates.is_empty() => Ok(certificates),
            _ => Err(self.fault("it holds no certificate in PEM form, or a damaged one")),
        }
    }

    /// The parser's errors are not shown, since they quote the file.
    fn private_key(&self) -> Result<PrivateKeyDer<'static>, Error> {
        PrivateKeyDer::from_pem_slice(&self.read()?).map_err(|error| match error {
            pem::Error::NoItemsFound => self.fault(
                "it holds no unencrypted private key in PEM form; `client_key` must name one",
            ),
            _ => self.fault("its private key is encrypted or damaged"),
        })
    }

    fn read(&self) -> Result<Vec<u8>, Error> {
        let text = mcp_bindgen_manifest::read_text(&self.path);
        text.map(Vec::from)
            .map_err(|error| self.fault(&error).with_source(error))
    }

    fn fault(&self, cause: impl Display) -> Error {
        let message = format!("cannot use the {}: {cause}", self.label);
        Error::new(ErrorKind::Config, message)
    }
}
