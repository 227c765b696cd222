//! Puts a request to the server, and tries again where a tool cannot run twice by mistake.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::state::{CallState, Wait};
use crate::channel::Purpose;
use crate::error::Recovery;
use crate::pool::Checkout;
use crate::protocol::{self, List, code};
use crate::request::OutgoingRequest;
use crate::session::{Needs, OpenSession, Session};
use crate::{Backoff, Error, ErrorKind, Reply, Request, background};

const RETRY: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(5));

/// A call whose turn has come.
pub(super) struct Attempts<'a> {
    pub(super) state: &'a CallState,
    pub(super) checkout: &'a Checkout,
    pub(super) request: &'a Request,
    pub(super) progress_token: Option<i64>,
    /// The arguments are yet to be checked, against the schema that the server lists.
    pub(super) needs_listed_schema: bool,
}

impl Attempts<'_> {
    /// Sends the request with its retries. `added` has the answers to a round.
    ///
    /// Gives the reply, and whether it was asked for as a task of revision 2025-11-25.
    pub(super) fn send(
        &self,
        added: Option<&Map<String, Value>>,
    ) -> impl Future<Output = Result<(Reply, bool), Error>> {
        let attempt = move |session: Arc<OpenSession>| async move {
            match self.send_on(&session, added, false).await {
                // The headers that the tool wants have changed since we last listed it.
                Err(error) if is_header_mismatch(&error) && self.request.is_tool_call() => {
                    session.distrust_listing();
                    Box::pin(self.send_on(&session, added, true)).await
                }
                outcome => outcome,
            }
        };
        with_retries(self.state, self.checkout, self.is_safe_to_repeat(), attempt)
    }

    fn is_safe_to_repeat(&self) -> bool {
        let (options, request) = (&self.state.options, self.request);
        let is_read_only = options.has_own_hints && request.read_only_hint() == Some(true);
        (options.is_safe_to_repeat).unwrap_or_else(|| match request.is_tool_call() {
            true => is_read_only && self.state.server.spec.retry_read_only(),
            false => protocol::only_reads(request.method()),
        })
    }

    async fn send_on(
        &self,
        session: &Arc<Session>,
        added: Option<&Map<String, Value>>,
        needs_new_listing: bool,
    ) -> Result<(Reply, bool), Error> {
        let request = self.request;
        let needs = Needs {
            header_arguments: !self.state.options.lacks_header_arguments,
            is_required: self.needs_listed_schema || needs_new_listing,
        };
        let tool = match request.is_tool_call() {
            true => session.prepare(request.name(), needs).await?,
            false => None,
        };
        #[cfg(feature = "validate")]
        if let Some(validator) = tool.as_ref().and_then(|tool| tool.validator.as_ref())
            && self.needs_listed_schema
        {
            validator.check_object(request.arguments())?;
        }
        let is_task = tool.as_ref().is_some_and(|it| it.needs_task) && !request.has_param("task");
        let task = is_task.then(|| Map::from_iter([("task".into(), json!({}))]));
        let headers = tool.map_or(Vec::new(), |tool| tool.headers_for(request));
        let mut outgoing = session.outgoing(request);
        outgoing.added = task.as_ref().or(added);
        outgoing.progress_token = self.progress_token;
        outgoing.argument_headers = &headers;
        Ok((self.send_once(session, outgoing).await?, is_task))
    }

    /// Sends another request on the call's behalf, which is safe to repeat.
    pub(super) async fn follow_up(&self, method: &str, params: Value) -> Result<Reply, Error> {
        let request = &self.request.follow_up(method, params);
        let attempt = |session: Arc<OpenSession>| async move {
            self.send_once(&session, session.outgoing(request)).await
        };
        with_retries(self.state, self.checkout, true, attempt).await
    }

    async fn send_once(
        &self,
        session: &Arc<Session>,
        outgoing: OutgoingRequest<'_>,
    ) -> Result<Reply, Error> {
        let (state, offer) = (self.state, self.state.options.capabilities.as_ref());
        let own_meta = session.meta_of_call(&state.context.handlers, offer.is_some());
        let mut outgoing: OutgoingRequest<'_> = outgoing;
        outgoing.sender = own_meta.as_ref().or(outgoing.sender);
        outgoing.capabilities = offer;
        if outgoing.method() == protocol::LISTEN {
            return Box::pin(session.peer.request(outgoing, Purpose::Subscription)).await;
        }
        let purpose = Purpose::Call(Arc::clone(&state.context));
        let mut guard = CheckHealthOnDrop(Some((session, state)));
        let outcome = session.peer.request(outgoing, purpose).await;
        guard.0 = None;
        outcome
    }

    /// Gives all the pages as one result.
    pub(super) async fn read_list(&self, list: List) -> Result<Reply, Error> {
        let state = self.state;
        let timeout = (state.options.timeout).unwrap_or(state.server.spec.timeout());
        let attempt = |session: Arc<OpenSession>| async move {
            session.subscribe_if_wanted().await;
            let purpose = Purpose::Call(Arc::clone(&state.context));
            let mut outgoing = session.outgoing(self.request);
            outgoing.progress_token = self.progress_token;
            let mut guard = CheckHealthOnDrop(Some((&session.session, state)));
            let listing = session.list(list, outgoing, &purpose);
            let listed = session.identity.context.within(timeout, listing).await;
            let listed = listed.ok_or_else(|| state.timed_out(timeout))?;
            guard.0 = None;
            listed
        };
        let entries = with_retries(state, self.checkout, self.is_safe_to_repeat(), attempt).await?;
        let result = Map::from_iter([(list.key.to_owned(), entries.into())]);
        Ok(Reply::from_json(result.into()))
    }

    /// Answers the questions in a result or a task one at a time, since a person answers them.
    pub(super) async fn answer(&self, requests: Map<String, Value>) -> Result<Value, Error> {
        self.state.wait_for(Wait::Answer);
        let (identity, handlers) = (self.checkout.identity(), &self.state.context.handlers);
        let mut answers = Map::new();
        for (key, request) in requests {
            let method = request["method"].as_str().unwrap_or_default();
            let answer = identity.answer(method, request["params"].clone(), Some(handlers));
            let answer = answer.await.map_err(|refusal| {
                let message = format!("the server asks for input, and {}", refusal.message());
                Error::new(ErrorKind::Protocol, message)
            })?;
            answers.insert(key, answer);
        }
        Ok(answers.into())
    }
}

/// Runs `attempt` on the call's session until it succeeds, or may not be tried again.
pub(super) async fn with_retries<T, F: Future<Output = Result<T, Error>>>(
    state: &CallState,
    checkout: &Checkout,
    is_safe_to_repeat: bool,
    attempt: impl Fn(Arc<OpenSession>) -> F,
) -> Result<T, Error> {
    let retries = (state.options.retries).unwrap_or(state.server.spec.retries());
    let (mut retried, mut reconnected) = (0, false);
    loop {
        state.wait_for(Wait::Connection);
        let error = match checkout.slot().session().await {
            Err(error) => error,
            Ok(session) => {
                state.wait_for(Wait::Reply);
                match attempt(Arc::clone(&session)).await {
                    Ok(value) => return Ok(value),
                    Err(error) if error.recovery() == Recovery::Reconnect => {
                        checkout.slot().lose(&session, error)
                    }
                    Err(error) => error,
                }
            }
        };
        state.context.is_sent.store(false, Ordering::Relaxed);
        if error.may_have_run() {
            state.note_run();
        }
        let pause = match error.recovery() {
            _ if retried >= retries || (error.may_have_run() && !is_safe_to_repeat) => None,
            Recovery::None => None,
            Recovery::Wait(asked) => Some(RETRY.jittered(retried).saturating_add(asked)),
            // A server that forgets a fresh session too will forget the next.
            Recovery::Reconnect if reconnected && error.kind() == ErrorKind::SessionLost => None,
            Recovery::Reconnect => {
                reconnected = true;
                Some(Duration::ZERO)
            }
        };
        // A pause past the deadline would end in a timeout, which hides the cause.
        let left = state.deadline.saturating_duration_since(Instant::now());
        let Some(pause) = pause.filter(|&pause| pause < left) else {
            return Err(error.with_may_have_run(state.may_have_run()));
        };
        tracing::debug!(kind = ?error.kind(), ?pause, "trying again");
        retried += 1;
        if !pause.is_zero() {
            background::sleep(pause).await;
        }
    }
}

/// A request that is given up may have left its server stuck.
struct CheckHealthOnDrop<'a>(Option<(&'a Arc<Session>, &'a CallState)>);

impl Drop for CheckHealthOnDrop<'_> {
    fn drop(&mut self) {
        if let Some((session, state)) = self.0 {
            session.check_health(state.deadline, state.timeout);
        }
    }
}

fn is_header_mismatch(error: &Error) -> bool {
    error.code() == Some(code::HEADER_MISMATCH) && !error.may_have_run()
}
