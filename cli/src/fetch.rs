//! Asks servers for their tools, several at once, and says so while they start.

use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use mcp_bindgen::{Connection, Manifest, Server};

use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::Entry;
use crate::terminal::Terminal;

const SERVERS_AT_ONCE: usize = 8;
const LATE_TOOLS: Duration = Duration::from_secs(2);
const LATE_TOOLS_IN_ALL: Duration = Duration::from_secs(10);
const FIRST_REMINDER: Duration = Duration::from_secs(2);
const LATER_REMINDERS: Duration = Duration::from_secs(10);

/// What each server offers now, in the order of `entries`.
pub(crate) fn manifests(entries: &[&Entry], options: &Options) -> Vec<Result<Manifest>> {
    let with_stored = entries
        .iter()
        .map(|entry| (*entry, Ok(entry.manifest().ok())));
    each(
        with_stored.collect(),
        options,
        async |connection, stored| manifest(connection, stored.as_ref()).await,
    )
}

/// Does `work` on a connection to each server, and gives the outcomes in order.
///
/// A server whose input is an error is not started.
pub(crate) fn each<I: Send, T: Send>(
    entries: Vec<(&Entry, Result<I>)>,
    options: &Options,
    work: impl AsyncFn(&Connection, I) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    let servers: Vec<_> = entries
        .into_iter()
        .map(|(entry, input)| (entry.name(), entry.server(options), input))
        .collect();
    let (terminal, work) = (options.terminal, &work);
    block_on(|| {
        let fetches = stream::iter(servers).map(|(name, server, input)| async move {
            let input = input?;
            let work = async |connection: &Connection| work(connection, input).await;
            with_connection(name, server?, terminal, work).await
        });
        fetches.buffered(SERVERS_AT_ONCE).collect()
    })
}

/// What a server offers, once it has had a moment to announce any tool that seems to be gone.
///
/// Some servers register their tools only after the handshake.
pub(crate) async fn manifest(
    connection: &Connection,
    stored: Option<&Manifest>,
) -> Result<Manifest> {
    let is_partial = |live: &Manifest| {
        let mut known = stored.iter().flat_map(|stored| stored.tools());
        live.tools().is_empty() || known.any(|tool| live.tool(tool.name()).is_none())
    };
    let mut live = connection.manifest().await?;
    if !is_partial(&live) {
        return Ok(live);
    }
    let (mut changes, start) = (connection.tool_changes(), Instant::now());
    // Once it has begun to announce tools, more may follow.
    let mut patience = LATE_TOOLS;
    loop {
        let is_announced = tokio::time::timeout(patience, changes.next()).await.is_ok();
        let earlier = std::mem::replace(&mut live, connection.manifest().await?);
        if (!is_announced && earlier == live) || start.elapsed() > LATE_TOOLS_IN_ALL {
            return Ok(live);
        } else if !is_partial(&live) {
            patience = LATE_TOOLS / 4;
        }
    }
}

/// Does `work` on a new connection, and closes it.
pub(crate) async fn with_connection<T>(
    name: &str,
    server: Server,
    terminal: Terminal,
    work: impl AsyncFnOnce(&Connection) -> Result<T, Error>,
) -> Result<T> {
    terminal.status("Connecting", format!("to {name}"));
    let connection = Connection::new(server);
    let (start, mut patience) = (Instant::now(), FIRST_REMINDER);
    let mut work = pin!(work(&connection));
    let result = loop {
        match tokio::time::timeout(patience, &mut work).await {
            Ok(result) => break result,
            Err(_) => terminal.status(
                "Waiting",
                format!("for {name} ({} s)", start.elapsed().as_secs()),
            ),
        }
        patience = LATER_REMINDERS;
    };
    connection.close().await;
    result
}

/// Runs a future on a thread of its own, so that the caller may be inside a runtime already.
pub(crate) fn block_on<F: Future<Output: Send>>(future: impl FnOnce() -> F + Send) -> F::Output {
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        runtime
            .expect("the system has room for a runtime")
            .block_on(future())
    };
    thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
