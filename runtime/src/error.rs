use std::any::Any;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::secrets::Secrets;

/// How much of a message is displayed. [`Error::message`] has all of it.
const DISPLAYED_CHARS: usize = 4096;

/// What went wrong, broadly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The tool ran and reported a failure (`isError`). [`Error::reply`] has its result.
    Tool,
    /// The tool ran, but its result does not fit the output type.
    Decode,
    /// The server answered with a JSON-RPC error, or broke the protocol.
    Protocol,
    /// The server could not be started or reached.
    Connect,
    /// The connection failed under a call, or a message was over the limit.
    Transport,
    /// The call's deadline passed.
    Timeout,
    /// The server's session ended, and `reconnect = false` forbids starting another.
    SessionLost,
    /// The server refused the credentials, or none could be had.
    Auth,
    /// The program's own settings are at fault, such as an unset variable.
    Config,
    /// The live tool no longer matches the manifest, under `verify = "deny"`.
    Drift,
}

/// A failed call or connection. It names the server and the tool, and shows no secret.
///
/// Its text is complete in itself. [`source`](std::error::Error::source) leads to the error
/// beneath it, such as an [`io::Error`](std::io::Error), for a program that looks at the type.
#[derive(Clone)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Clone, Serialize)]
pub(crate) struct Details {
    kind: ErrorKind,
    server: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip)]
    pub(crate) reply: Option<Arc<dyn AttachedReply>>,
    may_have_run: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    needs_login: bool,
    #[serde(skip)]
    recovery: Recovery,
    #[serde(skip)]
    source: Option<Arc<Source>>,
}

/// A tool's result. Its own methods return errors, so its module is above this one.
pub(crate) trait AttachedReply: Any + Send + Sync + RefUnwindSafe {
    fn masked(&self, secrets: &Secrets) -> Arc<dyn AttachedReply>;
}

/// It is only ever read, so a panic cannot leave it half changed.
type Source = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

/// What could make another attempt succeed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recovery {
    /// Nothing that we can do.
    None,
    /// Waiting, for at least as long as the server asked.
    Wait(Duration),
    /// A new session: this one is gone.
    Reconnect,
}

impl Recovery {
    pub(crate) const BACK_OFF: Self = Self::Wait(Duration::ZERO);
}

impl Error {
    /// An error of one's own, such as a local tool's or a test double's.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            server: String::new(),
            tool: None,
            message: message.into(),
            code: None,
            data: None,
            status: None,
            reply: None,
            may_have_run: matches!(kind, ErrorKind::Tool | ErrorKind::Decode),
            needs_login: false,
            recovery: Recovery::None,
            source: None,
        }))
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the server.
    pub fn server(&self) -> &str {
        &self.0.server
    }

    /// The tool that was called, if the error comes from a call.
    pub fn tool(&self) -> Option<&str> {
        self.0.tool.as_deref()
    }

    /// The cause alone, without the names of the server and the tool.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The code of a JSON-RPC error.
    pub fn code(&self) -> Option<i64> {
        self.0.code
    }

    /// The `data` of a JSON-RPC error.
    pub fn data(&self) -> Option<&Value> {
        self.0.data.as_ref()
    }

    /// The HTTP status with which the server, or a proxy before it, refused the request.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// Whether the tool ran, or might have. If not, the call is safe to make again.
    pub fn may_have_run(&self) -> bool {
        self.0.may_have_run
    }

    /// Whether a person must log in before the call can succeed.
    pub fn needs_login(&self) -> bool {
        self.0.needs_login
    }

    /// Names the server.
    #[must_use]
    pub fn with_server(mut self, server: impl Into<String>) -> Self {
        self.0.server = server.into();
        self
    }

    /// Names the tool.
    #[must_use]
    pub fn with_tool(mut self, tool: impl Into<String>) -> Self {
        self.0.tool = Some(tool.into());
        self
    }

    /// Gives the error a JSON-RPC code and data.
    #[must_use]
    pub fn with_code(mut self, code: i64, data: Option<Value>) -> Self {
        self.0.code = Some(code);
        self.0.data = data;
        self
    }

    /// Gives the error an HTTP status.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Attaches the cause that [`source`](std::error::Error::source) leads to.
    #[must_use]
    pub fn with_source(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(source.into())));
        self
    }

    /// Says whether the tool ran, or might have.
    #[must_use]
    pub fn with_may_have_run(mut self, may_have_run: bool) -> Self {
        self.0.may_have_run = may_have_run;
        self
    }

    /// Says that a person must log in.
    #[must_use]
    pub fn with_needs_login(mut self) -> Self {
        self.0.needs_login = true;
        self
    }

    /// Names the server, and the tool if one was called.
    pub(crate) fn of_call(mut self, server: &str, tool: Option<&str>) -> Self {
        self.0.tool = tool.map(str::to_owned).or(self.0.tool);
        self.with_server(server)
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says what was going on, ahead of the cause.
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    pub(crate) fn recovery(&self) -> Recovery {
        self.0.recovery
    }

    pub(crate) fn with_recovery(mut self, recovery: Recovery) -> Self {
        self.0.recovery = recovery;
        self
    }

    pub(crate) fn masked(mut self, secrets: &Secrets) -> Self {
        secrets.mask(&mut self.0.message);
        if let Some(data) = &mut self.0.data {
            secrets.mask_json(data);
        }
        self.0.reply = self.0.reply.map(|reply| reply.masked(secrets));
        // Another crate's error cannot be edited, so one that shows a secret gives way to its text.
        let shows_secret = |cause| secrets.mask(&mut format!("{cause} {cause:?}"));
        if let Some(source) = std::error::Error::source(&self)
            && causes(source).any(shows_secret)
        {
            let mut text = chain(source);
            secrets.mask(&mut text);
            return self.with_source(text);
        }
        self
    }
}

/// An error, and then its sources.
pub(crate) fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| error.source())
}

/// An error and its sources as one line.
pub(crate) fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> = causes(error).map(ToString::to_string).collect();
    causes.dedup_by(|cause, outer| outer.contains(cause.as_str()));
    causes.join(": ")
}

/// Text from a server, displayed so that it cannot drive a terminal.
pub(crate) struct Plain<'a>(pub(crate) &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        for c in chars.by_ref().take(DISPLAYED_CHARS) {
            match c {
                '\n' | '\t' => f.write_char(c)?,
                '\r' => {}
                c if c.is_control() => write!(f, "{}", c.escape_default())?,
                c => f.write_char(c)?,
            }
        }
        chars.next().map_or(Ok(()), |_| f.write_char('…'))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.server(), self.tool()) {
            ("", None) => {}
            ("", Some(tool)) => write!(f, "tool `{}`: ", Plain(tool))?,
            (server, None) => write!(f, "server `{}`: ", Plain(server))?,
            (server, Some(tool)) => {
                write!(f, "server `{}`, tool `{}`: ", Plain(server), Plain(tool))?;
            }
        }
        write!(f, "{}", Plain(self.message()))?;
        if let Some(code) = self.code() {
            write!(f, " (JSON-RPC error {code})")?;
        }
        match self.kind() {
            ErrorKind::Tool => Ok(()),
            ErrorKind::Decode if self.may_have_run() => f.write_str(" (the tool ran)"),
            _ if self.may_have_run() => f.write_str(" (the tool may have run)"),
            _ => Ok(()),
        }
    }
}

/// Reads as a sentence, since this is what `main` prints when it returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}
