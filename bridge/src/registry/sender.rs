//! The way to call a mounted server.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use mcp_bindgen::{Call, Connection, Error, Reply};
use tokio::sync::Semaphore;

use super::relay::{Listener, Recipient, Relay};
use crate::Context;

/// Sends calls to a mounted server, with its mount's options. It does not keep the server mounted.
#[derive(Clone)]
pub(crate) struct Sender {
    pub(super) connection: Connection,
    pub(crate) relay: Option<Arc<Relay>>,
    pub(super) timeout: Option<Duration>,
    pub(super) retries: Option<u32>,
    pub(super) is_per_user: bool,
    /// Each call waits for one of these.
    pub(super) turns: Option<Arc<Semaphore>>,
}

impl Sender {
    pub(crate) fn connection(&self, context: &Context) -> Connection {
        match context.user().filter(|_| self.is_per_user) {
            Some(user) => self.connection.for_user(user),
            None => self.connection.clone(),
        }
    }

    pub(crate) fn send(
        &self,
        call: Call<Reply>,
        caller: Option<&Listener>,
        recipient: Option<Arc<dyn Recipient>>,
    ) -> impl Future<Output = Result<Reply, Error>> + use<> {
        let call = self.timeout.into_iter().fold(call, Call::timeout);
        let call = self.retries.into_iter().fold(call, Call::retries);
        let in_flight = self.relay.as_ref().map(|it| it.enter(caller, recipient));
        let turns = self.turns.clone();
        async move {
            let _in_flight = in_flight;
            let _turn = OptionFuture::from(turns.as_deref().map(Semaphore::acquire)).await;
            call.await
        }
    }
}
