//! The channel to a mock. It answers as it is sent to, so a stub runs in the caller's task.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{self, BoxFuture};

use super::outcome::Outcome;
use super::server::MockServer;
use crate::background::lock;
use crate::channel::{Channel, Exchange, Sender, Sending};
use crate::protocol::{self, Message};
use crate::request::OutgoingRequest;
use crate::server::Target;
use crate::{Era, Error, Server, background};

/// The description of a server whose requests go to `mock`.
pub(super) fn describe(mock: &Arc<MockServer>) -> Server {
    let results = lock(&mock.values).declared.text_results();
    let (name, mock) = (mock.name, Arc::clone(mock));
    let open = move |exchange: Arc<Exchange>| {
        let sender = Arc::new(MockSender {
            mock: Arc::clone(&mock),
            exchange: Arc::clone(&exchange),
        });
        let shut_down = background::spawn_shared(async {});
        future::ok(Channel::new(sender, exchange, shut_down)).boxed()
    };
    let mut server = Server::at(Target::Custom(Arc::new(open)));
    // Untyped calls read a text as they would from the real server.
    (server.spec.fails, server.spec.results) = (results.fails, Some(results.tools));
    #[cfg(feature = "record")]
    let server = server.unrecorded();
    server.name(name).era(Era::Legacy)
}

struct MockSender {
    mock: Arc<MockServer>,
    exchange: Arc<Exchange>,
}

impl Sender for MockSender {
    fn send_request(&self, id: i64, request: &OutgoingRequest<'_>, _is_alone: bool) -> Sending {
        let outcome = match Message::parse(&request.to_json(id)) {
            Ok(Message::Request { params, .. }) => self.mock.answer(request.method(), &params),
            Ok(_) => unreachable!("a request has an id and a method"),
            Err((_, error)) => Outcome::Refusal(error),
        };
        deliver(&self.exchange, id, outcome)
    }

    fn send_message(&self, _json: String) -> BoxFuture<'static, Result<(), Error>> {
        future::ok(()).boxed()
    }
}

fn deliver(exchange: &Arc<Exchange>, id: i64, outcome: Outcome) -> Sending {
    let respond = |outcome| exchange.receive(protocol::response(&id.into(), outcome).into_bytes());
    match &outcome {
        Outcome::Result(result) => respond(Ok(result)),
        Outcome::Refusal(error) => respond(Err(error)),
        Outcome::Error(error) => exchange.fail(id, error.clone()),
        Outcome::NoAnswer => {}
        Outcome::Late(delay, outcome) => {
            let (exchange, outcome) = (Arc::clone(exchange), Outcome::clone(outcome));
            let delay = background::sleep(*delay);
            let task = background::spawn(async move {
                delay.await;
                deliver(&exchange, id, outcome);
            });
            return Sending::Task {
                task: task.abort_handle(),
                abort_cancels: true,
            };
        }
    }
    Sending::Gone
}
