//! A skill for agents that call tools from the shell.

use std::fmt::Write;
use std::path::Path;

use mcp_bindgen_manifest::Manifest;

use super::parts::{front_matter, heading, hints_item, instructions, short_name};
use crate::files::layout::REFERENCE;
use crate::files::markdown::{cell, code};
use crate::usage;

/// Holds nothing that the server wrote, and nothing that changes with its tools.
pub(super) fn skill(server: &str, folder: &Path) -> String {
    let name = short_name(server);
    let front = front_matter(
        folder,
        format!(
            "Calls the tools of the {name} MCP server from the shell. Use when a task needs that server's data or actions."
        ),
    );
    let title = code(&name);
    format!(
        "\
{front}

# The {title} MCP server

Call its tools from the project's root with `cargo mcp-bindgen call`.

1. Find the tool in [{REFERENCE}]({REFERENCE}), which gives its arguments and a call to copy.
2. Give each argument as `key=value`. Repeat a key for a list, write `key.field=value` for a field of an
   object, and `key:=JSON` for anything else.
3. Read the result on stdout. Images and other binary results are saved to files, whose paths are printed.

The exit status is 1 if the tool reports a failure, and 2 if the call could not be made. A tool that is not
marked read-only may change real data. If a tool seems to be missing,
`cargo mcp-bindgen generate --shell-skills` brings the reference up to date.

## Notes for this project

This file was written once, and is yours to edit. Add the conventions that apply here.
"
    )
}

pub(super) fn reference(server: &str, flags: &[String], manifest: &Manifest) -> String {
    let mut text = format!("# Tools of {}\n\n", code(server));
    text += &instructions(manifest);
    for tool in manifest.tools() {
        text.extend([&heading(tool), &hints_item(tool), "\n"]);
        let schema = usage::schema(tool);
        let arguments = usage::arguments(&schema);
        if !arguments.is_empty() {
            text += "| Argument | Type | Required | Description |\n|---|---|---|---|\n";
            for argument in arguments {
                let (key, kind) = (code(&argument.key), code(&argument.kind));
                let required = if argument.is_required { "yes" } else { "no" };
                let description = cell(&argument.description);
                _ = writeln!(text, "| {key} | {kind} | {required} | {description} |");
            }
            text.push('\n');
        }
        let call = usage::example(flags, server, tool.name(), &schema);
        _ = writeln!(text, "```sh\n{call}\n```");
    }
    text
}
