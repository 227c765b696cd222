//! A complete result on its way to the caller.

use std::any::{Any, TypeId};
use std::fmt::Display;
use std::sync::Arc;

use mcp_bindgen_manifest::text::{Entry, Fails};
use serde::de::DeserializeOwned;

use super::state::CallState;
use crate::reply::{AnsweredCall, Shape, decode_record};
use crate::{Error, ErrorKind, Reply};

/// A complete result, and the call that it answers.
pub(crate) struct Answered<'a> {
    reply: Reply,
    state: &'a CallState,
    tool: Option<&'a str>,
}

impl<'a> Answered<'a> {
    /// Fails if the tool reported an error, whatever else its result holds.
    pub(super) fn check(
        reply: Reply,
        state: &'a CallState,
        tool: Option<&'a str>,
    ) -> Result<Self, Error> {
        let reply = match tool {
            Some(tool) => reply.into_tool_result(state.fails(tool)),
            None => reply,
        };
        let answered = Self { reply, state, tool };
        if tool.is_none() || !answered.reply.is_error() {
            return Ok(answered);
        }
        let reply = answered.raw().map_err(|error| {
            let error = error.context("the tool reported an error");
            error.with_kind(ErrorKind::Tool)
        })?;
        let message = reply.failure_reason();
        let message =
            message.unwrap_or_else(|| "the tool reported an error, and gave no reason".into());
        Err(Error::new(ErrorKind::Tool, message).with_reply(reply))
    }

    /// The reply, fit to be given to a user.
    pub(crate) fn raw(&self) -> Result<Reply, Error> {
        let checked = self.reply.check();
        checked.map_err(|error| error.with_kind(ErrorKind::Decode))?;
        Ok(self.reply.clone().with_origin(AnsweredCall {
            server: self.state.server.name.clone(),
            tool: self.tool.map(str::to_owned),
            secrets: Arc::clone(&self.state.context.secrets),
            reading: (self.tool).and_then(|tool| self.state.entry(tool)?.shared_reading()),
        }))
    }

    /// The tool's typed output.
    pub(crate) fn decode<T: DeserializeOwned + 'static>(&self) -> Result<T, Error> {
        if TypeId::of::<T>() == TypeId::of::<Reply>() {
            let reply: &mut dyn Any = &mut Some(self.raw()?);
            let reply = reply.downcast_mut().and_then(Option::take);
            return Ok(reply.expect("`T` is `Reply`"));
        }
        let decoded = match self.templated_json(Shape::of::<T>) {
            Some(json) => decode_record(&json?),
            None => self.reply.output(self.state.options.boxing),
        };
        decoded.map_err(|cause| self.misfit(&cause))
    }

    /// What the tool's template reads, if it has one that an output of this shape was made for.
    fn templated_json(&self, shape: fn() -> Shape) -> Option<Result<String, Error>> {
        let (tool, options) = (self.tool?, &self.state.options);
        let reading = self.state.entry(tool)?.reading()?;
        let is_declared = (options.results).is_some_and(|it| it.tools.contains_key(tool));
        let only_says_empty = !reading.has_template() && matches!(shape(), Shape::List(_));
        if options.has_generated_type && !is_declared && !only_says_empty {
            return None;
        }
        self.raw()
            .map_or_else(|error| Some(Err(error)), |reply| reply.templated_json())
    }

    /// The error for a result that does not fit its type.
    pub(crate) fn misfit(&self, cause: &dyn Display) -> Error {
        let error = Error::new(ErrorKind::Decode, cause.to_string());
        match self.raw() {
            Ok(reply) => error.with_reply(reply),
            Err(_) => error,
        }
    }
}

impl CallState {
    fn entry(&self, tool: &str) -> Option<&Entry> {
        let declared = self.options.results.and_then(|it| it.tools.get(tool));
        declared.or_else(|| self.server.spec.results.as_ref()?.get(tool))
    }

    /// A tool's own patterns replace the server's.
    fn fails(&self, tool: &str) -> Option<&Fails> {
        let own = self.entry(tool).and_then(Entry::fails);
        let declared = self.options.results.and_then(|it| it.fails.as_ref());
        let fails = own.or(declared).or(self.server.spec.fails.as_ref());
        fails.filter(|patterns| !patterns.is_empty())
    }
}
