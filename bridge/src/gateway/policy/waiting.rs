//! How long a request waits for servers that are still starting, or whose lists may be old.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::time::timeout;

use super::caller::Caller;
use crate::gateway::route::view::View;

/// How long a list waits for a server that does not announce its changes.
const REFRESH_WAIT: Duration = Duration::from_millis(500);

/// How long a name that is not known waits for its server's newest list.
const UNKNOWN_NAME_WAIT: Duration = Duration::from_secs(2);

/// How long after the start a handshake waits for the servers' instructions. Hosts give up on one
/// sooner than on a list.
const HANDSHAKE_WAIT: Duration = Duration::from_secs(3);

pub(crate) async fn view_for_handshake(caller: &Caller) -> Arc<View> {
    let options = Arc::clone(&caller.view().options);
    let since_start = options.started.map_or(Duration::ZERO, |it| it.elapsed());
    let settled = timeout(
        HANDSHAKE_WAIT.saturating_sub(since_start),
        settled_view(caller),
    );
    settled.await.unwrap_or_else(|_| caller.view())
}

/// The view once the servers have started, since many clients list only once.
pub(crate) async fn settled_view(caller: &Caller) -> Arc<View> {
    let view = caller.view();
    let starting = view.sources.iter().filter(|source| !source.is_hidden);
    let settled = join_all(starting.map(|source| source.server.settled().boxed()));
    _ = timeout(view.options.wait_left(view.options.started), settled).await;
    caller.view()
}

/// The same, with the tools that calls have turned on.
pub(crate) async fn view_with_tools(caller: &Caller) -> Arc<View> {
    let view = settled_view(caller).await;
    let sources = view.sources.iter();
    join_all(sources.map(|it| it.listed.refresh_tools(REFRESH_WAIT).boxed())).await;
    caller.view()
}

/// The same, with their resources listed too.
pub(crate) async fn view_with_resources(caller: &Caller) -> Arc<View> {
    let view = settled_view(caller).await;
    let wait = view.options.wait_left(view.options.started);
    let sources = view.sources.iter().filter(|it| it.has_resources());
    let refreshed = sources.map(|source| async move {
        source.listed.refresh_resources(REFRESH_WAIT).await;
        _ = timeout(wait, source.listed.resources_settled()).await;
    });
    join_all(refreshed.map(FutureExt::boxed)).await;
    caller.view()
}

/// The first view that has something, or the one after all who might offer it have started.
///
/// A `name` says which server that is, so that no other is waited for.
pub(crate) async fn view_with(
    caller: &Caller,
    name: Option<&str>,
    has_it: &(dyn Fn(&View) -> bool + Sync),
) -> Arc<View> {
    let first = caller.view();
    let named = name.and_then(|name| first.source_by_name(name));
    let mut starting = FuturesUnordered::new();
    for source in named.map_or(&first.sources[..], std::slice::from_ref) {
        let shared = &source.server;
        starting.push(timeout(
            first.options.wait_left(Some(shared.since)),
            async move {
                shared.settled().await;
                let has_resources = shared.listing().capabilities["resources"].is_object();
                if name.is_none() && source.is_whole && has_resources {
                    shared.resources_settled().await;
                }
            },
        ));
    }
    let mut view = Arc::clone(&first);
    while !has_it(&view) && starting.next().await.is_some() {
        view = caller.view();
    }
    // The server may have added it without a word, or its word may still be on the way.
    if let Some(source) = named.filter(|it| it.is_offered && !has_it(&view))
        && source.listed.listing().manifest.is_some()
    {
        source.listed.list_again(UNKNOWN_NAME_WAIT).await;
        view = caller.view();
    }
    view
}
