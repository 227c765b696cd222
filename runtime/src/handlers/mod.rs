//! What a server asks and tells its client, and the user's functions that take it.

mod async_handler;
mod elicitation;
mod log;
mod progress;
mod sampling;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use async_handler::AsyncHandler;
pub(crate) use elicitation::elicit;
pub use elicitation::{Answer, Elicitation};
pub(crate) use log::level_that_tracing_wants;
pub use log::{LogLevel, LogMessage};
pub(crate) use progress::ProgressQueue;
pub use progress::{Progress, ProgressStream};
pub(crate) use sampling::sample;
pub use sampling::{SamplingReply, SamplingRequest};

use crate::Error;

pub(crate) type LogHandler = Arc<dyn Fn(LogMessage) + Send + Sync>;
pub(crate) type NotificationHandler = Arc<dyn Fn(&str, &Value) + Send + Sync>;

/// The handlers of a server, or those of one call, which come first.
#[derive(Clone, Default)]
pub(crate) struct Handlers {
    pub(crate) elicitation: Option<AsyncHandler<Elicitation, Answer>>,
    pub(crate) sampling: Option<AsyncHandler<SamplingRequest, Result<SamplingReply, Error>>>,
    pub(crate) log: Option<LogHandler>,
}

impl Handlers {
    pub(crate) fn is_empty(&self) -> bool {
        self.elicitation.is_none() && self.sampling.is_none() && self.log.is_none()
    }
}
