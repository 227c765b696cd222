//! Runs a user's rmcp server on a thread of its own, joined to the client by two queues.

use std::any::Any;
use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures_util::FutureExt;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, ProtocolVersion, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::service::{NotificationContext, RequestContext, ServiceRole};
use rmcp::{ErrorData, RoleServer, Service};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::LocalSet;

use crate::server::BoxError;

type ClientEnd = (
    UnboundedSender<ClientJsonRpcMessage>,
    UnboundedReceiver<ServerJsonRpcMessage>,
);

/// Starts a session, which ends when the client's end is dropped.
pub(super) async fn start<S: Service<RoleServer>>(
    make: Arc<impl Fn() -> S + Send + Sync + 'static>,
) -> Result<ClientEnd, BoxError> {
    let (to_server, from_client) = mpsc::unbounded();
    let (to_client, from_server) = mpsc::unbounded();
    let (report, started) = oneshot::channel();
    let run = move || {
        let runtime = match Runtime::new() {
            Ok(runtime) => runtime,
            Err(error) => return drop(report.send(Err(error.to_string()))),
        };
        // With its feature `local`, rmcp spawns on the current `LocalSet`.
        LocalSet::new().block_on(&runtime, async {
            let service = match catch_unwind(AssertUnwindSafe(&*make)) {
                Ok(service) => CatchPanics(service),
                Err(panic) => return drop(report.send(Err(panicked(&*panic)))),
            };
            _ = report.send(Ok(()));
            match rmcp::serve_server(service, (to_client, from_client)).await {
                Ok(running) => _ = running.waiting().await,
                Err(error) => tracing::debug!("an in-process session did not start: {error}"),
            }
        });
        // A tool that never yields must not keep the other threads alive.
        runtime.shutdown_background();
    };
    thread::Builder::new()
        .name("mcp-in-process".into())
        .spawn(run)?;
    started.await??;
    Ok((to_server, from_server))
}

/// rmcp leaves a request unanswered when its handler panics.
struct CatchPanics<S>(S);

impl<S: Service<RoleServer>> Service<RoleServer> for CatchPanics<S> {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        let handling = async { self.0.handle_request(request, context).await };
        let outcome = AssertUnwindSafe(handling).catch_unwind().await;
        outcome.unwrap_or_else(|panic| Err(ErrorData::internal_error(panicked(&*panic), None)))
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> <RoleServer as ServiceRole>::Info {
        self.0.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.0.supported_protocol_versions()
    }
}

fn panicked(panic: &(dyn Any + Send)) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    match formatted.or(panic.downcast_ref::<&str>().copied()) {
        Some(message) => format!("the server panicked: {message}"),
        None => "the server panicked".to_owned(),
    }
}
