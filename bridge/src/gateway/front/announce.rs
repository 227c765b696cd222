//! The streams on which clients hear what happens between their requests.

use std::future::ready;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use mcp_bindgen::protocol::{self, RpcError, meta};
use mcp_bindgen::{LogLevel, Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::offers;
use crate::gateway::policy::caller::Caller;
use crate::gateway::route::lists::TOPICS;
use crate::gateway::route::outlet::Outlet;
use crate::gateway::route::request::{self, ClientRequest, invalid};
use crate::gateway::route::{errors, task_ids};
use crate::gateway::upstream::{self, Notification};
use crate::registry::UPDATED;

/// The most resources that one session or stream may subscribe to.
const MOST_SUBSCRIPTIONS: usize = 100;

/// The topic of each list that changes from now on. A change that the caller cannot see is none.
fn list_changes(caller: &Arc<Caller>) -> impl Stream<Item = &'static str> + use<> {
    let changes = caller.router.upstreams.revision.subscribe();
    let start = (Arc::clone(caller), changes, caller.view().digests());
    let topics = stream::unfold(start, |(caller, mut changes, seen)| async move {
        changes.changed().await.ok()?;
        let now = caller.view().digests();
        let changed = (0..TOPICS.len()).filter(move |&index| seen[index] != now[index]);
        Some((stream::iter(changed), (caller, changes, now)))
    });
    topics.flatten().map(|index| TOPICS[index])
}

fn list_changed(topic: &str, params: &Value) -> String {
    protocol::notification(&format!("notifications/{topic}/list_changed"), params)
}

/// Sends `messages` until the gateway drains or the caller's token is revoked.
async fn send_all(
    messages: BoxStream<'_, String>,
    outlet: &Outlet,
    caller: &Caller,
    draining: impl Future<Output = ()>,
) {
    tokio::select! {
        () = messages.for_each(|message| outlet.send(message)) => {}
        () = draining => {}
        () = caller.revoked() => {}
    }
}

/// Tells a legacy client of everything, as it expects without asking.
pub(super) fn unasked(
    caller: Arc<Caller>,
    session: String,
    outlet: Outlet,
    draining: impl Future<Output = ()>,
) -> impl Future<Output = ()> {
    let changes = list_changes(&caller).map(|topic| list_changed(topic, &json!({})));
    let notifications = upstream::received(caller.router.upstreams.notifications.subscribe());
    async move {
        let passed_on = notifications.filter_map(|it| ready(to_legacy(&caller, &session, &it)));
        send_all(
            stream::select(changes, passed_on).boxed(),
            &outlet,
            &caller,
            draining,
        )
        .await;
    }
}

fn to_legacy(caller: &Caller, session: &str, notification: &Notification) -> Option<String> {
    let mut params = notification.params.clone();
    let is_wanted = match notification.method.as_str() {
        UPDATED => notification.session.as_deref() == Some(session),
        "notifications/message" => {
            let level = request::log_level(&params["level"]).unwrap_or(LogLevel::Info);
            level >= caller.sessions.log_level(session)?
        }
        "notifications/tasks/status" => {
            let id = task_ids::public(&notification.server, params["taskId"].as_str()?);
            params["taskId"] = id.as_str().into();
            caller.router.grants.has_task(&id)
        }
        method => method == "notifications/elicitation/complete",
    };
    is_wanted.then(|| protocol::notification(&notification.method, &params))
}

/// Answers `subscriptions/listen`, and gives its result once the gateway ends it.
pub(super) async fn listen(
    caller: &Arc<Caller>,
    request: &ClientRequest,
    draining: impl Future<Output = ()>,
) -> Result<Value, RpcError> {
    let outlet = (request.outlet.as_ref()).ok_or_else(|| invalid("this needs a stream"))?;
    let params = json!({ "_meta": { meta::SUBSCRIPTION_ID: request.id } });
    let message = |method: &str, key: &str, value: Value| {
        let mut params = params.clone();
        params[key] = value;
        protocol::notification(method, &params)
    };
    let (wanted, mut agreed) = (&request.params["notifications"], json!({}));
    let key = |topic: &str| format!("{topic}ListChanged");
    for key in TOPICS.map(key) {
        if wanted[&key] == true {
            agreed[key] = true.into();
        }
    }
    let changes = list_changes(caller).filter(|topic| ready(wanted[key(topic)] == true));
    let mut streams = vec![changes.map(|topic| list_changed(topic, &params)).boxed()];

    let mut subscribed = Vec::new();
    let uris = wanted["resourceSubscriptions"].as_array();
    for uri in uris
        .map_or(&[][..], Vec::as_slice)
        .iter()
        .take(MOST_SUBSCRIPTIONS)
    {
        if let Some(uri) = uri.as_str().filter(|uri| !subscribed.contains(uri))
            && let Ok(updates) = updates(caller, uri, request).await
        {
            streams.push(
                updates
                    .map(|uri| message(UPDATED, "uri", uri.into()))
                    .boxed(),
            );
            subscribed.push(uri);
            agreed["resourceSubscriptions"] = json!(subscribed);
        }
    }
    let acknowledged = "notifications/subscriptions/acknowledged";
    (outlet.send(message(acknowledged, "notifications", agreed))).await;
    send_all(
        stream::select_all(streams).boxed(),
        outlet,
        caller,
        draining,
    )
    .await;
    (outlet.send(message(
        "notifications/cancelled",
        "requestId",
        request.id.clone(),
    )))
    .await;
    Ok(params)
}

/// Answers a legacy client's `resources/subscribe`.
pub(super) async fn subscribe(caller: &Caller, request: &ClientRequest) -> Result<Value, RpcError> {
    let (uri, session) = (request.text("uri")?, request.session.clone());
    let notifications = caller.router.upstreams.notifications.clone();
    let passing_on = updates(caller, uri, request).await?.for_each(move |uri| {
        _ = notifications.send(Arc::new(Notification {
            server: String::new(),
            method: UPDATED.to_owned(),
            params: json!({ "uri": uri }),
            session: Some(session.clone()),
        }));
        ready(())
    });
    caller.sessions.change(&request.session, |session| {
        if session.subscriptions.len() >= MOST_SUBSCRIPTIONS {
            let refusal = format!("at most {MOST_SUBSCRIPTIONS} resources can be subscribed to");
            return Err(invalid(refusal));
        }
        let task = AbortOnDropHandle::new(tokio::spawn(passing_on));
        session.subscriptions.insert(uri.to_owned(), task);
        Ok(json!({}))
    })
}

/// Subscribes to a resource, and gives the URI of each update.
async fn updates(
    caller: &Caller,
    uri: &str,
    request: &ClientRequest,
) -> Result<BoxStream<'static, String>, RpcError> {
    let (_, source, own_uri) = offers::find_resource(caller, uri, request).await?;
    let refusal = || invalid(format!("the server of {uri:?} announces no updates"));
    if source.listing.capabilities["resources"]["subscribe"] != true {
        return Err(refusal());
    }
    let session = caller
        .router
        .upstreams
        .lasting(&source.address, &source.server);
    let relay = session.sender.relay.as_ref().ok_or_else(refusal)?;
    let updates = upstream::subscribe(&session, relay, &own_uri, source.era()).await;
    let updates = updates.map_err(|error| errors::to_rpc(&error, Some(&source), request.era))?;
    let uri = uri.to_owned();
    Ok(updates.map(move |rest| format!("{uri}{rest}")).boxed())
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use mcp_bindgen::Era;

    use super::*;
    use crate::gateway::options::Options;
    use crate::gateway::policy::settings::Settings;
    use crate::gateway::route::request::List;
    use crate::{Registry, Tool};

    #[test]
    fn a_changed_list_is_written_once_for_all_its_listeners() {
        let registry = Registry::new();
        let settings = Settings::new(Options::new(registry.clone()), None, &Default::default());
        let caller = Arc::clone(settings.unwrap().operator());
        let listeners = Vec::from_iter((0..300).map(|_| list_changes(&caller).boxed()));
        let tool = Tool::function("new", |_: Value, _| async { Ok(1) });
        registry.add(tool).unwrap();
        caller.note_change();

        let view = caller.view();
        let written = view.list(List::Tools, Era::Modern);
        for mut listener in listeners {
            let heard = std::iter::from_fn(|| listener.next().now_or_never().flatten());
            assert_eq!(Vec::from_iter(heard), ["tools", "resources"]);
            assert!(std::ptr::eq(
                caller.view().list(List::Tools, Era::Modern),
                written
            ));
        }
    }
}
