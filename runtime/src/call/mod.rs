//! A call's way to the wire and back.
//!
//! [`Call`] collects an [`Order`]. Awaiting it starts [`run`], which keeps the deadline around
//! [`rounds`], which sends each request through [`attempts`]. [`output`] decodes the result.

mod attempts;
mod order;
mod output;
mod progress;
mod rounds;
mod run;

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::sync::mpsc;

pub use order::ToolSpec;
pub use progress::{Progress, ProgressStream};
pub(crate) use run::inquire;

use self::order::{Order, ProgressListener};
use self::output::Decode;
use crate::reply::Boxing;
use crate::{Connection, Error, Reply, background};

/// Reports that a [`ProgressStream`] holds while it is not read. Later ones are dropped.
const UNREAD_PROGRESS: usize = 4096;

/// One call of a tool: a future of its output.
///
/// Nothing is sent until it is awaited, and dropping it cancels the call on the server. The
/// options must be set before it is first polled, and panic after.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<T> {
    stage: Stage<T>,
}

enum Stage<T> {
    Waiting(Box<Waiting>, Decode<T>),
    Running(BoxFuture<'static, Result<T, Error>>),
    Finished,
}

struct Waiting {
    order: Order,
    listeners: Vec<ProgressListener>,
}

/// A call of a declared tool.
pub fn call<T: DeserializeOwned + Send + 'static>(
    connection: Connection,
    tool: ToolSpec,
    arguments: Map<String, Value>,
) -> Call<T> {
    Call::new(Order::new(connection, tool, arguments), output::typed::<T>)
}

/// A call that fails unsent, because an argument cannot go on the wire.
pub(crate) fn refused<T: DeserializeOwned + Send + 'static>(
    connection: Connection,
    tool: ToolSpec,
    reason: String,
) -> Call<T> {
    call(connection, tool, Map::new()).change(|call| call.order.refuse(reason))
}

pub(crate) fn untyped(
    connection: Connection,
    tool: String,
    arguments: serde_json::Result<Value>,
) -> Call<Reply> {
    // Only a listing can tell whether it has header arguments.
    let mut order = Order::new(connection, ToolSpec::new("").header_arguments(), Map::new());
    order.tool = tool.into();
    match arguments {
        Ok(Value::Object(arguments)) => order.arguments = arguments,
        Ok(Value::Null) => {}
        Ok(_) => order.refuse("the arguments must be a JSON object".into()),
        Err(error) => order.refuse(format!("the arguments are not JSON: {error}")),
    }
    Call::new(order, output::raw)
}

impl<T> Call<T> {
    fn new(order: Order, decode: Decode<T>) -> Self {
        let listeners = Vec::new();
        Self {
            stage: Stage::Waiting(Box::new(Waiting { order, listeners }), decode),
        }
    }

    #[track_caller]
    fn into_waiting(self) -> (Box<Waiting>, Decode<T>) {
        match self.stage {
            Stage::Waiting(waiting, decode) => (waiting, decode),
            _ => panic!("a call cannot be changed once it has been polled"),
        }
    }

    #[track_caller]
    fn change(self, change: impl FnOnce(&mut Waiting)) -> Self {
        let (mut waiting, decode) = self.into_waiting();
        change(&mut waiting);
        Self {
            stage: Stage::Waiting(waiting, decode),
        }
    }

    /// Sets the deadline of the whole call, in place of the [server's](crate::Server::timeout).
    pub fn timeout(self, timeout: Duration) -> Self {
        self.change(|call| call.order.timeout = Some(timeout))
    }

    /// Says why the call is made, as `_meta.intent`.
    pub fn intent(self, intent: impl Into<String>) -> Self {
        self.meta("intent", intent.into())
    }

    /// Adds an entry to the request's `_meta`.
    pub fn meta(self, key: impl Into<String>, value: impl Serialize) -> Self {
        self.change(|call| call.order.set_meta(key.into(), serde_json::to_value(value)))
    }

    /// Says whether the call may be repeated when it is not known whether it ran.
    ///
    /// By default only a tool that the manifest marks read-only is.
    pub fn safe_to_repeat(self, is_safe: bool) -> Self {
        self.change(|call| call.order.is_safe_to_repeat = Some(is_safe))
    }

    /// Sets how many times the call is tried again where that is safe, in place of the
    /// [server's](crate::Server::retries).
    pub fn retries(self, retries: u32) -> Self {
        self.change(|call| call.order.retries = Some(retries))
    }

    /// Says what a listing says of an untyped call's tool, as a manifest does for a typed one's.
    #[doc(hidden)]
    pub fn read_only(self, is_read_only: bool) -> Self {
        self.change(|call| call.order.is_read_only = is_read_only)
    }

    /// Asks the server for progress, and gives `listener` each report in order.
    ///
    /// It runs in the task that awaits the call. Progress does not extend the deadline.
    pub fn on_progress(self, listener: impl FnMut(Progress) + Send + 'static) -> Self {
        self.change(|call| call.listeners.push(Box::new(listener)))
    }

    /// Asks the server for progress, as a stream. Reports come only while the call is awaited.
    pub fn with_progress(self) -> (Self, ProgressStream) {
        let (sender, reports) = mpsc::channel(UNREAD_PROGRESS);
        let call = self.on_progress(move |report| drop(sender.try_send(report)));
        (call, ProgressStream(reports))
    }

    /// Gives the [`Reply`] as it came, in place of the typed output. A tool error is still an `Err`.
    pub fn raw(self) -> Call<Reply> {
        let (waiting, _) = self.into_waiting();
        Call {
            stage: Stage::Waiting(waiting, output::raw),
        }
    }

    /// Decodes the result as `U`, by the same rules as the typed output.
    pub fn decode<U: DeserializeOwned + Send + 'static>(self) -> Call<U> {
        let (mut waiting, _) = self.into_waiting();
        if waiting.order.boxing == Boxing::Boxed {
            waiting.order.boxing = Boxing::Either;
        }
        Call {
            stage: Stage::Waiting(waiting, output::typed::<U>),
        }
    }
}

impl<T: Send + 'static> Call<T> {
    /// Makes the call and blocks this thread until it ends, for code that has no async runtime.
    ///
    /// # Errors
    ///
    /// As when it is awaited.
    pub fn blocking(mut self) -> Result<T, Error> {
        if background::is_current_thread() {
            let deadlock = "`blocking` would stop the thread that carries the call; await it here";
            self = self.change(|call| call.order.refuse(deadlock.into()));
        }
        // Inside a tokio task, its spent budget could otherwise never be renewed.
        pollster::block_on(tokio::task::coop::unconstrained(self))
    }
}

impl<T: Send + 'static> Future for Call<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut running = match std::mem::replace(&mut self.stage, Stage::Finished) {
            Stage::Waiting(waiting, decode) => run_to_output(*waiting, decode).boxed(),
            Stage::Running(running) => running,
            Stage::Finished => panic!("a call was polled after it had finished"),
        };
        let poll = running.poll_unpin(cx);
        if poll.is_pending() {
            self.stage = Stage::Running(running);
        }
        poll
    }
}

/// All that is compiled for each output type: the rest sees the decoding as a closure.
async fn run_to_output<T: Send>(waiting: Waiting, decode: Decode<T>) -> Result<T, Error> {
    let mut output = None;
    let mut keep = |answer: &output::Answered<'_>| decode(answer).map(|value| output = Some(value));
    run::run(waiting.order, waiting.listeners, &mut keep).await?;
    Ok(output.expect("a call succeeds only when its result has decoded"))
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut call = f.debug_struct("Call");
        if let Stage::Waiting(waiting, _) = &self.stage {
            call.field("server", &waiting.order.connection.name());
            call.field("tool", &waiting.order.tool);
        }
        call.finish_non_exhaustive()
    }
}
