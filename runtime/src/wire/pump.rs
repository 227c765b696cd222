//! Makes a [`Channel`] of an rmcp transport.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, oneshot};

use super::{Channel, Exchange, Request, Wire};
use crate::error::{Recovery, chain};
use crate::{Error, ErrorKind, background};

/// How long last messages, such as cancellations, and then the transport's own close may take.
const CLOSE_GRACE: Duration = Duration::from_secs(2);

/// What differs between the rmcp transports that we drive.
pub(crate) struct Adapter<E> {
    pub(crate) encode: fn(&Request<'_>) -> serde_json::Result<ClientJsonRpcMessage>,
    pub(crate) deliver: fn(&Exchange, ServerJsonRpcMessage),
    pub(crate) explain: fn(E) -> Error,
}

enum Outgoing {
    Ours(i64, ClientJsonRpcMessage),
    Rmcps(ClientJsonRpcMessage, oneshot::Sender<Result<(), Error>>),
}

struct PumpWire {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    encode: fn(&Request<'_>) -> serde_json::Result<ClientJsonRpcMessage>,
    exchange: Arc<Exchange>,
}

impl Wire for PumpWire {
    fn send_request(&self, request: &Request<'_>, _is_alone: bool) {
        match (self.encode)(request) {
            // If the pump has stopped, the exchange has ended and failed this request.
            Ok(message) => drop(self.outgoing.send(Outgoing::Ours(request.id, message))),
            Err(error) => {
                let message = format!("the request cannot be encoded: {error}");
                let error = Error::new(ErrorKind::Config, message);
                self.exchange.fail(request.id, error);
            }
        }
    }

    fn send_message(&self, message: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Error>> {
        let (sender, sent) = oneshot::channel();
        let _ = self.outgoing.send(Outgoing::Rmcps(message, sender));
        sent.map(|sent| sent.unwrap_or_else(|_| Err(closed())))
            .boxed()
    }
}

fn closed() -> Error {
    Error::new(ErrorKind::Transport, "the transport closed").with_recovery(Recovery::Reconnect)
}

/// A channel over a user's transport, which carries whole rmcp messages.
pub(crate) fn custom<T>(transport: T, exchange: Arc<Exchange>) -> Channel
where
    T: Transport<RoleClient> + 'static,
{
    let adapter = Adapter::<T::Error> {
        encode: |request| serde_json::from_slice(&request.to_json()),
        deliver: Exchange::receive_decoded,
        explain: |error| {
            let error = Error::new(ErrorKind::Transport, chain(&error));
            error
                .with_may_have_run(true)
                .with_recovery(Recovery::BACK_OFF)
        },
    };
    pump(transport, adapter, exchange)
}

impl Exchange {
    pub(crate) fn receive_decoded(&self, message: ServerJsonRpcMessage) {
        self.receive(serde_json::to_vec(&message).expect("rmcp's messages serialise"));
    }
}

pub(crate) fn pump<T>(transport: T, adapter: Adapter<T::Error>, exchange: Arc<Exchange>) -> Channel
where
    T: Transport<RoleClient> + 'static,
{
    let (outgoing, queue) = mpsc::unbounded_channel();
    let wire = PumpWire {
        outgoing,
        encode: adapter.encode,
        exchange: Arc::clone(&exchange),
    };
    Channel {
        wire: Arc::new(wire),
        shut_down: background::spawn_shared(run(transport, adapter, queue, Arc::clone(&exchange))),
        exchange,
        last_words: None,
    }
}

async fn run<T: Transport<RoleClient>>(
    mut transport: T,
    adapter: Adapter<T::Error>,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
    exchange: Arc<Exchange>,
) {
    let (exchange, explain) = (&*exchange, adapter.explain);
    let mut requests = FuturesUnordered::new();
    let mut messages = FuturesUnordered::new();
    let mut ended = std::pin::pin!(exchange.ended());
    loop {
        tokio::select! {
            biased;
            Some(outgoing) = queue.recv() => match outgoing {
                Outgoing::Ours(id, request) => {
                    requests.push(transport.send(request).map(move |sent| (id, sent)));
                }
                Outgoing::Rmcps(message, sender) => {
                    let report = move |sent: Result<(), _>| drop(sender.send(sent.map_err(explain)));
                    messages.push(transport.send(message).map(report));
                }
            },
            Some((id, sent)) = requests.next() => {
                if let Err(error) = sent {
                    exchange.fail(id, explain(error));
                }
            }
            Some(()) = messages.next() => {}
            received = transport.receive() => match received {
                Some(message) => (adapter.deliver)(exchange, message),
                None => break,
            },
            () = &mut ended => break,
        }
    }
    drop(requests);
    // A failed send says more than that the transport closed, so it is reported first.
    background::within(CLOSE_GRACE, messages.collect::<()>()).await;
    exchange.end(closed());
    background::within(CLOSE_GRACE, transport.close()).await;
}
