//! The shapes of an HTTP response.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Empty, Full, StreamBody};
use mcp_bindgen::Value;
use mcp_bindgen::protocol::{self, Rejection, RpcError, code};
use tokio_util::task::AbortOnDropHandle;

use crate::gateway::route::outlet::Unsent;

pub(super) type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

/// Proxies close a stream that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A request that is turned away before any tool runs.
pub(super) struct Refusal(pub(super) Box<Response>);

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let mut refusal = Self::from((Value::Null, RpcError::new(code::INVALID_REQUEST, message)));
        *refusal.0.status_mut() = status;
        refusal
    }

    pub(super) fn with_header(mut self, name: HeaderName, value: &'static str) -> Self {
        self.0
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        self
    }
}

impl From<Rejection> for Refusal {
    fn from((id, error): Rejection) -> Self {
        let message = protocol::response(&id, Err(&error));
        Self(Box::new(text(StatusCode::BAD_REQUEST, JSON, message)))
    }
}

/// A request's response, and the status that it has if it is not streamed.
pub(super) struct Answer {
    pub(super) status: StatusCode,
    pub(super) message: String,
}

fn with_type(media_type: &'static str, body: UnsyncBoxBody<Bytes, Infallible>) -> Response {
    let mut response = Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub(super) fn text(status: StatusCode, media_type: &'static str, text: String) -> Response {
    let mut response = with_type(media_type, Full::from(text).boxed_unsync());
    *response.status_mut() = status;
    response
}

pub(super) fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(Empty::new().boxed_unsync());
    *response.status_mut() = status;
    response
}

/// A cancelled request gets no answer, which only a stream can say.
pub(super) fn at_once(answer: Option<Answer>) -> Response {
    match answer {
        Some(Answer { status, message }) => text(status, JSON, message),
        None => with_type(EVENTS, Empty::new().boxed_unsync()),
    }
}

/// Plain JSON, unless a message comes before the answer.
pub(super) async fn events_if_any(
    mut messages: Unsent,
    mut answer: BoxFuture<'static, Option<Answer>>,
) -> Response {
    tokio::select! {
        biased;
        answer = &mut answer => match messages.try_next() {
            Some(first) => events(Some(first), messages, std::future::ready(answer)),
            None => at_once(answer),
        },
        Some(first) = messages.next() => events(Some(first), messages, answer),
    }
}

/// Streams `first` and `messages` until the answer is ready. Hanging up cancels the work on it.
pub(super) fn events(
    first: Option<String>,
    messages: Unsent,
    answer: impl Future<Output = Option<Answer>> + Send + 'static,
) -> Response {
    type Unfinished = Option<(Unsent, AbortOnDropHandle<Option<Answer>>)>;

    // On a task of its own, a call keeps its deadline while the client is not reading.
    let answer = AbortOnDropHandle::new(tokio::spawn(answer));
    let event = |message: String| ["event: message\ndata: ", &message, "\n\n"].concat();
    let next = move |state: Unfinished| async move {
        let (mut messages, mut answer) = state?;
        let text = tokio::select! {
            biased;
            Some(message) = messages.next() => event(message),
            answer = &mut answer => {
                let last = answer.ok().flatten().map(|answer| answer.message);
                let rest = std::iter::from_fn(|| messages.try_next()).chain(last);
                return Some((rest.map(event).collect(), None));
            }
            () = tokio::time::sleep(KEEP_ALIVE) => ":\n\n".to_owned(),
        };
        Some((text, Some((messages, answer))))
    };
    let texts =
        stream::iter(first.map(event)).chain(stream::unfold(Some((messages, answer)), next));
    let frames = texts.map(|text: String| Ok(Frame::data(Bytes::from(text))));
    let mut response = with_type(EVENTS, StreamBody::new(frames).boxed_unsync());
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // nginx would otherwise hold progress back until the call ends.
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}
