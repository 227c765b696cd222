//! Streamable HTTP, with no state that one replica needs from another.

mod cancel;
mod guard;
mod headers;
mod listener;
mod respond;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::header::{ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use mcp_bindgen::{Era, Error};
use tokio::sync::mpsc;

pub use listener::HttpListener;

use self::cancel::Cancellations;
use self::guard::Guard;
use self::respond::{Refusal, Response};
use super::Gateway;
use super::core::{Core, UNSENT_MESSAGES};
use super::message::{Fault, Message, Request};
use crate::{BoxError, Context};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// A gateway as a tower service, from [`Gateway::service`]. Clones share it.
///
/// To say who is calling, have your middleware put a [`Context`] in the request's extensions.
///
/// ```no_run
/// # fn example(registry: mcp_bindgen_bridge::Registry) -> Result<(), mcp_bindgen::Error> {
/// let service = mcp_bindgen_bridge::Gateway::new(registry).service()?;
/// let app: axum::Router = axum::Router::new().route_service("/mcp", service);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct HttpService(Arc<Shared>);

struct Shared {
    core: Arc<Core>,
    guard: Guard,
    cancellations: Cancellations,
}

impl HttpService {
    pub(super) fn new(options: Gateway) -> Result<Self, Error> {
        let guard = Guard::new(&options)?;
        Ok(Self(Arc::new(Shared {
            core: Core::start(options)?,
            guard,
            cancellations: Cancellations::default(),
        })))
    }

    /// Ends the streams that announce changes. Call it when your app begins a graceful shutdown,
    /// which would otherwise wait for them for ever. Calls under way are left to finish.
    pub fn drain(&self) {
        self.0.core.drain();
    }
}

impl<B> tower_service::Service<http::Request<B>> for HttpService
where
    B: Body<Data = Bytes> + Send + 'static,
    B::Error: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    type Response = http::Response<http_body_util::combinators::UnsyncBoxBody<Bytes, Infallible>>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut std::task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<B>) -> Self::Future {
        let (shared, (head, body)) = (Arc::clone(&self.0), request.into_parts());
        let body = body
            .map_err(Into::into as fn(B::Error) -> BoxError)
            .boxed_unsync();
        async move {
            Ok(shared
                .serve(head, body)
                .await
                .unwrap_or_else(Refusal::into_response))
        }
        .boxed()
    }
}

type RequestBody = http_body_util::combinators::UnsyncBoxBody<Bytes, BoxError>;

impl Shared {
    async fn serve(&self, head: Parts, body: RequestBody) -> Result<Response, Refusal> {
        self.guard.admit(&head)?;
        match head.method {
            Method::POST => {}
            Method::GET if headers::wants_announcements(&head.headers) => {
                let (outlet, messages) = mpsc::channel(UNSENT_MESSAGES);
                let announcing = Arc::clone(&self.core).announce_unasked(outlet);
                return Ok(respond::events(messages, announcing.map(|()| None)));
            }
            _ => {
                let refusal = Refusal::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "this is an MCP server: POST a JSON-RPC message",
                );
                return Err(refusal.with_header(ALLOW, "GET, POST"));
            }
        }
        // A web page cannot send this type to another origin without asking first.
        let media_type = head
            .headers
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok()?.split(';').next());
        if !media_type
            .is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json"))
        {
            return Err(Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "the body must be application/json",
            ));
        }
        match Message::parse(&self.read(body).await?)? {
            Message::Request(request) => return self.answer(head, request).await,
            Message::Cancellation(id) => self.cancellations.cancel(&head.headers, id),
            Message::Ignored => {}
        }
        Ok(respond::accepted())
    }

    async fn read(&self, body: RequestBody) -> Result<Bytes, Refusal> {
        let limit = self.core.options.max_body_bytes;
        let too_large = || {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                Fault::too_large(limit).message,
            )
        };
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        match tokio::time::timeout(BODY_TIMEOUT, collect(body, limit)).await {
            Ok(Ok(body)) => Ok(body),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
            Ok(Err(error)) => Err(Refusal::new(
                StatusCode::BAD_REQUEST,
                format!("cannot read the body: {error}"),
            )),
            Err(_) => Err(Refusal::new(
                StatusCode::REQUEST_TIMEOUT,
                format!("the body took over {BODY_TIMEOUT:?}"),
            )),
        }
    }

    async fn answer(&self, mut head: Parts, request: Request) -> Result<Response, Refusal> {
        headers::check(&head.headers, &request, &self.core)
            .map_err(|fault| (request.id.clone(), fault))?;
        let caller = head.extensions.remove::<Context>().unwrap_or_default();
        let is_opening = request.method == "initialize";
        let cancellable = (request.era == Era::Legacy)
            .then(|| self.cancellations.watch(&head.headers, &request.id))
            .flatten();
        let is_streamed = request.is_subscription()
            || (request.progress_token().is_some() && headers::accepts_events(&head.headers));
        let (outlet, messages) = is_streamed.then(|| mpsc::channel(UNSENT_MESSAGES)).unzip();

        let answering = Arc::clone(&self.core).answer(request, caller, outlet);
        let answering = cancel::unless_cancelled(cancellable, answering);
        let mut response = match messages {
            Some(messages) => respond::events(messages, answering),
            None => answering
                .await
                .map_or_else(respond::no_events, respond::json),
        };
        if is_opening && let Ok(label) = HeaderValue::try_from(cancel::new_label()) {
            response.headers_mut().insert(cancel::LABEL_HEADER, label);
        }
        Ok(response)
    }
}

fn collect(body: RequestBody, limit: usize) -> BoxFuture<'static, Result<Bytes, BoxError>> {
    Limited::new(body, limit)
        .collect()
        .map(|body| Ok(body?.to_bytes()))
        .boxed()
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HttpService")
            .field(&self.0.core.options)
            .finish()
    }
}
