//! The program that a config file belongs to, and how that program wants an entry written.

use std::path::Path;

use serde_json::{Value, json};

use crate::project::normalised;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Host {
    /// Qwen Code too.
    Gemini,
    OpenCode,
    Mcporter,
    VsCode,
    /// VS Code's `settings.json`.
    VsCodeSettings,
    /// Windsurf too.
    Cursor,
    Zed,
    Other,
}

impl Host {
    /// From the file's place, or else from what it holds.
    pub(super) fn of(path: &Path, root: &Value) -> Self {
        let path = normalised(path);
        let mut names = path.iter().rev().map(|it| it.to_str().unwrap_or_default());
        let (file, folder) = (names.next().unwrap_or(""), names.next().unwrap_or(""));
        let mut under_mcp = root["mcp"].as_object().into_iter().flatten();
        let schema = root["$schema"].as_str().unwrap_or_default();
        match (folder, file) {
            (".gemini" | ".qwen", _) | (_, "gemini-extension.json") => Self::Gemini,
            (_, "mcporter.json" | "mcporter.jsonc") => Self::Mcporter,
            (_, "opencode.json" | "opencode.jsonc") => Self::OpenCode,
            (".vscode", "settings.json") => Self::VsCodeSettings,
            (".vscode", _) => Self::VsCode,
            (".cursor" | ".windsurf" | "windsurf", _) => Self::Cursor,
            (".zed" | "zed", _) => Self::Zed,
            _ if schema.contains("opencode.ai")
                || under_mcp.any(|(_, it)| it["type"] == "local" || it["type"] == "remote") =>
            {
                Self::OpenCode
            }
            _ => Self::Other,
        }
    }

    /// The keys that lead to its servers.
    pub(super) fn section(self) -> &'static [&'static str] {
        match self {
            Self::OpenCode => &["mcp"],
            Self::VsCode => &["servers"],
            Self::VsCodeSettings => &["mcp", "servers"],
            Self::Zed => &["context_servers"],
            _ => &["mcpServers"],
        }
    }

    /// What starts a variable for it, and has no escape.
    pub(super) fn variable_starts(self) -> &'static [&'static str] {
        match self {
            Self::Gemini => &["$"],
            Self::Mcporter => &["$env:"],
            Self::OpenCode => &["{env:", "{file:"],
            Self::VsCode | Self::VsCodeSettings | Self::Cursor => &["${"],
            Self::Zed | Self::Other => &[],
        }
    }

    /// An entry in the usual shape, as this host reads it.
    pub(super) fn entry(self, usual: &Value) -> Result<Value, String> {
        let entry = self.with_own_variables(usual)?;
        let has_own_shape = matches!(self, Self::Gemini | Self::OpenCode);
        let mut shaped = json!({});
        for (key, value) in entry.as_object().into_iter().flatten() {
            match (self, key.as_str()) {
                (Self::Gemini, "type") if value == "http" => {}
                (Self::Gemini, "url") if entry["type"] == "http" => {
                    shaped["httpUrl"] = value.clone()
                }
                (Self::OpenCode, "type") => shaped[key] = "remote".into(),
                (Self::OpenCode, "command") => {
                    let args = entry["args"].as_array().into_iter().flatten();
                    shaped["type"] = "local".into();
                    shaped[key] = [value].into_iter().chain(args).cloned().collect();
                }
                (Self::OpenCode, "args") => {}
                (Self::OpenCode, "env") => shaped["environment"] = value.clone(),
                (_, "type" | "url" | "headers" | "command" | "args" | "env") => {
                    shaped[key] = value.clone();
                }
                _ if has_own_shape => {
                    return Err(format!(
                        "its host does not read `{key}` as we do; put that key in the declaration"
                    ));
                }
                _ => shaped[key] = value.clone(),
            }
        }
        Ok(shaped)
    }

    fn with_own_variables(self, json: &Value) -> Result<Value, String> {
        match json {
            Value::String(text) => self.respelled(text).map(Value::from),
            Value::Array(items) => items.iter().map(|it| self.with_own_variables(it)).collect(),
            Value::Object(members) => (members.iter())
                .map(|(key, it)| Ok((key.clone(), self.with_own_variables(it)?)))
                .collect(),
            other => Ok(other.clone()),
        }
    }

    /// Spells each `${NAME}` in the host's way.
    fn respelled(self, text: &str) -> Result<String, String> {
        let mut pieces = text.split("${");
        let mut written = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let inside = piece.split('}').next().unwrap_or_default();
            let name = inside.strip_prefix("env:").unwrap_or(inside);
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            // An editor's own variables, such as `workspaceFolder`, start in lower case.
            let is_plain = is_name && name == inside && !name.starts_with(char::is_lowercase);
            match self {
                _ if written.ends_with('$') => written += "${",
                Self::OpenCode if !is_name => {
                    return Err(format!(
                        "OpenCode has no variable like the one for `{}`; write `${{NAME}}`",
                        name.split(':').next().unwrap_or(name)
                    ));
                }
                Self::OpenCode if name == inside => written += "{env:",
                Self::OpenCode => written += "{",
                Self::VsCode | Self::VsCodeSettings | Self::Cursor if is_plain => {
                    written += "${env:";
                }
                _ => written += "${",
            }
            written += piece;
        }
        Ok(written)
    }
}
