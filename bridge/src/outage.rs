//! How a server failed, in words that are safe for a gateway's clients.

use mcp_bindgen::{Error, ErrorKind};

/// Logs `error`, and gives its cause without its message. That may hold the server's address, its
/// command line or its stderr, and so the operator's secrets.
pub(crate) fn report(error: &Error) -> String {
    tracing::warn!("{:?}", error.to_string());
    let cause = match error.kind() {
        ErrorKind::Connect => "it could not be started or reached",
        ErrorKind::Transport if error.status().is_some() => "it did not take the request",
        ErrorKind::Transport => "the connection to it failed, or its answer was over the limit",
        ErrorKind::Timeout => "it did not answer in time",
        ErrorKind::SessionLost => "its session has ended",
        ErrorKind::Auth if error.needs_login() => "the operator must log in to it",
        ErrorKind::Auth => "it refused the gateway's credentials",
        ErrorKind::Config => "the gateway's settings for it do not allow the request",
        ErrorKind::Drift => "it no longer matches its manifest",
        _ => "its answer could not be used",
    };
    let status = error.status().map(|it| format!(" (HTTP {it})"));
    format!(
        "{cause}{}; the gateway's log has the details",
        status.unwrap_or_default()
    )
}
