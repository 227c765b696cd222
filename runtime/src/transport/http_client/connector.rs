//! Opens a connection: TCP, then a proxy's handshake if there is one, then TLS for `https`.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::Uri;
use tower::Service;

use super::ClientSettings;
use super::proxy::Proxy;
use super::socket::{self, Stream};
#[cfg(feature = "tls")]
use super::tls::Tls;
use crate::Error;
use crate::server::BoxError;

#[derive(Clone)]
pub(super) struct Connector(Arc<Route>);

struct Route {
    proxy: Option<(Proxy, Option<Tls>)>,
    tls: Option<Tls>,
}

impl Connector {
    pub(super) fn new(
        origin: &Uri,
        proxy: Option<Proxy>,
        settings: &ClientSettings,
    ) -> Result<Self, Error> {
        // Plain HTTP must work on a machine that has no certificates.
        let tls_for = |uri: &Uri, settings: &ClientSettings| {
            let is_https = uri.scheme_str() == Some("https");
            is_https.then(|| Tls::new(settings)).transpose()
        };
        // The client certificate is for the server alone, and a tunnel is asked for in HTTP/1.1.
        let for_proxy = ClientSettings {
            ca_cert: settings.ca_cert.clone(),
            http2: Some(false),
            ..ClientSettings::default()
        };
        let proxy = proxy.map(|proxy| tls_for(proxy.uri(), &for_proxy).map(|tls| (proxy, tls)));
        Ok(Self(Arc::new(Route {
            proxy: proxy.transpose()?,
            tls: tls_for(origin, settings)?,
        })))
    }
}

impl Route {
    async fn connect(self: Arc<Self>, origin: Uri) -> Result<Stream, BoxError> {
        let stream = match &self.proxy {
            None => socket::connect(&origin, false).await?,
            Some((proxy, tls)) => {
                let stream = socket::connect(proxy.uri(), proxy.forwards_requests()).await?;
                let stream = secure(stream, proxy.uri(), tls.as_ref()).await?;
                proxy.handshake(stream, origin.clone()).await?
            }
        };
        secure(stream, &origin, self.tls.as_ref()).await
    }
}

async fn secure(stream: Stream, peer: &Uri, tls: Option<&Tls>) -> Result<Stream, BoxError> {
    match tls {
        Some(tls) => tls.handshake(stream, peer.clone()).await,
        None => Ok(stream),
    }
}

impl Service<Uri> for Connector {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, origin: Uri) -> Self::Future {
        Arc::clone(&self.0).connect(origin).boxed()
    }
}

#[cfg(not(feature = "tls"))]
enum Tls {}

#[cfg(not(feature = "tls"))]
impl Tls {
    fn new(_: &ClientSettings) -> Result<Self, Error> {
        let message = "an https address needs the `tls` feature of mcp-bindgen";
        Err(Error::new(crate::ErrorKind::Config, message))
    }

    async fn handshake(&self, _: Stream, _: Uri) -> Result<Stream, BoxError> {
        match *self {}
    }
}
