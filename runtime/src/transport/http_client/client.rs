//! Sends requests to one origin.

use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_TYPE, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method, Request, Uri};
use http_body_util::Full;
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::body::{self, Encoded, Response};
use super::connector::Connector;
use super::cookies::Cookies;
use super::proxy::Proxy;
use super::{ClientSettings, failure, redirect};
use crate::Error;
use crate::server::CustomClient;

const AGENT: &str = concat!("mcp-bindgen/", env!("CARGO_PKG_VERSION"));

/// Node and uvicorn close an idle socket after 5 s. Giving it up sooner avoids sending a write
/// just as it closes, when nobody could say whether the write ran.
const IDLE_SOCKET_TIMEOUT: Duration = Duration::from_secs(4);

/// All requests share one HTTP/2 connection, so one that has died silently must be found out.
const HTTP2_PING: Duration = Duration::from_secs(30);

pub(crate) type HttpRequest = Request<Bytes>;

/// A POST's body is declared to be JSON.
pub(crate) fn request(
    method: Method,
    uri: &Uri,
    mut headers: HeaderMap,
    body: Vec<u8>,
) -> HttpRequest {
    if method == Method::POST {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    }
    let mut request = Request::new(body.into());
    *request.method_mut() = method;
    *request.uri_mut() = uri.clone();
    *request.headers_mut() = headers;
    request
}

/// A header's value that no log shows, unless HTTP does not allow the text.
pub(crate) fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// Its cookies are its own, so two sessions or end users never share one.
pub(crate) struct Client {
    backend: Backend,
    cookies: Option<Cookies>,
}

enum Backend {
    /// hyper sends a request again only if no byte of it was written.
    Pool(Box<legacy::Client<Connector, Full<Bytes>>>, Option<Proxy>),
    Custom(CustomClient),
}

impl Client {
    pub(crate) fn new(origin: &Uri, settings: &ClientSettings) -> Result<Self, Error> {
        let backend = match &settings.custom {
            Some(custom) => Backend::Custom(custom.clone()),
            None => {
                let proxy = Proxy::for_origin(origin, settings.proxy.as_deref())?;
                let pool = legacy::Client::builder(TokioExecutor::new())
                    .timer(TokioTimer::new())
                    .pool_timer(TokioTimer::new())
                    .pool_idle_timeout(IDLE_SOCKET_TIMEOUT)
                    .pool_max_idle_per_host(if settings.keep_alive { usize::MAX } else { 0 })
                    .http2_only(settings.http2 == Some(true))
                    .http2_keep_alive_interval(HTTP2_PING)
                    .http2_keep_alive_timeout(HTTP2_PING)
                    .build(Connector::new(origin, proxy.clone(), settings)?);
                Backend::Pool(Box::new(pool), proxy)
            }
        };
        let cookies = settings.cookies.then(Cookies::default);
        Ok(Self { backend, cookies })
    }

    /// Gives the response whatever its status. A `Connect` error means that nothing was sent.
    pub(crate) async fn send(&self, mut request: HttpRequest) -> Result<Response, Error> {
        for (name, value) in [(USER_AGENT, AGENT), (ACCEPT_ENCODING, "gzip,deflate")] {
            (request.headers_mut().entry(name)).or_insert(HeaderValue::from_static(value));
        }
        let mut redirects = 0;
        loop {
            let response = self.send_once(request.clone(), request.uri()).await?;
            match redirect::target(request.method(), request.uri(), &response, redirects)? {
                Some(target) => *request.uri_mut() = target,
                None => return body::decoded(response),
            }
            redirects += 1;
        }
    }

    async fn send_once(
        &self,
        mut request: HttpRequest,
        uri: &Uri,
    ) -> Result<http::Response<Encoded>, Error> {
        if let Some(cookies) = &self.cookies {
            cookies.add_to(request.headers_mut(), uri);
        }
        let response = match &self.backend {
            Backend::Pool(pool, proxy) => {
                if let Some(credentials) = proxy.as_ref().and_then(Proxy::request_credentials) {
                    let headers = request.headers_mut();
                    headers.insert(PROXY_AUTHORIZATION, credentials.clone());
                }
                let response = pool.request(request.map(Full::new)).await;
                let mut response =
                    response.map_err(|error| failure::explain(error.into(), proxy.as_ref()))?;
                let acknowledger = response.extensions_mut().remove();
                response.map(|incoming| Encoded::Socket {
                    incoming,
                    acknowledger,
                    is_waiting: false,
                })
            }
            Backend::Custom(send) => {
                let response = send(request).await;
                (response.map_err(|error| failure::explain(error, None))?).map(Encoded::Custom)
            }
        };
        if let Some(cookies) = &self.cookies {
            cookies.store(response.headers(), uri);
        }
        Ok(response)
    }
}
