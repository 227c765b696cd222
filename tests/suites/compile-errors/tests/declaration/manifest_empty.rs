mcp_bindgen::mcp_server!("empty", url = "https://example.com/mcp");

use empty::list_issues::State;

fn main() {
    let _ = empty::list_issues().repo("a").state(State::Open).call();
}
