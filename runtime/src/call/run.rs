//! What surrounds a call: its deadline, progress, span and metrics.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use tracing::Instrument;

use super::attempts::{Attempts, Trail};
use super::order::{Order, ProgressListener};
use super::output::Answered;
use super::rounds;
use crate::session::Session;
use crate::{Connection, Error, background};

type Keep<'a> = &'a mut (dyn FnMut(&Answered<'_>) -> Result<(), Error> + Send);

pub(super) async fn run(
    mut order: Order,
    listeners: Vec<ProgressListener>,
    keep: Keep<'_>,
) -> Result<(), Error> {
    let connection = order.connection.clone();
    let stopwatch = connection.pool.time_call();
    let (server, tool) = (connection.name(), &*order.tool);
    let span = tracing::info_span!("mcp_call", server, tool, error = tracing::field::Empty);
    let outcome = within_deadline(&mut order, stopwatch.started, listeners, keep);
    let outcome = outcome.instrument(span.clone()).await;
    stopwatch.finish(&order.tool, outcome.is_err());
    outcome.map_err(|error| {
        span.record("error", tracing::field::debug(error.kind()));
        error.with_server(server).with_tool(order.tool)
    })
}

async fn within_deadline(
    order: &mut Order,
    started: Instant,
    listeners: Vec<ProgressListener>,
    keep: Keep<'_>,
) -> Result<(), Error> {
    if let Some(mistake) = order.mistake.take() {
        return Err(mistake);
    }
    let options = &order.connection.pool.server()?.options;
    if let Some(intent) = &options.intent
        && !order.meta.contains_key("intent")
        && let Some(intent) = intent(&order.tool, &order.arguments)
    {
        order.meta.insert("intent".into(), intent.into());
    }
    let timeout = order.timeout.unwrap_or(options.timeout());
    let trail = Trail::new(started, timeout);
    tokio::select! {
        biased;
        outcome = on_link(order, &trail, listeners, keep) => outcome,
        () = order.connection.pool.expiry(trail.deadline, timeout) => Err(trail.timed_out()),
    }
}

async fn on_link(
    order: &Order,
    trail: &Trail,
    mut listeners: Vec<ProgressListener>,
    keep: Keep<'_>,
) -> Result<(), Error> {
    let lease = order.connection.lease().await?;
    let context = &lease.link.context;
    let response = {
        let turn = lease.link.turn(trail.deadline).await;
        let attempts = Attempts {
            turn: &turn,
            trail,
            retries: order.retries,
        };
        let mut route = (!listeners.is_empty()).then(|| context.progress.open());
        let token = route.as_ref().map(|route| route.token);
        let mut response = pin!(rounds::complete(attempts, order, token));
        match &mut route {
            None => response.await,
            Some(route) => {
                let mut report = |progress| {
                    for listener in &mut listeners {
                        listener(Clone::clone(&progress));
                    }
                };
                let response = loop {
                    tokio::select! {
                        biased;
                        response = &mut response => break response,
                        Some(progress) = route.reports.recv() => {
                            report(progress);
                            // A backlog must not keep the deadline from being looked at.
                            tokio::task::yield_now().await;
                        }
                    }
                };
                while let Ok(progress) = route.reports.try_recv() {
                    report(progress);
                }
                response
            }
        }
    };
    let secrets = &context.secrets;
    let outcome = response.and_then(|response| {
        let answered = Answered {
            response,
            order,
            secrets,
        };
        answered.check().and_then(|()| keep(&answered))
    });
    outcome.map_err(|error| error.masked(secrets))
}

/// Asks a session something that runs no tool, with a call's retries and deadline.
///
/// The deadline starts once the connection is open, so that a slow start or a login leaves it whole.
pub(crate) async fn inquire<T, F>(
    connection: &Connection,
    ask: impl Fn(Arc<Session>) -> F,
) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let inquiry = async {
        let options = &connection.pool.server()?.options;
        let timeout = options.timeout().saturating_add(options.connect_timeout());
        let trail = Trail::new(Instant::now(), timeout);
        let lease = background::within(timeout, connection.lease()).await;
        let lease = lease.ok_or_else(|| trail.timed_out())??;
        let context = &lease.link.context;
        let answer = context.within(timeout, async {
            let turn = lease.link.turn(trail.deadline).await;
            let attempts = Attempts {
                turn: &turn,
                trail: &trail,
                retries: None,
            };
            let ask = |session| {
                let asking = context.within(options.timeout(), ask(session));
                let late = || Trail::no_reply_within(options.timeout());
                async move { asking.await.ok_or_else(late)? }
            };
            attempts.run(true, ask).await
        });
        let answer = answer.await.unwrap_or_else(|| Err(trail.timed_out()));
        answer.map_err(|error| error.masked(&context.secrets))
    };
    inquiry
        .await
        .map_err(|error| error.with_server(connection.name()))
}
