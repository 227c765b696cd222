//! The shapes of an HTTP response.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures::{FutureExt, StreamExt, stream};
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Empty, Full, StreamBody};
use mcp_bindgen::Value;
use tokio::sync::mpsc;

use crate::gateway::message::{Fault, INVALID_REQUEST, Rejection};

pub(super) type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;

/// Proxies close a stream that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A request that is turned away before any tool runs.
pub(super) struct Refusal(Box<Response>);

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let mut refusal = Self::from((Value::Null, Fault::new(INVALID_REQUEST, message)));
        *refusal.0.status_mut() = status;
        refusal
    }

    pub(super) fn with_header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.0
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        self
    }

    pub(super) fn into_response(self) -> Response {
        *self.0
    }
}

impl From<Rejection> for Refusal {
    fn from((id, fault): Rejection) -> Self {
        let mut response = json(fault.response(&id));
        *response.status_mut() = StatusCode::BAD_REQUEST;
        Self(Box::new(response))
    }
}

fn with_type(media_type: &'static str, body: UnsyncBoxBody<Bytes, Infallible>) -> Response {
    let mut response = Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub(super) fn json(message: String) -> Response {
    with_type("application/json", Full::from(message).boxed_unsync())
}

pub(super) fn accepted() -> Response {
    let mut response = Response::new(Empty::new().boxed_unsync());
    *response.status_mut() = StatusCode::ACCEPTED;
    response
}

/// For a cancelled request, which gets no answer.
pub(super) fn no_events() -> Response {
    with_type("text/event-stream", Empty::new().boxed_unsync())
}

/// Streams `messages` until `last` is ready. The body owns `last`, so hanging up cancels it.
pub(super) fn events(
    messages: mpsc::Receiver<String>,
    last: impl Future<Output = Option<String>> + Send + 'static,
) -> Response {
    let event = |message: String| format!("event: message\ndata: {message}\n\n");
    let next = move |state: Option<(
        mpsc::Receiver<String>,
        futures::future::BoxFuture<'static, Option<String>>,
    )>| async move {
        let (mut messages, mut last) = state?;
        let text = tokio::select! {
            biased;
            Some(message) = messages.recv() => event(message),
            last = &mut last => {
                let rest = std::iter::from_fn(|| messages.try_recv().ok()).chain(last);
                return Some((rest.map(event).collect(), None));
            }
            () = tokio::time::sleep(KEEP_ALIVE) => ":\n\n".to_owned(),
        };
        Some((text, Some((messages, last))))
    };
    let texts = stream::unfold(Some((messages, last.boxed())), next);
    let frames = texts.map(|text: String| Ok(Frame::data(Bytes::from(text))));
    let mut response = with_type("text/event-stream", StreamBody::new(frames).boxed_unsync());
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // nginx would otherwise hold progress back until the call ends.
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}
