mcp_bindgen::mcp_server!(
    "tracker",
    url = "https://example.com/mcp",
    results = { "list_issues" = { each = "#{number:i64 {title}" } },
);

fn main() {}
