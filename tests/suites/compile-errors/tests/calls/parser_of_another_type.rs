mcp_bindgen::mcp_server!("tracker", tools = ["list_issues" -> u32 with parse]);

fn parse(reply: &mcp_bindgen::Reply) -> Result<String, String> {
    Ok(reply.text())
}

fn main() {}
