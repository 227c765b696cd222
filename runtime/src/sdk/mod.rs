//! The bridge to programs that are written with rmcp, the official SDK.
//!
//! Serde's code for rmcp's messages is large, so what uses it is generic or `#[inline]`. Only a
//! program that calls it then has it compiled.

mod in_process;
mod manifest_file;
mod model;
mod peer;
mod transport;

use std::sync::Arc;

use futures_util::{FutureExt, TryFutureExt, future};
use rmcp::transport::IntoTransport;
use rmcp::{Peer, RoleClient, RoleServer, Service};

pub use manifest_file::{assert_manifest_is_current, write_manifest};

use crate::server::Target;
use crate::{Era, ErrorKind, Server};

impl Server {
    /// Your own rmcp server, such as any `ServerHandler`, run inside this program.
    ///
    /// `make` runs for each new session, so each end user has a handler of their own. Like a child
    /// process, a session has its own tokio runtime: a tool that blocks holds up no other server and
    /// no deadline, and a tool that panics fails only its call.
    pub fn in_process<S: Service<RoleServer>>(
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        let make = Arc::new(make);
        Self::custom_transport(move || in_process::start(Arc::clone(&make))).name("in-process")
    }

    /// The server of an rmcp session that the program already holds.
    ///
    /// The session stays the program's: it is never closed or restarted, and progress, logs and the
    /// server's other notifications go to its own `ClientHandler`.
    #[inline]
    pub fn from_peer(peer: Peer<RoleClient>) -> Self {
        let is_modern = (peer.peer_info()).is_some_and(|it| !it.protocol_version.has_initialize());
        let open = move |exchange| {
            let session = peer::PeerTransport::new(peer.clone());
            future::ready(session.map(|it| transport::channel(it, exchange))).boxed()
        };
        let era = if is_modern { Era::Modern } else { Era::Legacy };
        Self::at(Target::Custom(Arc::new(open)))
            .name("peer")
            .era(era)
    }

    /// A server behind any rmcp transport. `open` runs for each new session.
    ///
    /// The limit on a message's size is the transport's to keep.
    pub fn custom_transport<F, T, E, TransportError, Adapter>(
        open: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
        T: IntoTransport<RoleClient, TransportError, Adapter>,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
        TransportError: std::error::Error + Send + Sync + 'static,
    {
        Self::at(Target::Custom(Arc::new(move |exchange| {
            open()
                .map_err(|error| transport::failure(ErrorKind::Connect, error.into()))
                .map_ok(|opened| transport::channel(opened.into_transport(), exchange))
                .boxed()
        })))
    }
}
