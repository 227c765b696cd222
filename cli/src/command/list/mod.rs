//! `list`: what the manifests hold, and what it is called in Rust.

mod shell;
mod summary;

use mcp_bindgen_codegen::ToolGuide;
use mcp_bindgen_manifest::{Manifest, Tool};
use serde_json::{Value, json};

use self::summary::summary;
use super::args::ListArgs;
use super::drift::faults;
use super::target::Target;
use crate::error::{Error, Result};
use crate::files::hints;
use crate::project::Entry;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, count, shown};
use crate::verb::{CommandContext, Status};

struct Listing<'a> {
    entry: &'a Entry,
    /// `None` before the first `sync`.
    manifest: Option<Manifest>,
    /// The bound tools, sorted by name.
    guides: Vec<ToolGuide>,
}

pub(super) fn list(context: &CommandContext, args: &ListArgs) -> Result<Status> {
    let (terminal, json) = (context.options.terminal, args.json);
    let mut names = Vec::new();
    if let Some(name) = &args.name {
        let words = args.tool.as_slice();
        let (target, tool, rest) = Target::find(context, name, words, &args.header)?;
        if let [extra, ..] = rest {
            return Err(Error::new(format!(
                "{name} names a tool already, so leave out {extra:?}"
            )));
        } else if let Some(tool) = tool {
            return shell::tool(context, &target, tool, json);
        } else if target.is_unknown_to_rust() {
            match shell::tools(context, &target, json) {
                // What the project knows of the server can still be shown.
                Err(error) if !target.entries.is_empty() => terminal.warn(error),
                outcome => return outcome,
            }
        }
        names.push(name.clone());
    }
    let project = context.project()?;
    let mut entries = project.select(&names)?;
    if names.is_empty() {
        entries = project.entries.iter().collect();
    }
    let (mut errors, mut servers) = (faults(project, &names, terminal), Vec::new());
    for entry in entries {
        match Listing::read(entry) {
            Ok(listing) if json => servers.push(listing.to_json()),
            Ok(listing) => listing.print(!names.is_empty(), terminal),
            Err(error) => errors.push(error),
        }
    }
    if json {
        terminal.json(json!({ "servers": servers }));
    }
    Error::if_any(errors).map(|()| Status::Fine)
}

impl<'a> Listing<'a> {
    fn read(entry: &'a Entry) -> Result<Self> {
        let manifest = entry
            .manifest_path
            .exists()
            .then(|| entry.manifest())
            .transpose()?;
        let mut guides = Vec::new();
        for site in entry.sites() {
            let described = manifest
                .as_ref()
                .map(|manifest| site.declaration.describe(manifest))
                .transpose();
            guides.extend(
                described
                    .map_err(|error| site.fault(error))?
                    .into_iter()
                    .flatten(),
            );
        }
        guides.sort_by(|a, b| a.name.cmp(&b.name));
        guides.dedup_by(|a, b| a.name == b.name);
        Ok(Self {
            entry,
            manifest,
            guides,
        })
    }

    fn tools(&self) -> impl Iterator<Item = (&Tool, Option<&ToolGuide>)> {
        self.manifest.iter().flat_map(Manifest::tools).map(|tool| {
            let index = self
                .guides
                .binary_search_by(|guide| guide.name.as_str().cmp(tool.name()));
            (tool, index.ok().map(|index| &self.guides[index]))
        })
    }

    fn print(&self, in_full: bool, terminal: Terminal) {
        let state = match &self.manifest {
            Some(manifest) => format!(
                "{} in {}",
                count(manifest.tools().len(), "tool"),
                shown(&self.entry.manifest_path)
            ),
            None => format!("not synced; run `{}`", self.entry.sync_command()),
        };
        let place = self.entry.site().place();
        terminal.line(&[
            (GREEN, self.entry.name()),
            (PLAIN, &format!(": {state} ")),
            (DIM, &format!("({place})")),
        ]);
        let widest = |lengths: &mut dyn Iterator<Item = usize>| {
            lengths.filter(|&length| length <= 48).max().unwrap_or(0)
        };
        let name_width = widest(&mut self.tools().map(|(tool, _)| tool.name().chars().count()));
        let path_width = widest(&mut self.guides.iter().map(|guide| guide.path.chars().count()));
        for (tool, guide) in self.tools() {
            let path = guide.map_or("(not bound)", |guide| &guide.path);
            let (name, path) = (
                format!("  {:name_width$}  ", tool.name()),
                format!("{path:path_width$}  "),
            );
            terminal.line(&[
                (PLAIN, &name),
                (BOLD, &path),
                (DIM, &summary(tool.description())),
            ]);
            let Some(guide) = guide.filter(|_| in_full) else {
                continue;
            };
            for argument in &guide.arguments {
                let required = if argument.required { "  required" } else { "" };
                terminal.line(&[
                    (
                        PLAIN,
                        &format!("      .{}({})", argument.setter, argument.rust_type),
                    ),
                    (DIM, required),
                ]);
            }
            terminal.line(&[
                (PLAIN, &format!("      -> {}  ", guide.output)),
                (DIM, &hints(tool).join(", ")),
            ]);
        }
    }

    fn to_json(&self) -> Value {
        let tools = self.tools().map(|(tool, guide)| {
            let arguments = guide.into_iter().flat_map(|guide| &guide.arguments).map(|argument| {
                json!({ "name": argument.name, "setter": argument.setter, "type": argument.rust_type, "required": argument.required })
            });
            json!({
                "name": tool.name(),
                "description": tool.description(),
                "hints": hints(tool),
                "path": guide.map(|guide| &guide.path),
                "arguments": Vec::from_iter(arguments),
                "output": guide.map(|guide| &guide.output),
            })
        });
        json!({
            "name": self.entry.name(),
            "module": self.entry.declaration().module(),
            "declared_at": self.entry.site().location,
            "manifest": shown(&self.entry.manifest_path),
            "synced": self.manifest.is_some(),
            "tools": Vec::from_iter(tools),
        })
    }
}
