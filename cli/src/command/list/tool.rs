//! One tool in full. The server is asked unless a manifest has the tool.

use mcp_bindgen::Manifest;
use serde_json::json;

use super::listing::{column, live_tools, print_builder};
use crate::command::target::{Target, tool_named};
use crate::error::Result;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, shown};
use crate::usage;
use crate::verb::{CommandContext, Status};

pub(super) fn print(
    context: &CommandContext,
    target: &Target<'_>,
    name: &str,
    json: bool,
) -> Result<Status> {
    let terminal = context.options.terminal;
    let manifest = target.manifest().unwrap_or_default();
    let mut tools = manifest.tools().to_vec();
    if manifest.tool(name).is_none() {
        match live_tools(context, target) {
            Err(error) if !tools.is_empty() => terminal.warn(error),
            live => tools = live?,
        }
    }
    let tool = tool_named(&tools, name, &target.name)?;
    if json {
        terminal.json(json!(tool));
        return Ok(Status::Fine);
    }
    let hints = usage::hints(tool).join(", ");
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

    // A tool that is not synced yet is shown as `sync` would bind it.
    let manifest = match manifest.tool(name) {
        Some(_) => manifest,
        None => Manifest::new(tools.clone()),
    };
    let sites = target.entries.iter().flat_map(|entry| entry.sites());
    let guides = sites.filter_map(|site| site.declaration.describe(&manifest).ok());
    if let Some(guide) = guides.flatten().find(|guide| guide.name == name) {
        terminal.text("");
        terminal.line(&[(DIM, "Rust: "), (BOLD, &format!("{}()", guide.path))]);
        print_builder(&guide, "", terminal);
    }
    let results = (target.entries.first()).map(|entry| entry.results(&context.options));
    let shape = usage::result(&manifest, tool, &results.unwrap_or_default());
    let shape = shape.unwrap_or_else(|| "no type; `learn` finds one in a recording".into());
    terminal.line(&[(DIM, "Result: "), (PLAIN, &shape)]);
    Ok(Status::Fine)
}
