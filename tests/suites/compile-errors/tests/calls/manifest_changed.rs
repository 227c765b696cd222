macro_rules! program {
    () => {
        pub fn file() -> String {
            let call = tracker::create_issue().repo("a").title("b").call();
            call.blocking().unwrap().url
        }
    };
}

mod before {
    mcp_bindgen::mcp_server!("tracker");
    program!();
}

mod after {
    mcp_bindgen::mcp_server!("tracker", manifest = "mcp/tracker-changed.json");
    program!();
}

fn main() {}
