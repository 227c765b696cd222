mcp_bindgen::mcp_server!("truncated", url = "https://example.com/mcp");

use truncated::list_issues::State;

fn main() {
    let _ = truncated::list_issues().repo("a").state(State::Open).call();
}
