//! The HTTP requests of a login, sent with the server's certificates and proxy.

use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION};
use http::{HeaderMap, HeaderValue, Method, Uri};
use serde_json::Value;
use url::Url;

use super::addresses;
use super::error::auth_error;
use super::response::OAuthResponse;
use crate::protocol::header::PROTOCOL_VERSION;
use crate::transport::http_client::{self, Client, ClientSettings, HttpRequest, body};
use crate::{Error, ErrorKind, background};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY_BYTES: usize = 1 << 20;

pub(super) struct Requests {
    /// The server's address without its query, which is no part of its identity and may hold a key.
    pub(super) server: Url,
    /// The declared headers. An access proxy wants them on every path of the server's origin.
    server_headers: HeaderMap,
    /// The addresses that the user has given, which may be on any network.
    chosen_addresses: Vec<Url>,
    client_settings: ClientSettings,
}

impl Requests {
    pub(super) fn new(
        uri: &Uri,
        headers: &HeaderMap,
        chosen_addresses: Vec<Url>,
        client_settings: ClientSettings,
    ) -> Result<Self, Error> {
        let mut server = Url::parse(&uri.to_string()).map_err(not_a_url)?;
        server.set_query(None);
        let mut server_headers = headers.clone();
        server_headers.remove(AUTHORIZATION);
        Ok(Self {
            server,
            server_headers,
            chosen_addresses,
            client_settings,
        })
    }

    /// Refuses an address that the server may not send a login to.
    pub(super) async fn check(&self, url: &Url) -> Result<(), Error> {
        addresses::check(url, &self.server, &self.chosen_addresses).await
    }

    /// Checks the address, and gives the response whatever its status.
    pub(super) async fn send(&self, request: HttpRequest) -> Result<OAuthResponse, Error> {
        let url = Url::parse(&request.uri().to_string()).map_err(not_a_url)?;
        let outcome = background::within(TIMEOUT, self.exchange(&url, request)).await;
        outcome.unwrap_or_else(|| {
            let host = url.host_str().unwrap_or_default();
            let message = format!("{host} did not answer within {TIMEOUT:?}");
            Err(Error::new(ErrorKind::Connect, message))
        })
    }

    pub(super) async fn get(&self, url: &Url) -> Result<OAuthResponse, Error> {
        let mut request = request(Method::GET, url.as_str(), String::new())?;
        // This is the one revision whose servers may choose their metadata by it.
        let version = HeaderValue::from_static("2025-03-26");
        request.headers_mut().insert(PROTOCOL_VERSION, version);
        self.send(request).await
    }

    /// The JSON at `url`, or null if there is none. An error says to try again later.
    pub(super) async fn document(&self, url: &Url) -> Result<Value, Error> {
        let answer = self.get(url).await?;
        if answer.is_transient() {
            return Err(answer.error().context(url.origin().ascii_serialization()));
        }
        let found = answer.status.is_success().then_some(answer.fields);
        Ok(found.unwrap_or_default())
    }

    async fn exchange(&self, url: &Url, mut request: HttpRequest) -> Result<OAuthResponse, Error> {
        self.check(url).await?;
        let mut settings = self.client_settings.clone();
        if url.origin() == self.server.origin() {
            for (name, value) in &self.server_headers {
                (request.headers_mut().entry(name)).or_insert_with(|| value.clone());
            }
        } else {
            // Other hosts may not speak the server's version of HTTP.
            settings.http2 = Some(false);
        }
        let client = Client::new(request.uri(), &settings)?;
        let unreachable = |error: Error| {
            let origin = url.origin().ascii_serialization();
            let error = error.context(format_args!("no answer from {origin}"));
            error.with_kind(ErrorKind::Connect).with_may_have_run(false)
        };
        let response = client.send(request).await.map_err(unreachable)?;
        let (status, headers) = (response.status(), response.headers().clone());
        // A server may answer a GET of its own address with a stream that never ends.
        let content = match body::is_event_stream(&response) {
            true => Ok(Vec::new()),
            false => body::whole(response, MAX_BODY_BYTES).await,
        };
        Ok(OAuthResponse::new(
            status,
            headers,
            &content.map_err(unreachable)?,
        ))
    }
}

/// A request that asks for JSON.
pub(super) fn request(method: Method, url: &str, body: String) -> Result<HttpRequest, Error> {
    let uri = Uri::try_from(Url::parse(url).map_err(not_a_url)?.as_str()).map_err(not_a_url)?;
    let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("application/json"))]);
    Ok(http_client::request(method, &uri, headers, body.into()))
}

fn not_a_url(cause: impl std::fmt::Display) -> Error {
    auth_error(format!("an OAuth address is not a URL: {cause}"))
}
