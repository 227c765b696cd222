mcp_bindgen::mcp_server!("tracker");

fn main() {
    let _ = tracker::create_issue().repo("a").body("b").call();
}
