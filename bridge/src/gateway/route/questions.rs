//! Carries a server's questions, logs and progress to the client whose request caused them.
//!
//! A legacy client is sent a request of its own. A modern client's request ends with the question
//! as its result, and the call upstream is paused until the client repeats it with the answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use mcp_bindgen::protocol::{self, RpcError, code};
use mcp_bindgen::{Era, Error, ErrorKind, LogLevel, LogMessage, Map, Progress, Reply, Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use super::outlet::Outlet;
use super::request::{Capabilities, ClientRequest};
use super::task_ids;
use crate::registry::{ELICIT, Recipient};
use crate::runtime::lock;

/// How long a paused call's state is kept at least. The call itself ends at its own deadline.
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);

const QUESTION_KEY: &str = "question";

type Answer = oneshot::Sender<Result<Value, RpcError>>;
type Sent = BoxFuture<'static, Result<Reply, Error>>;

/// The questions that one caller has been asked, by ids that nobody else can guess.
#[derive(Default)]
pub(crate) struct Questions {
    sent: Mutex<HashMap<String, Answer>>,
    paused: Mutex<HashMap<String, Paused>>,
}

impl Questions {
    /// Takes a legacy client's response.
    pub(crate) fn answer(&self, id: &Value, outcome: Result<Value, RpcError>) {
        if let Some(answer) = id.as_str().and_then(|id| lock(&self.sent).remove(id)) {
            _ = answer.send(outcome);
        }
    }

    /// For a client that can no longer answer.
    pub(crate) fn abandon(&self) {
        lock(&self.sent).clear();
        lock(&self.paused).clear();
    }

    pub(crate) fn take_paused(&self, state: &str, request: &ClientRequest) -> Option<Paused> {
        let mut paused = lock(&self.paused);
        paused
            .get(state)
            .filter(|it| it.subject == subject(request))?;
        paused.remove(state)
    }
}

/// The way back to the client, for as long as one of its requests is waiting.
struct Route {
    outlet: Outlet,
    progress_token: Option<Value>,
    log_level: Option<LogLevel>,
    /// The ids of the requests that were sent on it.
    asked: Vec<String>,
}

impl Route {
    fn of(request: &ClientRequest) -> Option<Self> {
        Some(Self {
            outlet: request.outlet.clone()?,
            progress_token: request.progress_token.clone(),
            log_level: request.log_level,
            asked: Vec::new(),
        })
    }
}

struct Question {
    request: Value,
    answer: Answer,
}

/// The client, as the handlers of one call see it.
pub(crate) struct Downstream {
    all: Weak<Questions>,
    /// The address of the server.
    server: String,
    capabilities: Capabilities,
    route: Mutex<Option<Route>>,
    /// Where a modern client's questions go.
    questions: Option<mpsc::UnboundedSender<Question>>,
}

/// One call upstream, which may outlast several requests of a modern client.
pub(crate) struct Conversation {
    client: Arc<Downstream>,
    questions: Option<mpsc::UnboundedReceiver<Question>>,
}

pub(crate) struct Paused {
    conversation: Conversation,
    call: Sent,
    answer: Answer,
    /// What was asked for. Only a request that says the same resumes it.
    subject: Value,
    since: Instant,
}

impl Conversation {
    pub(crate) fn new(all: &Arc<Questions>, server: &str, request: &ClientRequest) -> Self {
        let is_paused_to_ask = request.era == Era::Modern && request.capabilities.can_answer();
        let (sender, questions) = is_paused_to_ask.then(mpsc::unbounded_channel).unzip();
        let client = Arc::new(Downstream {
            all: Arc::downgrade(all),
            server: server.to_owned(),
            capabilities: request.capabilities,
            route: Mutex::new(Route::of(request)),
            questions: sender,
        });
        Self { client, questions }
    }

    pub(crate) fn client(&self) -> Arc<Downstream> {
        Arc::clone(&self.client)
    }

    /// The call's outcome, or a result that asks a modern client for input.
    pub(crate) async fn run(
        mut self,
        mut call: Sent,
        request: &ClientRequest,
    ) -> Result<Reply, Error> {
        let Some(questions) = &mut self.questions else {
            return call.await;
        };
        let question = tokio::select! {
            biased;
            outcome = &mut call => return outcome,
            Some(question) = questions.recv() => question,
        };
        self.client.close_route();
        // On a task of its own, the call keeps its deadline while nobody waits for it.
        let call = AbortOnDropHandle::new(tokio::spawn(call)).map(|joined| {
            joined.unwrap_or_else(|error| Err(Error::new(ErrorKind::Transport, error.to_string())))
        });
        let state = uuid::Uuid::new_v4().to_string();
        let all = self.client.all.upgrade().unwrap_or_default();
        let paused = Paused {
            conversation: self,
            call: call.boxed(),
            answer: question.answer,
            subject: subject(request),
            since: Instant::now(),
        };
        let mut all = lock(&all.paused);
        all.retain(|_, it| it.since.elapsed() < LONGEST_PAUSE);
        all.insert(state.clone(), paused);
        Ok(input_required(
            Map::from_iter([(QUESTION_KEY.into(), question.request)]),
            &state,
        ))
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.client.close_route();
    }
}

impl Paused {
    pub(crate) async fn resume(self, request: &ClientRequest) -> Result<Reply, Error> {
        *lock(&self.conversation.client.route) = Route::of(request);
        let answer = request.params["inputResponses"].get(QUESTION_KEY).cloned();
        _ = self
            .answer
            .send(answer.ok_or_else(|| unanswered("the client gave no answer")));
        self.conversation.run(self.call, request).await
    }
}

impl Downstream {
    pub(crate) fn report(&self, progress: &Progress) {
        if let Some(route) = &*lock(&self.route)
            && let Some(token) = &route.progress_token
        {
            route.outlet.offer(self::progress(token, progress));
        }
    }

    fn close_route(&self) {
        let (Some(route), Some(all)) = (lock(&self.route).take(), self.all.upgrade()) else {
            return;
        };
        for id in route.asked {
            if lock(&all.sent).remove(&id).is_some() {
                let params = json!({ "requestId": id, "reason": "the call has ended" });
                route
                    .outlet
                    .offer(protocol::notification("notifications/cancelled", &params));
            }
        }
    }

    fn can_answer(&self, method: &str, params: &Value) -> bool {
        match method {
            ELICIT if params["mode"] == "url" => self.capabilities.urls,
            ELICIT => self.capabilities.forms,
            _ => self.capabilities.sampling,
        }
    }

    /// Gives the id for a request to a legacy client, and where to send it.
    fn expect(&self, answer: Answer) -> Option<(Value, Outlet)> {
        let (all, mut route) = (self.all.upgrade()?, lock(&self.route));
        let (route, id) = (route.as_mut()?, uuid::Uuid::new_v4().to_string());
        route.asked.push(id.clone());
        lock(&all.sent).insert(id.clone(), answer);
        Some((id.into(), route.outlet.clone()))
    }
}

impl Recipient for Downstream {
    fn ask(
        &self,
        method: &'static str,
        mut params: Value,
    ) -> BoxFuture<'_, Result<Value, RpcError>> {
        Box::pin(async move {
            if !self.can_answer(method, &params) {
                return Err(RpcError::new(
                    code::METHOD_NOT_FOUND,
                    "the client cannot answer this",
                ));
            }
            let (answer, answered) = oneshot::channel();
            task_ids::qualify_related(&self.server, params.get_mut("_meta"));
            if let Some(questions) = &self.questions {
                let request = json!({ "method": method, "params": params });
                _ = questions.send(Question { request, answer });
            } else if let Some((id, outlet)) = self.expect(answer) {
                // Revision 2025-11-25 requires this id, and a modern server gives none.
                if method == ELICIT
                    && params["mode"] == "url"
                    && !params["elicitationId"].is_string()
                {
                    params["elicitationId"] = id.clone();
                }
                outlet.send(protocol::request(&id, method, &params)).await;
            }
            answered
                .await
                .unwrap_or_else(|_| Err(unanswered("the client has gone")))
        })
    }

    fn log(&self, message: &LogMessage) -> bool {
        let route = lock(&self.route);
        let Some((route, least)) = route.as_ref().and_then(|it| Some((it, it.log_level?))) else {
            return false;
        };
        if message.level() >= least {
            let message = protocol::notification("notifications/message", message.as_json());
            route.outlet.offer(message);
        }
        true
    }
}

fn subject(request: &ClientRequest) -> Value {
    json!([request.method_name, request.subject()])
}

fn unanswered(reason: &str) -> RpcError {
    RpcError::new(code::INTERNAL_ERROR, reason)
}

pub(crate) fn input_required(requests: Map<String, Value>, state: &str) -> Reply {
    let kind = "input_required";
    Reply::from_json(
        json!({ "resultType": kind, "inputRequests": requests, "requestState": state }),
    )
}

pub(crate) fn progress(token: &Value, progress: &Progress) -> String {
    let mut params = json!({ "progressToken": token, "progress": number(progress.progress()) });
    if let Some(total) = progress.total() {
        params["total"] = number(total);
    }
    if let Some(message) = progress.message() {
        params["message"] = message.into();
    }
    protocol::notification("notifications/progress", &params)
}

/// `3`, and not `3.0`.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value {
        whole.into()
    } else {
        value.into()
    }
}
