//! From an HTTP request to its response.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::Poll;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::header::ALLOW;
use http::request::Parts;
use http::{HeaderValue, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use mcp_bindgen::protocol::{self, Message, code, header};
use mcp_bindgen::{Era, LogLevel};

use super::respond::{self, Answer, Refusal, Response};
use super::{guard, headers, probes, session};
use crate::gateway::front::announce;
use crate::gateway::front::core::Core;
use crate::gateway::options::Options;
use crate::gateway::policy::caller::{Caller, GuestId};
use crate::gateway::route::outlet;
use crate::gateway::route::request::{self, ClientRequest, Method};
use crate::gateway::upstream::Isolation;
use crate::runtime::lock;
use crate::{BoxError, Context};

/// How many idle timeouts a body may take to arrive.
const BODY_FACTOR: u32 = 3;

/// A gateway as a tower service, from [`Gateway::service`](crate::Gateway::service). Clones share it.
///
/// To say who is calling, have your middleware put a [`Context`] in the request's extensions.
/// Route `/healthz`, `/readyz` and `/metrics` to it as well, and it answers those too.
///
/// ```no_run
/// # fn example(registry: mcp_bindgen_bridge::Registry) -> Result<(), mcp_bindgen::Error> {
/// let service = mcp_bindgen_bridge::Gateway::new(registry).service()?;
/// let app: axum::Router = axum::Router::new().route_service("/mcp", service);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct HttpService {
    pub(crate) core: Arc<Core>,
}

impl HttpService {
    /// Ends the streams that announce changes. Call it when your app begins a graceful shutdown,
    /// which would otherwise wait for them for ever. Calls under way are left to finish.
    pub fn drain(&self) {
        self.core.drain();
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
        let (service, (head, body)) = (self.clone(), request.into_parts());
        let body = body
            .map_err(Into::into as fn(B::Error) -> BoxError)
            .boxed_unsync();
        async move {
            let served = service.serve(head, body).await;
            Ok(served.unwrap_or_else(|refusal| *refusal.0))
        }
        .boxed()
    }
}

type RequestBody = http_body_util::combinators::UnsyncBoxBody<Bytes, BoxError>;

impl HttpService {
    async fn serve(self, head: Parts, body: RequestBody) -> Result<Response, Refusal> {
        if let Some(response) = probes::answer(&self.core, &head) {
            return Ok(response);
        }
        let settings = self.core.settings();
        let host = guard::admit(&settings, &head).inspect_err(|refusal| {
            if refusal.0.status() == StatusCode::UNAUTHORIZED {
                lock(&self.core.recorder.metrics).unauthorized += 1;
            }
        })?;
        let session = session::id(&head.headers);
        let guest = match head.extensions.get().and_then(Context::user) {
            Some(user) => Some(GuestId::User(user.to_owned())),
            // A listed client is one caller in all its sessions.
            None if session.is_empty() || host.isolation() != Isolation::PerRequest => None,
            None => Some(GuestId::Session(session.to_owned())),
        };
        if let (Some(id @ GuestId::Session(_)), &http::Method::DELETE) = (&guest, &head.method) {
            host.end_guest(id);
            return Ok(respond::empty(StatusCode::OK));
        }
        let caller = guest.map(|id| host.guest(id)).unwrap_or(host);
        match head.method {
            http::Method::POST => {}
            http::Method::GET if headers::wants_announcements(&head.headers) => {
                let (outlet, messages) = outlet::open();
                let announcing =
                    announce::unasked(caller, session.to_owned(), outlet, self.core.draining());
                return Ok(respond::events(None, messages, announcing.map(|()| None)));
            }
            http::Method::DELETE if !session.is_empty() => {
                caller.sessions.end(session);
                return Ok(respond::empty(StatusCode::OK));
            }
            _ => {
                let advice = "this is an MCP server: POST a JSON-RPC message";
                let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, advice);
                return Err(refusal.with_header(ALLOW, "GET, POST"));
            }
        }
        // A web page cannot send this type to another origin without asking first.
        if !headers::is_json(&head.headers) {
            let advice = "the body must be application/json";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, advice));
        }
        let message = Message::parse(&read(body, &settings.options).await?)?;
        // An open request must not keep the callers that a reload has removed.
        drop(settings);
        match message {
            Message::Request { id, method, params } => {
                let request = ClientRequest::new(id.clone(), method, params);
                let request = request.map_err(|it| (id, headers::blame(&head.headers, it)))?;
                return self.answer(head, caller, request).await;
            }
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                caller.sessions.cancel(session, &params["requestId"]);
            }
            Message::Response { id, outcome } => caller.router.questions.answer(&id, outcome),
            _ => {}
        }
        Ok(respond::empty(StatusCode::ACCEPTED))
    }

    async fn answer(
        self,
        mut head: Parts,
        caller: Arc<Caller>,
        mut request: ClientRequest,
    ) -> Result<Response, Refusal> {
        headers::check(&head.headers, &request, &caller).map_err(|it| (request.id.clone(), it))?;
        let mut context = head.extensions.remove::<Context>().unwrap_or_default();
        if let Some(name) = caller.name.as_ref().filter(|_| context.user().is_none()) {
            context = context.with_user(name);
        }
        request.set_context(context);
        let (session, is_legacy) = (session::id(&head.headers), request.era == Era::Legacy);
        let new_session =
            (request.method == Method::Initialize).then(|| session::new_id(&request.params));

        let can_stream = headers::accepts_events(&head.headers);
        let is_streamed =
            request.method == Method::Listen || (can_stream && request.progress_token.is_some());
        if is_legacy {
            let unasked = is_streamed.then_some(LogLevel::Debug);
            request.log_level = caller.sessions.log_level(session).or(unasked);
            if can_stream {
                request.capabilities = session::capabilities(session);
            }
            request.revision = session::revision(&head.headers);
            request.session = session.to_owned();
        }
        let may_be_told =
            request.log_level.is_some() || (is_legacy && request.capabilities.can_answer());
        let may_stream =
            is_streamed || (can_stream && may_be_told && request.method.is_forwarded());
        let messages;
        (request.outlet, messages) = may_stream.then(outlet::open).unzip();

        let key = (!request.session.is_empty()).then(|| (session.to_owned(), request.id.clone()));
        let sender = Arc::clone(&caller);
        let answering = async move {
            let outcome = self.core.answer(&sender, &mut request).await;
            let status = match outcome.as_ref().map_err(protocol::RpcError::code) {
                Err(_) if request.method == Method::Unknown && !is_legacy => StatusCode::NOT_FOUND,
                Err(code::MISSING_CAPABILITY) => StatusCode::BAD_REQUEST,
                _ => StatusCode::OK,
            };
            Answer {
                status,
                message: protocol::response(&request.id, outcome.as_deref()),
            }
        };
        let answering = match key {
            Some(key) => caller.sessions.cancellable(key, answering).left_future(),
            None => answering.map(Some).right_future(),
        };
        let mut response = match messages {
            None => respond::at_once(answering.await),
            Some(messages) if is_streamed => respond::events(None, messages, answering),
            Some(messages) => respond::events_if_any(messages, answering.boxed()).await,
        };
        if let Some(id) = new_session.and_then(|id| HeaderValue::try_from(id).ok()) {
            response.headers_mut().insert(header::SESSION_ID, id);
        }
        Ok(response)
    }
}

async fn read(body: RequestBody, options: &Options) -> Result<Bytes, Refusal> {
    let (limit, timeout) = (options.max_body_bytes, options.idle_timeout * BODY_FACTOR);
    let too_large = || {
        Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            request::too_large(limit).message(),
        )
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let (status, cause) = match tokio::time::timeout(timeout, collect(body, limit)).await {
        Ok(Ok(body)) => return Ok(body),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large()),
        Ok(Err(error)) => (
            StatusCode::BAD_REQUEST,
            format!("cannot read the body: {error}"),
        ),
        Err(_) => (
            StatusCode::REQUEST_TIMEOUT,
            format!("the body took over {timeout:?}"),
        ),
    };
    Err(Refusal::new(status, cause))
}

fn collect(body: RequestBody, limit: usize) -> BoxFuture<'static, Result<Bytes, BoxError>> {
    Limited::new(body, limit)
        .collect()
        .map(|body| Ok(body?.to_bytes()))
        .boxed()
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService")
            .field("name", &self.core.settings().options.name)
            .finish_non_exhaustive()
    }
}
