//! A request, from when a call is made until it is written.

mod outgoing;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

pub(crate) use outgoing::{OutgoingRequest, SenderMeta};

use crate::protocol::{self, Arguments};
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, Reply, Tool};

pub(crate) const CALL_TOOL: &str = "tools/call";

/// The connection sets these itself, to match the body and the session.
const RESERVED_HEADERS: [&str; 9] = [
    "accept",
    "content-length",
    "content-type",
    "host",
    "transfer-encoding",
    protocol::header::METHOD,
    protocol::header::NAME,
    protocol::header::PROTOCOL_VERSION,
    protocol::header::SESSION_ID,
];

/// What a server says of a tool's effects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    pub(crate) read_only: Option<bool>,
    pub(crate) destructive: Option<bool>,
    pub(crate) idempotent: Option<bool>,
    pub(crate) open_world: Option<bool>,
}

impl Hints {
    pub(crate) fn of(tool: &Tool) -> Self {
        Self {
            read_only: tool.read_only_hint(),
            destructive: tool.destructive_hint(),
            idempotent: tool.idempotent_hint(),
            open_world: tool.open_world_hint(),
        }
    }
}

/// A request of any method on its way to a server, for an [interceptor](crate::Server::intercept).
#[derive(Clone)]
pub struct Request {
    method: Cow<'static, str>,
    name: Option<Cow<'static, str>>,
    arguments: Arguments,
    /// The parameters beside the name, the arguments and `_meta`.
    others: Map<String, Value>,
    meta: Map<String, Value>,
    headers: Vec<(String, String)>,
    pub(crate) hints: Hints,
    /// Set only when there are interceptors to ask for it.
    pub(crate) caller: Option<Arc<CallInfo>>,
    /// Where it goes once it has passed a layer.
    #[cfg(feature = "tower")]
    pub(crate) next: Option<Next>,
}

pub(crate) struct CallInfo {
    pub(crate) server: String,
    pub(crate) user: Option<Arc<str>>,
    pub(crate) deadline: std::time::Instant,
    /// Has the identity's secrets too, once the request has been given a session.
    #[cfg_attr(not(feature = "record"), expect(dead_code))]
    pub(crate) secrets: Arc<Secrets>,
}

impl Request {
    pub(crate) fn new(
        method: Cow<'static, str>,
        name: Option<Cow<'static, str>>,
        arguments: impl Into<Arguments>,
    ) -> Self {
        Self {
            method,
            name,
            arguments: arguments.into(),
            others: Map::new(),
            meta: Map::new(),
            headers: Vec::new(),
            hints: Hints::default(),
            caller: None,
            #[cfg(feature = "tower")]
            next: None,
        }
    }

    /// Sorts whole parameters into their parts.
    pub(crate) fn from_params(method: Cow<'static, str>, params: Map<String, Value>) -> Self {
        let name_key = protocol::name_key(&method);
        let mut request = Self::new(method, None, Map::new());
        for (key, value) in params {
            match (key.as_str(), value) {
                (key, Value::String(name)) if Some(key) == name_key => {
                    request.name = Some(name.into());
                }
                ("arguments", Value::Object(arguments)) if request.takes_arguments() => {
                    request.arguments = arguments.into();
                }
                ("arguments" | "_meta", Value::Null) => {}
                ("_meta", Value::Object(meta)) => request.meta = meta,
                (_, value) => drop(request.others.insert(key, value)),
            }
        }
        request
    }

    /// A request of our own. `params` is an object, or null for none.
    pub(crate) fn of(method: &str, params: Value) -> Self {
        let params = match params {
            Value::Object(params) => params,
            _ => Map::new(),
        };
        Self::from_params(method.to_owned().into(), params)
    }

    /// Another request with the same headers, which may say who is asking.
    pub(crate) fn follow_up(&self, method: &str, params: Value) -> Self {
        Self {
            headers: self.headers.clone(),
            ..Self::of(method, params)
        }
    }

    /// Such as `tools/call` or `resources/read`.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The tool's or prompt's name, or the resource's URI. Other methods have an empty one.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// Sends the request to another tool, prompt or resource. The hints of the first are dropped.
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.name = Some(name.into().into());
        self.hints = Hints::default();
    }

    /// The server's name in errors and logs.
    pub fn server(&self) -> &str {
        self.caller.as_ref().map_or("", |caller| &caller.server)
    }

    /// When the call times out, unless a login holds it up.
    pub fn deadline(&self) -> Option<std::time::Instant> {
        Some(self.caller.as_ref()?.deadline)
    }

    /// The id given to [`for_user`](crate::Connection::for_user).
    pub fn user(&self) -> Option<&str> {
        self.caller.as_ref()?.user.as_deref()
    }

    /// Whether the server says that the tool changes nothing.
    ///
    /// Hints come from the manifest, or else from the connection's last listing of tools.
    pub fn read_only_hint(&self) -> Option<bool> {
        self.hints.read_only
    }

    /// Whether the server says that the tool may destroy data.
    pub fn destructive_hint(&self) -> Option<bool> {
        self.hints.destructive
    }

    /// Whether the server says that repeating the call has no further effect.
    pub fn idempotent_hint(&self) -> Option<bool> {
        self.hints.idempotent
    }

    /// Whether the server says that the tool reaches beyond its own data.
    pub fn open_world_hint(&self) -> Option<bool> {
        self.hints.open_world
    }

    /// The arguments of a tool or a prompt.
    pub fn arguments(&self) -> &Map<String, Value> {
        self.arguments.as_map()
    }

    /// The arguments, to change.
    pub fn arguments_mut(&mut self) -> &mut Map<String, Value> {
        self.arguments.as_map_mut()
    }

    /// The caller's `_meta`. The connection adds the protocol's own keys later.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }

    /// The `_meta`, to change.
    pub fn meta_mut(&mut self) -> &mut Map<String, Value> {
        &mut self.meta
    }

    /// All its parameters but `_meta`, as they will be sent. With the method, they make a cache key.
    pub fn params(&self) -> Value {
        let mut params = Map::new();
        let name = protocol::name_key(&self.method).zip(self.name.as_deref());
        params.extend(name.map(|(key, name)| (key.into(), name.into())));
        let arguments = self.sent_arguments().map(|it| it.as_map().clone());
        params.extend(arguments.map(|it| ("arguments".into(), it.into())));
        params.extend(self.others.clone());
        params.into()
    }

    /// An HTTP header that has been set on this request.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(set, _)| set.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// Sets an HTTP header, as [`Call::header`](crate::Call::header) does.
    pub fn set_header(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let name = name.into().to_ascii_lowercase();
        self.headers.retain(|(set, _)| *set != name);
        self.headers.push((name, value.into()));
    }

    pub(crate) fn is_tool_call(&self) -> bool {
        self.method == CALL_TOOL
    }

    /// The tool's name, if this is a call of one.
    pub(crate) fn tool(&self) -> Option<Cow<'static, str>> {
        (self.is_tool_call()).then(|| self.name.clone().unwrap_or_default())
    }

    /// Whether the caller gave this parameter.
    pub(crate) fn has_param(&self, key: &str) -> bool {
        self.others.contains_key(key)
    }

    fn takes_arguments(&self) -> bool {
        self.is_tool_call() || self.method == "prompts/get"
    }

    fn sent_arguments(&self) -> Option<&Arguments> {
        let is_sent = self.takes_arguments() && !self.others.contains_key("arguments");
        is_sent.then_some(&self.arguments)
    }

    /// Refuses a header that cannot be sent, and notes the others' values as secrets.
    pub(crate) fn check_headers(&self, secrets: &Secrets) -> Result<(), Error> {
        for (name, value) in &self.headers {
            // The last word of `Bearer …` or `Basic …` may be echoed alone.
            secrets.add_suspect(value.split_whitespace().next_back().unwrap_or_default());
            let fault = if RESERVED_HEADERS.contains(&name.as_str()) {
                "is set by the connection"
            } else if !protocol::header::is_valid_name(name) {
                "has a name that is not valid in HTTP"
            } else if value.trim().contains(|c: char| c.is_control() && c != '\t') {
                "has a value that is not valid in HTTP"
            } else {
                continue;
            };
            let message = format!("the header {name:?} {fault}");
            return Err(Error::new(ErrorKind::Config, message));
        }
        Ok(())
    }
}

/// Leaves out the arguments and the headers, which may hold secrets.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("method", &self.method())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

pub(crate) type Outcome = BoxFuture<'static, Result<Reply, Error>>;

pub(crate) type Interceptor = Arc<dyn Fn(Request, Next) -> Outcome + Send + Sync>;

/// What comes after an interceptor: the later ones, and then the server.
#[derive(Clone)]
pub struct Next(pub(crate) Arc<dyn Fn(Request) -> Outcome + Send + Sync>);

impl Next {
    /// Sends the request on, with its retries, and gives its complete result.
    ///
    /// # Errors
    ///
    /// As a call does. A tool's own failure is an `Err` of kind [`Tool`](ErrorKind::Tool).
    pub fn run(
        &self,
        request: Request,
    ) -> impl Future<Output = Result<Reply, Error>> + Send + use<> {
        (self.0)(request)
    }
}

impl fmt::Debug for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Next").finish_non_exhaustive()
    }
}
