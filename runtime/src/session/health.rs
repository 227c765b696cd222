//! Finds out whether a server that left a call unanswered still answers at all.
//!
//! This is for a stream that all calls share, where one stuck call can block every later one.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Session;
use crate::channel::Purpose;
use crate::error::Recovery;
use crate::protocol::List;
use crate::{Error, ErrorKind, background};

/// How long a server may go on with a call that was dropped before its deadline.
const DROPPED_CALL_WAIT: Duration = Duration::from_secs(10);

/// A server then has half the call's timeout to answer a probe, within these bounds.
const SHORTEST_GRACE: Duration = Duration::from_secs(1);
const LONGEST_GRACE: Duration = Duration::from_secs(5);

/// When a ping has had no answer for this long, a request that every server knows follows it.
const PING_WAIT: Duration = Duration::from_millis(500);

impl Session {
    /// Probes the server, after a call with this deadline and timeout was given up.
    ///
    /// A server that does not answer, and has no live call, is stuck, and its session is ended.
    pub(crate) fn check_health(self: &Arc<Self>, deadline: Instant, timeout: Duration) {
        // Under `reconnect = false` the server's state is worth more than its speed.
        let is_replaceable = self.identity.spec().reconnect();
        if self.is_streamable_http
            || !is_replaceable
            || self.is_probing.swap(true, Ordering::AcqRel)
        {
            return;
        }
        let grace = (timeout / 2).clamp(SHORTEST_GRACE, LONGEST_GRACE);
        let now = Instant::now();
        let mut verdict_at = deadline.clamp(now, now + DROPPED_CALL_WAIT) + grace;
        let session = Arc::clone(self);
        background::spawn(async move {
            let exchange = &session.peer.exchange;
            let is_stuck = async {
                loop {
                    let results = exchange.results();
                    background::sleep_until(verdict_at).await;
                    exchange.calls_ended().await;
                    if exchange.results() == results {
                        break;
                    }
                    // It takes one request at a time, and the probe was queued behind that call.
                    verdict_at = Instant::now() + LONGEST_GRACE;
                }
            };
            tokio::select! {
                biased;
                () = probe(&session) => {}
                () = is_stuck => {
                    let server = &session.identity.server().name;
                    tracing::warn!(server, "the server has stopped answering, and is replaced");
                    let error = Error::new(ErrorKind::Transport, "the server stopped answering");
                    exchange.end(error.with_recovery(Recovery::Reconnect));
                }
            }
            session.is_probing.store(false, Ordering::Release);
            session.probe_ended.notify_waiters();
        });
    }

    pub(crate) fn is_being_checked(&self) -> bool {
        self.is_probing.load(Ordering::Acquire)
    }

    /// Ends when the server has answered, or the session has been ended.
    pub(crate) async fn checked(&self) {
        let ended = self.probe_ended.notified();
        if self.is_being_checked() {
            ended.await;
        }
    }
}

/// Ends with any answer. A refusal too shows that the server is alive.
async fn probe(session: &Session) {
    let ask = |method| session.ask(method, Value::Null, Purpose::Probe);
    let list = async {
        background::sleep(PING_WAIT).await;
        ask(List::TOOLS.method).await
    };
    tokio::select! {
        _ = ask("ping") => {}
        _ = list => {}
    }
}
