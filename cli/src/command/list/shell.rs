//! Tools as the shell calls them. These need no manifest.

use mcp_bindgen::Tool;
use serde_json::json;

use super::summary::summary;
use crate::command::target::{Target, tool_named};
use crate::error::Result;
use crate::files::hints;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, count, shown};
use crate::verb::{CommandContext, Status};
use crate::{fetch, usage};

/// A longer name or type does not widen its column.
const COLUMN_CHARS: usize = 32;

/// The tools that the server lists now.
pub(super) fn tools(context: &CommandContext, target: &Target<'_>, json: bool) -> Result<Status> {
    let (tools, terminal) = (live(context, target)?, context.options.terminal);
    if json {
        let tools = tools.iter().map(|tool| {
            let arguments = usage::arguments(&usage::schema(tool)).into_iter();
            let arguments = arguments
                .map(|it| json!({ "name": it.key, "type": it.kind, "required": it.is_required }));
            json!({
                "name": tool.name(),
                "description": tool.description(),
                "hints": hints(tool),
                "path": null,
                "arguments": Vec::from_iter(arguments),
                "output": null,
            })
        });
        let entry = target.entries.first();
        terminal.json(json!({ "servers": [{
            "name": target.name,
            "module": entry.map(|entry| entry.declaration().module()),
            "declared_at": null,
            "manifest": entry.map(|entry| shown(&entry.manifest_path)),
            "synced": false,
            "tools": Vec::from_iter(tools),
        }] }));
        return Ok(Status::Fine);
    }
    let total = format!(": {}", count(tools.len(), "tool"));
    terminal.line(&[(GREEN, &target.name), (PLAIN, &total)]);
    let width = column(tools.iter().map(Tool::name));
    for tool in &tools {
        terminal.line(&[
            (BOLD, &format!("  {:width$}  ", tool.name())),
            (DIM, &summary(tool.description())),
        ]);
    }
    Ok(Status::Fine)
}

/// One tool's arguments. The server is asked unless a manifest has the tool.
pub(super) fn tool(
    context: &CommandContext,
    target: &Target<'_>,
    name: &str,
    json: bool,
) -> Result<Status> {
    let terminal = context.options.terminal;
    let manifest = target.manifest().unwrap_or_default();
    let tools = match manifest.tool(name) {
        Some(tool) => vec![tool.clone()],
        None => match live(context, target) {
            Err(error) if !manifest.tools().is_empty() => {
                terminal.warn(error);
                manifest.tools().to_vec()
            }
            tools => tools?,
        },
    };
    let tool = tool_named(&tools, name, &target.name)?;
    if json {
        terminal.json(json!(tool));
        return Ok(Status::Fine);
    }
    let hints = hints(tool).join(", ");
    terminal.line(&[(GREEN, tool.name()), (PLAIN, "  "), (DIM, &hints)]);
    if let Some(description) = tool.description() {
        terminal.text(description.trim());
    }
    terminal.text("");
    let schema = usage::schema(tool);
    let arguments = usage::arguments(&schema);
    let key_width = column(arguments.iter().map(|it| it.key.as_str()));
    let kind_width = column(arguments.iter().map(|it| it.kind.as_str()));
    for argument in &arguments {
        let need = match argument.is_required {
            true => "required",
            false => "optional",
        };
        terminal.line(&[
            (BOLD, &format!("  {:key_width$}  ", argument.key)),
            (PLAIN, &format!("{:kind_width$}  {need}  ", argument.kind)),
            (DIM, argument.description.trim()),
        ]);
    }
    if !arguments.is_empty() {
        terminal.text("");
    }
    let config = context.options.config.iter();
    let flags = Vec::from_iter(config.flat_map(|path| ["--config".into(), shown(path)]));
    let server = target.entries.first().map_or("URL", |_| &target.name);
    terminal.text(&usage::example(&flags, server, tool.name(), &schema));
    Ok(Status::Fine)
}

fn live(context: &CommandContext, target: &Target<'_>) -> Result<Vec<Tool>> {
    let (server, terminal) = (target.server(&context.options)?, context.options.terminal);
    let name = &target.name;
    fetch::block_on(|| {
        fetch::with_connection(name, server, terminal, async |connection| {
            Ok(connection.tools().await?)
        })
    })
}

fn column<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    let widths = texts.map(|text| text.chars().count());
    let fitting = widths.filter(|&width| width <= COLUMN_CHARS);
    fitting.max().unwrap_or(0)
}
