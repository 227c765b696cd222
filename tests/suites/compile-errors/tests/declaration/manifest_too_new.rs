mcp_bindgen::mcp_server!("too-new", url = "https://example.com/mcp");

use too_new::list_issues::State;

fn main() {
    let _ = too_new::list_issues().repo("a").state(State::Open).call();
}
