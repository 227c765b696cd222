//! From a file's bytes to its values. No message quotes the file, which may hold secrets.

use std::fmt::Display;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::{Error, ErrorKind};

pub(super) fn fault(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Config, message)
}

pub(super) fn parse(path: &Path) -> Result<Value, Error> {
    let text = read_text(path)?;
    let at = |offset, cause: &dyn Display| fault_at(path, &text, offset, cause);
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("toml") {
        return toml::from_str(&text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), &error.message()));
    }
    // A missing comma between two arguments could as well be a missing quote.
    let options = ParseOptions {
        allow_missing_commas: false,
        // This would drop the backslashes of a Windows path.
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    match jsonc_parser::parse_to_serde_value(&text, &options) {
        Ok(root @ (Value::Object(_) | Value::Null)) => Ok(root),
        _ if ["yaml", "yml"]
            .iter()
            .any(|it| extension.eq_ignore_ascii_case(it)) =>
        {
            Err(fault(format!(
                "{} is YAML, which is not read; convert it to JSON, as `yq -o json` does, and its keys are understood",
                path.display()
            )))
        }
        Ok(_) => Err(at(0, &"expected an object of servers")),
        Err(error) => Err(at(error.range().start, error.kind())),
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, Error> {
    let text = mcp_bindgen_manifest::read_text(path);
    text.map_err(|error| fault(format!("cannot read {}: {error}", path.display())))
}

fn fault_at(path: &Path, text: &str, offset: usize, cause: &dyn Display) -> Error {
    let before = text.get(..offset).unwrap_or(text);
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    fault(format!("{}:{line}:{column}: {cause}", path.display()))
}
