//! An in-process stand-in for a declared server, for tests.
//!
//! A [`Mock`] gives a real generated `Client`. Its calls are serialised, checked against the
//! manifest and decoded as any others are, and no process or socket is opened.

mod matching;
mod outcome;
mod replay;
mod rules;
mod sender;
mod server;
mod stub;
mod values;

use std::ffi::OsStr;
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

pub use server::ReceivedCall;
pub use stub::Stub;

use self::replay::Replay;
use self::rules::Subject;
use self::server::MockServer;
use self::stub::Packing;
use self::values::Values;
use crate::background::lock;
use crate::typed::private::ToolBuilder;
use crate::{Bindings, Connection, Error, Manifest, PromptResult, Reply, ResourceContents, Server};

/// A stand-in for the server of the generated client `C`. Clones share its stubs and its calls.
///
/// A call whose arguments break the tool's schema, or that has no answer, fails with
/// [`Protocol`](crate::ErrorKind::Protocol), which no stubbed tool error can be mistaken for.
#[derive(Clone)]
pub struct Mock<C> {
    state: Arc<MockServer>,
    connection: Connection,
    client: PhantomData<fn() -> C>,
}

impl<C: Bindings> Mock<C> {
    /// A mock with no stubs.
    ///
    /// # Panics
    ///
    /// If `C`'s manifest cannot be read, which the macro has ruled out.
    pub fn new() -> Self {
        Self::with(None)
    }

    /// A mock that answers from a recording, where it has no stub.
    ///
    /// A request gets the outcomes of the recorded ones that have its name and arguments, in their
    /// order, and then the last one again. Any other is an error that shows the nearest recorded one.
    ///
    /// A `${NAME}` that the server's keys use gets its value from [`var`](Self::var) or the
    /// environment. With no value, it matches any text in a request and stays as it is in a result.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), with the file and the line, if it cannot be read.
    pub fn replay(file: impl AsRef<Path>) -> Result<Self, Error> {
        let mock = Self::with(Some(Replay::read(file.as_ref(), C::NAME)?));
        mock.state.change_values(|_| ());
        Ok(mock)
    }

    fn with(replay: Option<Replay>) -> Self {
        let manifest = Manifest::from_slice(C::MANIFEST).expect("the macro has read the manifest");
        let state = Arc::new(MockServer::new(
            C::NAME,
            manifest,
            replay,
            Values::new(C::declared()),
        ));
        Self {
            connection: Connection::new(sender::describe(&state)),
            state,
            client: PhantomData,
        }
    }

    /// Gives a `${NAME}` of the recording this value, a string or a path, ahead of the environment.
    ///
    /// If the server's keys never use the name, each call is a [`Config`](crate::ErrorKind::Config) error.
    #[must_use]
    pub fn var(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.state
            .change_values(|values| values.give(name, value.as_ref()));
        self
    }

    /// A client whose calls come here.
    pub fn client(&self) -> C {
        C::from_connection(self.connection.clone())
    }

    /// This mock as a [`Server`], for code that makes its own connection.
    pub fn server(&self) -> Server {
        sender::describe(&self.state)
    }

    /// Stubs a tool, which is named by its method: `mock.on(tracker::Client::get_issue)`.
    #[must_use = "a stub takes effect once it is given an answer"]
    pub fn on<B: ToolBuilder<O>, O>(&self, tool: impl FnOnce(&C) -> B) -> Stub<'_, O, B> {
        let builder = tool(&self.client());
        let tool = builder.tool();
        Stub::new(
            &self.state,
            Subject::Tool(tool.name().into()),
            Packing::of(tool, self.connection.server()),
            builder,
        )
    }

    /// Stubs a prompt: `mock.on_prompt(tracker::Prompts::triage)`. Its output is the text of one
    /// message; [`replies`](Stub::replies) takes a whole result.
    #[must_use = "a stub takes effect once it is given an answer"]
    pub fn on_prompt<P: From<Connection>, B: ToolBuilder<PromptResult>>(
        &self,
        prompt: impl FnOnce(&P) -> B,
    ) -> Stub<'_, String, B> {
        let builder = prompt(&self.connection.clone().into());
        Stub::new(
            &self.state,
            Subject::Prompt(builder.tool().name().into()),
            Packing::Message,
            builder,
        )
    }

    /// Stubs the resources of a template: `mock.on_resource(tracker::Resources::issue)`. Its output
    /// is their text, and [`answers`](Stub::answers) is given the `uri`.
    #[must_use = "a stub takes effect once it is given an answer"]
    pub fn on_resource<R: From<Connection>, B: ToolBuilder<ResourceContents>>(
        &self,
        template: impl FnOnce(&R) -> B,
    ) -> Stub<'_, String, B> {
        let builder = template(&self.connection.clone().into());
        Stub::new(
            &self.state,
            Subject::Resource(builder.tool().name().into()),
            Packing::Contents,
            builder,
        )
    }

    /// Stubs the one resource that has this URI, ahead of any template's stub.
    #[must_use = "a stub takes effect once it is given an answer"]
    pub fn on_uri(&self, uri: &str) -> Stub<'_, String> {
        Stub::new(
            &self.state,
            Subject::Resource(uri.into()),
            Packing::Contents,
            (),
        )
    }

    /// Stubs a tool by the server's name for it, whether or not it is bound.
    ///
    /// # Panics
    ///
    /// If the manifest has no such tool.
    #[must_use = "a stub takes effect once it is given an answer"]
    #[track_caller]
    pub fn on_tool(&self, name: &str) -> Stub<'_, Reply> {
        let Some(tool) = self.state.manifest.tool(name) else {
            panic!("the manifest of {:?} has no tool {name:?}", C::NAME);
        };
        Stub::new(
            &self.state,
            Subject::Tool(tool.name().into()),
            Packing::Bare,
            (),
        )
    }

    /// Every call so far, in order, refused ones too.
    pub fn calls(&self) -> Vec<ReceivedCall> {
        lock(&self.state.calls).clone()
    }

    /// The calls to one tool, which is named as in [`on`](Self::on).
    pub fn calls_to<B: ToolBuilder<O>, O>(&self, tool: impl FnOnce(&C) -> B) -> Vec<ReceivedCall> {
        let name = tool(&self.client()).tool().name();
        let mut calls = self.calls();
        calls.retain(|call| call.tool() == name);
        calls
    }
}

impl<C: Bindings> Default for Mock<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C> fmt::Debug for Mock<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mock")
            .field("server", &self.connection.name())
            .field("calls", &*lock(&self.state.calls))
            .finish_non_exhaustive()
    }
}
