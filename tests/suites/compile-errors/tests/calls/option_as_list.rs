mcp_bindgen::mcp_server!("tracker");

fn main() {
    let issue = tracker::create_issue().repo("a").title("b");
    let _ = issue.labels(Some("bug")).call();
}
