//! What to tell a user who must log in.

use crate::server::Server;

pub(super) fn login_hint(server: &Server) -> String {
    // The command finds servers by name, and knows only the store of files.
    if server.options.login.store.is_some() || server.name == server.target.address() {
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
    let folder = (server.spec.oauth.as_ref()).and_then(|it| Some(it.store.as_ref()?.unexpanded()));
    if let Some(folder) = folder.filter(|it| !it.contains("${")) {
        command += &format!(" --oauth-store {}", quoted(&folder));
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
