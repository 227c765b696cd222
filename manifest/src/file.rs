//! The manifest on disk.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::text_file::{decode_text, read_text};
use crate::{FORMAT, MAX_FILE_BYTES, MAX_TOOLS, Manifest, ManifestError};
use crate::{Prompt, ResourceTemplate, Tool};

impl Manifest {
    /// Reads the manifest at `path`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ManifestError> {
        Self::parse(&read_text(path).map_err(unreadable)?)
    }

    /// Parses a manifest, or a saved `tools/list` result.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, ManifestError> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(ManifestError::TooLarge);
        }
        Self::parse(&decode_text(bytes).map_err(unreadable)?)
    }

    fn parse(text: &str) -> Result<Self, ManifestError> {
        if text.trim().is_empty() {
            return Err(ManifestError::Empty);
        }
        let mut root: Value = serde_json::from_str(text).map_err(|error| explained(error, text))?;
        if let Some(format) = take::<u64>(&mut root, "format")?.filter(|&found| found > FORMAT) {
            return Err(ManifestError::TooNew(format));
        }
        let Some(Value::Array(entries)) = root.get_mut("tools").map(Value::take) else {
            return Err(ManifestError::Shape("it has no \"tools\" list".into()));
        };
        if entries.len() > MAX_TOOLS {
            return Err(ManifestError::TooManyTools(entries.len()));
        }
        let tools = entries.into_iter().enumerate().map(|(index, entry)| {
            Tool::from_json(entry)
                .ok_or_else(|| ManifestError::Shape(format!("tools[{index}] has no name")))
        });
        let mut manifest = Self::new(tools.collect::<Result<_, _>>()?);
        // Other programs' files use these four keys in their own ways.
        manifest.server = take(&mut root, "server").unwrap_or_default();
        manifest.instructions = take(&mut root, "instructions").unwrap_or_default();
        if let Some(prompts) = take_list(&mut root, "prompts", Prompt::from_json) {
            manifest = manifest.with_prompts(prompts);
        }
        let templates = take_list(&mut root, "resourceTemplates", ResourceTemplate::from_json);
        if let Some(templates) = templates {
            manifest = manifest.with_resource_templates(templates);
        }
        manifest.learned = take(&mut root, "learned")?.unwrap_or_default();
        let learned = manifest.learned.values_mut();
        learned.for_each(Value::sort_all_objects);
        Ok(manifest)
    }

    /// The file's text. Keys are sorted, so an unchanged server gives the same bytes.
    pub fn to_json(&self) -> String {
        let sorted = |mut value: Value| {
            value.sort_all_objects();
            value
        };
        let learned = Some(&self.learned).filter(|learned| !learned.is_empty());
        let parts = [
            ("format", json!(FORMAT)),
            ("server", json!(self.server)),
            ("instructions", json!(self.instructions)),
            ("tools", sorted(json!(self.tools()))),
            ("prompts", sorted(json!(self.prompts()))),
            (
                "resourceTemplates",
                sorted(json!(self.resource_templates())),
            ),
            ("learned", sorted(json!(learned))),
        ];
        let file = Value::from_iter(parts.into_iter().filter(|(_, part)| !part.is_null()));
        serde_json::to_string_pretty(&file).expect("JSON values serialise") + "\n"
    }
}

fn unreadable(error: io::Error) -> ManifestError {
    match error.kind() {
        io::ErrorKind::NotFound => ManifestError::Missing,
        io::ErrorKind::FileTooLarge => ManifestError::TooLarge,
        io::ErrorKind::InvalidData => ManifestError::Encoding,
        io::ErrorKind::UnexpectedEof => ManifestError::Syntax(serde_json::Error::io(error)),
        _ => ManifestError::Io(error),
    }
}

/// Names a comment, for which the parser's own message would mislead.
fn explained(error: serde_json::Error, text: &str) -> ManifestError {
    let line = text.split('\n').nth(error.line().saturating_sub(1));
    let rest = line.and_then(|line| line.get(error.column().saturating_sub(1)..));
    let is_comment = |rest: &str| ["//", "/*", "#"].iter().any(|it| rest.starts_with(it));
    match !error.is_eof() && rest.is_some_and(is_comment) {
        true => ManifestError::Comment(error.line()),
        false => ManifestError::Syntax(error),
    }
}

/// The list under `key`, unless it holds something other than what the protocol lists there.
fn take_list<T>(root: &mut Value, key: &str, read: fn(Value) -> Option<T>) -> Option<Vec<T>> {
    let entries = root.get_mut(key)?.as_array_mut()?;
    entries.drain(..).map(read).collect()
}

fn take<T: DeserializeOwned>(root: &mut Value, key: &str) -> Result<Option<T>, ManifestError> {
    let value = root.get_mut(key).map(Value::take).unwrap_or_default();
    serde_json::from_value(value).map_err(|error| ManifestError::Shape(format!("{key:?}: {error}")))
}

/// The name of a server's manifest or recording, before the extension.
///
/// What a file name cannot hold is percent-encoded, so that no name leads out of its folder.
pub fn file_stem(server: &str) -> String {
    let encode = |c: char| match c.is_ascii_control() || r#"/\:*?"<>|%"#.contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.into(),
    };
    server.chars().map(encode).collect()
}
