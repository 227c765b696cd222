//! The runtime, through its public interface, against real processes and loopback sockets.

mod blame;
#[cfg(target_os = "linux")]
mod bounds;
mod certificates;
mod children;
mod connecting;
mod deadlines;
mod decoding;
mod environment;
mod eras;
mod exchanges;
#[cfg(target_os = "linux")]
mod exits;
mod fronts;
mod handlers;
mod headers;
mod http;
mod interceptors;
mod irregular;
#[cfg(target_os = "linux")]
mod isolation;
mod legacy_tasks;
mod leniency;
mod lifecycle;
mod lists;
mod masking;
mod middleware;
mod networks;
mod opening;
mod proxies;
mod repeats;
mod replies;
mod requests;
mod results;
mod retries;
mod roots;
mod runtimes;
mod sdk;
mod spans;
mod stale;
mod stuck;
mod subscriptions;
mod support;
mod text_blocks;
#[cfg(target_os = "linux")]
mod tls;
mod users;
#[cfg(feature = "validate")]
mod validation;
mod verify;
mod waiting;
#[cfg(windows)]
mod windows;

mcp_bindgen::mcp_server!("faulty", shared = false);
