//! MCP as it is on the wire: JSON-RPC messages, error codes, revisions and HTTP headers.
//!
//! Calls need none of this. It is for code that answers requests itself, such as a gateway.
//!
//! ```
//! use mcp_bindgen::protocol::{self, Message};
//!
//! let Ok(Message::Request { id, .. }) = Message::parse(br#"{"id": 7, "method": "ping"}"#) else {
//!     panic!("that was a request");
//! };
//! assert_eq!(protocol::response(&id, Ok("{}")), r#"{"jsonrpc":"2.0","id":7,"result":{}}"#);
//! ```

mod arguments;
mod encode;
mod envelope;
mod error;
pub mod header;
mod incoming;
mod message;
mod repair;

pub(crate) use arguments::Arguments;
pub(crate) use encode::{encode, not_finite, widen};
pub(crate) use envelope::integer;
pub use error::RpcError;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use incoming::too_large;
pub(crate) use incoming::{Incoming, ServerMessage, Unreadable};
pub use message::{Message, Rejection, notification, request, response};

/// The revisions of the protocol that are spoken.
pub mod version {
    /// The revision that has no handshake and no sessions.
    pub const MODERN: &str = "2026-07-28";

    /// The revisions that open with `initialize`, newest first.
    pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
}

/// The codes of JSON-RPC errors.
pub mod code {
    /// The message is not JSON.
    pub const PARSE_ERROR: i64 = -32700;
    /// The message is not a request.
    pub const INVALID_REQUEST: i64 = -32600;
    /// There is no such method.
    pub const METHOD_NOT_FOUND: i64 = -32601;
    /// The parameters are wrong, or name a tool or prompt that does not exist.
    pub const INVALID_PARAMS: i64 = -32602;
    /// The receiver failed.
    pub const INTERNAL_ERROR: i64 = -32603;
    /// There is no such resource. Only legacy revisions use it.
    pub const RESOURCE_NOT_FOUND: i64 = -32002;
    /// An HTTP header is missing, or does not match the body.
    pub const HEADER_MISMATCH: i64 = -32020;
    /// The request needs a capability that the client did not announce.
    pub const MISSING_CAPABILITY: i64 = -32021;
    /// The revision is not spoken. The data lists those that are.
    pub const UNSUPPORTED_VERSION: i64 = -32022;
    /// The user must open a URL first. Only legacy revisions use it.
    pub const URL_ELICITATION_REQUIRED: i64 = -32042;
}

/// The keys of `_meta` that the protocol defines.
pub mod meta {
    /// The revision of a modern request.
    pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    /// Who sends a modern request.
    pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
    /// What the sender of a modern request can answer.
    pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    /// The least severe log messages that a modern request wants. Without it, none are sent.
    pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
    /// Who sends a modern result.
    pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
    /// The subscription that a notification belongs to.
    pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
    /// What a request's progress reports will name.
    pub const PROGRESS_TOKEN: &str = "progressToken";
}

/// The extension under which a modern client accepts a task in place of a result.
pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// The extension for MCP Apps, which are a tool's own user interface.
pub const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";

/// What stands under [`APPS_EXTENSION`] in the capabilities of one that takes apps in HTML.
pub fn apps_capability() -> serde_json::Value {
    serde_json::json!({ "mimeTypes": ["text/html;profile=mcp-app"] })
}

/// The modern request that lasts for as long as its client wants notifications.
pub(crate) const LISTEN: &str = "subscriptions/listen";

/// The parameter that says what a request of this method is about, as `Mcp-Name` repeats it.
pub fn name_key(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => Some("uri"),
        "tasks/get" | "tasks/result" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

/// One of a server's lists that can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Tools,
    Prompts,
    Resources,
}

impl Topic {
    pub(crate) const ALL: [Self; 3] = [Self::Tools, Self::Prompts, Self::Resources];

    /// Its key among a server's capabilities.
    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources => "resources",
        }
    }

    /// Its key in the filter of a subscription.
    pub(crate) fn filter(self) -> String {
        format!("{}ListChanged", self.capability())
    }

    /// The list whose change this notification announces.
    pub(crate) fn announced_by(method: &str) -> Option<Self> {
        let name = method.strip_prefix("notifications/")?;
        let name = name.strip_suffix("/list_changed")?;
        Self::ALL.into_iter().find(|it| it.capability() == name)
    }
}

/// A list that a server gives in pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct List {
    pub(crate) method: &'static str,
    /// The key of the entries in each page.
    pub(crate) key: &'static str,
    /// The key that tells one entry from another.
    pub(crate) id_key: &'static str,
    pub(crate) topic: Topic,
}

impl List {
    pub(crate) const TOOLS: Self = Self::new("tools/list", "tools", "name", Topic::Tools);
    pub(crate) const PROMPTS: Self = Self::new("prompts/list", "prompts", "name", Topic::Prompts);
    pub(crate) const RESOURCES: Self =
        Self::new("resources/list", "resources", "uri", Topic::Resources);
    pub(crate) const RESOURCE_TEMPLATES: Self = Self::new(
        "resources/templates/list",
        "resourceTemplates",
        "uriTemplate",
        Topic::Resources,
    );

    const fn new(
        method: &'static str,
        key: &'static str,
        id_key: &'static str,
        topic: Topic,
    ) -> Self {
        Self {
            method,
            key,
            id_key,
            topic,
        }
    }
}

/// Whether a request of this method changes nothing, and so can always be sent again.
pub(crate) fn only_reads(method: &str) -> bool {
    let reads = [
        "ping",
        "server/discover",
        "resources/read",
        "prompts/get",
        "completion/complete",
        "tasks/get",
        "tasks/result",
        "tasks/list",
        List::TOOLS.method,
        List::PROMPTS.method,
        List::RESOURCES.method,
        List::RESOURCE_TEMPLATES.method,
    ];
    reads.contains(&method)
}
