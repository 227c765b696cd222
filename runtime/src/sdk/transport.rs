//! A channel over any rmcp transport.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use rmcp::RoleClient;
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::Transport;
use tokio::sync::{mpsc, oneshot};

use crate::channel::{Channel, Exchange, Sender, Sending};
use crate::error::{Recovery, chain};
use crate::request::OutgoingRequest;
use crate::server::BoxError;
use crate::{Error, ErrorKind, background};

/// How long last messages, such as cancellations, and then the transport's own close may take.
const CLOSE_GRACE: Duration = Duration::from_secs(2);

enum Outgoing {
    Request(i64, ClientJsonRpcMessage),
    Other(ClientJsonRpcMessage, oneshot::Sender<Result<(), Error>>),
}

struct Queue {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    exchange: Arc<Exchange>,
}

impl Sender for Queue {
    #[inline]
    fn send_request(&self, id: i64, request: &OutgoingRequest<'_>, _is_alone: bool) -> Sending {
        match decode(&request.to_json(id)) {
            // If the transport has stopped, the exchange has ended and failed this request.
            Ok(message) => drop(self.outgoing.send(Outgoing::Request(id, message))),
            Err(error) => self.exchange.fail(id, error),
        }
        Sending::Gone
    }

    #[inline]
    fn send_message(&self, json: String) -> BoxFuture<'static, Result<(), Error>> {
        let (report, sent) = oneshot::channel();
        match decode(json.as_bytes()) {
            Ok(message) => drop(self.outgoing.send(Outgoing::Other(message, report))),
            Err(error) => drop(report.send(Err(error))),
        }
        sent.unwrap_or_else(|_| Err(closed())).boxed()
    }
}

#[inline]
fn decode(json: &[u8]) -> Result<ClientJsonRpcMessage, Error> {
    serde_json::from_slice(json).map_err(|error| {
        let message = format!("the request cannot be encoded: {error}");
        Error::new(ErrorKind::Config, message).with_source(error)
    })
}

fn closed() -> Error {
    Error::new(ErrorKind::Transport, "the transport closed").with_recovery(Recovery::Reconnect)
}

pub(super) fn failure(kind: ErrorKind, cause: BoxError) -> Error {
    Error::new(kind, chain(&*cause))
        .with_source(cause)
        .with_may_have_run(kind == ErrorKind::Transport)
        .with_recovery(Recovery::BACK_OFF)
}

pub(super) fn channel<T: Transport<RoleClient> + 'static>(
    transport: T,
    exchange: Arc<Exchange>,
) -> Channel {
    let (outgoing, queued) = mpsc::unbounded_channel();
    let queue = Queue {
        outgoing,
        exchange: Arc::clone(&exchange),
    };
    let shut_down = background::spawn_shared(run(transport, queued, Arc::clone(&exchange)));
    Channel::new(Arc::new(queue), exchange, shut_down)
}

async fn run<T: Transport<RoleClient>>(
    mut transport: T,
    mut queued: mpsc::UnboundedReceiver<Outgoing>,
    exchange: Arc<Exchange>,
) {
    let explain = |error: T::Error| failure(ErrorKind::Transport, error.into());
    let mut requests = FuturesUnordered::new();
    let mut others = FuturesUnordered::new();
    let mut ended = std::pin::pin!(exchange.ended());
    loop {
        tokio::select! {
            biased;
            Some(outgoing) = queued.recv() => match outgoing {
                Outgoing::Request(id, request) => {
                    requests.push(transport.send(request).map(move |sent| (id, sent)));
                }
                Outgoing::Other(message, report) => {
                    let report = move |sent: Result<(), _>| drop(report.send(sent.map_err(explain)));
                    others.push(transport.send(message).map(report));
                }
            },
            Some((id, sent)) = requests.next() => {
                if let Err(error) = sent {
                    exchange.fail(id, explain(error));
                }
            }
            Some(()) = others.next() => {}
            () = &mut ended => break,
            received = transport.receive() => match received {
                Some(message) => {
                    exchange.receive(serde_json::to_vec(&message).expect("rmcp's messages serialise"));
                }
                None => break,
            },
        }
    }
    drop(requests);
    // A failed send says more than that the transport closed, so it is reported first.
    background::within(CLOSE_GRACE, others.collect::<()>()).await;
    exchange.end(closed());
    background::within(CLOSE_GRACE, transport.close()).await;
}
