//! The tool calls in recordings, and the project's server that each belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use mcp_bindgen::Reply;
use mcp_bindgen_manifest::recording::{Reader, Record, Variables};

use crate::error::{Error, Result};
use crate::project::{Entry, Project};
use crate::terminal::shown;

/// A recorded tool call.
pub(super) struct RecordedCall<'a> {
    pub(super) tool: &'a str,
    pub(super) record: &'a Record,
    reader: &'a Reader,
}

impl RecordedCall<'_> {
    /// `file:line`.
    pub(super) fn place(&self) -> String {
        self.reader.place()
    }

    /// The call with no variable filled in, and so with no secret.
    pub(super) fn masked(&self) -> Record {
        self.record.filled(&Variables::new())
    }
}

/// The result, unless the request failed.
pub(super) fn reply(record: &Record) -> Option<Reply> {
    let result = record.result()?.get().to_owned();
    Some(mcp_bindgen::__private::dynamic::reply(result))
}

/// Hands each tool call in `files` to `each`, with its server, and keeps none of them.
///
/// It ends at the first bad line. The calls of a server that the project lacks are left out,
/// which one of the warnings that it returns says.
pub(super) fn read<'p>(
    files: &[PathBuf],
    project: &'p Project,
    mut each: impl FnMut(&'p Entry, &RecordedCall<'_>) -> Result<()>,
) -> Result<Vec<String>> {
    project.expect_servers()?;
    let mut warnings = Vec::new();
    let (mut calls, mut strangers) = (0_u64, Vec::new());
    for file in files {
        let mut reader = Reader::open(file).map_err(Error::new)?;
        let mut servers = BTreeMap::<String, Vec<&Entry>>::new();
        let mut unknown = BTreeSet::new();
        while let Some(record) = reader.next() {
            let record = record.map_err(Error::new)?;
            let Some(tool) = record.tool() else { continue };
            if !servers.contains_key(record.server()) {
                let is_known = |name: &&str| project.entries.iter().any(|it| it.is_named(name));
                // A program's own `Server` goes by its address, so the file's name may stand in.
                let stem = file.file_stem().and_then(|stem| stem.to_str());
                let stem = stem.filter(|_| servers.is_empty());
                let entries = match [record.server()].into_iter().chain(stem).find(is_known) {
                    Some(name) => project.named(name)?,
                    None => {
                        unknown.insert(record.server().to_owned());
                        Vec::new()
                    }
                };
                servers.insert(record.server().to_owned(), entries);
            }
            let call = RecordedCall {
                tool,
                record: &record,
                reader: &reader,
            };
            for entry in &servers[record.server()] {
                calls += 1;
                each(entry, &call)?;
            }
        }
        warnings.extend(reader.warning().map(|it| it.to_string()));
        strangers.extend(unknown.iter().map(|name| {
            let (file, cause) = (shown(file), project.unknown(name));
            Error::new(format!(
                "{file}: {cause}; name the file after the server that it records"
            ))
        }));
    }
    if calls > 0 {
        warnings.extend(strangers.iter().map(Error::to_string));
        return Ok(warnings);
    }
    Error::if_any(strangers)?;
    let files = Vec::from_iter(files.iter().map(|file| shown(file))).join(", ");
    Err(Error::new(format!("no tool call is recorded in {files}")))
}
