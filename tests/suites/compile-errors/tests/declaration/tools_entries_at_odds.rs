mcp_bindgen::mcp_server!(
    "tracker",
    tools = ["!craete_*", "!create_*" as create, "create_issue", "list_issues" with parse],
);

fn main() {}
