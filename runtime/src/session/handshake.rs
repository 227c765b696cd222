//! The first requests on a channel: `server/discover`, or else `initialize`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Identity;
use crate::channel::{Peer, Purpose};
use crate::error::Recovery;
use crate::protocol::{Topic, code, meta, version};
use crate::request::OutgoingRequest;
use crate::server::Target;
use crate::{Era, Error, ErrorKind, Request, ServerInfo, background};

const DISCOVER: &str = "server/discover";

/// How long a child may leave the probe unanswered before we ask whether it is awake at all, and
/// then how long the probe may lag behind that answer.
const SILENCE: Duration = Duration::from_millis(750);

/// The longest wait for an answer to the probe.
const PROBE_WAIT: Duration = Duration::from_secs(8);

/// The longest wait for a step of the handshake whose outcome we do not need.
const COURTESY_WAIT: Duration = Duration::from_secs(2);

/// How long the first call waits for the stream on which a server may put its questions.
const SERVER_STREAM_WAIT: Duration = Duration::from_millis(500);

/// What a server said of itself. Only what is needed is read, whatever the rest looks like.
pub(crate) struct Greeting {
    pub(crate) era: Era,
    pub(crate) version: String,
    pub(crate) capabilities: Value,
    pub(crate) server: Option<ServerInfo>,
    pub(crate) instructions: Option<String>,
}

impl Greeting {
    fn new(era: Era, version: &str, result: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let infos = [&result["_meta"][meta::SERVER_INFO], &result["serverInfo"]];
        let server = infos.into_iter().find(|info| info.is_object()).map(|info| {
            let mut server = ServerInfo::default();
            server.name = text(&info["name"]).unwrap_or_default();
            server.title = text(&info["title"]);
            server.version = match &info["version"] {
                Value::Number(number) => number.to_string(),
                version => text(version).unwrap_or_default(),
            };
            server
        });
        let capabilities = result["capabilities"].as_object().cloned();
        Self {
            era,
            version: version.to_owned(),
            capabilities: capabilities.unwrap_or_default().into(),
            server,
            instructions: text(&result["instructions"]),
        }
    }

    pub(crate) fn has(&self, capability: &str) -> bool {
        is_on(&self.capabilities[capability])
    }

    pub(super) fn announces_changes(&self, topic: Topic) -> bool {
        self.capabilities[topic.capability()]["listChanged"] == true
    }

    /// Whether a tool may want to be called as a task of revision 2025-11-25.
    pub(super) fn has_legacy_tasks(&self) -> bool {
        self.era == Era::Legacy && is_on(&self.capabilities["tasks"]["requests"]["tools"]["call"])
    }
}

fn is_on(capability: &Value) -> bool {
    !matches!(capability, Value::Null | Value::Bool(false))
}

/// How a server took the probe.
pub(super) enum Probed {
    Modern(Greeting),
    Refused,
    Unanswered,
}

pub(super) struct Handshake<'a> {
    pub(super) identity: &'a Identity,
    pub(super) peer: &'a Peer,
}

impl Handshake<'_> {
    /// Opens a modern session.
    pub(super) async fn discover(&self) -> Result<Greeting, Error> {
        let result = match self.ask(DISCOVER, Value::Null, Purpose::Handshake).await {
            // The specification has a client try again with a revision that the refusal lists.
            Err(error) if supported_by(&error).contains(&version::MODERN) => {
                self.ask(DISCOVER, Value::Null, Purpose::Handshake).await?
            }
            outcome => outcome?,
        };
        if !texts(&result["supportedVersions"]).contains(&version::MODERN) {
            let message = format!("the server does not speak revision {}", version::MODERN);
            let error = Error::new(ErrorKind::Protocol, message);
            return Err(error.with_code(code::UNSUPPORTED_VERSION, None));
        }
        Ok(Greeting::new(Era::Modern, version::MODERN, &result))
    }

    /// Tries [`discover`](Self::discover) on a server that may not know it.
    pub(super) async fn probe(&self) -> Result<Probed, Error> {
        let (context, started) = (&self.identity.context, Instant::now());
        let is_child = matches!(context.server().target, Target::Command(_));
        let wait = PROBE_WAIT.min(self.identity.spec().connect_timeout() / 2);
        let outcome = tokio::select! {
            biased;
            outcome = context.within(wait, self.discover()) => outcome,
            () = self.is_awake_but_silent(), if is_child => None,
        };
        let error = match outcome {
            None => return Ok(Probed::Unanswered),
            Some(Ok(greeting)) => return Ok(Probed::Modern(greeting)),
            Some(Err(error)) => error,
        };
        let is_refusal = match error.status() {
            None => error.code().is_some(),
            // A gateway may forbid a method that it does not know. But one login is enough.
            Some(401 | 403) => !error.needs_login() && !context.logins.has_ended_since(started),
            Some(status) => (400..500).contains(&status) && !matches!(status, 408 | 429),
        };
        is_refusal.then_some(Probed::Refused).ok_or(error)
    }

    /// Some old servers ignore what they do not know. One that answers a later ping is not merely
    /// slow to start.
    async fn is_awake_but_silent(&self) {
        background::sleep(SILENCE).await;
        let _answered_or_refused = self.ask("ping", Value::Null, Purpose::Probe).await;
        background::sleep(SILENCE).await;
    }

    /// Opens a legacy session.
    pub(super) async fn initialize(&self) -> Result<Greeting, Error> {
        let (result, asked) = self.agree_on_revision().await?;
        let keys = ["protocolVersion", "capabilities", "serverInfo"];
        if keys.iter().all(|key| result[key].is_null()) {
            let message = "its answer to `initialize` names no revision; is this an MCP server?";
            return Err(Error::new(ErrorKind::Protocol, message));
        }
        let sender = &self.peer.sender;
        let agreed = result["protocolVersion"].as_str().unwrap_or(asked);
        let greeting = Greeting::new(Era::Legacy, agreed, &result);
        sender.set_version(agreed);

        let notifying = self.peer.notify("notifications/initialized", &Value::Null);
        let context = &self.identity.context;
        match context.within(PROBE_WAIT, notifying).await {
            Some(Err(error)) if error.kind() == ErrorKind::Auth => return Err(error),
            _ => {}
        }
        let options = self.identity.options();
        let expects_messages =
            !options.handlers.is_empty() || self.identity.capabilities(asked, None) != json!({});
        if let Some(opening) = sender.open_server_stream().filter(|_| expects_messages) {
            background::within(SERVER_STREAM_WAIT, opening).await;
        }
        if options.handlers.log.is_some() && greeting.has("logging") {
            let setting = self.ask(
                "logging/setLevel",
                json!({ "level": "debug" }),
                Purpose::Probe,
            );
            background::within(COURTESY_WAIT, setting).await;
        }
        Ok(greeting)
    }

    /// A server should answer with a revision of its own. Some refuse ours, or a capability in it,
    /// and those are offered the older ones in turn.
    async fn agree_on_revision(&self) -> Result<(Value, &'static str), Error> {
        let mut first_refusal: Option<Error> = None;
        for revision in version::LEGACY {
            let supported = first_refusal.as_ref().map(supported_by).unwrap_or_default();
            if !supported.is_empty() && !supported.contains(&revision) {
                continue;
            }
            let capabilities = self.identity.capabilities(revision, None);
            let has_new_capability = capabilities.get("elicitation").is_some();
            let params = json!({
                "protocolVersion": revision,
                "capabilities": capabilities,
                "clientInfo": self.identity.client_info(),
            });
            let error = match self.ask("initialize", params, Purpose::Handshake).await {
                Ok(result) => return Ok((result, revision)),
                Err(error) => error,
            };
            let may_want_older = match (error.code(), error.status()) {
                _ if error.kind() == ErrorKind::Auth => false,
                (Some(code::INVALID_PARAMS | code::UNSUPPORTED_VERSION), _) => true,
                (Some(code::METHOD_NOT_FOUND), _) => false,
                (Some(_), _) | (None, Some(400 | 422 | 500)) => has_new_capability,
                (None, _) => false,
            };
            first_refusal.get_or_insert(error);
            if !may_want_older {
                break;
            }
        }
        Err(first_refusal.expect("the first revision is always tried"))
    }

    async fn ask(&self, method: &str, params: Value, purpose: Purpose) -> Result<Value, Error> {
        let request = Request::of(method, params);
        let meta = (method == DISCOVER).then(|| self.identity.request_meta(None));
        let outgoing = OutgoingRequest::new(&request, meta.as_ref());
        match self.peer.request(outgoing, purpose).await {
            Ok(reply) => reply.parse(),
            Err(error) if error.code().is_some() && error.status().is_none() => {
                let error = error.context("the handshake was refused");
                Err(error.with_recovery(Recovery::None))
            }
            Err(error) => Err(error),
        }
    }
}

/// The revisions that a refusal lists.
fn supported_by(error: &Error) -> Vec<&str> {
    error
        .data()
        .map_or(Vec::new(), |it| texts(&it["supported"]))
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).collect()
}
