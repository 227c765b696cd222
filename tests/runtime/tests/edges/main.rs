//! Corners of the runtime. Each module also works unchanged as a module of the `runtime` tests.

mod blame;
mod masking;
mod opening;
mod repeats;
#[allow(dead_code)]
#[path = "../runtime/support.rs"]
mod support;
mod text_blocks;
mod waiting;

mcp_bindgen::mcp_server!("faulty", shared = false);
