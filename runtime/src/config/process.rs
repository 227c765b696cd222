//! The keys of an entry that runs a child process.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::Origin;
use super::fields::{Fault, Fields};
use super::syntax;
use crate::secrets::Secrets;
use crate::server::{Endpoint, Text};

/// `command` is the program, or a list of the program and its first arguments.
fn command_line(fields: Fields<'_>) -> Result<Vec<String>, Fault> {
    Ok(match fields.find(&["command"]) {
        Some((_, Value::Array(_))) => fields.list(&["command"])?.unwrap_or_default(),
        _ => Vec::from_iter(fields.text(&["command"])?),
    })
}

pub(super) fn program(fields: Fields<'_>, origin: &Origin) -> Result<Option<Text>, Fault> {
    let program =
        |text: &String| Text::Program(origin.project.clone(), origin.template(text.trim()));
    Ok(command_line(fields)?.first().map(program))
}

pub(super) fn describe(
    fields: Fields<'_>,
    origin: &Origin,
    from_file: &[(String, String)],
    endpoint: &mut Endpoint,
) -> Result<(), Fault> {
    let mut line = command_line(fields)?;
    line.extend(fields.list(&["args"])?.unwrap_or_default());
    endpoint.args = line.iter().skip(1).map(|arg| origin.text(arg)).collect();
    let cwd = fields.text(&["cwd"])?.unwrap_or_else(|| ".".into());
    endpoint.cwd = Some(Text::Path(origin.project.clone(), origin.template(&cwd)));
    endpoint.inherit_env = fields.flag(&["inherit_env"])?.unwrap_or_default();

    // Later ones win.
    let passed_on = listed_variables(fields).chain(container_variables(&line));
    let set = passed_on.filter(|name| std::env::var_os(name).is_some());
    endpoint.env = set
        .map(|name| (name.to_owned(), Text::variable(name)))
        .collect();
    let literal = |(name, value): &(String, String)| (name.clone(), Text::literal(value));
    endpoint.env.extend(from_file.iter().map(literal));
    for (name, value) in fields.pairs(&["env", "environment"])? {
        endpoint.env.push((name, origin.text(&value)));
    }

    let sandbox = fields.find(&["sandboxEnabled", "sandbox"]);
    if sandbox.is_some_and(|(_, setting)| setting != false) {
        tracing::warn!(
            command = endpoint.address(),
            "its sandbox setting is ignored"
        );
    }
    Ok(())
}

/// Codex's `env_vars`: names, or objects with a `name`.
fn listed_variables(fields: Fields<'_>) -> impl Iterator<Item = &str> {
    let listed = fields.find(&["env_vars"]).and_then(|(_, it)| it.as_array());
    let listed = listed.into_iter().flatten();
    listed.filter_map(|item| item.as_str().or(item["name"].as_str()))
}

/// `docker run -e NAME` takes the value from an environment that the child would not inherit.
fn container_variables(line: &[String]) -> impl Iterator<Item = &str> {
    let program = line.first().and_then(|it| Path::new(it).file_stem());
    let is_container = program.is_some_and(|it| it == "docker" || it == "podman");
    let flags = line.windows(2).filter(move |_| is_container);
    let flags = flags.filter(|pair| matches!(pair[0].as_str(), "-e" | "--env"));
    flags
        .map(|pair| pair[1].as_str())
        .filter(|name| !name.contains('='))
}

/// The variables in the entry's `envFile`.
pub(super) fn env_file(
    fields: Fields<'_>,
    origin: &Origin,
    endpoint: &Endpoint,
) -> Result<Vec<(String, String)>, Fault> {
    let Some(path) = fields.text(&["envFile"])? else {
        return Ok(Vec::new());
    };
    let path = Text::Path(origin.project.clone(), origin.template(&path));
    let read = || {
        let path = PathBuf::from(endpoint.expander(&Secrets::default()).os_string(&path)?);
        let text = syntax::read_text(&path)?.replace("\r\n", "\n");
        let variables: Result<_, _> = dotenvy::from_read_iter(text.as_bytes()).collect();
        variables.map_err(|error| {
            // Its own message quotes the line.
            let offset = match error {
                dotenvy::Error::LineParse(part, _) => text.find(part.trim()),
                _ => None,
            };
            let cause = "expected NAME=value; quote a value that has spaces";
            syntax::fault_at(&path, &text, offset.unwrap_or_default(), &cause)
        })
    };
    read().map_err(|error| format!("`envFile`: {}", error.message()))
}
