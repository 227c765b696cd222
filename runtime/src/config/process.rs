//! The keys of an entry that runs a child process.

use std::env;
use std::path::{self, Path, PathBuf};

use serde_json::Value;

use super::fields::{Fault, Fields};
use crate::server::{Server, Source, Text, Variables};

/// `command` is the program, or the program and its first arguments, as a list or as one line.
pub(super) fn command_line(
    fields: Fields<'_>,
    source: &Source,
    variables: &Variables,
) -> Result<Vec<String>, Fault> {
    if let Some((_, Value::Array(_))) = fields.find(&["command"]) {
        return Ok(fields.list(&["command"])?.unwrap_or_default());
    }
    let line = fields.text(&["command"])?;
    let split = line
        .as_deref()
        .and_then(|line| words(line.trim(), source, variables));
    Ok(split.unwrap_or(Vec::from_iter(line)))
}

/// The words of a line, unless it may be one path with spaces in it.
fn words(line: &str, source: &Source, variables: &Variables) -> Option<Vec<String>> {
    let is_program = |text: &str| {
        let path = variables.expand(&source.program(text));
        let on_path = env::var_os("PATH").unwrap_or_default();
        path.map(PathBuf::from).is_ok_and(|path| {
            let mut folders = env::split_paths(&on_path);
            path.is_file() || folders.any(|folder| folder.join(&path).is_file())
        })
    };
    if !line.contains(char::is_whitespace) || is_program(line) {
        return None;
    }
    let words = match cfg!(windows) {
        true => shlex::split(&line.replace('\\', "\\\\"))?,
        false => shlex::split(line)?,
    };
    let written = line.split_whitespace().next()?;
    let is_name = !written.contains(|c| path::is_separator(c) || "\\$".contains(c));
    (is_name || line.starts_with(['"', '\'']) || is_program(words.first()?)).then_some(words)
}

/// Adds what the child gets from its command `line`, its `envFile` and other hosts' keys.
pub(super) fn describe(
    fields: Fields<'_>,
    source: &Source,
    line: &[String],
    from_file: Vec<(String, String)>,
    server: &mut Server,
) {
    let (spec, variables) = (&mut server.spec, &server.variables);
    let args = spec.args.get_or_insert_default();
    args.splice(..0, line[1..].iter().map(|arg| source.text(arg)));
    spec.cwd.get_or_insert_with(|| source.path("."));

    let args = Vec::from_iter(args.iter().map(Text::unexpanded));
    let passed_on = listed_variables(fields).chain(container_variables(&line[0], &args));
    let passed_on = passed_on.filter(|name| variables.value(name).is_some());
    let passed_on = passed_on.map(|name| (name.to_owned(), Text::variable(name)));
    let from_file = from_file
        .into_iter()
        .map(|(name, value)| (name, Text::literal(value)));
    // Later ones win, so the entry's own `env` stays last.
    spec.env
        .get_or_insert_default()
        .splice(..0, passed_on.chain(from_file));
}

/// Codex's `env_vars`: names, or objects with a `name`.
fn listed_variables(fields: Fields<'_>) -> impl Iterator<Item = &str> {
    let listed = fields.find(&["env_vars"]).and_then(|(_, it)| it.as_array());
    let listed = listed.into_iter().flatten();
    listed.filter_map(|item| item.as_str().or(item["name"].as_str()))
}

/// `docker run -e NAME` takes the value from an environment that the child would not inherit.
fn container_variables<'a>(
    program: &str,
    args: &'a [String],
) -> impl Iterator<Item = &'a str> + use<'a> {
    let program = Path::new(program).file_stem();
    let is_container = program.is_some_and(|it| it == "docker" || it == "podman");
    let flags = args.windows(2).filter(move |_| is_container);
    let flags = flags.filter(|pair| matches!(pair[0].as_str(), "-e" | "--env"));
    flags
        .map(|pair| pair[1].as_str())
        .filter(|name| !name.contains('='))
}
