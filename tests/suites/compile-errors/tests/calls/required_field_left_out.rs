mcp_bindgen::mcp_server!("shop");

use shop::create_order::{Output, ShipTo};

fn main() {
    let _ = ShipTo::builder().street("Main 1").city("Bonn").build();
    let _ = Output::builder().paid(true).build();
}
