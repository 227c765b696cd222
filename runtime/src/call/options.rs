//! The setters of a [`Call`].

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::Call;
use crate::handlers::AsyncHandler;
use crate::protocol::meta;
use crate::request::Hints;
use crate::{
    Answer, Elicitation, Error, LogMessage, Progress, ProgressStream, SamplingReply,
    SamplingRequest, Tool,
};

const RESERVED_META: [&str; 4] = [
    meta::PROGRESS_TOKEN,
    meta::PROTOCOL_VERSION,
    meta::CLIENT_INFO,
    meta::CLIENT_CAPABILITIES,
];

impl<T> Call<T> {
    /// Sets the deadline of the whole call, in place of the [server's](crate::Server::timeout).
    pub fn timeout(self, timeout: Duration) -> Self {
        self.change(|call| call.options.timeout = Some(timeout))
    }

    /// Says why the call is made, as `_meta.intent`.
    pub fn intent(self, intent: impl Into<String>) -> Self {
        self.meta("intent", intent.into())
    }

    /// Adds an entry to the request's `_meta`.
    pub fn meta(self, key: impl Into<String>, value: impl Serialize) -> Self {
        let key = key.into();
        self.change(|call| match serde_json::to_value(value) {
            _ if RESERVED_META.contains(&key.as_str()) => {
                call.refuse(format!("the `_meta` key {key:?} is set by the connection"));
            }
            Ok(value) => drop(call.request.meta_mut().insert(key, value)),
            Err(error) => call.refuse(format!(
                "the `_meta` value for {key:?} is not JSON: {error}"
            )),
        })
    }

    /// Sets an HTTP header on this call alone, in place of the server's header of that name.
    ///
    /// A child process gets no headers. One that the protocol sets itself, such as `Mcp-Session-Id`,
    /// makes the call fail unsent.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.change(|call| call.request.set_header(name, value))
    }

    /// Says whether the call may be repeated when it is not known whether it ran.
    ///
    /// By default only a tool that the manifest marks read-only is, and a method that only reads.
    pub fn safe_to_repeat(self, is_safe: bool) -> Self {
        self.change(|call| call.options.is_safe_to_repeat = Some(is_safe))
    }

    /// Sets how many times the call is tried again where that is safe, in place of the
    /// [server's](crate::Server::retries).
    pub fn retries(self, retries: u32) -> Self {
        self.change(|call| call.options.retries = Some(retries))
    }

    /// Gives an untyped call the hints of its listed tool, as a manifest gives a typed call its own.
    ///
    /// Interceptors see them, and a read-only tool is then safe to repeat.
    pub fn hints(self, tool: &Tool) -> Self {
        self.change(|call| {
            call.request.hints = Hints::of(tool);
            call.options.has_own_hints = true;
        })
    }

    /// Asks the server for progress, and gives `listener` each report in order.
    ///
    /// It runs in the task that awaits the call. Progress does not extend the deadline, and reports
    /// that a slow listener has no time for are [skipped](Progress::skipped), but never the last.
    pub fn on_progress(self, listener: impl FnMut(Progress) + Send + 'static) -> Self {
        self.change(|call| {
            call.options.progress.get_or_insert_default();
            call.listeners.push(Box::new(listener));
        })
    }

    /// Asks the server for progress, as a stream. Reports come only while the call is awaited.
    pub fn with_progress(self) -> (Self, ProgressStream) {
        let (stream, listener) = ProgressStream::with_listener();
        (self.on_progress(listener), stream)
    }

    /// Answers the questions that this call causes, in place of the
    /// [server's handler](crate::Server::on_elicitation).
    ///
    /// A legacy server asks only if the [capability](crate::Server::capabilities) was announced when
    /// its session opened. Where calls share a stream, as with a child process, its question goes to
    /// the server's handler unless just one call could have caused it.
    pub fn on_elicitation<F>(
        self,
        handler: impl Fn(Elicitation) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        self.change(|call| call.options.handlers.elicitation = Some(AsyncHandler::new(handler)))
    }

    /// The same as [`on_elicitation`](Self::on_elicitation), for
    /// [sampling](crate::Server::on_sampling).
    pub fn on_sampling<F>(
        self,
        handler: impl Fn(SamplingRequest) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<SamplingReply, Error>> + Send + 'static,
    {
        self.change(|call| call.options.handlers.sampling = Some(AsyncHandler::new(handler)))
    }

    /// The same as [`on_elicitation`](Self::on_elicitation), for
    /// [log messages](crate::Server::on_log).
    pub fn on_log(self, handler: impl Fn(LogMessage) + Send + Sync + 'static) -> Self {
        self.change(|call| call.options.handlers.log = Some(Arc::new(handler)))
    }

    /// Has the request announce this object to a modern server, in place of the capabilities that
    /// the handlers give. It is for a gateway, which passes on those of its own caller.
    pub fn capabilities(self, capabilities: Value) -> Self {
        let capabilities = Some(capabilities).filter(Value::is_object);
        let capabilities = capabilities.unwrap_or_else(|| serde_json::json!({}));
        self.change(|call| call.options.capabilities = Some(capabilities))
    }

    /// Announces [`capabilities`](Self::capabilities), and gives a modern server's `input_required`
    /// or `task` result back as it is.
    pub fn pass_through(self, capabilities: Value) -> Self {
        let call = self.capabilities(capabilities);
        call.change(|call| call.options.passes_through = true)
    }
}
