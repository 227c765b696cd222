//! Runs one call: its span, its metrics, its deadline and its progress reports.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use tracing::{Instrument, Span};

use super::answered::Answered;
use super::interceptors;
use super::send::send;
use super::span::{self, RecordOnDrop};
use super::state::{CallOptions, CallState};
use crate::handlers::ProgressQueue;
use crate::pool::PoolHandle;
use crate::{Error, ErrorKind, Progress, Reply, Request, protocol};

type ProgressListener = Box<dyn FnMut(Progress) + Send>;

/// A request, where it goes, and how the call is to be made.
pub(crate) struct CallPlan {
    pub(crate) handle: PoolHandle,
    pub(crate) request: Request,
    pub(crate) options: CallOptions,
    pub(crate) listeners: Vec<ProgressListener>,
    /// A mistake in the arguments or options, which the call reports when it is awaited.
    mistake: Option<Error>,
}

impl CallPlan {
    pub(crate) fn new(handle: PoolHandle, request: Request) -> Box<Self> {
        Box::new(Self {
            handle,
            request,
            options: CallOptions::default(),
            listeners: Vec::new(),
            mistake: None,
        })
    }

    pub(crate) fn refuse(&mut self, mistake: String) {
        (self.mistake).get_or_insert(Error::new(ErrorKind::Config, mistake));
    }
}

/// Takes a call's result. Decoding it is part of the call, for its metrics and its errors.
type Keep<'a> = &'a mut (dyn FnMut(&Answered<'_>) -> Result<(), Error> + Send);

/// It is boxed because an async function is compiled again in each crate that awaits it.
pub(crate) fn run(plan: Box<CallPlan>, keep: Keep<'_>) -> BoxFuture<'_, Result<(), Error>> {
    Box::pin(run_in_span(plan, keep))
}

async fn run_in_span(plan: Box<CallPlan>, keep: Keep<'_>) -> Result<(), Error> {
    let (handle, tool) = (plan.handle.clone(), plan.request.tool());
    let (server, tool) = (handle.server_name(), tool.as_deref());
    let started = Instant::now();
    let mut in_flight = tool.map(|tool| handle.pool.count_call(tool));
    let span = span::new(server, &plan.request);
    let only_reads = tool.is_none() && protocol::only_reads(plan.request.method());
    let running = pin!(run_from(started, plan, tool, &span, keep));
    let outcome = running.instrument(span.clone()).await;
    if let Some(call) = &mut in_flight {
        call.outcome = Some((started.elapsed(), outcome.is_err()));
    }
    outcome.map_err(|error| {
        span::record_error(&span, &error);
        let may_have_run = error.may_have_run() && !only_reads;
        error.of_call(server, tool).with_may_have_run(may_have_run)
    })
}

async fn run_from(
    started: Instant,
    mut plan: Box<CallPlan>,
    tool: Option<&str>,
    span: &Span,
    keep: Keep<'_>,
) -> Result<(), Error> {
    if let Some(mistake) = plan.mistake {
        return Err(mistake);
    }
    let state = CallState::new(plan.handle, plan.options, started)?;
    let (options, request) = (&state.server.options, &mut plan.request);
    let has_interceptors = options.interceptors().next().is_some();
    if has_interceptors || options.intent.is_some() || state.server.spec.validate_arguments() {
        // These read the arguments as a map, which is made without a copy only here.
        request.arguments_mut();
    }
    if let (Some(intent), Some(tool)) = (&options.intent, tool)
        && !request.meta().contains_key("intent")
        && let Some(intent) = intent(tool, request.arguments())
    {
        request.meta_mut().insert("intent".into(), intent.into());
    }
    #[cfg(feature = "opentelemetry")]
    span::inject_context(request);
    let listeners = &mut plan.listeners;
    if !has_interceptors {
        let _record = RecordOnDrop::new(span, &state, request);
        return finish(&state, pin!(send(&state, request)), listeners, tool, keep).await;
    }
    // Only interceptors need to share the state and to own the request.
    let state = Arc::new(state);
    let _record = RecordOnDrop::new(span, &state, request);
    let mut sending = Box::pin(interceptors::run(&state, plan.request));
    finish(&state, sending.as_mut(), listeners, tool, keep).await
}

/// Waits for the result until the deadline, and hands it to `keep`.
async fn finish(
    state: &CallState,
    sending: Pin<&mut (dyn Future<Output = Result<Reply, Error>> + Send + '_)>,
    listeners: &mut [ProgressListener],
    tool: Option<&str>,
    keep: Keep<'_>,
) -> Result<(), Error> {
    let answer = pin!(state.within_deadline(sending));
    let outcome = match &state.options.progress {
        None => answer.await,
        Some(queue) => Box::pin(report_progress(answer, queue, listeners, state.deadline)).await,
    };
    let outcome = outcome.and_then(|reply| keep(&Answered::check(reply, state, tool)?));
    outcome.map_err(|error| error.masked(&state.context.secrets))
}

/// Gives the listeners each report until the call is answered, and then those that are left.
async fn report_progress<T>(
    mut answer: impl Future<Output = T> + Unpin,
    queue: &ProgressQueue,
    listeners: &mut [ProgressListener],
    deadline: Instant,
) -> T {
    let mut tell = async |report: Progress| {
        listeners.iter_mut().for_each(|it| it(report.clone()));
        // A backlog must not hold up the deadline or other tasks.
        tokio::task::yield_now().await;
    };
    let outcome = loop {
        tokio::select! {
            biased;
            outcome = &mut answer => break outcome,
            Some(report) = queue.next() => tell(report).await,
        }
    };
    queue.close();
    loop {
        if Instant::now() >= deadline {
            queue.keep_only_newest();
        }
        match queue.next().await {
            Some(report) => tell(report).await,
            None => return outcome,
        }
    }
}
