//! A connection as a tower service, and tower's layers around a server's calls.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::sync::Mutex;
use tower::{BoxError, Layer, Service};

use crate::connection::{self, any_request};
use crate::error::chain;
use crate::service::CallPlan;
use crate::{Call, Connection, Error, ErrorKind, Reply, Request, Server, background, protocol};

impl Request {
    /// A call of a tool, for a [`Connection`] that is used as a `tower::Service`.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) unless `arguments` serialise to an object, or to null for none.
    pub fn call_tool(tool: impl Into<String>, arguments: impl Serialize) -> Result<Self, Error> {
        let arguments = object("arguments", &arguments)?;
        let name = Some(tool.into().into());
        Ok(Self::new(crate::request::CALL_TOOL.into(), name, arguments))
    }

    /// A request of any method, as [`Connection::request`] makes one.
    ///
    /// # Errors
    ///
    /// As for [`call_tool`](Self::call_tool).
    pub fn with_method(method: impl Into<String>, params: impl Serialize) -> Result<Self, Error> {
        Ok(any_request(method.into(), object("parameters", &params)?))
    }
}

fn object(what: &str, value: &impl Serialize) -> Result<crate::Map<String, crate::Value>, Error> {
    let fields = connection::object(what, protocol::encode(value));
    fields.map_err(|message| Error::new(ErrorKind::Config, message))
}

/// It is always ready: a call that must wait its turn does so in its future, within its deadline.
impl Service<Request> for Connection {
    type Response = Reply;
    type Error = Error;
    type Future = Call<Reply>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Call<Reply> {
        Call::untyped(CallPlan::new(self.handle.clone(), request))
    }
}

/// The service inside a [layer](Server::layer): the later layers and interceptors, then the server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NextService;

impl Service<Request> for NextService {
    type Response = Reply;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Reply, Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        let sending = async move {
            let message = "a layer must pass on the request that it was given, or a clone of it";
            let next = request.next.take();
            let next = next.ok_or_else(|| Error::new(ErrorKind::Config, message))?;
            next.run(request).await
        };
        sending.boxed()
    }
}

impl Server {
    /// Puts a tower layer around every request, typed or not, as an [interceptor](Self::intercept).
    ///
    /// The layer is applied once, so all clones of this server and all their end users share its
    /// limits. An error of the layer's own is a [`Transport`](ErrorKind::Transport) error, whose
    /// [`source`](std::error::Error::source) it is.
    ///
    /// # Panics
    ///
    /// If the system refuses the thread for connections, on which a layer's timers and tasks live.
    pub fn layer<L, S>(self, layer: L) -> Self
    where
        L: Layer<NextService, Service = S>,
        S: Service<Request, Response = Reply> + Send + 'static,
        S::Error: Into<BoxError>,
        S::Future: Send,
    {
        let service = in_background(|| Arc::new(Mutex::new(layer.layer(NextService))));
        self.intercept(move |mut request, next| {
            request.next = Some(next);
            let service = Arc::clone(&service);
            async move {
                // Readiness belongs to one request, so callers wait for it in turn.
                let mut service = service.lock_owned().await;
                let ready = poll_fn(|cx| in_background(|| service.poll_ready(cx)));
                ready.await.map_err(from_layer)?;
                let replying = in_background(|| service.call(request));
                drop(service);
                replying.await.map_err(from_layer)
            }
        })
    }
}

/// Layers make tokio's timers and tasks, and the caller may have no runtime for them.
fn in_background<T>(work: impl FnOnce() -> T) -> T {
    let _context = background::handle().enter();
    work()
}

fn from_layer(error: impl Into<BoxError>) -> Error {
    match error.into().downcast::<Error>() {
        Ok(error) => *error,
        Err(error) => {
            let message = format!("a layer failed the call: {}", chain(&*error));
            Error::new(ErrorKind::Transport, message).with_source(error)
        }
    }
}
