//! Learns from replies: types for those that describe themselves, and proposals for the others.

mod evidence;
mod paste;
mod proposals;
mod template;
mod tokens;
mod types;
mod wording;
mod words;

use mcp_bindgen::Reply;
use serde_json::Value;

pub(crate) use evidence::Evidence;
pub(crate) use paste::as_keys;
pub(crate) use proposals::{Proposals, ToolOutcome};
pub(crate) use types::{is_data_key, json_of};

use crate::error::{Error, Result};
use crate::project::Entry;
use crate::sync::{lock, write_manifest};
use crate::terminal::{Terminal, shown};

/// `call --learn`.
pub(crate) fn from_reply(
    entry: &Entry,
    tool: &str,
    arguments: &Value,
    reply: &Reply,
    terminal: Terminal,
) -> Result<()> {
    let _lock = lock(&entry.manifest_path)?;
    // Read again, since a call takes time in which the file may have changed.
    let mut manifest = entry.manifest()?;
    let path = shown(&entry.manifest_path);
    let nothing = |why: &str| format!("nothing was learned from the reply of {tool}: {why}");
    let known = manifest.tool(tool);
    let known = known.ok_or_else(|| Error::new(nothing(&format!("{path} no longer has it"))))?;
    let mut evidence = Evidence::new(&manifest, known, &Default::default());
    (evidence.add(arguments, Some(reply))).map_err(|why| Error::new(nothing(&why)))?;
    let learned = evidence.learned();
    match learned.schema {
        Err(why) => terminal.warn(nothing(&why)),
        Ok(schema) if manifest.learned.get(tool) == Some(&schema) => {
            let text = format!("{path}: the reply fits what was learned of {tool}");
            terminal.status("Unchanged", text);
        }
        Ok(schema) => {
            manifest.learned.insert(tool.into(), schema);
            write_manifest(&entry.manifest_path, &manifest)?;
            let text = format!("the result of {tool}; review it under \"learned\" in {path}");
            terminal.status("Learned", text);
            learned
                .remark
                .into_iter()
                .for_each(|it| terminal.status("Note", it));
        }
    }
    Ok(())
}
