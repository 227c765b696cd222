//! Programs written against 0.1.0. If one stops compiling or passing, mend the library, not the program.

#![allow(deprecated, reason = "a deprecated name still has to work")]

#[allow(dead_code, unreachable_pub, reason = "each was a program of its own")]
mod examples;
#[allow(dead_code, reason = "it only has to compile")]
mod keys;
#[allow(dead_code, reason = "it only has to compile")]
mod names;

/// The generated names, as the macro gives them today.
#[allow(unreachable_pub)]
mod from_macro {
    mcp_bindgen::mcp_server!("shop", url = "${SHOP_URL}", timeout = "30s");
    mcp_bindgen::mcp_server!("shapes", command = "shapes-server", args = ["--quiet"]);
    include!("generated_names.rs");
}

/// The files that `generate` wrote in 0.1.0, which call hidden items of the runtime.
mod from_frozen_files {
    use super::{shapes, shop};
    include!("generated_names.rs");
}

#[rustfmt::skip]
#[path = "../../frozen/shapes.rs"]
mod shapes;
#[rustfmt::skip]
#[path = "../../frozen/shop.rs"]
mod shop;
