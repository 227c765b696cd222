//! The socket, and how long a connection may sit on it without doing anything.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use mcp_bindgen::{Error, background};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::task::AbortOnDropHandle;
use tower_service::Service;

use super::service::HttpService;
use super::{probes, respond};
use crate::gateway::front::core::Core;
use crate::misconfigured;

/// Accepting fails at once for as long as the process has no file to spare.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// How many idle timeouts a peer may take to read more of a response, or to acknowledge it.
const STALL_FACTOR: u32 = 6;

const KEEPALIVE_AFTER: Duration = Duration::from_secs(30);

/// A gateway that has its socket, from [`Gateway::bind`](crate::Gateway::bind).
#[derive(Debug)]
pub struct HttpListener {
    socket: std::net::TcpListener,
    address: SocketAddr,
    service: HttpService,
}

impl HttpListener {
    pub(in crate::gateway) async fn bind(
        address: SocketAddr,
        start: impl FnOnce() -> Result<Arc<Core>, Error>,
    ) -> Result<Self, Error> {
        let cannot_listen = |error| misconfigured(format!("cannot listen at {address}: {error}"));
        let socket = TcpListener::bind(address)
            .await
            .and_then(TcpListener::into_std);
        let socket = socket.map_err(cannot_listen)?;
        Ok(Self {
            address: socket.local_addr().map_err(cannot_listen)?,
            socket,
            service: HttpService { core: start()? },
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
    /// up to the [drain timeout](crate::Gateway::drain_timeout).
    ///
    /// Its sockets are served on the [thread of the connections](background), so that a call is not
    /// handed from one thread to another. Local tools run on the runtime that bound it.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let core = Arc::clone(&self.service.core);
        core.report_mistakes();
        let mut serving = self.spawn();
        tokio::select! {
            _ = &mut serving => return,
            () = shutdown => core.drain(),
        }
        _ = serving.await;
    }

    /// Neither generic nor async, so that the HTTP server is compiled here and not in each caller.
    fn spawn(self) -> AbortOnDropHandle<()> {
        let serving = serve_until_drained(self.socket, self.service);
        AbortOnDropHandle::new(background::spawn(serving))
    }
}

async fn serve_until_drained(socket: std::net::TcpListener, service: HttpService) {
    let socket = match TcpListener::from_std(socket) {
        Ok(socket) => socket,
        Err(error) => return tracing::error!("cannot accept connections: {error}"),
    };
    let (core, mut connections) = (&service.core, JoinSet::new());
    let accepting = async {
        loop {
            let stream = accept(&socket).await;
            while connections.try_join_next().is_some() {}
            connections.spawn(serve_connection(stream, service.clone()));
        }
    };
    tokio::select! {
        _ = accepting => {}
        () = core.draining() => {}
    }
    drop(socket);
    let finished = async { while connections.join_next().await.is_some() {} };
    let timeout = core.settings().options.drain_timeout;
    if tokio::time::timeout(timeout, finished).await.is_err() {
        tracing::warn!("cancelled the calls that were still running at shutdown");
        connections.shutdown().await;
    }
}

async fn accept(socket: &TcpListener) -> TcpStream {
    let mut has_warned = false;
    loop {
        match socket.accept().await {
            Ok((stream, _)) => return stream,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("cannot accept connections for now: {error}");
                }
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve_connection(stream: TcpStream, service: HttpService) {
    let core = &service.core;
    let idle_timeout = core.settings().options.idle_timeout;
    let stall_timeout = idle_timeout * STALL_FACTOR;
    _ = stream.set_nodelay(true);
    // These find a peer that vanished without closing.
    let socket = SockRef::from(&stream);
    _ = socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE_AFTER));
    #[cfg(target_os = "linux")]
    let _ = socket.set_tcp_user_timeout(Some(stall_timeout));
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(stall_timeout));

    let route = service_fn(|request: http::Request<Incoming>| {
        let path = request.uri().path();
        let is_served = matches!(path, "/mcp" | "/mcp/") || probes::PATHS.contains(&path);
        let response = is_served.then(|| service.clone().call(request));
        async move {
            match response {
                Some(response) => response.await,
                None => Ok(respond::empty(StatusCode::NOT_FOUND)),
            }
        }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(idle_timeout)
        .serve_connection(TokioIo::new(Box::pin(stream)), route);
    let mut connection = pin!(connection);
    let ended = tokio::select! {
        ended = &mut connection => ended,
        () = core.draining() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!("closed a connection: {error}");
    }
}
