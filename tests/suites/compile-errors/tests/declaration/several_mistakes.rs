mcp_bindgen::mcp_server!("tracker", url = "htp://example.com", timeout = "soon", verify = "yes", args = ["-v"]);

use tracker::list_issues::State;

fn main() {
    let _ = tracker::list_issues().repo("a").state(State::Open).call();
}
