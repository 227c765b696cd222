//! Replaces a manifest with what its server offers now, and loses nothing that a person wrote.

use std::fs;
use std::path::Path;

use mcp_bindgen_codegen::describes_object;
use mcp_bindgen_manifest::{FileLock, Manifest, ManifestError, Tool, write_atomically};

use crate::error::{Error, Result};
use crate::project::Entry;
use crate::report::Report;
use crate::terminal::{Terminal, count, shown};

/// A manifest as it is on disk, and as it should be.
pub(crate) struct Update<'a> {
    entry: &'a Entry,
    old: Result<Manifest, ManifestError>,
    pub(crate) new: Manifest,
}

impl<'a> Update<'a> {
    pub(crate) fn new(entry: &'a Entry, mut new: Manifest) -> Result<Self> {
        let old = Manifest::read(&entry.manifest_path);
        match &old {
            Ok(old) => {
                new.learned.clone_from(&old.learned);
                new.reconcile_lists(old, true);
            }
            Err(ManifestError::Missing | ManifestError::Empty) => {}
            // The server can give back everything but what was learned.
            Err(ManifestError::Syntax(_) | ManifestError::Shape(_))
                if !mentions_learned(&entry.manifest_path) => {}
            Err(error) => return Err(entry.unreadable(error)),
        }
        Ok(Self { entry, old, new })
    }

    /// For a run that only compares: a manifest that lists no prompts or templates is not stale.
    pub(crate) fn without_new_lists(mut self) -> Self {
        if let Ok(old) = &self.old {
            self.new.reconcile_lists(old, false);
        }
        self
    }

    pub(crate) fn is_needed(&self) -> bool {
        !self
            .old
            .as_ref()
            .is_ok_and(|old| *old == self.new || old.to_json() == self.new.to_json())
    }

    pub(crate) fn write(&self, terminal: Terminal) -> Result<()> {
        let path = &self.entry.manifest_path;
        let summary = format!("{} ({})", shown(path), contents(&self.new));
        if !self.is_needed() {
            terminal.status("Unchanged", summary);
            return Ok(());
        }
        if let Err(error @ (ManifestError::Syntax(_) | ManifestError::Shape(_))) = &self.old {
            let copy = (1..)
                .map(|number| path.with_extension(format!("{number}.bak")))
                .find(|copy| !copy.exists())
                .unwrap_or_default();
            fs::copy(path, &copy).map_err(|error| cannot_write(&copy, &error))?;
            terminal.warn(format!(
                "{}: {error}; it is kept as {}",
                shown(path),
                shown(&copy)
            ));
        }
        write_manifest(path, &self.new)?;
        terminal.status(
            if self.old.is_ok() {
                "Updated"
            } else {
                "Created"
            },
            summary,
        );
        Ok(())
    }

    /// A fault in how a server makes its schemas often leaves them empty.
    fn empty_schemas(&self) -> Option<String> {
        let tools = self.new.tools().iter().filter(|tool| {
            self.entry
                .sites()
                .iter()
                .any(|it| it.declaration.binds(tool))
        });
        let says_nothing = |tool: &&Tool| !tool.input_schema().is_some_and(describes_object);
        let empty = Vec::from_iter(
            tools
                .filter(says_nothing)
                .map(|it| format!("{:?}", it.name())),
        );
        let (first, more) = (empty.first()?, empty.len() - 1);
        Some(match more {
            0 => format!(
                "the input schema of {first} is empty or not an object, so its builder has no setters"
            ),
            _ => format!(
                "the input schemas of {first} and {more} more are empty or not objects, so their builders have no setters"
            ),
        })
    }

    /// Says what changed, and which declarations no longer fit.
    pub(crate) fn report(&self, terminal: Terminal) {
        if let (Ok(old), false) = (&self.old, terminal.quiet) {
            Report::for_entry(self.entry, old, &self.new).print(self.entry.name(), terminal);
        }
        // `select` reports these for a declaration.
        let configured = (!self.entry.is_declared()).then(|| self.entry.declaration().results());
        for tool in configured.iter().flat_map(|it| it.tools.keys()) {
            if self.new.tool(tool).is_none() {
                let place = self.entry.site().place();
                terminal.warn(format!(
                    "{place}: `results` names {tool:?}, which is no tool"
                ));
            }
        }
        if let Some(warning) = self.empty_schemas() {
            terminal.warn(format!(
                "{}: {warning}; `with_json` passes arguments",
                self.entry.name()
            ));
        }
        for site in self.entry.sites() {
            for error in site
                .declaration
                .select(&self.new)
                .err()
                .into_iter()
                .flatten()
            {
                let location = site.place();
                let error = error.to_string();
                terminal.warn(format!(
                    "{location}: {}",
                    error.lines().next().unwrap_or_default()
                ));
            }
        }
    }
}

/// Such as `3 tools, 1 prompt`.
pub(crate) fn contents(manifest: &Manifest) -> String {
    let prompts = manifest.prompts().unwrap_or_default().len();
    let templates = manifest.resource_templates().unwrap_or_default().len();
    let mut counts = vec![count(manifest.tools().len(), "tool")];
    counts.extend((prompts > 0).then(|| count(prompts, "prompt")));
    counts.extend((templates > 0).then(|| count(templates, "resource template")));
    counts.join(", ")
}

/// Keeps other commands from changing a file between a read of it and a write.
pub(crate) fn lock(path: &Path) -> Result<FileLock> {
    FileLock::acquire(path).map_err(|error| cannot_write(path, &error))
}

/// Writes a manifest, unless it would be past a limit when read back.
pub(crate) fn write_manifest(path: &Path, manifest: &Manifest) -> Result<()> {
    let text = manifest.to_json();
    Manifest::from_slice(text.as_bytes()).map_err(|error| cannot_write(path, &error))?;
    write_atomically(path, text.as_bytes()).map_err(|error| cannot_write(path, &error))?;
    Ok(())
}

pub(crate) fn cannot_write(path: &Path, error: &dyn std::error::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", shown(path)))
}

fn mentions_learned(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| {
        String::from_utf8_lossy(&bytes)
            .replace('\0', "")
            .contains("\"learned\"")
    })
}
