//! What a mocked tool, prompt or resource answers.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_bindgen_manifest::text::{Entry, Reading};
use serde::{Serialize, ser};
use serde_json::{Map, Value, json};

use super::outcome::Outcome;
use super::rules::{Rule, Subject};
use super::server::MockServer;
use crate::background::lock;
use crate::call::ToolSpec;
use crate::protocol::{RpcError, code};
use crate::{Error, ErrorKind, Reply, Server};

/// How a server sends an output.
#[derive(Clone)]
pub(super) enum Packing {
    Bare,
    /// Under `result`.
    Boxed,
    /// As the text that its template reads.
    Printed(Arc<Reading>),
    /// As the one message of a prompt.
    Message,
    /// As the text of a resource.
    Contents,
}

impl Packing {
    pub(super) fn of(tool: ToolSpec, server: &Server) -> Self {
        let declared = tool.results.and_then(|it| it.tools.get(tool.name()));
        // A config entry's template is read only into a type of the user's own.
        let configured = server.spec.results.as_ref().filter(|_| tool.has_own_type);
        let entry = declared.or_else(|| configured?.get(tool.name()));
        match entry.and_then(Entry::shared_reading) {
            Some(reading) => Self::Printed(reading),
            None if tool.has_wrapped_result() => Self::Boxed,
            None => Self::Bare,
        }
    }
}

/// A mocked tool, prompt or resource whose output is `O`, and whose builder is `B`.
///
/// Unless [`times`](Self::times) limits it, its answer holds until the same calls are stubbed again.
pub struct Stub<'a, O, B = ()> {
    server: &'a MockServer,
    subject: Subject,
    packing: Packing,
    builder: B,
    when: Map<String, Value>,
    delay: Option<Duration>,
    times: Option<usize>,
    output: PhantomData<fn(O)>,
}

impl<'a, O, B> Stub<'a, O, B> {
    pub(super) fn new(
        server: &'a MockServer,
        subject: Subject,
        packing: Packing,
        builder: B,
    ) -> Self {
        Self {
            server,
            subject,
            packing,
            builder,
            when: Map::new(),
            delay: None,
            times: None,
            output: PhantomData,
        }
    }

    /// Answers only the calls that have the arguments which `set` gives the builder. None is
    /// required. Other calls go to the next stub, and then to the recording.
    ///
    /// # Panics
    ///
    /// If a value could not be sent, or `set` returns something other than arguments.
    #[must_use = "a stub takes effect once it is given an answer"]
    #[track_caller]
    pub fn when<Set: Serialize>(mut self, set: impl FnOnce(B) -> Set) -> Self
    where
        B: Clone,
    {
        match serde_json::to_value(set(self.builder.clone())) {
            Ok(Value::Object(arguments)) => self.when.extend(arguments),
            Ok(_) => panic!("the closure of `when` must return the builder"),
            Err(error) => panic!("`when` was given a value that no call can have: {error}"),
        }
        self
    }

    /// Leaves an argument, by the server's name for it, out of the match with the recording. It
    /// holds from now on, and needs no answer after it.
    ///
    /// # Panics
    ///
    /// If neither the manifest nor the recording has such an argument.
    #[track_caller]
    pub fn ignoring(self, argument: &str) -> Self {
        let is_known = self.server.ignore(&self.subject, argument);
        assert!(
            is_known,
            "{:?} has no argument {argument:?}; give the server's own name for it",
            self.subject
        );
        self
    }

    /// Holds each answer back for this long, in real time. The call's deadline may pass first.
    #[must_use = "a stub takes effect once it is given an answer"]
    pub fn after(mut self, delay: Duration) -> Self {
        self.delay = Some(delay);
        self
    }

    /// Answers only this many calls. Such stubs take turns in the order given, ahead of those with
    /// no limit.
    #[must_use = "a stub takes effect once it is given an answer"]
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
        let result = success(&output, &self.packing).expect("the stub's output cannot be sent");
        self.always(result.into());
    }

    /// Answers with a tool error that has this text. A prompt or a resource gets a JSON-RPC error.
    pub fn fails(self, message: impl Into<String>) {
        let outcome = failure(&message.into(), &self.subject);
        self.always(outcome);
    }

    /// Fails with an error of this kind. The connection does not retry it.
    ///
    /// A `Tool`, `Decode`, `Transport` or `Timeout` error [may have run](Error::may_have_run).
    pub fn errors(self, kind: ErrorKind) {
        let message = format!("a stubbed {kind:?} error");
        let error = Error::new(kind, &message);
        let outcome = match kind {
            ErrorKind::Tool => failure(&message, &self.subject),
            ErrorKind::Decode => Outcome::Error(error.with_reply(Reply::from_text(message))),
            ErrorKind::Transport | ErrorKind::Timeout => {
                Outcome::Error(error.with_may_have_run(true))
            }
            _ => Outcome::Error(error),
        };
        self.always(outcome);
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
        let (packing, subject) = (self.packing.clone(), self.subject.clone());
        self.answer(
            move |arguments| match answer(arguments).map(|it| success(&it, &packing)) {
                Ok(Ok(result)) => result.into(),
                Ok(Err(error)) => {
                    let message = format!("the stub's output cannot be sent: {error}");
                    Outcome::Refusal(RpcError::new(code::INTERNAL_ERROR, message))
                }
                Err(message) => failure(&message, &subject),
            },
        );
    }

    fn always(self, outcome: Outcome) {
        self.answer(move |_| outcome.clone());
    }

    fn answer(self, mut answer: impl FnMut(&Value) -> Outcome + Send + 'static) {
        let delay = self.delay;
        let answer = move |arguments: &Value| match delay {
            Some(delay) => Outcome::Late(delay, Box::new(answer(arguments))),
            None => answer(arguments),
        };
        lock(&self.server.stubs).add(Rule {
            subject: self.subject,
            when: self.when,
            left: self.times,
            answer: Arc::new(Mutex::new(answer)),
        });
    }
}

fn success<O: Serialize + 'static>(output: &O, packing: &Packing) -> serde_json::Result<Value> {
    let output = serde_json::to_value(output)?;
    let block = |text: Value| json!({ "type": "text", "text": text });
    let structured = |data: Value| json!({ "content": [block(data.to_string().into())], "structuredContent": data });
    Ok(match packing {
        _ if TypeId::of::<O>() == TypeId::of::<Reply>() => output,
        Packing::Bare => structured(output),
        Packing::Boxed => structured(json!({ "result": output })),
        Packing::Printed(reading) => {
            let text = reading.print(&output).map_err(ser::Error::custom)?;
            json!({ "content": [block(text.into())] })
        }
        Packing::Message => json!({ "messages": [{ "role": "user", "content": block(output) }] }),
        Packing::Contents => json!({ "contents": [{ "text": output }] }),
    })
}

fn failure(message: &str, subject: &Subject) -> Outcome {
    match subject {
        Subject::Tool(_) => {
            json!({ "content": [{ "type": "text", "text": message }], "isError": true }).into()
        }
        _ => Outcome::Refusal(RpcError::new(code::INVALID_PARAMS, message)),
    }
}

impl<O, B> fmt::Debug for Stub<'_, O, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut stub = f.debug_struct("Stub");
        stub.field("of", &self.subject).finish_non_exhaustive()
    }
}
