mcp_bindgen::mcp_server!("tracker");

async fn awaited() {
    let _ = tracker::create_issue().repo("a").body("b").await;
}

fn main() {
    let _ = tracker::create_issue().repo("a").body("b").call();
}
