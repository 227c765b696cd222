//! A server's log messages.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracing::Level;

use crate::error::Plain;

const TARGET: &str = "mcp_bindgen::log";

/// How severe a [`LogMessage`] is, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "these are syslog's levels")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    #[serde(alias = "warn")]
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// A server's log message. It displays as a line that shows no secret and cannot drive a terminal.
#[derive(Debug, Clone, PartialEq)]
pub struct LogMessage {
    params: Value,
    user: Option<Arc<str>>,
}

impl LogMessage {
    pub(crate) fn new(params: Value, user: Option<Arc<str>>) -> Self {
        Self { params, user }
    }

    /// How severe it is. An unknown level counts as [`Info`](LogLevel::Info).
    pub fn level(&self) -> LogLevel {
        LogLevel::deserialize(&self.params["level"]).unwrap_or(LogLevel::Info)
    }

    /// The part of the server that wrote it.
    pub fn logger(&self) -> Option<&str> {
        self.params["logger"].as_str()
    }

    /// What was logged: text, or any other JSON.
    pub fn data(&self) -> &Value {
        &self.params["data"]
    }

    /// The end user whose session it came on.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// The notification's parameters.
    pub fn as_json(&self) -> &Value {
        &self.params
    }

    /// What becomes of a message that has no handler.
    pub(crate) fn trace(&self, server: &str) {
        match self.level() {
            LogLevel::Debug => tracing::debug!(target: TARGET, server, "{self}"),
            LogLevel::Info | LogLevel::Notice => tracing::info!(target: TARGET, server, "{self}"),
            LogLevel::Warning => tracing::warn!(target: TARGET, server, "{self}"),
            _ => tracing::error!(target: TARGET, server, "{self}"),
        }
    }
}

/// The least severe messages that the program's subscriber would keep, if any.
pub(crate) fn level_that_tracing_wants() -> Option<LogLevel> {
    match () {
        () if tracing::enabled!(target: TARGET, Level::DEBUG) => Some(LogLevel::Debug),
        () if tracing::enabled!(target: TARGET, Level::INFO) => Some(LogLevel::Info),
        () if tracing::enabled!(target: TARGET, Level::WARN) => Some(LogLevel::Warning),
        () => tracing::enabled!(target: TARGET, Level::ERROR).then_some(LogLevel::Error),
    }
}

impl fmt::Display for LogLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for LogMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] ", self.level())?;
        if let Some(logger) = self.logger() {
            write!(f, "{}: ", Plain(logger))?;
        }
        match self.data() {
            Value::String(text) => Plain(text).fmt(f),
            data => Plain(&data.to_string()).fmt(f),
        }
    }
}
