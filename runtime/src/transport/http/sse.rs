//! The HTTP+SSE transport of 2024-11-05: one event stream carries everything from the server, and
//! its first event says where to post.

use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use http::header::ACCEPT;
use http::{HeaderMap, HeaderValue, Method};

use super::requester::Requester;
use super::streamable;
use crate::channel::{Channel, Exchange};
use crate::error::Recovery;
use crate::server::Text;
use crate::transport::TransportContext;
use crate::transport::http_client::body::{self, EVENT_STREAM, broken};
use crate::transport::http_client::redirect::same_origin;
use crate::transport::http_client::request;
use crate::{Error, ErrorKind, background};

pub(crate) async fn open(
    url: &Text,
    context: &Arc<TransportContext>,
    exchange: Arc<Exchange>,
) -> Result<Channel, Error> {
    let requester = Requester::new(url, context)?;
    let headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static(EVENT_STREAM))]);
    let get = request(Method::GET, &requester.uri, headers, Vec::new());
    let response = requester.send(get, false, None).await?;
    if !body::is_event_stream(&response) {
        return Err(fault("the server did not answer with an event stream"));
    }
    let mut events = body::events(response, requester.limit);
    let endpoint = loop {
        let event = events.next().await;
        let event = event.ok_or_else(|| fault("the event stream ended with no `endpoint`"))??;
        if event.event.as_deref() == Some("endpoint") {
            break String::from_utf8_lossy(&event.data.unwrap_or_default()).into_owned();
        }
    };
    let endpoint = same_origin(&requester.uri, endpoint.trim())
        .ok_or_else(|| fault("the server asks for messages to be posted to another origin"))?;
    background::spawn(listen(events, Arc::clone(&exchange)));
    Ok(streamable::channel(requester, Some(endpoint), exchange))
}

fn fault(message: &str) -> Error {
    Error::new(ErrorKind::Connect, message)
}

async fn listen(
    mut events: impl Stream<Item = Result<body::Event, Error>> + Unpin,
    exchange: Arc<Exchange>,
) {
    let reading = async {
        loop {
            match events.next().await {
                Some(Ok(mut event)) => {
                    if let Some(message) = body::take_message(&mut event) {
                        exchange.receive(message);
                    }
                    tokio::task::consume_budget().await;
                }
                Some(Err(error)) => return error,
                None => return broken("the event stream ended"),
            }
        }
    };
    tokio::select! {
        error = reading => {
            let cause = error.clone().with_recovery(Recovery::Reconnect);
            match error.recovery() {
                // Repeating the call whose reply was too large would only end the next session too.
                Recovery::None => exchange.end_with_fault(cause, error),
                _ => exchange.end(cause),
            }
        }
        () = exchange.ended() => {}
    }
}
