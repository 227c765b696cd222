//! `cargo mcp-bindgen`.

fn main() -> std::process::ExitCode {
    cargo_mcp_bindgen::run_command()
}
