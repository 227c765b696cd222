//! Requests about the tasks that servers run.

use futures_util::future::join_all;
use mcp_bindgen::{Value, json};

use crate::gateway::policy::caller::Caller;
use crate::gateway::policy::waiting;
use crate::gateway::route::request::{ClientRequest, Outcome, invalid};
use crate::gateway::route::view::View;
use crate::gateway::upstream::Isolation;

/// Passes on a request about one task.
pub(super) async fn forward(caller: &Caller, request: &mut ClientRequest) -> Outcome {
    let (id, router) = (request.text("taskId")?.to_owned(), &caller.router);
    let unknown = || invalid(format!("unknown task {id:?}"));
    let (server, own_id) = id.split_once(':').ok_or_else(unknown)?;
    let has_listed = |view: &View| {
        view.source(server)
            .is_none_or(|it| it.listing.era.is_some())
    };
    let view = waiting::view_with(caller, None, &has_listed).await;
    // Where callers are not told apart the id is enough, so that any replica can answer.
    let is_granted = caller.isolation() != Isolation::PerCaller || router.grants.has_task(&id);
    let source = view.source(server);
    let source = source.filter(|it| is_granted && it.is_offered && it.era() == request.era);
    let params = json!({ "taskId": own_id });
    (router.pass_on(&view, source.ok_or_else(unknown)?, &id, params, request)).await
}

/// The caller's latest tasks. A server's own list could have those of others.
pub(super) async fn list(caller: &Caller, request: &ClientRequest) -> Value {
    let ids = match caller.isolation() {
        Isolation::PerRequest => Vec::new(),
        _ => caller.router.grants.tasks(),
    };
    let get = |id| async move {
        let params = json!({ "taskId": id });
        let mut get = ClientRequest::new(Value::Null, "tasks/get".into(), params).ok()?;
        get.set_context(request.context.clone());
        serde_json::from_str::<Value>(&forward(caller, &mut get).await.ok()?).ok()
    };
    let tasks = join_all(ids.into_iter().map(get)).await;
    json!({ "tasks": Vec::from_iter(tasks.into_iter().flatten()) })
}
