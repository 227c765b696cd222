//! What a file's place says about its entries: where paths start, and how variables are written.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};

use crate::server::{Source, Variables};

/// Hosts that keep a project's file one folder down.
const HOST_FOLDERS: &[&str] = &[
    ".amazonq",
    ".claude",
    ".codex",
    ".cursor",
    ".devcontainer",
    ".gemini",
    ".kilocode",
    ".opencode",
    ".qwen",
    ".roo",
    ".vs",
    ".vscode",
    ".windsurf",
    ".zed",
];

/// A host with a syntax of its own, which in another's file is plain text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Host {
    /// It expands a bare `$VAR`, and counts `timeout` in milliseconds.
    Gemini,
    /// It expands `$env:VAR`.
    Mcporter,
    /// It expands `{env:VAR}` and `{file:path}`.
    OpenCode,
    Other,
}

#[derive(Clone, PartialEq)]
pub(super) struct FilePlace {
    pub(super) path: PathBuf,
    /// Where relative paths start.
    pub(super) project: PathBuf,
    pub(super) host: Host,
}

impl FilePlace {
    pub(super) fn of(path: &Path) -> Self {
        let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder = absolute.parent().unwrap_or(&absolute);
        let [folder_name, file_name] =
            [folder, path].map(|it| it.file_name().and_then(OsStr::to_str).unwrap_or_default());
        let above = folder
            .parent()
            .filter(|_| HOST_FOLDERS.contains(&folder_name));
        let host = match (folder_name, file_name) {
            (".gemini" | ".qwen", _) | (_, "gemini-extension.json") => Host::Gemini,
            (_, "mcporter.json" | "mcporter.jsonc") => Host::Mcporter,
            (_, "opencode.json" | "opencode.jsonc") => Host::OpenCode,
            _ => Host::Other,
        };
        Self {
            path: path.to_owned(),
            project: above.unwrap_or(folder).to_owned(),
            host,
        }
    }

    pub(super) fn source(&self) -> Source {
        Source::file(
            &self.project,
            match self.host {
                Host::Gemini => |text| braced(text, "$"),
                Host::Mcporter => |text| braced(text, "$env:"),
                Host::OpenCode => with_dollars,
                Host::Other => str::to_owned,
            },
        )
    }

    /// The variables that hosts define themselves.
    pub(super) fn variables(&self) -> Variables {
        let project = self.project.as_os_str();
        let separator = OsStr::new(path::MAIN_SEPARATOR_STR);
        let home = env::home_dir();
        let variables = [
            ("workspaceFolder", Some(project)),
            ("workspaceRoot", Some(project)),
            ("workspacePath", Some(project)),
            ("workspaceFolderBasename", self.project.file_name()),
            ("extensionPath", Some(project)),
            ("CLAUDE_PLUGIN_ROOT", Some(project)),
            ("CLAUDE_PROJECT_DIR", Some(project)),
            ("userHome", home.as_deref().map(Path::as_os_str)),
            ("pathSeparator", Some(separator)),
            ("/", Some(separator)),
        ];
        let known =
            |(name, value): (&str, Option<&OsStr>)| Some((name.into(), value?.to_str()?.into()));
        Variables {
            from_file: variables.into_iter().filter_map(known).collect(),
            ..Variables::default()
        }
    }
}

/// Rewrites `{env:NAME}` as `${env:NAME}`, and the same for a file.
fn with_dollars(text: &str) -> String {
    ["{env:", "{file:"].iter().fold(text.into(), |text, start| {
        let ours = format!("${start}");
        let parts = text.split(&ours).map(|part| part.replace(start, &ours));
        Vec::from_iter(parts).join(&ours)
    })
}

/// Rewrites each `{start}NAME` as `${NAME}`.
fn braced(text: &str, start: &str) -> String {
    let mut parts = text.split(start);
    let mut template = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = part.split_at(end.unwrap_or(part.len()));
        if name.starts_with(|c: char| !c.is_ascii_digit()) {
            template.extend(["${", name, "}", rest]);
        } else {
            template.extend([start, part]);
        }
    }
    template
}
