//! A child's command line and environment.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::secrets::Secrets;
use crate::server::{Expander, Server, Text};
use crate::{Error, ErrorKind};

/// What a child inherits, in either case. `docs/reference/connections.md` has the same list.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LANGUAGE", "TZ",
    "TMPDIR", "TEMP", "TMP",
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT",
    "PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "SYSTEMDRIVE",
    "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR",
];
const INHERITED_PREFIXES: &[&str] = &["LC_", "XDG_"];

pub(super) fn build(program: &Text, server: &Server, secrets: &Secrets) -> Result<Command, Error> {
    let (spec, expander) = (&server.spec, server.expander(secrets));
    let mut env = Vec::new();
    for (name, text) in spec.env.iter().flatten() {
        let value = expander.os_string(text)?;
        expander.suspect(text, &value.to_string_lossy());
        env.push((OsString::from(name), value));
    }
    let program = PathBuf::from(expander.os_string(program)?);
    #[cfg(windows)]
    let program = search(&program, &env).unwrap_or(program);
    let mut command = Command::new(anchored(program));
    for arg in spec.args.iter().flatten() {
        command.arg(expander.os_string(arg)?);
    }
    if !spec.inherit_env() {
        let inherited = std::env::vars_os().filter(|(name, _)| is_inherited(name));
        command.env_clear().envs(inherited);
    }
    command.envs(env);
    if let Some(cwd) = &spec.cwd {
        let folder = expander.os_string(cwd)?;
        // The system would blame the program for this.
        if !Path::new(&folder).is_dir() {
            let message = format!(
                "its working directory {} does not exist",
                expander.shown_path(cwd)
            );
            return Err(Error::new(ErrorKind::Connect, message));
        }
        command.current_dir(folder);
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Ok(command)
}

/// Says why `command` did not start. The system gives one error for three kinds of missing file.
pub(super) fn cannot_start(
    program: &Text,
    command: &Command,
    expander: &Expander<'_>,
    error: io::Error,
) -> Error {
    let (path, shown) = (
        Path::new(command.as_std().get_program()),
        expander.shown(program),
    );
    let cause = match error.kind() {
        io::ErrorKind::NotFound if !path.is_absolute() => {
            format!("{error}; is it installed, and on the PATH?")
        }
        io::ErrorKind::NotFound if path.exists() => {
            "the interpreter that it names, as in a `#!` line, was not found".to_owned()
        }
        io::ErrorKind::NotFound => format!("there is no file {}", expander.shown_path(program)),
        _ => error.to_string(),
    };
    Error::new(
        ErrorKind::Connect,
        format!("cannot start `{shown}`: {cause}"),
    )
    .with_source(error)
}

fn is_inherited(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    INHERITED.contains(&name.as_str())
        || INHERITED_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// `npx` is `npx.cmd` there, which only a search by PATHEXT finds. The child's own `PATH` goes first.
#[cfg(windows)]
fn search(program: &Path, env: &[(OsString, OsString)]) -> Option<PathBuf> {
    let declared = env
        .iter()
        .rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let paths = [declared.map(|(_, it)| it.clone()), std::env::var_os("PATH")];
    let here = std::env::current_dir().ok()?;
    (paths.into_iter()).find_map(|path| which::which_in(program, path, &here).ok())
}

/// Platforms disagree on whether a relative path starts from our directory or the child's.
fn anchored(program: PathBuf) -> PathBuf {
    match program.components().count() {
        0 | 1 => program,
        _ => path::absolute(&program).unwrap_or(program),
    }
}
