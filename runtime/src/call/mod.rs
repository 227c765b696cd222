//! One request as its caller sees it: a future of its output.

mod options;
mod tool_spec;

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;

pub use tool_spec::ToolSpec;

use crate::pool::PoolHandle;
use crate::protocol::Arguments;
use crate::reply::Boxing;
use crate::request::CALL_TOOL;
use crate::service::{self, Answered, CallPlan};
use crate::{Error, Reply, Request, background};

/// One call of a tool, or any other request: a future of its output.
///
/// Nothing is sent until it is awaited, and dropping it cancels the call on the server. The
/// options must be set before it is first polled, and panic after.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<T> {
    stage: Stage<T>,
}

enum Stage<T> {
    Waiting(Box<CallPlan>, Decode<T>),
    Running(BoxFuture<'static, Result<T, Error>>),
    Finished,
}

/// Most of these closures capture nothing, so boxing them allocates nothing.
type Decode<T> = Box<dyn Fn(&Answered<'_>) -> Result<T, Error> + Send + Sync>;

impl Call<Reply> {
    pub(crate) fn untyped(plan: Box<CallPlan>) -> Self {
        Self::new(plan, Box::new(|answered| answered.raw()))
    }

    /// Has `read` make the output of the reply.
    pub(crate) fn read_as<T: 'static>(self, read: fn(&Reply) -> Result<T, Error>) -> Call<T> {
        Call::new(self.into_waiting().0, Box::new(move |it| read(&it.raw()?)))
    }
}

impl<T: DeserializeOwned + 'static> Call<T> {
    pub(crate) fn typed(handle: PoolHandle, tool: ToolSpec, arguments: Arguments) -> Self {
        let plan = declared_call(handle, tool, arguments);
        Self::new(plan, Box::new(|answered| answered.decode()))
    }
}

fn declared_call(handle: PoolHandle, tool: ToolSpec, arguments: Arguments) -> Box<CallPlan> {
    let mut request = Request::new(CALL_TOOL.into(), Some(tool.name().into()), arguments);
    request.hints = tool.to_hints();
    let mut plan = CallPlan::new(handle, request);
    plan.options.has_own_hints = true;
    plan.options.lacks_header_arguments = !tool.has_header_arguments;
    plan.options.results = tool.results.map(|results| &**results);
    plan.options.has_generated_type = !tool.has_own_type;
    if tool.has_wrapped_result() {
        plan.options.boxing = Boxing::Boxed;
    }
    plan
}

impl<T> Call<T> {
    fn new(plan: Box<CallPlan>, decode: Decode<T>) -> Self {
        let stage = Stage::Waiting(plan, decode);
        Self { stage }
    }

    #[track_caller]
    fn into_waiting(self) -> (Box<CallPlan>, Decode<T>) {
        match self.stage {
            Stage::Waiting(plan, decode) => (plan, decode),
            _ => panic!("a call cannot be changed once it has been polled"),
        }
    }

    #[track_caller]
    pub(crate) fn change(self, change: impl FnOnce(&mut CallPlan)) -> Self {
        let (mut plan, decode) = self.into_waiting();
        change(&mut plan);
        Self::new(plan, decode)
    }

    /// Gives the [`Reply`] as it came, in place of the typed output. A tool error is still an `Err`.
    pub fn raw(self) -> Call<Reply> {
        Call::untyped(self.into_waiting().0)
    }

    /// Gives the typed output and the [`Reply`], for the images or links that came with it.
    pub fn with_reply(self) -> Call<(T, Reply)>
    where
        T: 'static,
    {
        let (plan, decode) = self.into_waiting();
        Call::new(plan, Box::new(move |it| Ok((decode(it)?, it.raw()?))))
    }

    /// Decodes the result as `U`, by the same rules as the typed output.
    pub fn decode<U: DeserializeOwned + Send + 'static>(self) -> Call<U> {
        let (mut plan, _) = self.into_waiting();
        plan.options.has_generated_type = false;
        if plan.options.boxing == Boxing::Boxed {
            plan.options.boxing = Boxing::Either;
        }
        Call::new(plan, Box::new(|answered| answered.decode()))
    }

    /// Has a parser of the user's own make the output. Its `Err` is a `Decode` error.
    #[doc(hidden)]
    pub fn parse_with<U, E: fmt::Display>(
        self,
        parse: impl Fn(&Reply) -> Result<U, E> + Send + Sync + 'static,
    ) -> Call<U> {
        let parse = move |it: &Answered<'_>| parse(&it.raw()?).map_err(|cause| it.misfit(&cause));
        Call::new(self.into_waiting().0, Box::new(parse))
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
            self = self.change(|call| call.refuse(deadlock.into()));
        }
        // Inside a tokio task, its spent budget could otherwise never be renewed.
        pollster::block_on(tokio::task::coop::unconstrained(self))
    }
}

impl<T: Send + 'static> Future for Call<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut running = match std::mem::replace(&mut self.stage, Stage::Finished) {
            Stage::Waiting(plan, decode) => run_to_output(plan, decode).boxed(),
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

/// Only this is compiled for each output type. The service decodes through a closure.
async fn run_to_output<T: Send>(plan: Box<CallPlan>, decode: Decode<T>) -> Result<T, Error> {
    let mut output = None;
    let mut keep = |it: &Answered<'_>| decode(it).map(|value| output = Some(value));
    service::run(plan, &mut keep).await?;
    Ok(output.expect("a call succeeds only when its result has decoded"))
}

impl<T> fmt::Debug for Call<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Call");
        if let Stage::Waiting(call, ..) = &self.stage {
            debug.field("server", &call.handle.server_name());
            match call.request.tool() {
                Some(tool) => debug.field("tool", &tool),
                None => debug.field("method", &call.request.method()),
            };
        }
        debug.finish_non_exhaustive()
    }
}
