mcp_bindgen::mcp_server!(
    "tracker",
    url = "https://example.com/mcp",
    fails = [404],
    results = {
        "create_issue" = { text = "Opened #{number:u8}", each = "{title}", fail = ["No*"] },
        "list_issues" = { under = "Found {count:i64}:", empty = "None}" },
    },
);

fn main() {}
