mcp_bindgen::mcp_server!("tracker", read_only = true);

fn main() {
    let _ = tracker::create_issue().repo("a").title("b").call();
}
