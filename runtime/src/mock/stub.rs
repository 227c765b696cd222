//! What a mocked tool answers.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::{Value, json};

use super::server::MockServer;
use crate::Reply;
use crate::background::lock;

/// Makes a `tools/call` result from the arguments.
pub(super) type Answer = Box<dyn FnMut(&Value) -> serde_json::Result<Value> + Send>;

/// A mocked tool whose output is `O`. Its answer holds until the tool is stubbed again.
#[must_use = "a tool is stubbed only once it is given an answer"]
pub struct Stub<'a, O> {
    server: &'a MockServer,
    tool: &'a str,
    is_wrapped: bool,
    output: PhantomData<fn(O)>,
}

impl<'a, O> Stub<'a, O> {
    pub(super) fn new(server: &'a MockServer, tool: &'a str, is_wrapped: bool) -> Self {
        Self {
            server,
            tool,
            is_wrapped,
            output: PhantomData,
        }
    }

    /// Answers with this output.
    ///
    /// # Panics
    ///
    /// If it does not serialise to JSON.
    #[track_caller]
    pub fn returns(self, output: O)
    where
        O: Serialize + 'static,
    {
        let result = success(&output, self.is_wrapped).expect("a stub's output must be JSON");
        self.answer(move |_| Ok(result.clone()));
    }

    /// Answers with a tool error that has this text.
    pub fn fails(self, message: impl Into<String>) {
        let message = message.into();
        self.answer(move |_| Ok(failure(&message)));
    }

    /// Answers with this raw result, which need not fit the output type.
    pub fn replies(self, reply: Reply) {
        self.answer(move |_| serde_json::to_value(&reply));
    }

    /// Answers with what `answer` makes of the arguments. An `Err` is the text of a tool error.
    ///
    /// It runs in the task that awaits the call, so a failed assertion in it fails the test.
    pub fn answers(self, mut answer: impl FnMut(&Value) -> Result<O, String> + Send + 'static)
    where
        O: Serialize + 'static,
    {
        let is_wrapped = self.is_wrapped;
        self.answer(move |arguments| match answer(arguments) {
            Ok(output) => success(&output, is_wrapped),
            Err(message) => Ok(failure(&message)),
        });
    }

    fn answer(self, answer: impl FnMut(&Value) -> serde_json::Result<Value> + Send + 'static) {
        let answer: Answer = Box::new(answer);
        lock(&self.server.stubs).insert(self.tool.into(), Arc::new(Mutex::new(answer)));
    }
}

fn success<O: Serialize + 'static>(output: &O, is_wrapped: bool) -> serde_json::Result<Value> {
    let output = serde_json::to_value(output)?;
    if TypeId::of::<O>() == TypeId::of::<Reply>() {
        return Ok(output);
    }
    let structured = match is_wrapped {
        true => json!({ "result": output }),
        false => output,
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
