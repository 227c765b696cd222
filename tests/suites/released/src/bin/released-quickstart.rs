//! Typed calls to an issue tracker: `cargo run -p quickstart`.

use mcp_bindgen::{Error, ErrorKind, mcp_server};

// `cargo mcp-bindgen sync` ran this command, and saved its tools in mcp/tracker.json.
mcp_server!(
    "tracker",
    command = "cargo",
    args = ["run", "-q", "-p", "quickstart", "--bin", "tracker-server"],
    inherit_env = true,
);

#[tokio::main]
async fn main() -> Result<(), Error> {
    // Only so that this demo is a single program. Without this line, the command above is used.
    tracker::Client::set_shared(quickstart::built_in_server().await)?;

    // Leave out `title`, or misspell an argument, and this does not compile.
    let issue = tracker::create_issue()
        .title("Typos reach production")
        .priority(tracker::create_issue::Priority::High)
        .labels(["bug", "api"])
        .call()
        .await?;
    println!("Opened #{}: {}", issue.id, issue.title);

    // A structured result is a struct.
    let open_bugs = tracker::list_issues()
        .state(tracker::list_issues::State::Open)
        .label("bug")
        .call()
        .await?;
    for issue in open_bugs.issues {
        println!("  #{} {} ({:?})", issue.id, issue.title, issue.priority);
    }

    // A tool with no output schema gives its reply.
    let reply = tracker::summary().call().await?;
    println!("{}", reply.text());

    // A tool's own failure is an error, never a result to inspect.
    match tracker::get_issue().id(99).call().await {
        Ok(issue) => println!("Found {}", issue.title),
        Err(error) if error.kind() == ErrorKind::Tool => println!("As expected: {error}"),
        Err(error) => return Err(error),
    }
    Ok(())
}
