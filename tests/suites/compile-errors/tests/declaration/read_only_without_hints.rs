mcp_bindgen::mcp_server!("unmarked", url = "https://example.com/mcp", read_only = true);

fn main() {
    let _ = unmarked::log().call();
}
