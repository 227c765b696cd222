mcp_bindgen::mcp_server!("tracker");

fn main() {
    let _ = mcp_bindgen::pages(tracker::list_issues(), |_, _| None);
}
