use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::serve::ListenerExt;
use mcp_bindgen::Error;
use tokio::net::TcpListener;

use super::HttpService;
use crate::{Gateway, misconfigured};

/// A gateway that has its socket, from [`Gateway::bind`].
#[derive(Debug)]
pub struct HttpListener {
    socket: TcpListener,
    address: SocketAddr,
    service: HttpService,
}

impl HttpListener {
    pub(in crate::gateway) async fn bind(
        options: Gateway,
        address: SocketAddr,
    ) -> Result<Self, Error> {
        if options.token.is_none() && !address.ip().to_canonical().is_loopback() {
            return Err(misconfigured(format!(
                "{address} is not on loopback, so the gateway needs a token"
            )));
        }
        let cannot_listen = |error| misconfigured(format!("cannot listen at {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(cannot_listen)?;
        Ok(Self {
            address: socket.local_addr().map_err(cannot_listen)?,
            socket,
            service: HttpService::new(options)?,
        })
    }

    /// The address that it listens at, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where clients connect.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Serves until `shutdown` ends. Then it stops accepting, and waits for the calls under way,
    /// up to the [drain timeout](Gateway::drain_timeout).
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let core = Arc::clone(&self.service.0.core);
        let app = Router::new()
            .route_service("/mcp", self.service.clone())
            .route_service("/mcp/", self.service);
        let socket = self.socket.tap_io(|stream| _ = stream.set_nodelay(true));
        let drained = Arc::clone(&core);
        let serving = axum::serve(socket, app.into_make_service())
            .with_graceful_shutdown(async move { drained.draining().await });
        let giving_up = async {
            shutdown.await;
            core.drain();
            tokio::time::sleep(core.options.drain_timeout).await;
            tracing::warn!("stopped waiting for the calls that were still running at shutdown");
        };
        tokio::select! {
            _ = serving.into_future() => {}
            () = giving_up => {}
        }
    }
}
