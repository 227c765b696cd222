//! An agent skill for each server: `SKILL.md`, which is the user's, and a reference, which is ours.

use std::fmt::Write;
use std::path::Path;

use mcp_bindgen_codegen::ToolGuide;
use mcp_bindgen_manifest::{Manifest, Tool};
use serde_json::Value;

use super::layout::{Layout, Placed, REFERENCE};
use super::markdown::{cell, code, link, quote};
use super::plan::Plan;
use crate::error::Error;
use crate::project::relative;
use crate::terminal::one_line;
use crate::usage;

/// A skill's description may have 1,024 characters.
const LONGEST_NAME: usize = 100;

pub(super) fn plan(
    plan: &mut Plan,
    layout: &Layout<'_>,
    manifests: &[Option<Manifest>],
) -> Vec<Error> {
    let mut errors = Vec::new();
    for (server, manifest) in layout.servers.iter().zip(manifests) {
        let Some(folder) = server.skill.as_ref().filter(|_| !server.shares_skill) else {
            continue;
        };
        plan.spared.insert(folder.join(REFERENCE));
        let Some(manifest) = manifest else { continue };
        let tools = match &layout.shell_flags {
            Some(flags) => Ok(shell_tools(server, flags, manifest)),
            None => rust_tools(server, folder, manifest),
        };
        match tools {
            Ok(tools) => {
                let is_for_shell = layout.shell_flags.is_some();
                plan.seeds
                    .insert(folder.join("SKILL.md"), skill(server, folder, is_for_shell));
                let title = format!("# Tools of {}\n\n", code(server.entry.name()));
                plan.own(folder.join(REFERENCE), &(title + &tools));
            }
            // Writing the bindings has reported it.
            Err(_) if server.bindings.is_some() => {}
            Err(error) => errors.push(server.entry.site().fault(error)),
        }
    }
    errors
}

/// Holds nothing that the server wrote, and nothing that changes with its tools.
fn skill(server: &Placed<'_>, folder: &Path, is_for_shell: bool) -> String {
    let name = one_line(server.entry.name()).replace(['<', '>'], " ");
    let name = String::from_iter(name.chars().take(LONGEST_NAME));
    let (title, module) = (code(&name), server.declaration.module());
    let (description, how, steps, flag) = match is_for_shell {
        true => (
            format!(
                "Calls the tools of the {name} MCP server from the shell. Use when a task needs that server's data or actions."
            ),
            "from the project's root with `cargo mcp-bindgen call`".into(),
            "\
2. Give each argument as `key=value`. Repeat a key for a list, write `key.field=value` for a field of an
   object, and `key:=JSON` for anything else.
3. Read the result on stdout. Images and other binary results are saved to files, whose paths are printed.
   The exit status is 1 if the tool failed or its text did not fit, and 2 if the call could not be made.",
            " --shell-skills",
        ),
        false => (
            format!(
                "Typed Rust bindings for the {name} MCP server. Use when writing or changing Rust code that calls its tools."
            ),
            format!("through the Rust module `{module}`, not with hand-built JSON"),
            "\
2. Set each argument with the method of its name, and end with `.call().await?`.
3. Run `cargo check`. A missing, misspelt or mistyped argument is a compile error.",
            "",
        ),
    };
    let skill = folder.file_name().unwrap_or_default().to_string_lossy();
    // A JSON string is a YAML string too.
    let description = Value::from(description);
    format!(
        "\
---
name: {skill}
description: {description}
---

# The {title} MCP server

Call its tools {how}.

1. Find the tool in [{REFERENCE}]({REFERENCE}), which gives its arguments, its result and a call to copy.
{steps}

A tool that is not marked read-only may change real data. If a tool seems to be missing,
`cargo mcp-bindgen generate{flag}` brings the reference up to date.

## Notes for this project

This file was written once, and is yours to edit. Add the conventions that apply here.
"
    )
}

fn rust_tools(server: &Placed<'_>, folder: &Path, manifest: &Manifest) -> syn::Result<String> {
    let module = server.declaration.module();
    let mut text = format!(
        "The examples need the module `{module}` in scope, in an async function that returns a `Result`.\n"
    );
    if let Some(file) = &server.bindings {
        let file = relative(file, &folder.join("references"));
        _ = writeln!(text, "Its types are in {}.", link(&file));
    }
    text += &instructions(manifest);
    for guide in server.declaration.describe(manifest)? {
        let Some(tool) = manifest.tool(&guide.name) else {
            continue;
        };
        let ToolGuide { path, output, .. } = &guide;
        text += &heading(tool);
        _ = writeln!(text, "- Rust: {}\n- Result: {}", code(path), code(output));
        if let Some(shape) = usage::result(manifest, tool, &server.results) {
            _ = writeln!(text, "- Shape: {}", code(&shape));
        }
        let rows = guide.arguments.iter().map(|it| {
            let description = it.description.as_deref().unwrap_or_default();
            let cells = [&it.name, &it.setter, &it.rust_type];
            row(&cells, it.required, description)
        });
        text += &table(&["Argument", "Setter", "Type"], rows.collect());
        _ = writeln!(text, "\n```rust\n{}\n```", guide.example.trim_end());
    }
    Ok(text)
}

fn shell_tools(server: &Placed<'_>, flags: &[String], manifest: &Manifest) -> String {
    let mut text = instructions(manifest);
    for tool in manifest.tools() {
        text += &heading(tool);
        if let Some(shape) = usage::result(manifest, tool, &server.results) {
            _ = writeln!(text, "- Result: {}", code(&shape));
        }
        let schema = usage::schema(tool);
        let rows = usage::arguments(&schema).into_iter();
        let rows = rows.map(|it| row(&[&it.key, &it.kind], it.is_required, &it.description));
        text += &table(&["Argument", "Type"], rows.collect());
        let call = usage::example(flags, server.entry.name(), tool.name(), &schema);
        _ = writeln!(text, "\n```sh\n{call}\n```");
    }
    text
}

fn instructions(manifest: &Manifest) -> String {
    let mut text = "Quoted text is the server's own description of itself.\n".to_owned();
    let instructions = manifest.instructions.as_deref();
    if let Some(instructions) = instructions.filter(|text| !text.trim().is_empty()) {
        text += "\n## The server's instructions\n\n";
        text += &quote(instructions);
    }
    text
}

/// A tool's name, description and hints.
fn heading(tool: &Tool) -> String {
    let mut text = format!("\n## {}\n\n", code(tool.name()));
    let description = tool.description().or(tool.title());
    if let Some(description) = description.filter(|text| !text.trim().is_empty()) {
        _ = writeln!(text, "{}", quote(description));
    }
    match usage::hints(tool).as_slice() {
        [] => text + "- Hints: none, so it may write\n",
        hints => format!("{text}- Hints: {}\n", hints.join(", ")),
    }
}

fn table(columns: &[&str], rows: String) -> String {
    let (names, rule) = (columns.join(" | "), "|---".repeat(columns.len() + 2));
    match rows.is_empty() {
        true => rows,
        false => format!("\n| {names} | Required | Description |\n{rule}|\n{rows}"),
    }
}

fn row(cells: &[&String], is_required: bool, description: &str) -> String {
    let cells = Vec::from_iter(cells.iter().map(|text| code(text))).join(" | ");
    let required = if is_required { "yes" } else { "no" };
    format!("| {cells} | {required} | {} |\n", cell(description))
}
