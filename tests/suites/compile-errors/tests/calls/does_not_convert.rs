mcp_bindgen::mcp_server!(
    "shop",
    formats = { "uuid" = std::net::Ipv4Addr },
);

fn reorder(order: shop::create_order::Output) {
    // The result may lack the quantity, which the argument needs.
    let _ = shop::create_order().line(order.line);
    let _ = shop::create_order().id(7);
    let _ = shop::create_order().count(1_u128 << 64);
}

fn main() {}
