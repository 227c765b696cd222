//! Each key of a declaration.

use mcp_bindgen::mcp_server;

mcp_server!(
    "remote",
    manifest = "mcp/shop.json",
    url = "${SHOP_URL}",
    headers = { "X-Team" = "a" },
    bearer = "${SHOP_TOKEN}",
    timeout = "5s",
    reconnect = false,
    verify = "deny",
    read_only = true,
);
mcp_server!(
    "local",
    manifest = "mcp/shop.json",
    command = "shop-server",
    args = ["--quiet"],
    env = { "LEVEL" = "1" },
    cwd = ".",
    inherit_env = true,
    tools = ["create_*", "count" as how_many, "export" -> Vec<String>],
);
mcp_server!(
    "configured",
    manifest = "mcp/shop.json",
    config = "mcp.json"
);
mcp_server!("bare", manifest = "mcp/shop.json", shared = false);
mcp_server!(
    "login",
    manifest = "mcp/shop.json",
    url = "${SHOP_URL}",
    auth = "oauth"
);

async fn calls() -> Result<(i64, Vec<String>), mcp_bindgen::Error> {
    remote::count().call().await?;
    Ok((
        local::how_many().call().await?,
        local::export().call().await?,
    ))
}
