//! What to tell a user who must log in.

use super::settings::Settings;
use crate::server::Server;

pub(super) fn login_hint(server: &Server, settings: &Settings) -> String {
    // The command finds servers by name, and knows only the store of files.
    if settings.has_custom_store || server.name == server.target.address() {
        return "log in with `Server::login`".to_owned();
    }
    let mut command = format!("cargo mcp-bindgen login {}", quoted(&server.name));
    if let Some(file) = server
        .config_file
        .as_ref()
        .filter(|it| !it.ends_with(".mcp.json"))
    {
        command += &format!(" --config {}", quoted(&file.to_string_lossy()));
    }
    // A folder with a variable in it was declared, so the command knows it too.
    if let Some(folder) = settings.store_dir.as_ref().filter(|it| !it.contains("${")) {
        command += &format!(" --oauth-store {}", quoted(folder));
    }
    format!("run `{command}`")
}

/// One word of a shell command.
fn quoted(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./:@+".contains(c) || c == std::path::MAIN_SEPARATOR;
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
