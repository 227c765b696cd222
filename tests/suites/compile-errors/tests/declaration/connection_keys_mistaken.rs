mcp_bindgen::mcp_server!(
    "tracker",
    url = "https://example.com/mcp",
    era = "new",
    roots = "/srv",
    capabilities = ["roots", "logging"],
    proxy = "ftp://example.com",
    oauth = { isuer = "https://example.com", resource = 1, params = "offline" },
);

mcp_bindgen::mcp_server!("tracker", command = "tracker", ca_cert = "ca.pem", module = local);

fn main() {}
