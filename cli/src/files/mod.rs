//! `generate` and `ensure`: manifests first, then the files that follow from them.

mod bindings;
mod layout;
mod markdown;
mod outcome;
mod plan;
mod skill;
mod stamp;

use std::env;
use std::path::Path;

use mcp_bindgen_manifest::{FileLock, Manifest};

use layout::Layout;
pub use outcome::Outcome;
use plan::Plan;
pub(crate) use stamp::Stamp;

use crate::error::{Error, Result};
use crate::fetch;
use crate::options::Options;
use crate::project::{Entry, Project};
use crate::sync::{Update, lock};
use crate::terminal::shown;

/// Fetches the manifest of every declared or configured server, and writes bindings and skills.
///
/// It blocks until it is done.
///
/// # Errors
///
/// If a server does not answer, or a file cannot be read or written. The rest is still done.
pub fn generate(options: &Options) -> Result<Outcome, Error> {
    find_and_run(options, Asking::Always)
}

/// Like [`generate`], but asks a server only if its manifest is missing or its last answer is older
/// than [`Options::max_age`].
///
/// # Errors
///
/// As for [`generate`], except that a server that does not answer is only a warning while its
/// manifest is there.
pub fn ensure(options: &Options) -> Result<Outcome, Error> {
    find_and_run(options, Asking::WhenDue)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asking {
    Always,
    WhenDue,
}

fn find_and_run(options: &Options, asking: Asking) -> Result<Outcome> {
    let build_script = options.terminal.build_script;
    if build_script && options.project.as_deref().is_some_and(is_distributed) {
        return Ok(Outcome::default());
    }
    if build_script {
        crate::warnings::show(options.terminal);
    }
    run(&Project::find(options)?, options, asking)
}

/// Whether a crate is a copy that cargo made, whose user wants no server started and no file changed.
fn is_distributed(folder: &Path) -> bool {
    env::var_os("DOCS_RS").is_some()
        || ["Cargo.toml.orig", ".cargo-checksum.json"]
            .iter()
            .any(|name| folder.join(name).exists())
        || folder
            .ancestors()
            .any(|folder| folder.join(".cargo-ok").exists())
}

pub(crate) fn run(project: &Project, options: &Options, asking: Asking) -> Result<Outcome> {
    project.expect_servers()?;
    // With no files to write, a server that nothing declares has no use for a manifest.
    let needed = |entry: &&Entry| {
        entry.is_declared() || options.bindings || options.skill || entry.manifest_path.exists()
    };
    let entries: Vec<_> = project.entries.iter().filter(needed).collect();
    let layout = Layout::new(project, &entries, options)?;
    let (mut outcome, mut errors) = (Outcome::default(), project.faults.clone());
    if options.terminal.build_script {
        // The compiler reports a faulty declaration better, and a build never needs the config file.
        errors
            .drain(..)
            .for_each(|fault| options.terminal.warn(fault));
    }
    let (manifests, _turn) = refresh(
        project,
        &entries,
        options,
        asking,
        &mut outcome,
        &mut errors,
    );
    let mut plan = Plan::default();
    errors.extend(bindings::plan(&mut plan, &layout, &manifests));
    errors.extend(skill::plan(&mut plan, &layout, &manifests));
    if layout.is_complete {
        layout.sweep(&mut plan);
    }
    errors.extend(plan.apply(options, &mut outcome));
    for removed in outcome
        .removed
        .iter()
        .filter(|path| path.ends_with(layout::REFERENCE))
    {
        let folder = removed.ancestors().nth(2).unwrap_or(removed);
        options.terminal.warn(format!(
            "the server of {} is gone; its SKILL.md is yours to delete",
            shown(folder)
        ));
    }
    Error::if_any(errors)?;
    if outcome.written.is_empty() && outcome.removed.is_empty() && outcome.stale.is_empty() {
        options.terminal.status("Fresh", "every file is up to date");
    }
    Ok(outcome)
}

/// The best manifest to be had for each entry, and this run's turn to write the files that follow.
///
/// Without turns, a run that read a manifest earlier could write its bindings later.
fn refresh(
    project: &Project,
    entries: &[&Entry],
    options: &Options,
    asking: Asking,
    outcome: &mut Outcome,
    errors: &mut Vec<Error>,
) -> (Vec<Option<Manifest>>, Option<FileLock>) {
    let terminal = options.terminal;
    let states = entries.iter().map(|&entry| {
        let stamp = Stamp::new(project, entry, options);
        let due = match entry.manifest() {
            Ok(_) => asking == Asking::Always || !stamp.is_newer_than(options.max_age),
            Err(_) => options.regenerate,
        };
        (entry, stamp, due && !options.offline)
    });
    let states: Vec<_> = states.collect();
    let due: Vec<_> = states
        .iter()
        .filter(|(.., due)| *due)
        .map(|(entry, ..)| *entry)
        .collect();
    let mut answers = fetch::manifests(&due, options).into_iter();
    // A target folder that cannot be written, as in a read-only checkout, has no writer to wait for.
    let turn = states.first().filter(|_| options.regenerate);
    let turn = turn.and_then(|(_, stamp, _)| lock(stamp.path()).ok());
    let manifests = states.into_iter().map(|(entry, stamp, due)| {
        let answer = due.then(|| answers.next()).flatten();
        let may_write = options.regenerate && matches!(answer, Some(Ok(_)));
        let _lock = match may_write.then(|| lock(&entry.manifest_path)).transpose() {
            Ok(lock) => lock,
            Err(error) => {
                errors.push(error);
                return None;
            }
        };
        let result = match (answer, entry.manifest()) {
            (Some(Ok(live)), _) => Update::new(entry, live).and_then(|update| {
                let update = match options.regenerate {
                    true => update,
                    false => update.without_new_lists(),
                };
                if options.regenerate {
                    update.write(terminal)?;
                    outcome
                        .written
                        .extend(update.is_needed().then(|| entry.manifest_path.clone()));
                    stamp.touch();
                } else if update.is_needed() {
                    outcome.note_stale(
                        &entry.manifest_path,
                        "differs from the live server",
                        terminal,
                    );
                }
                update.report(terminal);
                Ok(update.new)
            }),
            (Some(Err(error)), Ok(stored)) => {
                let keeping = format!("{error}\nkeeping {} as it is", shown(&entry.manifest_path));
                match asking {
                    Asking::Always => {
                        errors.push(Error::new(keeping + "; with --offline, no server is asked"))
                    }
                    Asking::WhenDue => terminal.warn(keeping),
                }
                outcome.unreachable.push(entry.name().into());
                Ok(stored)
            }
            (None, Err(_)) if !options.regenerate => {
                outcome.note_stale(&entry.manifest_path, "is missing or damaged", terminal);
                return None;
            }
            (Some(Err(error)), Err(_)) => Err(error),
            (None, stored) => stored,
        };
        result.map_err(|error| errors.push(error)).ok()
    });
    (manifests.collect(), turn)
}
