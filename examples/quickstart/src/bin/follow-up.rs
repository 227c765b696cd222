//! Three tools in a chain, with one `Issue` type: `cargo run -p quickstart --bin follow-up`.

use mcp_bindgen::{Error, mcp_server};

mcp_server!(
    "tracker",
    command = "cargo",
    args = ["run", "-q", "-p", "quickstart", "--bin", "tracker-server"],
    inherit_env = true,
);

use tracker::types::{Issue, State};

/// It takes an issue from any tool.
fn show(issue: &Issue) {
    let labels = issue.labels.join(", ");
    let (id, state, priority) = (issue.id, &issue.state, &issue.priority);
    println!("#{id} {} ({state}, {priority}; {labels})", issue.title);
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    // Only so that this demo is a single program. Without this line, the command above is used.
    tracker::Client::set_shared(quickstart::built_in_server().await)?;

    let open_bugs = tracker::list_issues().state(State::Open).label("bug");
    for bug in open_bugs.call().await?.issues {
        // The fields of one tool's result are the next one's arguments, enums included.
        let closed = tracker::close_issue().id(bug.id).call().await?;
        let follow_up = tracker::create_issue()
            .title(format!("Add a test for: {}", closed.title))
            .priority(&closed.priority)
            .labels(&closed.labels)
            .call()
            .await?;
        [bug, closed, follow_up].iter().for_each(show);
    }
    Ok(())
}
