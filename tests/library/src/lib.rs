//! A library that hands generated bindings to its users.

mcp_bindgen::mcp_server!("tracker", shared = false);

/// A client of the tracker at this address.
pub fn connect(url: &str) -> tracker::Client {
    tracker::Client::new(mcp_bindgen::Server::http(url))
}
