//! What a mocked tool answers.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_bindgen_manifest::text::Reading;
use serde::{Serialize, ser};
use serde_json::{Value, json};

use super::outcome::Outcome;
use super::server::{Answer, MockServer};
use crate::background::lock;
use crate::call::ToolSpec;
use crate::protocol::{RpcError, code};
use crate::{Error, ErrorKind, Reply};

/// How a server sends a tool's output.
#[derive(Clone, Copy)]
pub(super) enum Packing {
    Bare,
    /// Under `result`.
    Boxed,
    /// As the text that its template reads.
    Printed(&'static Reading),
}

impl Packing {
    pub(super) fn of(tool: ToolSpec) -> Self {
        match tool.results.and_then(|it| it.reading(tool.name())) {
            Some(reading) => Self::Printed(reading),
            None if tool.has_wrapped_result() => Self::Boxed,
            None => Self::Bare,
        }
    }
}

/// A mocked tool whose output is `O`.
///
/// Unless [`times`](Self::times) limits it, its answer holds until the tool is stubbed again.
#[must_use = "a tool is stubbed only once it is given an answer"]
pub struct Stub<'a, O> {
    server: &'a MockServer,
    tool: &'a str,
    packing: Packing,
    delay: Option<Duration>,
    times: Option<usize>,
    output: PhantomData<fn(O)>,
}

impl<'a, O> Stub<'a, O> {
    pub(super) fn new(server: &'a MockServer, tool: &'a str, packing: Packing) -> Self {
        Self {
            server,
            tool,
            packing,
            delay: None,
            times: None,
            output: PhantomData,
        }
    }

    /// Holds each answer back for this long, in real time. The call's deadline may pass first.
    pub fn after(mut self, delay: Duration) -> Self {
        self.delay = Some(delay);
        self
    }

    /// Answers only this many calls. Such stubs take turns in the order given, ahead of one with
    /// no limit.
    pub fn times(mut self, calls: usize) -> Self {
        self.times = Some(calls);
        self
    }

    /// Answers with this output.
    ///
    /// # Panics
    ///
    /// If it does not serialise to JSON, or the tool's template cannot print it.
    #[track_caller]
    pub fn returns(self, output: O)
    where
        O: Serialize + 'static,
    {
        let result = success(&output, self.packing).expect("the stub's output cannot be sent");
        self.always(result.into());
    }

    /// Answers with a tool error that has this text.
    pub fn fails(self, message: impl Into<String>) {
        self.always(failure(&message.into()).into());
    }

    /// Fails with an error of this kind. The connection does not retry it.
    ///
    /// A `Tool`, `Decode`, `Transport` or `Timeout` error [may have run](Error::may_have_run).
    pub fn errors(self, kind: ErrorKind) {
        let message = format!("a stubbed {kind:?} error");
        let error = Error::new(kind, &message);
        self.always(match kind {
            ErrorKind::Tool => failure(&message).into(),
            ErrorKind::Decode => Outcome::Error(error.with_reply(Reply::from_text(message))),
            ErrorKind::Transport | ErrorKind::Timeout => {
                Outcome::Error(error.with_may_have_run(true))
            }
            _ => Outcome::Error(error),
        });
    }

    /// Answers with this raw result, which need not fit the output type.
    pub fn replies(self, reply: Reply) {
        self.always(Outcome::Result(reply.as_json().to_owned()));
    }

    /// Answers with what `answer` makes of the arguments. An `Err` is the text of a tool error.
    ///
    /// It runs in the task that awaits the call, so a failed assertion in it fails the test.
    pub fn answers(self, mut answer: impl FnMut(&Value) -> Result<O, String> + Send + 'static)
    where
        O: Serialize + 'static,
    {
        let packing = self.packing;
        self.answer(
            move |arguments| match answer(arguments).map(|it| success(&it, packing)) {
                Ok(Ok(result)) => result.into(),
                Ok(Err(error)) => {
                    let message = format!("the stub's output cannot be sent: {error}");
                    Outcome::Refusal(RpcError::new(code::INTERNAL_ERROR, message))
                }
                Err(message) => failure(&message).into(),
            },
        );
    }

    fn always(self, outcome: Outcome) {
        self.answer(move |_| outcome.clone());
    }

    fn answer(self, mut answer: impl FnMut(&Value) -> Outcome + Send + 'static) {
        let delay = self.delay;
        let answer: Answer = Arc::new(Mutex::new(move |arguments: &Value| match delay {
            Some(delay) => Outcome::Late(delay, Box::new(answer(arguments))),
            None => answer(arguments),
        }));
        let mut stubs = lock(&self.server.stubs);
        let stubs = stubs.entry(self.tool.into()).or_default();
        match self.times {
            Some(calls) => stubs.limited.push_back((answer, calls)),
            None => stubs.unlimited = Some(answer),
        }
    }
}

fn success<O: Serialize + 'static>(output: &O, packing: Packing) -> serde_json::Result<Value> {
    let output = serde_json::to_value(output)?;
    if TypeId::of::<O>() == TypeId::of::<Reply>() {
        return Ok(output);
    }
    let structured = match packing {
        Packing::Bare => output,
        Packing::Boxed => json!({ "result": output }),
        Packing::Printed(reading) => {
            let text = reading.print(&output).map_err(ser::Error::custom)?;
            return Ok(json!({ "content": [{ "type": "text", "text": text }] }));
        }
    };
    let text = json!({ "type": "text", "text": structured.to_string() });
    Ok(json!({ "content": [text], "structuredContent": structured }))
}

fn failure(message: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": message }], "isError": true })
}

impl<O> fmt::Debug for Stub<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stub = f.debug_struct("Stub");
        stub.field("tool", &self.tool).finish_non_exhaustive()
    }
}
