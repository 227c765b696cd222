//! Takes one of the caller's sessions for a request, and sees the request through on it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;

use super::attempts::{Attempts, with_retries};
use super::state::{CallOptions, CallState};
use super::{rounds, tasks};
use crate::pool::PoolHandle;
use crate::protocol::LISTEN;
use crate::session::{OpenSession, Session};
use crate::{Error, Reply, Request};

/// Gives the request's complete result.
pub(super) async fn send(state: &CallState, request: &Request) -> Result<Reply, Error> {
    request.check_headers(&state.context.secrets)?;
    let needs_listed_schema = validate_by_manifest(state, request)?;
    let checkout = &state.check_out(request.method() == LISTEN).await?;
    let progress = state.options.progress.as_ref();
    let route = progress.map(|queue| checkout.identity().route_progress(queue));
    let attempts = &Attempts {
        state,
        checkout,
        request,
        progress_token: route.as_ref().map(|route| route.token),
        needs_listed_schema,
    };
    // The rare cases are boxed, so that the common call does not carry their state.
    if let Some(list) = state.options.list {
        return Box::pin(attempts.read_list(list)).await;
    }
    let (reply, is_legacy_task) = attempts.send(None).await?;
    let rest = match reply.result_type() {
        _ if is_legacy_task => Box::pin(tasks::finish_legacy(attempts, reply)).await,
        Some(_) if !state.options.passes_through => Box::pin(rounds::go_on(attempts, reply)).await,
        _ => Ok(reply),
    };
    rest.map_err(|error| error.with_may_have_run(true))
}

/// Opens the caller's session if need be, for what its server said in the handshake.
pub(crate) fn open_session(handle: &PoolHandle) -> BoxFuture<'_, Result<Arc<Session>, Error>> {
    Box::pin(wait_for_session(handle))
}

async fn wait_for_session(handle: &PoolHandle) -> Result<Arc<Session>, Error> {
    let options = CallOptions {
        allows_for_connecting: true,
        ..CallOptions::default()
    };
    let named = |error: Error| error.with_server(handle.server_name());
    let state = CallState::new(handle.clone(), options, Instant::now()).map_err(named)?;
    let session = |open: Arc<OpenSession>| std::future::ready(Ok(Arc::clone(&open.session)));
    let opening =
        async { with_retries(&state, &state.check_out(false).await?, true, session).await };
    let opened = state.within_deadline(pin!(opening)).await;
    opened.map_err(|error| named(error.masked(&state.context.secrets)))
}

/// Checks the arguments, if that was asked for. Returns whether only the server has the schema.
fn validate_by_manifest(state: &CallState, request: &Request) -> Result<bool, Error> {
    let is_wanted = state.server.spec.validate_arguments() && request.is_tool_call();
    #[cfg(feature = "validate")]
    if is_wanted && let Some(validator) = state.handle.pool.validator(request.name()) {
        return validator.check_object(request.arguments()).map(|()| false);
    }
    Ok(is_wanted)
}
