//! An issue tracker in memory, as an ordinary MCP server on rmcp.

use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::schemars::{self, JsonSchema};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};

/// Serves a tracker with three issues on stdin and stdout, until the client leaves.
pub async fn serve() -> Result<(), Box<dyn Error>> {
    let tracker = Tracker::default();
    tracker.add("Crash on empty input", Priority::High, vec!["bug".into()]);
    tracker.add("Document the flags", Priority::Low, vec!["docs".into()]);
    tracker.add("Slow start", Priority::Normal, vec!["bug".into()]);
    tracker.issues()[2].state = State::Closed;
    tracker
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}

/// Whether an issue still needs work.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Closed,
}

/// How soon an issue should be dealt with.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

/// A piece of work.
#[derive(Clone, Serialize, JsonSchema)]
struct Issue {
    /// Its number, counted from 1.
    id: i64,
    /// What it is about.
    title: String,
    state: State,
    priority: Priority,
    /// The labels that it is filed under.
    labels: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Issues {
    /// The issues that match, oldest first.
    issues: Vec<Issue>,
    /// How many match, whatever the limit.
    total: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only issues in this state.
    state: Option<State>,
    /// Only issues with this label.
    label: Option<String>,
    /// At most this many issues.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The issue's number.
    id: i64,
}

#[derive(Deserialize, JsonSchema)]
struct NewIssue {
    /// What the issue is about.
    title: String,
    #[serde(default)]
    priority: Priority,
    /// The labels to file it under.
    #[serde(default)]
    labels: Vec<String>,
}

#[derive(Default)]
struct Tracker {
    issues: Mutex<Vec<Issue>>,
}

#[tool_router]
impl Tracker {
    /// Lists issues, oldest first.
    #[tool(annotations(read_only_hint = true))]
    fn list_issues(&self, Parameters(filter): Parameters<Filter>) -> Json<Issues> {
        let mut issues = self.issues().clone();
        issues.retain(|issue| filter.state.is_none_or(|state| issue.state == state));
        issues.retain(|issue| {
            filter
                .label
                .iter()
                .all(|label| issue.labels.contains(label))
        });
        let total = issues.len();
        issues.truncate(filter.limit.unwrap_or(total));
        Json(Issues { issues, total })
    }

    /// Gets one issue by its number.
    #[tool(annotations(read_only_hint = true))]
    fn get_issue(&self, Parameters(which): Parameters<Which>) -> Result<Json<Issue>, String> {
        Ok(Json(find(&mut self.issues(), which.id)?.clone()))
    }

    /// Opens a new issue.
    #[tool(annotations(destructive_hint = false))]
    fn create_issue(&self, Parameters(new): Parameters<NewIssue>) -> Json<Issue> {
        Json(self.add(&new.title, new.priority, new.labels))
    }

    /// Closes an issue.
    #[tool(annotations(destructive_hint = false, idempotent_hint = true))]
    fn close_issue(&self, Parameters(which): Parameters<Which>) -> Result<Json<Issue>, String> {
        let mut issues = self.issues();
        let issue = find(&mut issues, which.id)?;
        issue.state = State::Closed;
        Ok(Json(issue.clone()))
    }

    /// Says in a sentence how much is left to do.
    #[tool(annotations(read_only_hint = true))]
    fn summary(&self) -> String {
        let issues = self.issues();
        let open = issues.iter().filter(|issue| issue.state == State::Open);
        format!("{} of {} issues are open.", open.count(), issues.len())
    }
}

#[tool_handler(
    name = "tracker",
    version = "1.0.0",
    instructions = "Look for an existing issue with list_issues before you open a new one."
)]
impl ServerHandler for Tracker {}

impl Tracker {
    fn issues(&self) -> MutexGuard<'_, Vec<Issue>> {
        self.issues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, title: &str, priority: Priority, labels: Vec<String>) -> Issue {
        let mut issues = self.issues();
        let issue = Issue {
            id: issues.last().map_or(1, |last| last.id + 1),
            title: title.to_owned(),
            state: State::Open,
            priority,
            labels,
        };
        issues.push(issue.clone());
        issue
    }
}

fn find(issues: &mut [Issue], id: i64) -> Result<&mut Issue, String> {
    let issue = issues.iter_mut().find(|issue| issue.id == id);
    issue.ok_or_else(|| format!("there is no issue {id}"))
}
