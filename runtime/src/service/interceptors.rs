//! Runs a request through the user's interceptors, and then sends it.

use std::sync::Arc;

use futures_util::FutureExt;

use super::answered::Answered;
use super::send::send;
use super::state::{CallState, Wait};
use crate::request::{CallInfo, Hints, Outcome};
use crate::{Error, Next, Reply, Request};

pub(super) async fn run(state: &Arc<CallState>, mut request: Request) -> Result<Reply, Error> {
    if state.server.options.recorder.is_some() {
        state.server.note_secrets(&state.context.secrets);
    }
    let sessions = state.handle.sessions();
    if let Some(sessions) = &sessions {
        (state.context.secrets).inherit(&sessions.identity.context.secrets);
    }
    if request.is_tool_call() && !state.options.has_own_hints {
        let expected = state.server.options.expected_tool(request.name());
        let listed = || sessions?.identity.listed_hints(request.name());
        request.hints = expected.map(Hints::of).or_else(listed).unwrap_or_default();
    }
    request.caller = Some(Arc::new(CallInfo {
        server: state.server.name.clone(),
        user: state.handle.user.clone(),
        deadline: state.deadline,
        secrets: Arc::clone(&state.context.secrets),
    }));
    let outcome = run_from(0, Arc::clone(state), request).await;
    // An interceptor's own error cannot know what became of the requests that it passed on.
    outcome.map_err(
        |error| match state.may_have_run() && error.server().is_empty() {
            true => error.with_may_have_run(true),
            false => error,
        },
    )
}

fn run_from(index: usize, state: Arc<CallState>, request: Request) -> Outcome {
    let Some(interceptor) = state.server.options.interceptors().nth(index).cloned() else {
        return send_for_interceptor(state, request).boxed();
    };
    state.wait_for(Wait::Interceptor);
    let next = move |request| run_from(index + 1, Arc::clone(&state), request);
    interceptor(request, Next(Arc::new(next)))
}

/// Gives the outcome as the caller would get it.
async fn send_for_interceptor(state: Arc<CallState>, request: Request) -> Result<Reply, Error> {
    let tool = request.tool();
    let outcome = send(&state, &request).await.and_then(|reply| {
        // The interceptor may send it again, and that may fail unsent.
        state.note_run();
        Answered::check(reply, &state, tool.as_deref())?.raw()
    });
    state.wait_for(Wait::Interceptor);
    let outcome = outcome.map_err(|error| error.masked(&state.context.secrets));
    outcome.map_err(|error| error.of_call(&state.server.name, tool.as_deref()))
}
