//! `sync`, `check` and `diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::Manifest;
use serde_json::{Value, json};

use super::args::ReportArgs;
use super::replay::{self, Replay};
use crate::error::{Error, Result};
use crate::fetch;
use crate::files::Stamp;
use crate::parallel::in_parallel;
use crate::project::Project;
use crate::report::Report;
use crate::sync::{Update, lock};
use crate::terminal::{BOLD, PLAIN, Terminal, shown};
use crate::verb::{CommandContext, Status};

const AFTER_DRIFT: &str =
    "`cargo mcp-bindgen sync` accepts the changes, and `cargo check` then shows the calls to mend";

const NOTHING_REPLAYED: &str = "no call was replayed, so no result was checked; \
    record a successful call of a read-only tool, or leave out --replay";

/// A declaration that cannot be read fails a run over all servers, since it may be one of them.
pub(super) fn faults(project: &Project, names: &[String], terminal: Terminal) -> Vec<Error> {
    if names.is_empty() {
        return project.faults.clone();
    }
    project.faults.iter().for_each(|fault| terminal.warn(fault));
    Vec::new()
}

pub(super) fn sync(context: &CommandContext, names: &[String]) -> Result<Status> {
    let (project, options) = (context.project()?, &context.options);
    let entries = project.select(names)?;
    let mut errors = faults(project, names, options.terminal);
    for (entry, live) in entries.iter().zip(fetch::manifests(&entries, options)) {
        let written = live.and_then(|live| {
            let lock = lock(&entry.manifest_path)?;
            let update = Update::new(entry, live)?;
            update.write(options.terminal)?;
            drop(lock);
            update.report(options.terminal);
            Stamp::new(project, entry, options).touch();
            Ok(())
        });
        errors.extend(written.err());
    }
    Error::if_any(errors).map(|()| Status::Fine)
}

pub(super) fn check(
    context: &CommandContext,
    names: &[String],
    recordings: &[PathBuf],
    args: &ReportArgs,
) -> Result<Status> {
    let (options, terminal) = (&context.options, context.options.terminal);
    // Each finding has its advice.
    let (mut servers, mut advice) = (Vec::new(), BTreeSet::new());
    let checked = context.project().and_then(|project| {
        let (entries, replays): (_, Vec<Replay>) = match recordings {
            [] => (project.select(names)?, Vec::new()),
            files => (replay::load(files, project, names, options)?.into_iter()).unzip(),
        };
        let (mut errors, mut replayed) = (faults(project, names, terminal), 0);
        let inputs = entries
            .iter()
            .enumerate()
            .map(|(index, &entry)| (entry, entry.manifest().map(|old| (old, replays.get(index)))));
        let answers = fetch::each(
            inputs.collect(),
            options,
            async |connection, (old, replay)| {
                let mut new = fetch::manifest(connection, Some(&old)).await?;
                new.learned.clone_from(&old.learned);
                let summary = match replay {
                    Some(replay) => Some(replay.run(connection, &new).await),
                    None => None,
                };
                Ok((old, new, summary))
            },
        );
        for (entry, answer) in entries.iter().zip(answers) {
            let mut server = match answer {
                Ok((old, new, summary)) => {
                    let report = Report::for_entry(entry, &old, &new);
                    advice.extend(report.fails(args.strict).then_some(AFTER_DRIFT));
                    let mut server = show(&report, entry.name(), args, terminal);
                    if let Some(summary) = summary {
                        if args.json {
                            server["replay"] = summary.to_json();
                            let is_broken = !summary.advice().is_empty();
                            server["breaking"] = (server["breaking"] == true || is_broken).into();
                        } else {
                            summary.print(entry.name(), terminal);
                        }
                        replayed += summary.replayed();
                        advice.extend(summary.advice());
                        errors.extend(summary.error);
                    }
                    server
                }
                Err(error) => {
                    errors.push(error.clone());
                    json!({ "error": error.to_string() })
                }
            };
            server["name"] = entry.name().into();
            server["manifest"] = shown(&entry.manifest_path).into();
            servers.push(server);
        }
        if !recordings.is_empty() && replayed == 0 && errors.is_empty() && advice.is_empty() {
            errors.push(Error::new(NOTHING_REPLAYED));
        }
        Error::if_any(errors)
    });
    if args.json {
        let breaking = servers.iter().any(|server| server["breaking"] == true);
        let errors = checked.as_ref().err().map_or(&[][..], Error::messages);
        terminal.json(json!({ "breaking": breaking, "servers": servers, "errors": errors }));
    } else {
        advice.iter().for_each(|it| terminal.status("Next", it));
    }
    checked.map(|()| Status::finding_if(!advice.is_empty()))
}

pub(super) fn diff(
    old: &Path,
    new: &Path,
    args: &ReportArgs,
    terminal: Terminal,
) -> Result<Status> {
    let read = |path: &&Path| {
        Manifest::read(path).map_err(|error| Error::new(format!("{}: {error}", shown(path))))
    };
    let both: Result<Vec<_>> = in_parallel(&[old, new], 1, read).into_iter().collect();
    // The program is about to end, and freeing these takes nearly as long as reading them.
    let both = both?.leak();
    let report = Report::new(
        &[&Declaration::configured("server", None)],
        &both[0],
        &both[1],
    );
    let json = show(&report, &shown(new), args, terminal);
    if args.json {
        terminal.json(json);
    }
    Ok(Status::finding_if(report.fails(args.strict)))
}

/// Prints a report for people, or under `--json` returns it instead.
fn show(report: &Report, title: &str, args: &ReportArgs, terminal: Terminal) -> Value {
    if args.json {
        return report.to_json();
    }
    if report.is_empty() && !terminal.quiet {
        terminal.line(&[(BOLD, title), (PLAIN, ": no changes")]);
    }
    report.print(title, terminal);
    Value::Null
}
