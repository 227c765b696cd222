//! Reads a response's body, whole or as events, within the limit on a message.
//!
//! The limit is on what a body decompresses to.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use hyper::body::{Body as HttpBody, Frame, Incoming, SizeHint};

use super::decompress::Decoder;
pub(crate) use super::event_stream::{Event, Events};
use super::socket::Acknowledger;
use crate::error::{Recovery, chain};
use crate::protocol::too_large;
use crate::server::{BoxError, CustomBody};
use crate::{Error, ErrorKind};

pub(crate) type Response = http::Response<Body>;

pub(crate) const EVENT_STREAM: &str = "text/event-stream";

/// The media type, without its parameters.
pub(crate) fn media_type(response: &Response) -> &str {
    let header = response.headers().get(CONTENT_TYPE);
    let header = header.and_then(|value| value.to_str().ok());
    let media_type = header.and_then(|value| value.split(';').next());
    media_type.unwrap_or_default().trim()
}

pub(crate) fn is_event_stream(response: &Response) -> bool {
    media_type(response).eq_ignore_ascii_case(EVENT_STREAM)
}

/// The connection failed while a reply was due.
pub(crate) fn broken(cause: impl std::fmt::Display) -> Error {
    let message = format!("the connection broke before the reply was complete: {cause}");
    Error::new(ErrorKind::Transport, message)
        .with_may_have_run(true)
        .with_recovery(Recovery::BACK_OFF)
}

fn broken_by(cause: BoxError) -> Error {
    broken(chain(&*cause)).with_source(cause)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    let message = format!("the reply cannot be decompressed: {cause}");
    Error::new(ErrorKind::Protocol, message).with_may_have_run(true)
}

/// A body as the server sent it.
pub(super) enum Encoded {
    Socket {
        incoming: Incoming,
        acknowledger: Option<Acknowledger>,
        /// The last poll found nothing.
        is_waiting: bool,
    },
    Custom(CustomBody),
}

impl HttpBody for Encoded {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
        match self.get_mut() {
            Self::Custom(body) => Pin::new(body).poll_frame(cx).map_err(broken_by),
            Self::Socket { incoming, .. } if incoming.is_end_stream() => Poll::Ready(None),
            Self::Socket {
                incoming,
                acknowledger,
                is_waiting,
            } => {
                let frame = Pin::new(incoming).poll_frame(cx);
                match (std::mem::replace(is_waiting, frame.is_pending()), &frame) {
                    // hyper's task may hold the chunk already, and gets a turn to hand it over.
                    (false, Poll::Pending) => cx.waker().wake_by_ref(),
                    (true, Poll::Pending) => {
                        acknowledger.iter().for_each(Acknowledger::acknowledge)
                    }
                    (_, Poll::Ready(_)) => {}
                }
                frame.map_err(|error| broken_by(error.into()))
            }
        }
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Socket { incoming, .. } => incoming.size_hint(),
            Self::Custom(body) => body.size_hint(),
        }
    }
}

/// A stream of decompressed chunks.
pub(crate) struct Body {
    encoded: Encoded,
    decoder: Option<Box<Decoder>>,
    /// What has arrived, and is yet to be decompressed.
    pending: Bytes,
    has_data: bool,
}

impl Stream for Body {
    type Item = Result<Bytes, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        // A small chunk can expand for a long time, on the thread that all connections share.
        let budget = ready!(tokio::task::coop::poll_proceed(cx));
        let this = self.get_mut();
        while this.pending.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut this.encoded).poll_frame(cx)) else {
                let decoder = this.decoder.take().filter(|_| this.has_data);
                let cut_short = decoder.and_then(|mut it| it.finish().err());
                return Poll::Ready(cut_short.map(|error| Err(broken_by(error.into()))));
            };
            this.pending = frame?.into_data().unwrap_or_default();
        }
        budget.made_progress();
        this.has_data = true;
        Poll::Ready(Some(match &mut this.decoder {
            None => Ok(std::mem::take(&mut this.pending)),
            Some(decoder) => (decoder.expand(&mut this.pending))
                .map_err(|error| unreadable(&error).with_source(error)),
        }))
    }
}

/// Refuses a compression that was not asked for. Some servers name `identity` or a charset there.
pub(super) fn decoded(response: http::Response<Encoded>) -> Result<Response, Error> {
    let coding = response.headers().get(CONTENT_ENCODING);
    let coding = coding.and_then(|it| it.to_str().ok()).unwrap_or_default();
    let coding = coding.to_ascii_lowercase();
    if matches!(&*coding, "br" | "zstd") && response.status().is_success() {
        let cause = format!("it is in `{coding}`, which was not asked for");
        return Err(unreadable(cause));
    }
    Ok(response.map(|encoded| Body {
        encoded,
        decoder: Decoder::of(&coding).map(Box::new),
        pending: Bytes::new(),
        has_data: false,
    }))
}

pub(crate) async fn whole(response: Response, limit: usize) -> Result<Vec<u8>, Error> {
    let mut body = response.into_body();
    let announced = usize::try_from(body.encoded.size_hint().lower());
    let announced = announced.ok().filter(|&size| size <= limit);
    let mut bytes = Vec::with_capacity(announced.ok_or_else(|| too_large(limit))?);
    while let Some(chunk) = body.try_next().await? {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

pub(crate) fn events(response: Response, limit: usize) -> Events<Body> {
    Events::new(response.into_body(), limit)
}

/// The JSON-RPC message in an event, if it carries one.
pub(crate) fn take_message(event: &mut Event) -> Option<Vec<u8>> {
    let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
    let data = event.data.take();
    data.filter(|data| is_message && !data.trim_ascii().is_empty())
}
