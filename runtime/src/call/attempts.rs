//! Tries a request again, where that cannot make a tool run twice against the caller's wish.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::background::{self, lock};
use crate::connection::Turn;
use crate::error::Recovery;
use crate::session::Session;
use crate::{Error, ErrorKind};

/// The pause before another attempt doubles between these, less up to half for jitter.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How far a call has got, which decides what its errors say.
pub(super) struct Trail {
    timeout: Duration,
    pub(super) deadline: Instant,
    /// A request for the tool is with the server now.
    pub(super) is_sent: AtomicBool,
    /// An earlier one was, and may have had its effect.
    may_have_run: AtomicBool,
    waiting_for: Mutex<&'static str>,
}

impl Trail {
    pub(super) fn new(started: Instant, timeout: Duration) -> Self {
        Self {
            timeout,
            deadline: background::deadline_after(started, timeout),
            is_sent: AtomicBool::new(false),
            may_have_run: AtomicBool::new(false),
            waiting_for: Mutex::new("its turn"),
        }
    }

    pub(super) fn wait_for(&self, what: &'static str) {
        *lock(&self.waiting_for) = what;
    }

    pub(super) fn note_run(&self) {
        self.may_have_run.store(true, Ordering::Relaxed);
    }

    pub(super) fn may_have_run(&self) -> bool {
        self.may_have_run.load(Ordering::Relaxed) || self.is_sent.load(Ordering::Relaxed)
    }

    pub(super) fn timed_out(&self) -> Error {
        timed_out(self.timeout, *lock(&self.waiting_for)).with_may_have_run(self.may_have_run())
    }

    pub(super) fn no_reply_within(timeout: Duration) -> Error {
        timed_out(timeout, REPLY)
    }
}

const REPLY: &str = "the server's reply";

fn timed_out(timeout: Duration, waiting_for: &str) -> Error {
    let message = format!("timed out after {timeout:?}, waiting for {waiting_for}");
    Error::new(ErrorKind::Timeout, message)
}

#[derive(Clone, Copy)]
pub(super) struct Attempts<'a> {
    pub(super) turn: &'a Turn<'a>,
    pub(super) trail: &'a Trail,
    /// In place of the server's.
    pub(super) retries: Option<u32>,
}

impl Attempts<'_> {
    /// Runs `attempt` on the session until it succeeds, or may not be tried again.
    pub(super) async fn run<T, F>(
        self,
        is_safe_to_repeat: bool,
        attempt: impl Fn(Arc<Session>) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let retries = self
            .retries
            .unwrap_or(self.turn.context().server().options.retries);
        let mut retried = 0;
        let mut reconnected = false;
        loop {
            self.trail.wait_for("the connection to open");
            let error = match self.turn.session().await {
                Err(error) => error,
                Ok(session) => {
                    self.trail.wait_for(REPLY);
                    match attempt(Arc::clone(&session)).await {
                        Ok(value) => return Ok(value),
                        Err(error) if error.recovery() == Recovery::Reconnect => {
                            self.turn.lose(&session, error)
                        }
                        Err(error) => error,
                    }
                }
            };
            self.trail.is_sent.store(false, Ordering::Relaxed);
            if error.may_have_run() {
                self.trail.note_run();
            }
            let pause = match error.recovery() {
                _ if retried >= retries || (error.may_have_run() && !is_safe_to_repeat) => None,
                Recovery::None => None,
                Recovery::Wait(asked) => Some(backoff(retried).saturating_add(asked)),
                // A server that disowns a fresh session too will disown the next.
                Recovery::Reconnect if reconnected && error.kind() == ErrorKind::SessionLost => {
                    None
                }
                Recovery::Reconnect => {
                    reconnected = true;
                    Some(Duration::ZERO)
                }
            };
            // The cause is worth more to the caller than the timeout that waiting would end in.
            let left = self
                .trail
                .deadline
                .saturating_duration_since(Instant::now());
            let Some(pause) = pause.filter(|&pause| pause < left) else {
                return Err(error.with_may_have_run(self.trail.may_have_run()));
            };
            tracing::debug!(kind = ?error.kind(), ?pause, "trying again");
            retried += 1;
            if !pause.is_zero() {
                background::sleep(pause).await;
            }
        }
    }
}

fn backoff(retried: u32) -> Duration {
    let longest = (FIRST_PAUSE * (1 << retried.min(16))).min(LONGEST_PAUSE);
    longest.mul_f64(0.5 + fastrand::f64() / 2.0)
}
