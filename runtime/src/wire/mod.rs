//! The seam between calls and transports.
//!
//! rmcp opens each session and answers the server's own requests. Our requests share its
//! transport under ids of their own, and their replies are taken off the wire as text before rmcp
//! would decode them, so that a result is parsed once, straight into its type.

mod exchange;
mod incoming;
mod pump;
mod request;
mod response;
mod salvage;

use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, DiscoverResult, InitializeResult, JsonRpcMessage, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use tokio::sync::mpsc;

pub(crate) use exchange::{Exchange, ProgressRoutes, is_our_id};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use incoming::too_large;
pub(crate) use incoming::{Incoming, Unreadable, rpc_error};
pub(crate) use pump::custom;
#[cfg(feature = "http")]
pub(crate) use pump::{Adapter, pump};
pub(crate) use request::{Meta, Params, Request};
pub(crate) use response::Response;
#[cfg(feature = "stdio")]
pub(crate) use salvage::ReplyScanner;

use crate::background::Done;
use crate::secrets::Secrets;
use crate::{Error, ErrorKind};

/// The sending half of a transport. What it receives, it hands to the [`Exchange`].
pub(crate) trait Wire: Send + Sync {
    /// Sends a request of ours. A failure goes to [`Exchange::fail`].
    ///
    /// `is_alone` says that no other is in flight, so there is nothing to batch it with.
    fn send_request(&self, request: &Request<'_>, is_alone: bool);

    /// Takes back a request that has not left yet. Returns whether it was in time.
    fn withdraw(&self, _id: i64) -> bool {
        false
    }

    /// Sends a message of rmcp's. It goes whether or not the future is awaited.
    fn send_message(&self, message: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Error>>;
}

/// An open transport. It shuts down when its exchange ends, which dropping it brings about.
pub(crate) struct Channel {
    pub(crate) wire: Arc<dyn Wire>,
    pub(crate) exchange: Arc<Exchange>,
    /// Resolves once the transport has released everything.
    pub(crate) shut_down: Done,
    pub(crate) last_words: Option<LastWords>,
}

/// What a child last wrote to stderr, as the end of an error message.
pub(crate) type LastWords = Arc<dyn std::fmt::Display + Send + Sync>;

impl Channel {
    pub(crate) fn close(&self) -> Done {
        let closed = Error::new(ErrorKind::Transport, "the connection was closed");
        self.exchange.end(closed);
        self.shut_down.clone()
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        drop(self.close());
    }
}

/// A channel as rmcp sees it: everything but our own requests and their replies.
pub(crate) struct RmcpSide {
    pub(crate) wire: Arc<dyn Wire>,
    pub(crate) inbox: mpsc::Receiver<ServerJsonRpcMessage>,
    pub(crate) secrets: Arc<Secrets>,
}

impl Transport<RoleClient> for RmcpSide {
    type Error = Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Error>> + Send + 'static {
        self.wire.send_message(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let mut message = self.inbox.recv().await?;
        // rmcp logs the answer to its handshake.
        if let JsonRpcMessage::Response(response) = &mut message
            && let ServerResult::InitializeResult(InitializeResult { instructions, .. })
            | ServerResult::DiscoverResult(DiscoverResult { instructions, .. }) =
                &mut response.result
            && let Some(instructions) = instructions
        {
            self.secrets.mask_prose(instructions);
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), Error> {
        Ok(())
    }
}
