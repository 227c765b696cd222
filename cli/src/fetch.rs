//! Asks servers for their tools, several at once, and says so while they start.

use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use mcp_bindgen::{Connection, Manifest, Server};

use crate::Options;
use crate::error::{Error, Result};
use crate::project::Entry;
use crate::terminal::Terminal;

const SERVERS_AT_ONCE: usize = 8;
const FIRST_REMINDER: Duration = Duration::from_secs(2);
const LATER_REMINDERS: Duration = Duration::from_secs(10);

/// What each server offers now, in the order of `entries`.
pub(crate) fn manifests(entries: &[&Entry], options: &Options) -> Vec<Result<Manifest>> {
    let servers: Vec<_> = entries
        .iter()
        .map(|entry| (entry.name(), entry.server(options)))
        .collect();
    let terminal = options.terminal;
    block_on(|| {
        let fetches = stream::iter(servers).map(|(name, server)| async move {
            with_connection(name, server?, terminal, async |connection| {
                Ok(connection.manifest().await?)
            })
            .await
        });
        fetches.buffered(SERVERS_AT_ONCE).collect()
    })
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
