//! The Rust files, their index module, and the README beside them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use mcp_bindgen_manifest::Manifest;

use super::layout::{Layout, Placed, bare};
use super::markdown::{code, link};
use super::plan::{Plan, is_ours};
use crate::error::Error;
use crate::project::relative;

const INDEX_HEAD: &str =
    "//! Typed clients for MCP servers. `README.md` beside this file says more.\n";

const README_HEAD: &str = "\
# MCP bindings

Each module has a function for each of its server's tools. Declare this folder as a module to use
them. `cargo mcp-bindgen generate` writes it again, and `cargo mcp-bindgen ensure` only what is stale.

| Server | Module | Manifest | Skill, with every tool and an example call |
|---|---|---|---|
";

pub(super) fn plan(
    plan: &mut Plan,
    layout: &Layout<'_>,
    manifests: &[Option<Manifest>],
) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut folders = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (server, manifest) in layout.servers.iter().zip(manifests) {
        let Some((file, folder)) = server
            .bindings
            .as_deref()
            .and_then(|file| Some((file, file.parent()?)))
        else {
            continue;
        };
        let source = manifest.as_ref().and_then(|manifest| {
            let source = server
                .declaration
                .source(manifest, &relative(&server.entry.manifest_path, folder));
            source
                .map_err(|error| errors.push(server.entry.site().fault(error)))
                .ok()
        });
        match &source {
            Some(source) => plan.own(file.into(), source),
            None => _ = plan.spared.insert(file.into()),
        }
        if source.is_some() || is_ours(file) {
            folders.entry(folder).or_default().insert(file, server);
        }
    }
    for (folder, servers) in folders {
        let (mut index, mut readme) = (INDEX_HEAD.to_owned(), README_HEAD.to_owned());
        for (file, server) in servers {
            index += &index_entry(file, server);
            let to = |path: &Path| link(&relative(path, folder));
            let skill = server
                .skill
                .as_ref()
                .map(|skill| to(&skill.join("SKILL.md")))
                .unwrap_or_default();
            let (name, module) = (
                code(server.entry.name()),
                code(&server.declaration.module()),
            );
            _ = writeln!(
                readme,
                "| {name} | {module} | {} | {skill} |",
                to(&server.entry.manifest_path)
            );
        }
        // A server whose declaration cannot be read must not drop out of the index.
        if layout.is_complete || !is_ours(&folder.join("mod.rs")) {
            plan.own(folder.join("mod.rs"), &index);
            plan.own(folder.join("README.md"), &readme);
        }
    }
    errors
}

/// `rustfmt::skip` keeps `cargo fmt` from making the file differ from what `ensure` expects.
fn index_entry(file: &Path, server: &Placed<'_>) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let usual = name.is_ascii() && name == bare(&server.declaration) + ".rs";
    let path = if usual {
        String::new()
    } else {
        format!("#[path = {name:?}]\n")
    };
    format!(
        "\n{path}#[rustfmt::skip]\npub mod {};\n",
        server.declaration.module()
    )
}
