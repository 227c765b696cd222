//! A client's request, and what it says of the client.

use mcp_bindgen::protocol::{self, RpcError, code, meta, version};
use mcp_bindgen::{Era, LogLevel, Map, Value, json};
use serde::Deserialize;

use super::outlet::Outlet;
use crate::Context;

/// The text of a result, or the error in its place.
pub(crate) type Outcome = Result<String, RpcError>;

/// The methods that the gateway answers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Initialize,
    Discover,
    Ping,
    SetLogLevel,
    Listen,
    List(List),
    CallTool,
    GetPrompt,
    ReadResource,
    Subscribe,
    Unsubscribe,
    Complete,
    ListTasks,
    /// Any request about one task.
    Task,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
}

impl List {
    /// The key of its entries in a result.
    pub(crate) fn key(self) -> &'static str {
        ["tools", "prompts", "resources", "resourceTemplates"][self as usize]
    }
}

impl Method {
    fn named(name: &str, era: Era) -> Self {
        match (name, era) {
            ("tools/call", _) => Self::CallTool,
            ("initialize", Era::Legacy) => Self::Initialize,
            ("server/discover", _) => Self::Discover,
            ("ping", Era::Legacy) => Self::Ping,
            ("subscriptions/listen", _) => Self::Listen,
            ("tools/list", _) => Self::List(List::Tools),
            ("prompts/list", _) => Self::List(List::Prompts),
            ("resources/list", _) => Self::List(List::Resources),
            ("resources/templates/list", _) => Self::List(List::Templates),
            ("prompts/get", _) => Self::GetPrompt,
            ("resources/read", _) => Self::ReadResource,
            ("completion/complete", _) => Self::Complete,
            ("logging/setLevel", Era::Legacy) => Self::SetLogLevel,
            ("resources/subscribe", Era::Legacy) => Self::Subscribe,
            ("resources/unsubscribe", Era::Legacy) => Self::Unsubscribe,
            ("tasks/list", Era::Legacy) => Self::ListTasks,
            ("tasks/get" | "tasks/cancel", _)
            | ("tasks/result", Era::Legacy)
            | ("tasks/update", Era::Modern) => Self::Task,
            _ => Self::Unknown,
        }
    }

    /// Whether a server may ask, log or report progress before it answers.
    pub(crate) fn is_forwarded(self) -> bool {
        matches!(
            self,
            Self::CallTool | Self::GetPrompt | Self::ReadResource | Self::Task
        )
    }
}

pub(crate) struct ClientRequest {
    pub(crate) id: Value,
    pub(crate) method: Method,
    pub(crate) method_name: String,
    /// An object, without its `_meta`.
    pub(crate) params: Value,
    /// The `_meta` to send on. The protocol's own keys describe only the client's connection.
    pub(crate) meta: Map<String, Value>,
    pub(crate) era: Era,
    pub(crate) has_version: bool,
    pub(crate) progress_token: Option<Value>,
    /// A modern client's capabilities, as it gave them.
    pub(crate) announced: Value,
    /// For a legacy client, these three are its session's.
    pub(crate) revision: &'static str,
    pub(crate) capabilities: Capabilities,
    pub(crate) log_level: Option<LogLevel>,
    /// The id of a legacy client's session, or else empty.
    pub(crate) session: String,
    /// Has the user, if one is known.
    pub(crate) context: Context,
    /// Where messages go that come before the answer.
    pub(crate) outlet: Option<Outlet>,
}

impl ClientRequest {
    pub(crate) fn new(id: Value, method_name: String, params: Value) -> Result<Self, RpcError> {
        let mut params = object("params", params)?;
        let mut meta = object("_meta", params.shift_remove("_meta").unwrap_or_default())?;
        let era = match meta.get(meta::PROTOCOL_VERSION) {
            _ if method_name == "initialize" && params.contains_key("protocolVersion") => {
                Era::Legacy
            }
            Some(version) if version == version::MODERN => Era::Modern,
            Some(version) if !version::LEGACY.iter().any(|known| version == known) => {
                return Err(RpcError::unsupported_version(version));
            }
            _ => Era::Legacy,
        };
        let has_version = meta.contains_key(meta::PROTOCOL_VERSION);
        let mut take = |key| {
            meta.get_mut(key)
                .map(Value::take)
                .filter(|it| !it.is_null())
        };
        let announced = take(meta::CLIENT_CAPABILITIES).unwrap_or_default();
        if era == Era::Modern && !announced.is_object() {
            return Err(missing_meta(meta::CLIENT_CAPABILITIES, "an object"));
        }
        let log_level = take(meta::LOG_LEVEL).as_ref().map(log_level).transpose()?;
        let progress_token = take(meta::PROGRESS_TOKEN);
        meta.retain(|key, _| {
            key != meta::PROGRESS_TOKEN && !key.starts_with("io.modelcontextprotocol/")
        });
        Ok(Self {
            id,
            method: Method::named(&method_name, era),
            method_name,
            params: params.into(),
            meta,
            era,
            has_version,
            progress_token,
            revision: version::MODERN,
            capabilities: Capabilities::of(&announced),
            announced,
            log_level,
            session: String::new(),
            context: Context::new(),
            outlet: None,
        })
    }

    /// What an app's middleware says wins over what the client says.
    pub(crate) fn set_context(&mut self, context: Context) {
        self.meta.extend(context.meta.clone());
        self.context = context;
    }

    pub(crate) fn intent(&self) -> Option<&str> {
        self.meta.get("intent")?.as_str()
    }

    /// The tool, prompt, resource or task that it is about.
    pub(crate) fn subject(&self) -> Option<&str> {
        self.params[protocol::name_key(&self.method_name)?].as_str()
    }

    pub(crate) fn text(&self, key: &str) -> Result<&str, RpcError> {
        let text = self.params[key].as_str();
        text.ok_or_else(|| invalid(format!("`{key}` must be a string")))
    }

    pub(crate) fn take_arguments(&mut self) -> Result<Map<String, Value>, RpcError> {
        let arguments = self.params.get_mut("arguments").map(Value::take);
        object("arguments", arguments.unwrap_or_default())
    }
}

/// The client capabilities that the gateway acts on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Capabilities {
    pub(crate) forms: bool,
    pub(crate) urls: bool,
    pub(crate) sampling: bool,
    /// Whether it shows MCP Apps.
    pub(crate) apps: bool,
    /// The tasks extension of the modern era.
    pub(crate) tasks: bool,
}

impl Capabilities {
    pub(crate) fn of(json: &Value) -> Self {
        let elicitation = &json["elicitation"];
        let urls = elicitation["url"].is_object();
        Self {
            // With no mode named, forms are meant.
            forms: elicitation["form"].is_object() || (elicitation.is_object() && !urls),
            urls,
            sampling: json["sampling"].is_object(),
            apps: json["extensions"][protocol::APPS_EXTENSION].is_object(),
            tasks: json["extensions"][protocol::TASKS_EXTENSION].is_object(),
        }
    }

    pub(crate) fn elicitation(self) -> bool {
        self.forms || self.urls
    }

    pub(crate) fn can_answer(self) -> bool {
        self.elicitation() || self.sampling
    }

    /// What to announce to a modern server, whose tasks the runtime sees through.
    pub(crate) fn to_json_with_tasks(self) -> Value {
        let mut json = json!({ "extensions": { protocol::TASKS_EXTENSION: {} } });
        for (mode, is_taken) in [("form", self.forms), ("url", self.urls)] {
            if is_taken {
                json["elicitation"][mode] = json!({});
            }
        }
        if self.apps {
            json["extensions"][protocol::APPS_EXTENSION] = protocol::apps_capability();
        }
        if self.sampling {
            json["sampling"] = json!({});
        }
        json
    }
}

/// The revision that answers these parameters of `initialize`.
pub(crate) fn agreed_revision(params: &Value) -> &'static str {
    let mut known = version::LEGACY.into_iter();
    (known.find(|it| params["protocolVersion"] == *it)).unwrap_or(version::LEGACY[0])
}

pub(crate) fn invalid(message: impl Into<String>) -> RpcError {
    RpcError::new(code::INVALID_PARAMS, message)
}

pub(crate) fn missing_meta(key: &str, kind: &str) -> RpcError {
    invalid(format!("`_meta[{key:?}]` must be {kind}"))
}

pub(crate) fn too_large(limit: usize) -> RpcError {
    let message = format!("the message is over the limit of {limit} bytes");
    RpcError::new(code::INVALID_REQUEST, message)
}

pub(crate) fn log_level(level: &Value) -> Result<LogLevel, RpcError> {
    LogLevel::deserialize(level).map_err(|error| invalid(format!("the log level: {error}")))
}

pub(crate) fn object(name: &str, value: Value) -> Result<Map<String, Value>, RpcError> {
    match value {
        Value::Object(object) => Ok(object),
        Value::Null => Ok(Map::new()),
        _ => Err(invalid(format!("`{name}` must be an object"))),
    }
}
