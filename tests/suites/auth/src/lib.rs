//! An MCP server behind OAuth, and a stand-in for the browser. Both stay on loopback.

mod browser;
mod jwt;
mod provider;

pub use browser::{Page, approve, get, visit};
pub use jwt::Jwt;
pub use provider::{CLIENT_ID, CLIENT_SECRET, Fields, Provider, Rules, Seen};
