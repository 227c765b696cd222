//! The server that the quickstart talks to. A program of yours needs nothing from here.

mod server;

pub use server::serve;

/// The tracker, served by a second copy of the running program, so that there is nothing else to
/// build or install. In that copy this serves, and never returns.
pub async fn built_in_server() -> mcp_bindgen::Server {
    const FLAG: &str = "--serve";
    if std::env::args().any(|arg| arg == FLAG) {
        serve().await.expect("the tracker to serve");
        std::process::exit(0);
    }
    let program = std::env::current_exe().expect("this program's path");
    mcp_bindgen::Server::stdio(program)
        .arg(FLAG)
        .name("tracker")
}
