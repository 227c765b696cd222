//! Where each server's files go. No name, however odd, leads out of its folder or onto another's file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::text::Results;

use super::plan::{Plan, entries_of};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::{Entry, Project, normalised, relative};

/// The generated part of a skill, within its folder.
pub(super) const REFERENCE: &str = "references/tools.md";

/// With `-server` and a suffix, this stays within the 64 characters of a skill's name.
const LONGEST_SLUG: usize = 48;

pub(super) struct Layout<'a> {
    /// In the order of the entries.
    pub(super) servers: Vec<Placed<'a>>,
    /// Whether every declaration could be read. If not, a file that looks unneeded may have an owner.
    pub(super) is_complete: bool,
    /// If skills teach the shell, the flags with which a call finds these servers.
    pub(super) shell_flags: Option<Vec<String>>,
    /// Every folder that holds bindings, or may from an earlier run.
    outputs: BTreeSet<PathBuf>,
    /// The skills folder, if this run sees every server that may have a skill there.
    all_skills: Option<PathBuf>,
}

pub(super) struct Placed<'a> {
    pub(super) entry: &'a Entry,
    /// The entry's, with the runtime path and the module name that the files use.
    pub(super) declaration: Declaration,
    /// How the calls that its skill teaches read a tool's text.
    pub(super) results: Results,
    pub(super) bindings: Option<PathBuf>,
    pub(super) skill: Option<PathBuf>,
    /// Whether the skill is an earlier entry's, for the same server in another crate.
    pub(super) shares_skill: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn new(project: &Project, entries: &[&'a Entry], options: &Options) -> Result<Self> {
        let output = |crate_dir: &PathBuf| {
            options
                .output
                .as_deref()
                .map_or_else(|| crate_dir.join("src/mcp"), normalised)
        };
        let skills = options
            .skills
            .as_deref()
            .map_or_else(|| project.root.join(".claude/skills"), normalised);
        let mut servers = Vec::<Placed<'a>>::new();
        for &entry in entries {
            let (name, folder) = (entry.name(), output(&entry.site().crate_dir));
            let mut declaration = entry.declaration().clone();
            if let Some(path) = &options.runtime_import {
                let refusal = |_| {
                    Error::new(format!(
                        "--runtime-import {path:?} is not a Rust path, such as `crate::runtime`"
                    ))
                };
                declaration = declaration.with_runtime(path).map_err(refusal)?;
            }
            let module = bare(&declaration);
            let mut neighbours = entries.iter().filter(|other| {
                other.manifest_path != entry.manifest_path
                    && output(&other.site().crate_dir) == folder
            });
            // A server that has exactly the module's name keeps it; no other gets it by coming first.
            if options.bindings
                && neighbours.any(|other| {
                    bare(other.declaration()).eq_ignore_ascii_case(&module)
                        && (name != module || other.name() == name)
                })
            {
                let manifest = entry
                    .manifest_path
                    .strip_prefix(&project.root)
                    .unwrap_or(&entry.manifest_path);
                declaration = declaration.with_module(&format!(
                    "{module}_{}",
                    suffix(&manifest.to_string_lossy().replace('\\', "/"))
                ));
            }
            let mut skill = slug(name);
            if skill != name
                && entries
                    .iter()
                    .any(|other| other.name() != name && slug(other.name()) == skill)
            {
                skill = format!("{skill}-{}", suffix(name));
            }
            let is_homeless = options.output.is_none()
                && !project.crates.is_empty()
                && !project.crates.contains(&entry.site().crate_dir);
            if options.bindings && is_homeless {
                options.terminal.warn(format!("{name} gets no bindings, since the workspace's root is not a crate; choose one with --package, or a folder with --output"));
            }
            servers.push(Placed {
                entry,
                bindings: (options.bindings && !is_homeless)
                    .then(|| folder.join(file_name(&bare(&declaration)))),
                skill: options.skill.then(|| skills.join(skill + "-server")),
                shares_skill: servers.iter().any(|earlier| earlier.entry.name() == name),
                results: match options.shell_skills {
                    true => entry.results(options),
                    false => declaration.results().clone(),
                },
                declaration,
            });
        }
        let outputs = project.crates.iter().chain([&project.home]).map(output);
        Ok(Self {
            servers,
            is_complete: project.faults.is_empty(),
            shell_flags: options.shell_skills.then(|| {
                let config = options.config.iter().map(|path| normalised(path));
                let flag = |path: PathBuf| ["--config".into(), relative(&path, &project.root)];
                config.flat_map(flag).collect()
            }),
            outputs: outputs.filter(|_| options.bindings).collect(),
            all_skills: (options.skill && options.packages.is_empty()).then_some(skills),
        })
    }

    /// Names the places where a file of ours may have outlived its server.
    pub(super) fn sweep(&self, plan: &mut Plan) {
        plan.suspects
            .extend(self.outputs.iter().flat_map(|folder| entries_of(folder)));
        plan.suspects.extend(
            self.all_skills
                .iter()
                .flat_map(|folder| entries_of(folder))
                .map(|skill| skill.join(REFERENCE)),
        );
    }
}

/// The module's name without `r#`.
pub(super) fn bare(declaration: &Declaration) -> String {
    declaration.module().trim_start_matches("r#").to_owned()
}

/// A module's name has no hyphen, so a file with one is no other module's.
fn file_name(module: &str) -> String {
    let lower = module.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let windows_device = matches!(lower.as_str(), "con" | "prn" | "aux" | "nul")
        || (matches!(stem, "com" | "lpt") && lower.len() == 4);
    if module.len() > 2 * LONGEST_SLUG {
        format!("{}-{}.rs", slug(module), suffix(module))
    } else if windows_device || matches!(lower.as_str(), "mod" | "lib" | "main") {
        format!("{module}-server.rs")
    } else {
        format!("{module}.rs")
    }
}

/// Lower-case letters, digits and single hyphens, as a skill's name must be.
fn slug(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    slug.truncate(LONGEST_SLUG);
    if slug.is_empty() {
        "mcp".into()
    } else {
        slug.trim_end_matches('-').into()
    }
}

/// FNV-1a, which unlike the standard hasher gives the same name in every release.
fn suffix(text: &str) -> String {
    format!(
        "{:08x}",
        text.bytes()
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte))
                .wrapping_mul(0x0100_0193))
    )
}
