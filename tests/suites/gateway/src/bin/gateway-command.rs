//! `cargo mcp-bindgen`, where this package's tests can find it.

fn main() -> std::process::ExitCode {
    cargo_mcp_bindgen::run_command()
}
