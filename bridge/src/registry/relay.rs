//! Passes on what a server asks and says outside the stream of any one call.
//!
//! The runtime gives a message to the call that caused it, where it can tell. Where it cannot, the
//! caller is still known if nobody else has used the session.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::BoxFuture;
use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{
    Answer, Call, Capability, Connection, Elicitation, Error, LogLevel, LogMessage, SamplingReply,
    SamplingRequest, Server, Value,
};
use mcp_bindgen_manifest::spec::ServerSpec;
use tokio::sync::broadcast;

use crate::runtime::lock;

pub(crate) const ELICIT: &str = "elicitation/create";
pub(crate) const UPDATED: &str = "notifications/resources/updated";
const SAMPLE: &str = "sampling/createMessage";

/// Takes what a server asks and logs during one call.
pub(crate) trait Recipient: Send + Sync {
    fn ask(&self, method: &'static str, params: Value) -> BoxFuture<'_, Result<Value, RpcError>>;

    /// Returns whether it had a way to its client.
    fn log(&self, message: &LogMessage) -> bool;
}

/// Takes the method and parameters of each notification for one caller, and so stands for them.
pub(crate) type Listener = Arc<dyn Fn(&str, &Value) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Relay {
    users: Mutex<UsedBy>,
    /// By the URI that was subscribed to. An update may be of a part of that resource, so each is
    /// sent as the text that its URI adds.
    pub(crate) subscriptions: Mutex<HashMap<String, broadcast::Sender<String>>>,
}

/// Whose the session's calls have been.
#[derive(Default)]
enum UsedBy {
    #[default]
    Nobody,
    /// With the recipients of the calls in flight, the latest last.
    One(Listener, Vec<Weak<Arc<dyn Recipient>>>),
    Several,
}

impl Relay {
    /// The server, with handlers that pass on what the runtime cannot give to a call.
    pub(super) fn attach(self: &Arc<Self>, connection: &Connection, spec: &ServerSpec) -> Server {
        let (server, name) = (connection.server().clone(), connection.name().to_owned());
        let [asked, sampled, logged, notified] = [(); 4].map(|()| Arc::clone(self));
        // Some servers list a tool's app only for a client that can show one.
        let capabilities = spec.capabilities.iter().flatten().copied();
        server
            .capabilities(capabilities.chain([Capability::Apps]))
            .on_elicitation(move |question| elicit(asked.recipients().pop(), question))
            .on_sampling(move |request| sample(sampled.recipients().pop(), request))
            .on_log(move |message| logged.log(&name, &message))
            .on_notification(move |method, params| notified.notify(method, params))
    }

    /// Notes a call, which is in flight until the result is dropped. One with no `caller` may be
    /// anybody's.
    pub(super) fn enter(
        &self,
        caller: Option<&Listener>,
        recipient: Option<Arc<dyn Recipient>>,
    ) -> Option<Arc<Arc<dyn Recipient>>> {
        let mut users = lock(&self.users);
        if let (UsedBy::Nobody, Some(caller)) = (&*users, caller) {
            *users = UsedBy::One(Arc::clone(caller), Vec::new());
        }
        match (&mut *users, caller) {
            (UsedBy::One(sole, calls), Some(caller)) if Arc::ptr_eq(sole, caller) => {
                if calls.len() == calls.capacity() {
                    calls.retain(|call| call.strong_count() > 0);
                }
                let call = Arc::new(recipient?);
                calls.push(Arc::downgrade(&call));
                Some(call)
            }
            _ => {
                *users = UsedBy::Several;
                None
            }
        }
    }

    /// Those of the sole caller's calls. A message may be about a call that has ended, so on a
    /// session that others have used there are none.
    fn recipients(&self) -> Vec<Arc<dyn Recipient>> {
        let UsedBy::One(_, calls) = &*lock(&self.users) else {
            return Vec::new();
        };
        let calls = calls.iter().filter_map(Weak::upgrade);
        calls.map(|call| Arc::clone(&*call)).collect()
    }

    fn log(&self, server: &str, message: &LogMessage) {
        if !self.recipients().iter().rev().any(|it| it.log(message)) {
            trace(server, message);
            self.notify("notifications/message", message.as_json());
        }
    }

    fn notify(&self, method: &str, params: &Value) {
        if let (UPDATED, Some(uri)) = (method, params["uri"].as_str()) {
            for (subscribed, subscribers) in &*lock(&self.subscriptions) {
                if let Some(rest) = uri.strip_prefix(subscribed)
                    && (rest.is_empty()
                        || subscribed.ends_with('/')
                        || rest.starts_with(['/', '?', '#']))
                {
                    _ = subscribers.send(rest.to_owned());
                }
            }
        } else if let UsedBy::One(listener, _) = &*lock(&self.users) {
            listener(method, params);
        }
    }
}

pub(crate) fn with_elicitation<T>(call: Call<T>, recipient: Arc<dyn Recipient>) -> Call<T> {
    call.on_elicitation(move |question| elicit(Some(Arc::clone(&recipient)), question))
}

pub(crate) fn with_sampling<T>(call: Call<T>, recipient: Arc<dyn Recipient>) -> Call<T> {
    call.on_sampling(move |request| sample(Some(Arc::clone(&recipient)), request))
}

async fn ask(
    recipient: Option<Arc<dyn Recipient>>,
    method: &'static str,
    params: &Value,
) -> Result<Value, RpcError> {
    let Some(recipient) = recipient else {
        tracing::warn!("refused a server's {method}: no one caller is known to be meant");
        let message = "no caller is known who could answer this";
        return Err(RpcError::new(code::INVALID_REQUEST, message));
    };
    recipient.ask(method, params.clone()).await
}

async fn elicit(recipient: Option<Arc<dyn Recipient>>, question: Elicitation) -> Answer {
    let result = ask(recipient, ELICIT, question.as_json()).await;
    let result = result.unwrap_or_default();
    match result["action"].as_str() {
        Some("accept") => Answer::Accept(result["content"].clone()),
        Some("decline") => Answer::Decline,
        _ => Answer::Cancel,
    }
}

async fn sample(
    recipient: Option<Arc<dyn Recipient>>,
    request: SamplingRequest,
) -> Result<SamplingReply, Error> {
    let result = ask(recipient, SAMPLE, request.as_json()).await;
    result.map(SamplingReply::from_json).map_err(Error::from)
}

/// Quoted, so that a server cannot write lines of its own into the log.
fn trace(server: &str, message: &LogMessage) {
    if message.level() >= LogLevel::Warning {
        tracing::warn!("{server} logged {:?}", message.to_string());
    } else {
        tracing::debug!("{server} logged {:?}", message.to_string());
    }
}
