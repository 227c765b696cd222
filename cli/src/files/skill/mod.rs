//! An agent skill for each server: `SKILL.md`, which is the user's, and a reference, which is ours.

mod parts;
mod shell;

use std::fmt::Write;
use std::path::Path;

use mcp_bindgen_codegen::ToolGuide;
use mcp_bindgen_manifest::Manifest;

#[cfg(feature = "command")]
pub(crate) use self::parts::hints;
use self::parts::{front_matter, heading, hints_item, instructions, short_name};
use super::layout::{Layout, Placed, REFERENCE};
use super::markdown::{cell, code, link};
use super::plan::Plan;
use crate::error::Error;
use crate::project::relative;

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
        plan.spare(folder.join(REFERENCE));
        let Some(manifest) = manifest else { continue };
        if let Some(flags) = &layout.shell_flags {
            let name = server.entry.name();
            plan.seed(folder.join("SKILL.md"), shell::skill(name, folder));
            plan.own(
                folder.join(REFERENCE),
                &shell::reference(name, flags, manifest),
            );
            continue;
        }
        match server.declaration.describe(manifest) {
            Ok(guides) => {
                plan.seed(folder.join("SKILL.md"), skill(server, folder));
                plan.own(
                    folder.join(REFERENCE),
                    &reference(server, &folder.join("references"), manifest, &guides),
                );
            }
            // Writing the bindings has reported it.
            Err(_) if server.bindings.is_some() => {}
            Err(error) => errors.push(server.entry.site().fault(error)),
        }
    }
    errors
}

/// Holds nothing that the server wrote, and nothing that changes with its tools.
fn skill(server: &Placed<'_>, folder: &Path) -> String {
    let name = short_name(server.entry.name());
    let front = front_matter(
        folder,
        format!(
            "Typed Rust bindings for the {name} MCP server. Use when writing or changing Rust code that calls its tools."
        ),
    );
    let (title, module) = (code(&name), server.declaration.module());
    format!(
        "\
{front}

# The {title} MCP server

Call its tools through the Rust module `{module}`, not with hand-built JSON.

1. Find the tool in [{REFERENCE}]({REFERENCE}), which gives its arguments, its result and a call to copy.
2. Set each argument with the method of its name, and end with `.call().await?`.
3. Run `cargo check`. A missing, misspelt or mistyped argument is a compile error.

A tool that is not marked read-only may change real data. If a tool seems to be missing,
`cargo mcp-bindgen generate` brings the bindings and the reference up to date.

## Notes for this project

This file was written once, and is yours to edit. Add the conventions that apply here.
"
    )
}

fn reference(
    server: &Placed<'_>,
    folder: &Path,
    manifest: &Manifest,
    guides: &[ToolGuide],
) -> String {
    let mut text = format!("# Tools of {}\n\n", code(server.entry.name()));
    let module = server.declaration.module();
    _ = writeln!(
        text,
        "The examples need the module `{module}` in scope, in an async function that returns a `Result`."
    );
    if let Some(file) = &server.bindings {
        _ = writeln!(text, "Its types are in {}.", link(&relative(file, folder)));
    }
    text += &instructions(manifest);
    for guide in guides {
        let Some(tool) = manifest.tool(&guide.name) else {
            continue;
        };
        text += &heading(tool);
        _ = writeln!(text, "- Rust: {}", code(&guide.path));
        text += &hints_item(tool);
        _ = writeln!(text, "- Result: {}\n", code(&guide.output));
        if !guide.arguments.is_empty() {
            text +=
                "| Argument | Setter | Type | Required | Description |\n|---|---|---|---|---|\n";
            for argument in &guide.arguments {
                let [name, setter, rust_type] =
                    [&argument.name, &argument.setter, &argument.rust_type].map(|text| code(text));
                let required = if argument.required { "yes" } else { "no" };
                let description = cell(argument.description.as_deref().unwrap_or_default());
                _ = writeln!(
                    text,
                    "| {name} | {setter} | {rust_type} | {required} | {description} |"
                );
            }
            text.push('\n');
        }
        _ = writeln!(text, "```rust\n{}\n```", guide.example.trim_end());
    }
    text
}
