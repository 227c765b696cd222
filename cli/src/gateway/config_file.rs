//! Adds an entry to a config file or removes one, and leaves every other byte as it was.

use std::fs;
use std::path::Path;

use mcp_bindgen::{ConfigFile, ConfiguredServer};
use mcp_bindgen_manifest::write_atomically;
use serde_json::{Value, json};

use super::host::Host;
use super::json_text::JsonText;
use crate::error::{Error, Result};
use crate::sync::lock;
use crate::terminal::shown;

/// The file's host. One that cannot be read is reported when it is edited.
pub(super) fn host(path: &Path) -> Host {
    let text = mcp_bindgen_manifest::read_text(path).unwrap_or_default();
    let root = JsonText::parse(&text).map(|it| it.value);
    Host::of(path, &root.unwrap_or_default())
}

/// Returns whether the file changed: it does not if it has this very entry already.
pub(super) fn insert(path: &Path, name: &str, usual: &Value) -> Result<bool> {
    edit(path, |text, known| {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let with_root = match parse(text)?.value {
            Value::Null if text.trim().is_empty() => format!("{{}}{newline}"),
            Value::Null => format!("{}{newline}{{}}{newline}", text.trim_end()),
            _ => text.to_owned(),
        };
        let file = parse(&with_root)?;
        let host = Host::of(path, &file.value);
        let entry = host.entry(usual)?;
        let used = sections(&file, known).into_iter().next();
        // These hosts read one section, whatever else the file holds.
        let used = used.filter(|it| match host {
            Host::Gemini => false,
            Host::OpenCode => it.first() == Some(&"mcp"),
            _ => true,
        });
        let keys = [used.as_deref().unwrap_or(host.section()), &[name]].concat();
        let at = |depth: usize| (keys[..depth].iter()).try_fold(&file.value, |it, key| it.get(key));
        if at(keys.len()) == Some(&entry) {
            return Ok(None);
        } else if at(keys.len()).is_some() || known.iter().any(|server| server.name() == name) {
            return Err(format!(
                "it already has a server named {name:?}; choose another name, or remove that entry"
            ));
        }
        let depth = (1..keys.len()).rfind(|&it| at(it).is_some()).unwrap_or(0);
        let object = file.object(&keys[..depth]);
        let object = object.ok_or("its servers are not in an object")?;
        let nested = (keys[depth + 1..].iter()).rfold(entry, |inner, key| json!({ *key: inner }));
        Ok(Some(file.with_member(object, keys[depth], &nested)))
    })
}

/// Returns whether the file had a server of this name.
pub(super) fn remove(path: &Path, name: &str) -> Result<bool> {
    edit(path, |text, known| {
        if !known.iter().any(|server| server.name() == name) {
            return Ok(None);
        }
        let without_one = |text: &str| {
            let file = JsonText::parse(text).ok()?;
            let mut sections = sections(&file, known).into_iter();
            sections.find_map(|keys| file.without_member(file.object(&keys)?, name))
        };
        let last = std::iter::successors(without_one(text), |text| without_one(text)).last();
        let cause = || format!("only its host can remove {name:?} from where it stands");
        last.map(Some).ok_or_else(cause)
    })
}

/// Reads, changes and writes the file under a lock. `change` gives the new text, if there is one.
fn edit(
    path: &Path,
    change: impl FnOnce(&str, &[ConfiguredServer]) -> Result<Option<String>, String>,
) -> Result<bool> {
    let fault = |cause: &dyn std::fmt::Display| Error::new(format!("{}: {cause}", shown(path)));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["toml", "yaml", "yml"].iter().any(|it| extension == *it) {
        return Err(fault(&"the command writes only JSON files"));
    }
    let _lock = lock(path)?;
    let (mut known, mut text) = (Vec::new(), String::new());
    if path.exists() {
        known = ConfigFile::read(path)?.servers().to_vec();
        // Not decoded as other files are, since it must be written back as it was.
        text = fs::read_to_string(path).map_err(|it| fault(&format!("{it}; save it as UTF-8")))?;
    }
    let json = text.trim_start_matches('\u{feff}');
    let Some(changed) = change(json, &known).map_err(|cause| fault(&cause))? else {
        return Ok(false);
    };
    let changed = format!("{}{changed}", &text[..text.len() - json.len()]);
    write_atomically(path, changed.as_bytes()).map_err(|error| fault(&error))
}

fn parse(text: &str) -> Result<JsonText<'_>, String> {
    JsonText::parse(text).map_err(|error| error.to_string())
}

/// The keys that lead to each object in which the file keeps servers.
fn sections(file: &JsonText<'_>, known: &[ConfiguredServer]) -> Vec<Vec<&'static str>> {
    let object = |pointer: &str| file.value.pointer(pointer)?.as_object();
    // In a file with no wrapper, a server may itself have a wrapper's name.
    let is_wrapper = |pointer: &&str| {
        let is_address = |key| file.value.pointer(&format!("{pointer}/{key}"));
        let mut addresses = ["command", "url"].into_iter().filter_map(is_address);
        object(pointer).is_some() && addresses.all(Value::is_object)
    };
    // Gemini keeps settings under `mcp`, where OpenCode keeps its servers.
    let has_server = |pointer: &&str| {
        object(pointer).is_some_and(|it| known.iter().any(|server| it.contains_key(server.name())))
    };
    let mut found = Vec::from_iter(ConfigFile::SECTIONS.iter().copied().filter(is_wrapper));
    if found.is_empty() {
        found.extend(["/mcp", ""].into_iter().find(has_server));
    }
    let keys = |pointer: &'static str| pointer.split('/').skip(1).collect();
    found.into_iter().map(keys).collect()
}
