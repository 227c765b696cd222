//! The arguments inside a generated builder.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};

use futures_util::FutureExt;
use mcp_bindgen_manifest::UriTemplate;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::arg::{Arg, ListArg};
use super::number::Integer;
use super::order::KeyOrder;
use crate::call::ToolSpec;
use crate::opaque::Opaque;
use crate::protocol::{Arguments, encode};
use crate::{Call, Connection, Error, PromptResult, Reply, ResourceContents};

/// A tool, a prompt or a resource template, whose call gives an `Output`.
pub trait Callee<Output> {
    /// The state of its builder when every required argument is set.
    type AllSet;

    /// Its call, with these arguments.
    fn call(draft: Draft<()>) -> Call<Output>;
}

/// A [`Callee`] whose builder, in the state `S`, has every required argument.
pub trait Ready<S> {}

/// A required argument that is set.
#[derive(Debug, Clone, Copy)]
pub struct Set;

/// A required argument that is not set yet.
#[derive(Debug, Clone, Copy)]
pub struct Unset;

/// A generated builder, whose tool gives an `Output`.
pub trait ToolBuilder<Output> {
    /// The tool that it calls.
    fn tool(&self) -> ToolSpec;
}

/// A generated builder that has all its required arguments, and whose tool gives an `Output`.
///
/// It is for code that works with any tool. A builder serialises as the arguments that it would send.
#[diagnostic::on_unimplemented(
    message = "this is not a tool's builder with all its required arguments",
    label = "set the required arguments, and leave off `.call()`"
)]
pub trait ReadyBuilder<Output>: Clone + Serialize {
    /// The same as the builder's own `call`.
    fn into_call(self) -> Call<Output>;
}

/// A call under construction. `S` says which required arguments are set.
///
/// Each setter gives whichever state its caller names. Keys are `'static`, which rustc checks faster.
pub struct Draft<S>(Opaque<Contents>, PhantomData<fn() -> S>);

#[derive(Clone)]
struct Contents {
    connection: Connection,
    tool: ToolSpec,
    arguments: Arguments,
    /// Why the call must not be sent, by argument. `None` stands for the arguments as a whole.
    faults: BTreeMap<Option<String>, String>,
    was_polled: bool,
    running: Running,
}

/// The `Call` of a builder that is being awaited. The mutex only keeps builders `Sync`.
#[derive(Default)]
struct Running(Option<Box<Mutex<dyn Any + Send>>>);

impl Clone for Running {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl<S> Draft<S> {
    /// One with no arguments.
    pub fn new(connection: &Connection, tool: ToolSpec) -> Self {
        Self::of(Contents {
            connection: connection.clone(),
            tool,
            arguments: Arguments::default(),
            faults: BTreeMap::new(),
            was_polled: false,
            running: Running(None),
        })
    }

    fn of(contents: Contents) -> Self {
        Self(Opaque::new(contents), PhantomData)
    }

    /// The tool that it calls.
    pub fn tool(&self) -> ToolSpec {
        self.0.tool
    }

    fn put<Next>(mut self, key: &'static str, value: serde_json::Result<Value>) -> Draft<Next> {
        self.0.insert(key.into(), value);
        self.in_state()
    }

    /// Sets an argument to what the value converts to.
    pub fn set<T: Serialize, Next>(self, key: &'static str, value: impl Arg<T>) -> Draft<Next> {
        self.set_list::<T, (), Next>(key, value)
    }

    /// The same, for a list.
    pub fn set_list<T: Serialize, How, Next>(
        self,
        key: &'static str,
        value: impl ListArg<T, How>,
    ) -> Draft<Next> {
        let (value, order) = KeyOrder::watch(|| value.into_list());
        self.put(key, order.encode(&value))
    }

    /// Sets an argument if the value converts to `Some`.
    pub fn maybe_set<T: Serialize>(self, key: &'static str, value: impl Arg<Option<T>>) -> Self {
        match KeyOrder::watch(|| value.into_ordered()) {
            (Some(value), order) => self.put(key, order.encode(&value)),
            (None, _) => self,
        }
    }

    /// Sets an argument to null.
    pub fn null<Next>(self, key: &'static str) -> Draft<Next> {
        self.put(key, Ok(Value::Null))
    }

    /// Sets an argument to any value.
    pub fn with_extra(mut self, key: impl Arg<String>, value: impl Serialize) -> Self {
        let (key, refusal) = KeyOrder::watch(|| key.into_ordered());
        self.0.insert(key.into(), refusal.encode(&value));
        self
    }

    /// Merges an object of arguments.
    pub fn with_json<Next>(mut self, arguments: impl Serialize) -> Draft<Next> {
        self.0.merge(encode(&arguments));
        self.in_state()
    }

    /// Has the call fail unsent if an argument breaks one of the limits.
    #[cfg(feature = "constraints")]
    pub fn check(&mut self, limits: &super::limits::Limits) {
        let contents = &mut *self.0;
        if contents.fault().is_none()
            && let Some(rule) = limits.broken(&contents.arguments.as_map().clone().into())
        {
            contents
                .faults
                .insert(None, format!("the arguments cannot be sent: {rule}"));
        }
    }

    /// The same arguments, in another state.
    pub fn in_state<Next>(self) -> Draft<Next> {
        Draft(self.0, PhantomData)
    }

    /// Polls the call that `call` makes. The first poll moves the arguments into it, so what is
    /// left of this builder fails unsent.
    pub fn poll<T: Send + 'static>(
        &mut self,
        cx: &mut Context<'_>,
        call: fn(Draft<()>) -> Call<T>,
    ) -> Poll<Result<T, Error>> {
        let contents = &mut *self.0;
        let mut running = contents.running.0.take().unwrap_or_else(|| {
            let arguments = std::mem::take(&mut contents.arguments);
            let whole = Draft::of(Contents {
                arguments,
                ..contents.clone()
            });
            contents.was_polled = true;
            Box::new(Mutex::new(call(whole)))
        });
        let call = running.get_mut().unwrap_or_else(PoisonError::into_inner);
        let call: &mut Call<T> = call.downcast_mut().expect("a builder has one type of call");
        let poll = call.poll_unpin(cx);
        contents.running.0 = poll.is_pending().then_some(running);
        poll
    }

    /// The call. If an argument cannot go on the wire, it fails unsent.
    pub fn call<T: DeserializeOwned + Send + 'static>(mut self) -> Call<T> {
        let contents = &mut *self.0;
        let arguments = std::mem::take(&mut contents.arguments);
        contents.unless_faulty(contents.connection.call_declared(contents.tool, arguments))
    }

    /// The call of a tool with no output schema, which leaves rustc no bounds to prove.
    pub fn call_untyped(self) -> Call<Reply> {
        self.call()
    }

    /// The request for the prompt that its `ToolSpec` names.
    pub fn get_prompt(self) -> Call<PromptResult> {
        let contents = &*self.0;
        contents.unless_faulty(
            contents
                .connection
                .prompt(contents.tool.name(), &contents.arguments),
        )
    }

    /// The URI, where its `ToolSpec` names a template.
    pub fn uri(&self) -> String {
        let template = UriTemplate::parse(self.0.tool.name());
        let template = template.expect("a malformed template gets no builder");
        template.expand(self.0.arguments.as_map())
    }

    /// The request for the resource at that URI.
    pub fn read_resource(self) -> Call<ResourceContents> {
        (self.0).unless_faulty(self.0.connection.read_resource(self.uri()))
    }
}

impl Contents {
    fn fault(&self) -> Option<&str> {
        let spent = "this builder has been awaited; clone it before that, to call again";
        let first = || self.faults.values().next().map(String::as_str);
        self.was_polled.then_some(spent).or_else(first)
    }

    fn unless_faulty<T>(&self, call: Call<T>) -> Call<T> {
        match self.fault() {
            None => call,
            Some(fault) => call.change(|it| it.refuse(fault.into())),
        }
    }

    fn insert(&mut self, key: Cow<'static, str>, value: serde_json::Result<Value>) {
        self.running = Running(None);
        match value {
            Ok(mut value) => {
                write_whole_floats_as_integers(&mut value);
                self.faults.retain(|at, _| at.as_deref() != Some(&*key));
                self.arguments.insert(key, value);
            }
            Err(error) => {
                let fault = format!("the argument {key:?} cannot be sent: {error}");
                self.faults.insert(Some(key.into_owned()), fault);
            }
        }
    }

    fn merge(&mut self, arguments: serde_json::Result<Value>) {
        let fault = match arguments {
            Ok(Value::Object(arguments)) => {
                let insert = |(key, value)| self.insert(Cow::Owned(key), Ok(value));
                return arguments.into_iter().for_each(insert);
            }
            Ok(Value::Null) => return,
            Ok(_) => "`with_json` takes a JSON object".into(),
            Err(error) => format!("the arguments of `with_json` cannot be sent: {error}"),
        };
        self.faults.insert(None, fault);
    }
}

/// Servers refuse `7.0`, even for a `number`.
pub(crate) fn write_whole_floats_as_integers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(integer) = number.as_f64().and_then(Integer::exactly) {
                *value = integer.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(write_whole_floats_as_integers),
        Value::Object(map) => map.values_mut().for_each(write_whole_floats_as_integers),
        _ => {}
    }
}

impl<S> Clone for Draft<S> {
    fn clone(&self) -> Self {
        Self::of(self.0.clone())
    }
}

impl<S> Serialize for Draft<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        match self.0.fault() {
            None => self.0.arguments.serialize(serializer),
            Some(fault) => Err(serde::ser::Error::custom(fault)),
        }
    }
}

impl<S> fmt::Debug for Draft<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("server", &self.0.connection.name())
            .field("tool", &self.0.tool)
            .field("arguments", self.0.arguments.as_map())
            .finish_non_exhaustive()
    }
}
