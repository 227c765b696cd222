//! The file of `serve --clients`. No message quotes a value, which may be a token.

use std::env;
use std::path::Path;

use jsonc_parser::ParseOptions;
use mcp_bindgen_bridge::Client;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::terminal::shown;

const FORMAT: u64 = 1;
const EXAMPLE: &str = r#"{ "clients": { "NAME": { "token": "${VARIABLE}" } } }"#;

type Fault = String;

pub(super) fn read(path: &Path) -> Result<Vec<Client>> {
    let file = shown(path);
    let text = mcp_bindgen_manifest::read_text(path);
    let text = text.map_err(|error| Error::new(format!("cannot read {file}: {error}")))?;
    let options = ParseOptions {
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    let root: Value = jsonc_parser::parse_to_serde_value(&text, &options).map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        Error::new(format!("{file}:{line}:{column}: {}", error.kind()))
    })?;
    parse(&root).map_err(|fault| Error::new(format!("{file}: {fault}")))
}

fn parse(root: &Value) -> Result<Vec<Client>, Fault> {
    let unlike = || format!("expected {EXAMPLE}");
    let fields = root.as_object().ok_or_else(unlike)?;
    let listed = match fields.get("clients") {
        Some(listed) => {
            check_top_level(fields)?;
            listed
        }
        None if fields.is_empty() || fields.contains_key("mcpServers") => return Err(unlike()),
        None => root,
    };
    let entries: Vec<_> = match listed {
        Value::Object(entries) => entries
            .iter()
            .map(|(name, it)| (Some(&**name), it))
            .collect(),
        Value::Array(entries) => entries.iter().map(|it| (it["name"].as_str(), it)).collect(),
        _ => return Err(unlike()),
    };
    let client = |(index, (name, entry)): (usize, (Option<&str>, &Value))| {
        let name = name.filter(|name| !name.trim().is_empty());
        let name = name.ok_or_else(|| format!("client number {} has no name", index + 1))?;
        // An entry that is not an object may be a name under its token.
        let shapeless = || format!("client number {} is not an object; {}", index + 1, unlike());
        let entry = entry.as_object().ok_or_else(shapeless)?;
        parse_client(name, entry).map_err(|fault| format!("client {name:?}: {fault}"))
    };
    entries.into_iter().enumerate().map(client).collect()
}

fn check_top_level(fields: &Map<String, Value>) -> Result<(), Fault> {
    for (key, value) in fields {
        match key.as_str() {
            "clients" | "$schema" => {}
            "format" if value == FORMAT => {}
            "format" => return Err(format!("this version reads only `format` {FORMAT}")),
            _ => return Err(format!("unknown key {key:?} beside `clients`")),
        }
    }
    Ok(())
}

/// An unknown key is an error, since a misspelt limit would otherwise allow everything.
fn parse_client(name: &str, entry: &Map<String, Value>) -> Result<Client, Fault> {
    let folded = |key: &str| key.to_ascii_lowercase().replace(['_', '-'], "");
    let is_token = |key: &str| matches!(&*folded(key), "token" | "key");
    let tokens = Vec::from_iter(entry.iter().filter(|(key, _)| is_token(key)));
    let mut client = match tokens[..] {
        [(_, Value::String(text))] => Client::new(name, token(text.trim())?),
        [(key, _)] => return Err(format!("`{key}` must be a string")),
        [] => return Err("it has no `token`".into()),
        _ => return Err("it has two tokens".into()),
    };
    for (key, value) in entry.iter().filter(|(key, _)| !is_token(key)) {
        let must_be = |what| format!("`{key}` must be {what}");
        let patterns = || patterns(value).ok_or_else(|| must_be("a list of patterns"));
        client = match &*folded(key) {
            "servers" => client.servers(patterns()?),
            "tools" => client.tools(patterns()?),
            "readonly" => {
                client.read_only(value.as_bool().ok_or_else(|| must_be("true or false"))?)
            }
            "name" | "description" => client,
            _ => {
                let known = "`token`, `servers`, `tools` and `read_only`";
                return Err(format!("unknown key {key:?}; the keys are {known}"));
            }
        };
    }
    Ok(client)
}

/// A default is not taken, since a token that anyone can read would then stand in for a lost one.
fn token(text: &str) -> Result<String, Fault> {
    if !text.contains("${") {
        return Ok(text.to_owned());
    }
    let name = text
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'));
    let name = name.map(|name| name.strip_prefix("env:").unwrap_or(name));
    let name = name.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    let name = name.ok_or("its `token` must be plain text, or `${VARIABLE}` and nothing else")?;
    let value =
        env::var(name).map_err(|_| format!("the environment variable `{name}` is not set"))?;
    Ok(value.trim().to_owned())
}

/// A list, or one text with commas as the flags take it.
fn patterns(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::String(text) => Some(text.split(',').map(str::trim).collect()),
        Value::Array(items) => items.iter().map(|it| Some(it.as_str()?.trim())).collect(),
        _ => None,
    }
}
