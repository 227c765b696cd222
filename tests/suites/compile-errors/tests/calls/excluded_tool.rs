mcp_bindgen::mcp_server!("tracker", tools = ["!create_*"]);

fn main() {
    let _ = tracker::create_issue();
}
