//! The command's own `main`, since cargo tells a test only of the binaries in its own package.

fn main() -> std::process::ExitCode {
    cargo_mcp_bindgen::run_command()
}
