//! The GET streams of a legacy session: the server's own, and the rest of a broken response.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use http::{HeaderName, HeaderValue, Method};
use tokio::sync::oneshot;

use super::endpoint::Streamable;
use crate::error::Recovery;
use crate::transport::http_client::body::{self, Event, Response};
use crate::{Backoff, Error, ErrorKind, background};

const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

/// The pauses before a stream is opened again. A server can ask for another, but no shorter one.
const RECONNECT: Backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));

/// How far a stream has got, over all the times that it was opened.
#[derive(Default)]
pub(super) struct Position {
    last_id: Option<String>,
    /// The pause that the server has asked for.
    retry: Option<Duration>,
    /// How often it has been opened since it last brought a message.
    openings: u32,
}

impl Position {
    pub(super) fn advance(&mut self, event: Event, had_message: bool) {
        self.last_id = event.id.or(self.last_id.take());
        self.retry = event.retry.map(Duration::from_millis).or(self.retry);
        if had_message {
            self.openings = 0;
        }
    }

    pub(super) fn is_known(&self) -> bool {
        self.last_id.as_ref().is_some_and(|id| !id.is_empty())
    }

    pub(super) fn next_pause(&mut self) -> Duration {
        let asked = self.retry.map(|retry| retry.max(RECONNECT.pause(0)));
        let pause = asked.unwrap_or(RECONNECT.pause(self.openings));
        self.openings = self.openings.saturating_add(1);
        pause
    }
}

impl Streamable {
    pub(super) async fn get_stream(&self, position: &Position) -> Result<Response, Error> {
        let mut headers = self.session_headers();
        let last_id = position.last_id.as_deref().filter(|_| position.is_known());
        let last_id = last_id.and_then(|id| HeaderValue::from_str(id).ok());
        headers.extend(last_id.map(|id| (LAST_EVENT_ID, id)));
        let response = self.send(Method::GET, headers, Vec::new(), None).await?;
        if !body::is_event_stream(&response) {
            let message = "the server did not answer with an event stream";
            return Err(Error::new(ErrorKind::Protocol, message));
        }
        Ok(response)
    }

    /// Keeps the server's own stream open. `opening` is dropped when it has first answered.
    pub(super) async fn follow_server_stream(self: Arc<Self>, opening: oneshot::Sender<()>) {
        let mut opening = Some(opening);
        let mut position = Position::default();
        let (mut was_open, mut failures) = (false, 0);
        loop {
            let response = self.get_stream(&position).await;
            opening.take();
            let pause = match response {
                Ok(response) => {
                    (was_open, failures) = (true, 0);
                    self.read_server_stream(response, &mut position).await;
                    position.next_pause()
                }
                // A server that has no such stream may say 404 too, so only a later one counts.
                Err(error) if was_open && error.kind() == ErrorKind::SessionLost => {
                    return self.exchange.expire(error);
                }
                Err(error) => {
                    let Recovery::Wait(asked) = error.recovery() else {
                        return;
                    };
                    failures += 1;
                    RECONNECT.jittered(failures).saturating_add(asked)
                }
            };
            background::sleep(pause).await;
        }
    }

    async fn read_server_stream(&self, response: Response, position: &mut Position) {
        let mut events = body::events(response, self.requester.limit);
        while let Some(Ok(mut event)) = events.next().await {
            let message = body::take_message(&mut event);
            position.advance(event, message.is_some());
            if let Some(message) = message {
                self.exchange.receive(message);
            }
            tokio::task::consume_budget().await;
        }
    }
}
