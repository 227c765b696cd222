mcp_bindgen::mcp_server!("tracker");

fn main() {
    let issue = tracker::create_issue().repo("a").title("b").null_milestone();
    let _ = issue.clone().null_body().call();
    let _ = issue.body(None::<&str>).call();
}
