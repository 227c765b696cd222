mcp_bindgen::mcp_server!("missing", url = "https://example.com/mcp");

use missing::list_issues::State;

fn main() {
    let _ = missing::list_issues().repo("a").state(State::Open).call();
}
