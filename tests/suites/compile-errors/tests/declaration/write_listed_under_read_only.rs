mcp_bindgen::mcp_server!("tracker", url = "https://example.com/mcp", read_only = true, tools = ["create_issue"]);

use tracker::list_issues::State;

fn main() {
    let _ = tracker::list_issues().repo("a").state(State::Open).call();
}
