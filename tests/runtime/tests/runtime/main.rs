//! The runtime, through its public interface, against real processes and loopback sockets.

mod children;
mod connecting;
mod deadlines;
mod decoding;
mod environment;
mod eras;
mod exchanges;
#[cfg(target_os = "linux")]
mod exits;
mod http;
mod lifecycle;
mod lists;
mod replies;
mod retries;
mod runtimes;
mod support;
#[cfg(target_os = "linux")]
mod tls;
mod users;
mod verify;

mcp_bindgen::mcp_server!("faulty", shared = false);
