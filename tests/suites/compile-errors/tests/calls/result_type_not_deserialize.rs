mcp_bindgen::mcp_server!("tracker", tools = ["list_issues" -> crate::Issues]);

struct Issues;

fn main() {
    let _ = tracker::list_issues().repo("a").call();
}
