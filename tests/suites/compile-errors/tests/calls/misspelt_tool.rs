mcp_bindgen::mcp_server!("tracker");

fn main() {
    let _ = tracker::list_isues().repo("a").call();
}
