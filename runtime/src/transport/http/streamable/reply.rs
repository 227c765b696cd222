//! Reads the response to a POST: one JSON message, or a stream of events that ends in the reply.

use std::time::{Duration, Instant};

use futures_util::{Stream, StreamExt, TryStreamExt};
use http::StatusCode;

use super::endpoint::Streamable;
use super::server_stream::Position;
use crate::channel::STRAY_ERROR_GRACE;
use crate::error::Recovery;
use crate::protocol::{Incoming, RpcError};
use crate::transport::http_client::body::{self, Event, Response, broken};
use crate::{Error, ErrorKind, background};

/// How long to wait for the end of a response that has given its reply, so as to reuse its socket.
const DRAIN_WAIT: Duration = Duration::from_millis(250);

/// What a message in a response turned out to be.
enum Taken {
    Reply,
    /// An error that does not name the request. Unless a reply follows, it is the answer.
    StrayError(RpcError),
    Other,
}

pub(super) async fn drain(rest: impl Future) {
    background::within(DRAIN_WAIT, rest).await;
}

impl Streamable {
    /// Hands the reply to the request `id`, and all that comes before it, to the exchange.
    pub(super) async fn read_reply(
        &self,
        response: Response,
        id: i64,
        can_resume: bool,
    ) -> Result<(), Error> {
        let limit = self.requester.limit;
        if body::is_event_stream(&response) {
            return self.read_stream(response, id, can_resume).await;
        }
        let status = response.status();
        let other_type = Some(body::media_type(&response)).filter(|name| !name.contains("json"));
        let other_type = other_type.map(str::to_owned);
        let bytes = body::whole(response, limit).await?;
        if bytes.is_empty() && status == StatusCode::OK {
            return Err(broken("the response is empty"));
        }
        let message = match (self.take(bytes, id), other_type) {
            (Ok(Taken::Reply), _) => return Ok(()),
            (Ok(Taken::StrayError(error)), _) => return Err(error.into()),
            (Err(error), None) => return Err(error),
            (_, Some(other)) if !other.is_empty() => {
                format!("the server answered with {other}, not JSON; is this an MCP endpoint?")
            }
            _ => format!("the server answered HTTP {status} with no reply to the request"),
        };
        Err(Error::new(ErrorKind::Protocol, message).with_may_have_run(true))
    }

    async fn read_stream(
        &self,
        mut response: Response,
        id: i64,
        can_resume: bool,
    ) -> Result<(), Error> {
        let mut position = Position::default();
        loop {
            let mut events = body::events(response, self.requester.limit);
            let failure = match self.read_events(&mut events, id, &mut position).await {
                Ok(()) => break drain(events.try_for_each(async |_| Ok(()))).await,
                Err(failure) => failure,
            };
            // A server that numbers its events can be asked for the rest.
            if failure.recovery() == Recovery::None || !can_resume || !position.is_known() {
                return Err(failure);
            }
            background::sleep(position.next_pause()).await;
            let resuming = Box::pin(self.get_stream(&position)).await;
            let not_resumed =
                |it: Error| broken(format!("it could not be resumed: {}", it.message()));
            response = resuming.map_err(not_resumed)?;
        }
        Ok(())
    }

    async fn read_events(
        &self,
        events: &mut (impl Stream<Item = Result<Event, Error>> + Unpin),
        id: i64,
        position: &mut Position,
    ) -> Result<(), Error> {
        let mut stray: Option<(RpcError, Instant)> = None;
        loop {
            let next = match &stray {
                None => events.next().await,
                Some((_, since)) => {
                    let left = STRAY_ERROR_GRACE.saturating_sub(since.elapsed());
                    Box::pin(background::within(left, events.next()))
                        .await
                        .flatten()
                }
            };
            let mut event = match (next, stray.as_ref()) {
                (Some(Ok(event)), _) => event,
                (_, Some((error, _))) => return Err(error.clone().into()),
                (Some(Err(error)), None) => return Err(error),
                (None, None) => return Err(broken("the event stream ended")),
            };
            let is_json = |data: &Vec<u8>| matches!(data.trim_ascii_start(), [b'{' | b'[', ..]);
            let message = body::take_message(&mut event).filter(is_json);
            position.advance(event, message.is_some());
            match message.map(|bytes| self.take(bytes, id)).transpose()? {
                Some(Taken::Reply) => return Ok(()),
                Some(Taken::StrayError(error)) => _ = stray.get_or_insert((error, Instant::now())),
                Some(Taken::Other) | None => {}
            }
            tokio::task::consume_budget().await;
        }
    }

    fn take(&self, bytes: Vec<u8>, id: i64) -> Result<Taken, Error> {
        let incoming = Incoming::parse(bytes).map_err(|unreadable| unreadable.error)?;
        let taken = match incoming {
            Incoming::Result(to, _) | Incoming::Error(Some(to), _) if to == id => Taken::Reply,
            Incoming::Error(_, error) => return Ok(Taken::StrayError(error)),
            // It must not answer a request that came by another POST.
            Incoming::Result(..) => return Ok(Taken::Other),
            Incoming::Batch(messages) => {
                let mut taken = Taken::Other;
                for message in messages {
                    match (self.take(message, id)?, &taken) {
                        (Taken::Other, _) | (_, Taken::Reply) => {}
                        (next, _) => taken = next,
                    }
                }
                return Ok(taken);
            }
            _ => Taken::Other,
        };
        self.exchange.dispatch(incoming, Some(id));
        Ok(taken)
    }
}
