use mcp_bindgen::__private::serde;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(crate = "serde")]
pub struct Id(String);

mcp_bindgen::mcp_server!("tracker", formats = { "uuid" = Id });

fn main() {}
