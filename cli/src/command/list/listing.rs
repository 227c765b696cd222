//! One server's tools, from its manifest or from the server.

use std::collections::BTreeMap;

use mcp_bindgen::{Connection, Manifest, Tool};
use mcp_bindgen_codegen::ToolGuide;
use serde_json::{Value, json};

use crate::command::target::Target;
use crate::error::Result;
use crate::project::Entry;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, count, shown};
use crate::verb::CommandContext;
use crate::{fetch, usage};

/// A longer name or type does not widen its column.
const COLUMN_CHARS: usize = 40;

/// How much of a description fits beside a name.
const SUMMARY_CHARS: usize = 72;

#[derive(Default)]
pub(super) struct Listing<'a> {
    name: String,
    /// `None` for a URL.
    entry: Option<&'a Entry>,
    /// Empty before the first `sync`.
    manifest: Manifest,
    /// The bound tools, by name.
    guides: BTreeMap<String, ToolGuide>,
    is_synced: bool,
    is_live: bool,
}

impl<'a> Listing<'a> {
    pub(super) fn read(entry: &'a Entry) -> Result<Self> {
        let mut listing = Self {
            name: entry.name().into(),
            entry: Some(entry),
            is_synced: entry.manifest_path.exists(),
            ..Self::default()
        };
        if listing.is_synced {
            listing.manifest = entry.manifest()?;
            for site in entry.sites().iter().rev() {
                let guides = site.declaration.describe(&listing.manifest);
                let guides = guides.map_err(|error| site.fault(error))?.into_iter();
                listing
                    .guides
                    .extend(guides.map(|it| (it.name.clone(), it)));
            }
        }
        Ok(listing)
    }

    pub(super) fn ask(context: &CommandContext, target: &Target<'a>) -> Result<Self> {
        Ok(Self {
            name: target.name.clone(),
            entry: target.entries.first().copied(),
            manifest: Manifest::new(live_tools(context, target)?),
            is_live: true,
            ..Self::default()
        })
    }

    pub(super) fn print(&self, in_full: bool, terminal: Terminal) {
        let (tools, entry) = (self.manifest.tools(), self.entry.filter(|_| !self.is_live));
        let total = count(tools.len(), "tool");
        let state = match entry {
            None => format!(": {total}"),
            Some(it) if self.is_synced => format!(": {total} in {}", shown(&it.manifest_path)),
            Some(it) => format!(": not synced; run `{}`", it.sync_command()),
        };
        let place = entry.map_or(String::new(), |it| format!(" ({})", it.site().place()));
        terminal.line(&[(GREEN, &self.name), (PLAIN, &state), (DIM, &place)]);
        let name_width = column(tools.iter().map(Tool::name));
        let path_width = column(self.guides.values().map(|guide| guide.path.as_str()));
        for tool in tools {
            let guide = self.guides.get(tool.name());
            let path = guide.map_or("(not bound)", |guide| &guide.path);
            let path = entry.map_or(String::new(), |_| format!("{path:path_width$}  "));
            terminal.line(&[
                (PLAIN, &format!("  {:name_width$}  ", tool.name())),
                (BOLD, &path),
                (DIM, &summary(tool)),
            ]);
            if let Some(guide) = guide.filter(|_| in_full) {
                print_builder(guide, &usage::hints(tool).join(", "), terminal);
            }
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let tools = self.manifest.tools().iter().map(|tool| {
            let guide = self.guides.get(tool.name());
            let setters = guide.into_iter().flat_map(|it| &it.arguments).map(|it| {
                json!({
                    "name": it.name, "setter": it.setter, "type": it.rust_type,
                    "required": it.required, "nullable": it.nullable,
                })
            });
            let keys = self.is_live.then(|| usage::arguments(&usage::schema(tool)));
            let keys = (keys.into_iter().flatten())
                .map(|it| json!({ "name": it.key, "type": it.kind, "required": it.is_required }));
            json!({
                "name": tool.name(),
                "description": tool.description(),
                "hints": usage::hints(tool),
                "path": guide.map(|guide| &guide.path),
                "arguments": Vec::from_iter(setters.chain(keys)),
                "output": guide.map(|guide| &guide.output),
            })
        });
        json!({
            "name": self.name,
            "module": self.entry.map(|entry| entry.declaration().module()),
            "declared_at": self.entry.map(|entry| &entry.site().location),
            "manifest": self.entry.map(|entry| shown(&entry.manifest_path)),
            "synced": self.is_synced,
            "tools": Vec::from_iter(tools),
        })
    }
}

/// A line for each setter, and one for the output, which `remark` ends.
pub(super) fn print_builder(guide: &ToolGuide, remark: &str, terminal: Terminal) {
    for argument in &guide.arguments {
        let setter = format!("      .{}({})", argument.setter, argument.rust_type);
        let required = if argument.required { "  required" } else { "" };
        let null = match (&argument.null_setter, argument.nullable) {
            (Some(setter), _) => format!("  may be null: .{setter}()"),
            (None, true) => "  may be null".into(),
            (None, false) => String::new(),
        };
        terminal.line(&[(PLAIN, &setter), (DIM, required), (DIM, &null)]);
    }
    let output = format!("      -> {}  ", guide.output);
    terminal.line(&[(PLAIN, &output), (DIM, remark)]);
}

pub(super) fn live_tools(context: &CommandContext, target: &Target<'_>) -> Result<Vec<Tool>> {
    let (server, terminal) = (target.server(&context.options)?, context.options.terminal);
    let work = async |connection: &Connection| Ok(connection.tools().await?);
    let name = &target.name;
    fetch::block_on(|| fetch::with_connection(name, server, terminal, work))
}

pub(super) fn column<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    let widths = texts.map(|text| text.chars().count());
    let fitting = widths.filter(|&width| width <= COLUMN_CHARS);
    fitting.max().unwrap_or(0)
}

/// The start of a tool's description.
fn summary(tool: &Tool) -> String {
    let mut lines = tool.description().unwrap_or_default().trim().lines();
    let mut line = lines.next().unwrap_or_default().chars();
    let start: String = line.by_ref().take(SUMMARY_CHARS).collect();
    start + if line.next().is_some() { "…" } else { "" }
}
