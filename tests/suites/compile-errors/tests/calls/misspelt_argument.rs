mcp_bindgen::mcp_server!("tracker");

fn main() {
    let _ = tracker::list_issues().repo("a").perpage(20).call();
}
