//! Requests for lists, prompts, resources and completions.

use std::sync::Arc;

use mcp_bindgen::protocol::{RpcError, code};
use mcp_bindgen::{Value, json};

use crate::gateway::policy::caller::Caller;
use crate::gateway::policy::waiting;
use crate::gateway::route::raw::Object;
use crate::gateway::route::request::{ClientRequest, List, Outcome, invalid};
use crate::gateway::route::source::Source;
use crate::gateway::route::view::View;
use crate::gateway::route::{schemas, shape, uris};

/// The protocol's limit on the values of one completion.
const MOST_COMPLETIONS: usize = 100;

pub(super) async fn list(caller: &Caller, list: List, request: &ClientRequest) -> Outcome {
    if request.text("cursor").is_ok_and(|it| !it.is_empty()) {
        return Err(invalid("unknown cursor: each list comes in one page"));
    }
    let view = match (list, caller.view()) {
        (List::Tools, view) if view.options.is_compact => view,
        (List::Tools, _) => waiting::view_with_tools(caller).await,
        (List::Prompts, _) => waiting::settled_view(caller).await,
        _ => waiting::view_with_resources(caller).await,
    };
    let mut result = Object::default();
    result.set_json(list.key(), &view.list(list, request.era).0);
    Ok(shape::own(&view.options, request, result))
}

pub(super) async fn get_prompt(caller: &Caller, request: &mut ClientRequest) -> Outcome {
    let (name, arguments) = (request.text("name")?.to_owned(), request.take_arguments()?);
    let (view, source, own_name) = find_prompt(caller, &name).await?;
    let params = json!({ "name": own_name, "arguments": arguments });
    (caller
        .router
        .pass_on(&view, &source, &name, params, request))
    .await
}

pub(super) async fn read_resource(caller: &Caller, request: &mut ClientRequest) -> Outcome {
    let uri = request.text("uri")?.to_owned();
    if schemas::is_schema(&uri) {
        let view = waiting::view_with(caller, None, &|it| schemas::read(it, &uri).is_some()).await;
        let result = schemas::read(&view, &uri).ok_or_else(|| uris::unknown(&uri, request.era))?;
        return Ok(own(&view, request, &result));
    }
    let (view, source, own_uri) = find_resource(caller, &uri, request).await?;
    let params = json!({ "uri": own_uri });
    (caller.router.pass_on(&view, &source, &uri, params, request)).await
}

pub(super) async fn complete(caller: &Caller, request: &mut ClientRequest) -> Outcome {
    let mut params = request.params.take();
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let (key, name) = match (text(&params["ref"]["name"]), text(&params["ref"]["uri"])) {
        (Some(name), _) if params["ref"]["type"] == "ref/prompt" => ("name", name),
        (_, Some(uri)) if params["ref"]["type"] == "ref/resource" => ("uri", uri),
        _ => return Err(invalid("`ref` must name a prompt or a resource template")),
    };
    let values = |values: Vec<&String>| json!({ "completion": { "values": values } });
    let (view, source, own_name) = if key == "name" {
        find_prompt(caller, &name).await?
    } else if schemas::is_schema(&name) {
        let view = waiting::settled_view(caller).await;
        let start = params["argument"]["value"].as_str().unwrap_or_default();
        let names = view.tools.keys().filter(|name| name.starts_with(start));
        return Ok(own(
            &view,
            request,
            &values(names.take(MOST_COMPLETIONS).collect()),
        ));
    } else {
        find_resource(caller, &name, request).await?
    };
    params["ref"][key] = own_name.into();
    match (caller
        .router
        .pass_on(&view, &source, &name, params, request))
    .await
    {
        // The gateway announces completions for all its servers.
        Err(error) if error.code() == code::METHOD_NOT_FOUND => {
            Ok(own(&view, request, &values(Vec::new())))
        }
        outcome => outcome,
    }
}

fn own(view: &View, request: &ClientRequest, result: &Value) -> String {
    shape::own(&view.options, request, Object::parse(&result.to_string()))
}

/// The view that has something, its server, and what that server calls it.
type Found = Result<(Arc<View>, Arc<Source>, String), RpcError>;

async fn find_prompt(caller: &Caller, name: &str) -> Found {
    let view = waiting::view_with(caller, Some(name), &|it| it.prompts.contains_key(name)).await;
    let unknown = || invalid(format!("unknown prompt {name:?}"));
    let (prompt, source) = view.prompts.get(name).ok_or_else(unknown)?;
    Ok((
        Arc::clone(&view),
        Arc::clone(source),
        prompt.name().to_owned(),
    ))
}

pub(super) async fn find_resource(caller: &Caller, uri: &str, request: &ClientRequest) -> Found {
    let is_linked = |source: &Source, uri: &str| {
        let grants = &caller.router.grants;
        source.is_offered && grants.has_link(&source.address, uri)
    };
    let view = waiting::view_with(caller, None, &|view| view.knows(uri, is_linked)).await;
    let (source, own_uri) = view.route(uri, is_linked, request.era)?;
    Ok((Arc::clone(&view), Arc::clone(source), own_uri.to_owned()))
}
