//! What a call knows while it runs, and how far it has got.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use mcp_bindgen_manifest::text::Results;
use serde_json::Value;

use crate::channel::CallContext;
use crate::handlers::{Handlers, ProgressQueue};
use crate::pool::{Checkout, PoolHandle};
use crate::protocol::List;
use crate::reply::Boxing;
use crate::{Error, ErrorKind, Server, background};

/// Makes [`Wait`] and [`WAITS`] from one list, so that a `Wait` indexes its own words.
macro_rules! waits {
    ($($name:ident: $words:literal,)*) => {
        /// What a call can be waiting for.
        pub(super) enum Wait { $($name,)* }

        const WAITS: &[&str] = &[$($words,)*];
    };
}

waits! {
    Turn: "its turn in the queue",
    Interceptor: "an interceptor or a layer",
    Connection: "the connection to open",
    Reply: "the server's reply",
    Answer: "an answer to the server's question",
    LastRound: "the server's last round",
    Task: "the server's task to finish",
}

#[derive(Default)]
pub(crate) struct CallOptions {
    pub(crate) timeout: Option<Duration>,
    /// The time that the server has to start is added to the deadline.
    pub(crate) allows_for_connecting: bool,
    pub(crate) retries: Option<u32>,
    pub(crate) is_safe_to_repeat: Option<bool>,
    /// The request's hints came with it, and were not looked up for an interceptor.
    pub(crate) has_own_hints: bool,
    /// The tool is known to have no arguments that are repeated in headers.
    pub(crate) lacks_header_arguments: bool,
    /// What a modern request announces, in place of the capabilities that the handlers give.
    pub(crate) capabilities: Option<Value>,
    /// The caller sees interim results through by itself.
    pub(crate) passes_through: bool,
    /// The list that is read to its end.
    pub(crate) list: Option<List>,
    pub(crate) boxing: Boxing,
    /// The declaration's `results` and `fails`, which win over the server's.
    pub(crate) results: Option<&'static Results>,
    /// The macro made the output type, and so knew of no template in a config file.
    pub(crate) has_generated_type: bool,
    /// Where the server's reports go, if anyone listens.
    pub(crate) progress: Option<Arc<ProgressQueue>>,
    /// They move to the [`CallContext`] when the call starts.
    pub(crate) handlers: Handlers,
}

pub(super) struct CallState {
    pub(super) handle: PoolHandle,
    pub(super) server: Arc<Server>,
    pub(super) options: CallOptions,
    pub(super) context: Arc<CallContext>,
    pub(super) timeout: Duration,
    pub(super) deadline: Instant,
    /// An earlier request of this call reached the server, and may have had its effect.
    has_run: AtomicBool,
    /// A [`Wait`].
    waiting_for: AtomicU8,
    /// How long it waited for its first turn, where calls can queue.
    queued: OnceLock<Duration>,
}

impl CallState {
    pub(super) fn new(
        handle: PoolHandle,
        mut options: CallOptions,
        started: Instant,
    ) -> Result<Self, Error> {
        // The call's timer needs the thread too.
        background::start().map_err(|error| {
            let message = format!("cannot start the thread for connections: {error}");
            Error::new(ErrorKind::Connect, message).with_source(error)
        })?;
        let server = Arc::clone(handle.pool.server()?);
        let mut timeout = options.timeout.unwrap_or(server.spec.timeout());
        if options.allows_for_connecting {
            timeout = timeout.saturating_add(server.spec.connect_timeout());
        }
        let context = Arc::new(CallContext {
            handlers: std::mem::take(&mut options.handlers),
            ..CallContext::default()
        });
        Ok(Self {
            handle,
            server,
            options,
            context,
            timeout,
            deadline: background::deadline_after(started, timeout),
            has_run: AtomicBool::new(false),
            waiting_for: AtomicU8::new(Wait::Turn as u8),
            queued: OnceLock::new(),
        })
    }

    /// Waits for the call's turn on one of its caller's sessions.
    pub(super) async fn check_out(&self, is_subscription: bool) -> Result<Checkout, Error> {
        self.wait_for(Wait::Turn);
        let asked = self.queue_limit().map(|_| Instant::now());
        let checkout = (self.handle.check_out(self.deadline, is_subscription)).await?;
        if let Some(asked) = asked {
            self.queued.get_or_init(|| asked.elapsed());
        }
        (self.context.secrets).inherit(&checkout.identity().context.secrets);
        Ok(checkout)
    }

    /// The key that makes calls queue, and its value.
    fn queue_limit(&self) -> Option<(&'static str, usize)> {
        let spec = &self.server.spec;
        match spec.max_in_flight {
            Some(calls) => Some(("max_in_flight", calls)),
            None if spec.children() > 1 => Some(("children", spec.children())),
            None => (self.handle.user.as_ref()).map(|_| ("max_users", spec.max_users())),
        }
    }

    /// `work` is borrowed, since this future would otherwise hold two copies of it.
    pub(super) async fn within_deadline<T>(
        &self,
        work: Pin<&mut (impl Future<Output = Result<T, Error>> + ?Sized)>,
    ) -> Result<T, Error> {
        let logins = &self.handle.pool.state.logins;
        let outcome = logins.until(self.deadline, self.timeout, work).await;
        outcome
            .ok_or_else(|| (self.timed_out(self.timeout)).with_may_have_run(self.may_have_run()))?
    }

    /// Says what a timeout from now on would have been waiting for.
    pub(super) fn wait_for(&self, what: Wait) {
        self.waiting_for.store(what as u8, Ordering::Relaxed);
    }

    pub(super) fn timed_out(&self, timeout: Duration) -> Error {
        let wait = self.waiting_for.load(Ordering::Relaxed);
        let what = WAITS[usize::from(wait)];
        let mut message = format!("timed out after {timeout:?}, waiting for {what}");
        if let Some((key, limit)) = self.queue_limit() {
            if wait == Wait::Turn as u8 {
                message += &format!(" (`{key}` is {limit})");
            } else if let Some(queued) = self.queued.get().filter(|&&it| it > timeout / 10) {
                message += &format!("; it spent {queued:.1?} in the queue (`{key}` is {limit})");
            }
        }
        Error::new(ErrorKind::Timeout, message)
    }

    pub(super) fn note_run(&self) {
        self.has_run.store(true, Ordering::Relaxed);
    }

    pub(super) fn may_have_run(&self) -> bool {
        self.has_run.load(Ordering::Relaxed) || self.context.is_sent.load(Ordering::Relaxed)
    }
}
