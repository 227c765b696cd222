//! `tools/call`: whether a caller may make it, and the record of how it went.

use mcp_bindgen::protocol::RpcError;
use mcp_bindgen::{ErrorKind, Map, json};

use super::audit::{Record, Recorder};
use super::caller::Caller;
use super::waiting;
use crate::gateway::route::request::{self, ClientRequest, Outcome, invalid};
use crate::gateway::route::shape::Shape;
use crate::gateway::route::view::View;
use crate::gateway::route::{compact, errors, forward, loops};

pub(crate) async fn call(
    recorder: &Recorder,
    caller: &Caller,
    request: &mut ClientRequest,
) -> Outcome {
    let mut record = Record::start(recorder, caller.name.as_deref(), request);
    let outcome = admit_and_run(caller, request, &mut record).await;
    record.outcome.get_or_insert("refused");
    outcome
}

async fn admit_and_run(
    caller: &Caller,
    request: &mut ClientRequest,
    record: &mut Record<'_>,
) -> Outcome {
    let mut arguments = request.take_arguments()?;
    let mut name = request.text("name")?.to_owned();
    let mut view = caller.view();
    if view.options.requires_intent && request.intent().is_none_or(|it| it.trim().is_empty()) {
        let message = "this gateway needs `_meta.intent`, a string that says why the call is made";
        return Err(invalid(message));
    }
    loops::push_frame(&view.options, &name, &mut request.meta)?;
    if view.tool(&name).is_none() {
        let has_it = |view: &View| view.tools.contains_key(&name);
        view = Box::pin(waiting::view_with(caller, Some(&name), &has_it)).await;
        match &view.app_tools(&name)[..] {
            _ if has_it(&view) => {}
            [] => {}
            [only] => {
                name = (*only).to_owned();
                record.set_tool(&name);
            }
            several => {
                let choices = several.join(" or ");
                return Err(invalid(format!(
                    "several apps have a tool {name:?}; call {choices}"
                )));
            }
        }
    }
    let is_stand_in = view.stand_in(&name).is_some();
    let wanted = compact::wanted(&name, &arguments).filter(|_| is_stand_in);
    let sought = wanted.unwrap_or(&name);
    if is_stand_in && wanted.is_none() {
        view = Box::pin(waiting::view_with_tools(caller)).await;
    } else if is_stand_in && !view.tools.contains_key(sought) {
        let has_it = |view: &View| view.tools.contains_key(sought);
        view = Box::pin(waiting::view_with(caller, Some(sought), &has_it)).await;
    }
    // The caller's own session may list other tools than the registry's.
    let source = view.tools.get(sought).and_then(|it| it.source.as_ref());
    let upstream = source.map(|it| caller.router.upstreams.open(&it.address, &it.server));
    if let Some(upstream) = upstream.as_ref().filter(|it| !it.session.is_settled()) {
        upstream.session.settled().await;
        view = caller.view();
    }
    // A stand-in that may not make the call runs by itself, to say why in a tool's error.
    let mut is_refused = false;
    if let Some(wanted) = wanted {
        record.set_tool(wanted);
        let entry = view.tools.get(wanted);
        let is_reached = entry.is_some_and(|entry| compact::reaches(&name, &entry.tool));
        is_refused = !is_reached && !view.broken.contains_key(wanted);
        if !is_refused {
            name = wanted.to_owned();
            let inner = arguments.shift_remove("arguments").unwrap_or_default();
            arguments = request::object("arguments", inner)?;
        }
    }
    let entry = view.tool(&name).ok_or_else(|| absence(&view, &name))?;
    record.is_known_tool = !is_refused;
    record.reserve()?;

    let (router, source) = (&caller.router, entry.source.as_deref());
    let answered = match (source, upstream) {
        (None, _) => Box::pin(forward::run_local(&view, &entry.tool, arguments, request)).await,
        (Some(source), Some(upstream)) if upstream.is_with(&source.server) => {
            let mut params = Map::with_capacity(3);
            params.insert("name".into(), source.own_name(&entry.tool).into());
            params.insert("arguments".into(), arguments.into());
            (router.send(source, upstream, Some(&entry.tool), params, request)).await?
        }
        _ => {
            return Err(invalid(format!(
                "the server of {name:?} has just been replaced"
            )));
        }
    };
    record.outcome = Some(match answered.failure {
        _ if is_refused => "refused",
        None => "ok",
        Some(ErrorKind::Tool) => "tool_error",
        Some(ErrorKind::Timeout) => "timeout",
        Some(_) => "error",
    });
    let shape = Shape::new(&view, source, &router.grants, request);
    let (result, outcome) = shape.tool_result(&answered.reply?, entry.result_type.as_ref());
    record.outcome = outcome.or(record.outcome);
    Ok(result)
}

/// Why there is no tool of this name.
fn absence(view: &View, name: &str) -> RpcError {
    if let Some(changes) = view.broken.get(name) {
        // What changed is the server's own text, which must not reach a model.
        tracing::warn!("refused {name:?}, which no longer matches its manifest: {changes:?}");
        let message = format!("the tool {name:?} no longer matches its reviewed manifest");
        let data = json!({ "kind": ErrorKind::Drift, "tool": name, "mayHaveRun": false });
        return invalid(message).with_data(data);
    }
    // Under a filter, even the name of a server that is down may be meant to stay hidden.
    let source = view.source_by_name(name).filter(|source| source.is_whole);
    match source.and_then(|source| source.listed.listing().error.clone()) {
        Some(error) => errors::failed(&error.with_tool(name), source.map(|it| &**it)),
        None => invalid(format!("unknown tool {name:?}")),
    }
}
