mcp_bindgen::mcp_server!(
    "tracker",
    url = "https://example.com/mcp",
    results = { "list_isues" = { each = "#{number:i64} {title}" } },
);

fn main() {}
