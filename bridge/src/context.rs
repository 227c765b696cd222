use std::fmt;
use std::sync::Arc;

use mcp_bindgen::{Call, Map, Progress, Value};

/// What comes with a call besides its arguments: who makes it, why, and where progress goes.
///
/// It has no cancellation token, because dropping a call's future cancels it.
#[derive(Clone, Default)]
pub struct Context {
    user: Option<Arc<str>>,
    pub(crate) meta: Map<String, Value>,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Context {
    /// The context of a call by the program itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the end user on whose behalf the call is made.
    #[must_use]
    pub fn with_user(mut self, id: impl AsRef<str>) -> Self {
        self.user = Some(id.as_ref().into());
        self
    }

    /// Says why the call is made, as `_meta.intent`.
    #[must_use]
    pub fn with_intent(self, intent: impl Into<String>) -> Self {
        self.with_meta("intent", intent.into())
    }

    /// Adds an entry to the call's `_meta`.
    #[must_use]
    pub fn with_meta(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.meta.insert(key.into(), value.into());
        self
    }

    /// Gives `listener` each report of progress.
    #[must_use]
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(listener));
        self
    }

    /// The end user on whose behalf the call is made.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// Why the call is made.
    pub fn intent(&self) -> Option<&str> {
        self.meta.get("intent")?.as_str()
    }

    /// The call's `_meta`.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }

    /// Reports progress to the caller, if it listens.
    pub fn report(&self, progress: Progress) {
        if let Some(listener) = &self.progress {
            listener(progress);
        }
    }

    /// Makes `call` a part of this one: it carries the same `_meta`, and its progress is reported.
    ///
    /// A local tool that calls a server should use this, so that a gateway can recognise a loop.
    pub fn pass_to<T>(self, mut call: Call<T>) -> Call<T> {
        for (key, value) in self.meta {
            call = call.meta(key, value);
        }
        match self.progress {
            Some(listener) => call.on_progress(move |progress| listener(progress)),
            None => call,
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("user", &self.user)
            .field("intent", &self.intent())
            .finish_non_exhaustive()
    }
}
