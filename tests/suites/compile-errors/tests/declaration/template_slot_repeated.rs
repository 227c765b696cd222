mcp_bindgen::mcp_server!(
    "tracker",
    url = "https://example.com/mcp",
    results = { "list_issues" = { each = ["{title}", "{title} ({title})"] } },
);

fn main() {}
