//! The file of `serve --clients`. No message quotes a value, which may be a token.

use std::collections::HashSet;
use std::env;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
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
    let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &options);
    let parsed = parsed.map_err(|error| {
        let (line, column) = (error.line_display(), error.column_display());
        Error::new(format!("{file}:{line}:{column}: {}", error.kind()))
    })?;
    if let Some(repeated) = parsed.value.as_ref().and_then(repeated_key) {
        let line = text[..repeated.start()].split('\n').count();
        // A key whose value is text may be a token, with its name under it.
        let is_safe = !matches!(repeated.value, ast::Value::StringLit(_));
        let key = is_safe.then(|| format!("{:?}", repeated.name.as_str()));
        let key = key.as_deref().unwrap_or("a key");
        return Err(Error::new(format!("{file}:{line}: {key} is listed twice")));
    }
    let root = parsed.value.map(Value::from).unwrap_or_default();
    parse(&root).map_err(|fault| Error::new(format!("{file}: {fault}")))
}

/// The later of two equal keys would replace the earlier, and drop its limits.
fn repeated_key<'a>(value: &'a ast::Value<'a>) -> Option<&'a ast::ObjectProp<'a>> {
    match value {
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_key),
        ast::Value::Object(object) => {
            let (mut seen, all) = (HashSet::new(), &object.properties);
            let repeated = all.iter().find(|it| !seen.insert(it.name.as_str()));
            repeated.or_else(|| all.iter().find_map(|it| repeated_key(&it.value)))
        }
        _ => None,
    }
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
        if entry.keys().filter(|it| folded(it) == folded(key)).count() > 1 {
            return Err(format!("`{key}` is listed twice, in two spellings"));
        }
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

/// A reference that is taken for plain text would be a password that anyone can read. So would a
/// default.
fn token(text: &str) -> Result<String, Fault> {
    let braced = text.strip_prefix("${").and_then(|it| it.strip_suffix('}'));
    let name = braced.or(text.strip_prefix('$'));
    let name = name.map(|name| name.strip_prefix("env:").unwrap_or(name));
    let is_name = |name: &&str| {
        !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if let Some(name) = name.filter(is_name) {
        let value = env::var(name).map_err(|_| match braced {
            Some(_) => format!("the environment variable `{name}` is not set"),
            None => "its `token` starts with `$`, and no such environment variable is set".into(),
        })?;
        return Ok(value.trim().to_owned());
    }
    let opens_reference =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase() || "_{(".contains(c));
    let is_enclosed = |(open, close)| text.starts_with(open) && text.ends_with(close);
    if text.split('$').skip(1).any(opens_reference)
        || [('%', '%'), ('{', '}'), ('<', '>')]
            .into_iter()
            .any(is_enclosed)
    {
        return Err("its `token` must be plain text, or `${VARIABLE}` and nothing else".into());
    }
    Ok(text.to_owned())
}

/// A list, or one text with commas as the flags take it.
fn patterns(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::String(text) => Some(text.split(',').map(str::trim).collect()),
        Value::Array(items) => items.iter().map(|it| Some(it.as_str()?.trim())).collect(),
        _ => None,
    }
}
