//! Sends a client's request on to a server, whichever era each of them speaks.
//!
//! Between two modern ends, questions and tasks are results that pass through, and nothing is
//! kept. Otherwise the runtime sees the request through, and [`questions`](super::questions)
//! carries what the server asks on the way.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use mcp_bindgen::protocol::{self, RpcError, code, meta};
use mcp_bindgen::{Call, Era, Error, ErrorKind, LogLevel, Map, Reply, Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::grants::Grants;
use super::questions::{self, Conversation, Questions};
use super::request::{ClientRequest, Method, Outcome, invalid};
use super::shape::Shape;
use super::source::Source;
use super::view::View;
use super::{errors, loops};
use crate::Tool;
use crate::gateway::upstream::{Upstream, Upstreams};
use crate::registry::{self, Recipient};

/// The `requestState` of a call that a legacy server wants repeated once a page was visited.
const AFTER_URL: &str = "mcp-bindgen/after-url";

/// A server may take its roots as the folders that it is allowed, so only the operator gives them.
const ROOTS: &str = "roots";

/// One caller's way to the servers, and what it has been given on that way.
pub(crate) struct Router {
    pub(crate) upstreams: Upstreams,
    pub(crate) grants: Grants,
    pub(crate) questions: Arc<Questions>,
}

/// What a tool or a server answered.
pub(crate) struct Answered {
    /// A tool's own failure is a reply.
    pub(crate) reply: Result<Reply, RpcError>,
    pub(crate) failure: Option<ErrorKind>,
}

impl Answered {
    fn new(outcome: Result<Reply, Error>, to_rpc: impl FnOnce(Error) -> RpcError) -> Self {
        let failure = outcome.as_ref().err().map(Error::kind);
        let reply = outcome.or_else(|error| match error.reply() {
            Some(reply) if error.kind() == ErrorKind::Tool => Ok(reply.clone()),
            _ => Err(to_rpc(error)),
        });
        Self { reply, failure }
    }
}

/// Runs a tool that is not a server's.
pub(crate) async fn run_local(
    view: &View,
    tool: &Tool,
    arguments: Map<String, Value>,
    request: &mut ClientRequest,
) -> Answered {
    let mut context = request.context.clone();
    context.meta = std::mem::take(&mut request.meta);
    if let (Some(token), Some(outlet)) = (request.progress_token.clone(), request.outlet.clone()) {
        context = context.on_progress(move |it| outlet.offer(questions::progress(&token, &it)));
    }
    let tool = tool.clone();
    let running = async move { tool.run(arguments, context).await };
    let outcome = match &view.options.runtime {
        None => running.await,
        Some(runtime) => (AbortOnDropHandle::new(runtime.spawn(running)).await)
            .unwrap_or_else(|error| Err(Error::new(ErrorKind::Transport, error.to_string()))),
    };
    Answered::new(outcome, |error| errors::to_rpc(&error, None, request.era))
}

impl Router {
    pub(crate) fn new(upstreams: Upstreams) -> Self {
        Self {
            upstreams,
            grants: Grants::default(),
            questions: Arc::default(),
        }
    }

    /// Passes on any request but a tool call. It is about what the client knows as `name`.
    pub(crate) async fn pass_on(
        &self,
        view: &View,
        source: &Source,
        name: &str,
        params: Value,
        request: &mut ClientRequest,
    ) -> Outcome {
        loops::push_frame(&view.options, name, &mut request.meta)?;
        let own_uri = params["uri"].as_str().unwrap_or_default().to_owned();
        let params = super::request::object("params", params)?;
        let upstream = self.upstreams.open(&source.address, &source.server);
        let sending = self.send(source, upstream, None, params, request);
        let reply = sending.await?.reply?;
        let shape = Shape::new(view, Some(source), &self.grants, request);
        Ok(match request.method {
            Method::GetPrompt => shape.prompt(reply.as_json()),
            Method::ReadResource => shape.resource(reply.as_json(), &own_uri, name),
            _ if request.method_name == "tasks/result" => shape.tool_result(&reply, None).0,
            _ => shape.other(reply.as_json()),
        })
    }

    /// `params` has the names and URIs that the server knows. The error is the gateway's refusal.
    pub(crate) async fn send(
        &self,
        source: &Source,
        upstream: Upstream,
        tool: Option<&Tool>,
        mut params: Map<String, Value>,
        request: &mut ClientRequest,
    ) -> Result<Answered, RpcError> {
        let could_pass_through = is_passed_through(source, tool, request);
        // The client could not come back to a session that ends with this request.
        let is_passed_through = could_pass_through && !upstream.is_single_use;
        let state = request.params["requestState"].as_str();
        let mut outcome = match state.filter(|_| !is_passed_through) {
            Some(AFTER_URL) if !accepts_all(&request.params["inputResponses"]) => {
                let message = "the user did not agree to open the server's page";
                Err(Error::new(ErrorKind::Protocol, message).with_code(code::INTERNAL_ERROR, None))
            }
            None | Some(AFTER_URL) => {
                if is_passed_through {
                    add_clients_params(&mut params, request);
                }
                let call = prepare(source, &upstream, tool, params, request, is_passed_through);
                let is_asked_in_results = is_passed_through && request.era == Era::Modern;
                let can_answer = request.capabilities.can_answer() && !is_asked_in_results;
                let (sender, listener) = (&upstream.session.sender, upstream.listener.as_ref());
                if can_answer || request.outlet.is_some() {
                    let conversation = Conversation::new(&self.questions, &source.address, request);
                    let call = with_handlers(call, &conversation, request, can_answer);
                    let call = sender.send(call, listener, Some(conversation.client()));
                    Box::pin(conversation.run(call.boxed(), request)).await
                } else {
                    sender.send(call, listener, None).await
                }
            }
            Some(state) => {
                let expired = "this `requestState` has expired, or is another replica's";
                let paused = self.questions.take_paused(state, request);
                Box::pin(paused.ok_or_else(|| invalid(expired))?.resume(request)).await
            }
        };
        if request.era == Era::Modern && request.capabilities.urls {
            outcome = outcome.or_else(pages_to_visit);
        }
        // Readiness goes by the registry's session, which may not have noticed.
        if outcome
            .as_ref()
            .is_err_and(|it| it.kind() == ErrorKind::Connect)
        {
            Box::pin(source.server.list_again(Duration::ZERO)).await;
        }
        if let Some(tool) = tool {
            source.listed.note_call();
            outcome = tool.counted(outcome);
        }
        Ok(Answered::new(outcome, |error| match error.code() {
            Some(code @ code::MISSING_CAPABILITY)
                if could_pass_through && request.era == Era::Modern =>
            {
                errors::as_sent(&error, code)
            }
            _ => errors::to_rpc(&error, Some(source), request.era),
        }))
    }
}

/// Whether the server is told the client's own capabilities, and its interim results are handed on.
fn is_passed_through(source: &Source, tool: Option<&Tool>, request: &ClientRequest) -> bool {
    if request.era != source.era() {
        return false;
    } else if request.method == Method::Task {
        return true;
    } else if request.era == Era::Legacy {
        return request.params["task"].is_object()
            && tool.is_some_and(|tool| source.takes_legacy_task(tool));
    }
    let extensions = &source.listing.capabilities["extensions"];
    let may_start_task = tool.is_some() && extensions[protocol::TASKS_EXTENSION].is_object();
    // On a connection that is not the gateway's own, the program may answer questions itself.
    ((request.capabilities.tasks && !source.reads_results()) || !may_start_task)
        && !source.server.has_roots
        && (source.server.options.is_relayed || request.capabilities.can_answer())
}

fn add_clients_params(params: &mut Map<String, Value>, request: &ClientRequest) {
    for key in ["requestState", "inputResponses", "task"] {
        if let Some(value) = request.params.get(key).filter(|it| !it.is_null()) {
            params.insert(key.to_owned(), value.clone());
        }
    }
    if let Some(Value::Object(answers)) = params.get_mut("inputResponses") {
        answers.retain(|_, answer| answer.get(ROOTS).is_none());
    }
}

fn prepare(
    source: &Source,
    Upstream { session, .. }: &Upstream,
    tool: Option<&Tool>,
    mut params: Map<String, Value>,
    request: &mut ClientRequest,
    is_passed_through: bool,
) -> Call<Reply> {
    let mut meta = std::mem::take(&mut request.meta);
    // If the client wants none, the gateway's own log takes the warnings.
    let own_level = session.options.is_relayed.then_some(LogLevel::Warning);
    if source.era() == Era::Modern
        && let Some(level) = request.log_level.or(own_level)
    {
        meta.insert(meta::LOG_LEVEL.into(), json!(level));
    }
    params.insert("_meta".into(), meta.into());
    let connection = session.sender.connection(&request.context);
    let mut call = connection.request_json(&request.method_name, params);
    let listed = |tool| {
        source
            .listing
            .manifest
            .as_ref()?
            .tool(source.own_name(tool))
    };
    call = tool.and_then(listed).into_iter().fold(call, Call::hints);
    if is_passed_through {
        let mut announced = request.announced.take();
        if let Some(announced) = announced.as_object_mut() {
            announced.shift_remove(ROOTS);
        }
        call = call.pass_through(announced);
    } else if source.era() == Era::Modern && session.options.is_relayed {
        let mut announced = request.capabilities.to_json_with_tasks();
        if session.has_roots {
            announced[ROOTS] = json!({});
        }
        call = call.capabilities(announced);
    }
    call
}

fn with_handlers(
    mut call: Call<Reply>,
    conversation: &Conversation,
    request: &ClientRequest,
    can_answer: bool,
) -> Call<Reply> {
    if can_answer && request.capabilities.elicitation() {
        call = registry::with_elicitation(call, conversation.client());
    }
    if can_answer && request.capabilities.sampling {
        call = registry::with_sampling(call, conversation.client());
    }
    if request.log_level.is_some() {
        let client = conversation.client();
        call = call.on_log(move |message| _ = client.log(&message));
    }
    if request.progress_token.is_some() {
        let client = conversation.client();
        call = call.on_progress(move |progress| client.report(&progress));
    }
    call
}

/// A modern client has no error for this, and is asked instead.
fn pages_to_visit(error: Error) -> Result<Reply, Error> {
    let pages = error.elicitations();
    if pages.is_empty() {
        return Err(error);
    }
    let requests = pages.iter().enumerate().map(|(number, page)| {
        let params = json!({ "mode": "url", "message": page.message(), "url": page.url() });
        let request = json!({ "method": registry::ELICIT, "params": params });
        (number.to_string(), request)
    });
    Ok(questions::input_required(requests.collect(), AFTER_URL))
}

fn accepts_all(answers: &Value) -> bool {
    let mut answers = answers.as_object().into_iter().flat_map(Map::values);
    answers.all(|answer| answer["action"] == "accept")
}
