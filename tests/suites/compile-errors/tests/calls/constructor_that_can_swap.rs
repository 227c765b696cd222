#![deny(deprecated)]

mcp_bindgen::mcp_server!("shop");

use shop::create_order::{Line, ShipTo, Size};

fn main() {
    let _ = ShipTo::new("Main 1", "Bonn", "53111");
    let _ = Size::new(1, 2);
    let _ = Line::new(2, "pen");
}
