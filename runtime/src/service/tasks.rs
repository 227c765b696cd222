//! Polls a task to its end, and cancels one that is given up.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::attempts::Attempts;
use super::state::Wait;
use crate::channel::Purpose;
use crate::session::OpenSession;
use crate::{Error, ErrorKind, Reply, background};

const DEFAULT_POLL_INTERVAL: Duration = Duration::from_millis(500);
const SHORTEST_POLL_INTERVAL: Duration = Duration::from_millis(10);
const CANCEL_WAIT: Duration = Duration::from_secs(5);

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Task {
    task_id: String,
    status: String,
    status_message: Option<String>,
    #[serde(alias = "pollInterval")]
    poll_interval_ms: Option<f64>,
    input_requests: Option<Map<String, Value>>,
    result: Option<Box<RawValue>>,
    error: Value,
}

impl Task {
    fn has_ended(&self) -> bool {
        matches!(&*self.status, "completed" | "failed" | "cancelled")
    }

    fn failure(&self) -> Error {
        let reason = self.error["message"].as_str();
        let reason = reason.or(self.status_message.as_deref());
        let (status, reason) = (&self.status, reason.unwrap_or("no reason was given"));
        let message = format!("its task ended as {status}: {reason}");
        let error = Error::new(ErrorKind::Protocol, message);
        match self.error["code"].as_i64() {
            Some(code) => error.with_code(code, self.error.get("data").cloned()),
            None => error,
        }
    }
}

/// Sees through a task of the modern extension, whose polls bring its questions and its result.
pub(super) async fn finish(attempts: &Attempts<'_>, created: &Reply) -> Result<Reply, Error> {
    let mut task: Task = created.parse()?;
    let mut poller = Poller::new(attempts, &task).await?;
    let mut answered = HashSet::new();
    // A task that is born finished has its result only in the answer to a poll.
    loop {
        task = poller.poll_after(&task).await?;
        if task.has_ended() {
            break;
        }
        let mut requests = task.input_requests.take().unwrap_or_default();
        // A poll may repeat a question whose answer is still on its way.
        requests.retain(|key, _| answered.insert(key.clone()));
        if !requests.is_empty() {
            let answers = attempts.answer(requests).await?;
            let params = json!({ "taskId": poller.id, "inputResponses": answers });
            attempts.follow_up("tasks/update", params).await?;
        }
    }
    poller.session = None;
    match task.result.take().filter(|_| task.status == "completed") {
        Some(result) => Ok(Reply::from_result(Box::<str>::from(result).into())),
        None => Err(task.failure()),
    }
}

/// Sees through a task of revision 2025-11-25, whose questions and result come with `tasks/result`.
pub(super) async fn finish_legacy(attempts: &Attempts<'_>, reply: Reply) -> Result<Reply, Error> {
    #[derive(Deserialize)]
    struct Created {
        task: Option<Task>,
    }

    attempts.state.note_run();
    // A server may refuse the call, or answer it at once.
    let Some(mut task) = reply.parse::<Created>()?.task else {
        return Ok(reply);
    };
    let mut poller = Poller::new(attempts, &task).await?;
    while !task.has_ended() && task.status != "input_required" {
        task = poller.poll_after(&task).await?;
    }
    let outcome = match &*task.status {
        "cancelled" => Err(task.failure()),
        "failed" => match poller.ask("tasks/result").await {
            // Some servers keep no result of a failed task, only its message.
            Err(_) if task.status_message.is_some() => Err(task.failure()),
            outcome => outcome,
        },
        _ => poller.ask("tasks/result").await,
    };
    poller.session = None;
    outcome
}

struct Poller<'a> {
    attempts: &'a Attempts<'a>,
    id: String,
    interval: Duration,
    /// Where the task is cancelled if this is dropped. `None` once it has ended.
    session: Option<Arc<OpenSession>>,
}

impl<'a> Poller<'a> {
    async fn new(attempts: &'a Attempts<'a>, task: &Task) -> Result<Self, Error> {
        Ok(Self {
            attempts,
            id: task.task_id.clone(),
            interval: DEFAULT_POLL_INTERVAL,
            session: Some(attempts.checkout.slot().session().await?),
        })
    }

    async fn poll_after(&mut self, last: &Task) -> Result<Task, Error> {
        if let Some(milliseconds) = last.poll_interval_ms {
            self.interval = Duration::from_millis(milliseconds as u64).max(SHORTEST_POLL_INTERVAL);
        }
        if !last.has_ended() {
            self.attempts.state.wait_for(Wait::Task);
            background::sleep(self.interval).await;
        }
        self.ask("tasks/get").await?.parse()
    }

    async fn ask(&self, method: &str) -> Result<Reply, Error> {
        let params = json!({ "taskId": self.id });
        self.attempts.follow_up(method, params).await
    }
}

impl Drop for Poller<'_> {
    fn drop(&mut self) {
        let Some(session) = self.session.take() else {
            return;
        };
        let params = json!({ "taskId": self.id });
        let request = self.attempts.request.follow_up("tasks/cancel", params);
        background::spawn(async move {
            let cancelling = (session.peer).request(session.outgoing(&request), Purpose::Internal);
            background::within(CANCEL_WAIT, cancelling).await;
        });
    }
}
