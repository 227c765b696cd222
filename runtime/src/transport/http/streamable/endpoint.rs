//! A server's one address, and the headers of the legacy session on it.

use std::sync::{Arc, Mutex};

use http::header::ACCEPT;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Uri};
use tokio::sync::watch;

use crate::Error;
use crate::background::lock;
use crate::channel::Exchange;
use crate::protocol::header;
use crate::transport::http::awaited::Awaited;
use crate::transport::http::requester::{JSON_OR_EVENTS, Requester};
use crate::transport::http_client::body::Response;
use crate::transport::http_client::request;

pub(super) const SESSION_ID: HeaderName = HeaderName::from_static(header::SESSION_ID);
pub(super) const PROTOCOL_VERSION: HeaderName = HeaderName::from_static(header::PROTOCOL_VERSION);

pub(super) struct Streamable {
    pub(super) requester: Requester,
    /// Where an HTTP+SSE stream said to post. Replies then come on that stream.
    pub(super) sse_endpoint: Option<Uri>,
    pub(super) exchange: Arc<Exchange>,
    /// What every message after `initialize` repeats: the session's id and its revision.
    pub(super) session: Mutex<HeaderMap>,
    /// Each notification or response on its way holds a receiver.
    pub(super) messages: watch::Sender<()>,
}

impl Streamable {
    pub(super) fn session_headers(&self) -> HeaderMap {
        lock(&self.session).clone()
    }

    /// Gives the response if its status is a success. `id` is the request that it carries.
    pub(super) async fn send(
        &self,
        method: Method,
        mut headers: HeaderMap,
        json: Vec<u8>,
        id: Option<i64>,
    ) -> Result<Response, Error> {
        headers.insert(ACCEPT, HeaderValue::from_static(JSON_OR_EVENTS));
        let in_session = headers.contains_key(SESSION_ID) || self.sse_endpoint.is_some();
        let uri = self.sse_endpoint.as_ref().unwrap_or(&self.requester.uri);
        let request = request(method, uri, headers, json);
        let awaited = id.map(|id| Awaited(&self.exchange, id));
        self.requester.send(request, in_session, awaited).await
    }
}
