//! `sync`, `check` and `diff`.

use std::path::{Path, PathBuf};

use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::Manifest;
use serde_json::{Value, json};

use super::args::ReportArgs;
use super::replay::{self, Replay, Replayed};
use crate::error::{Error, Result};
use crate::fetch;
use crate::files::Stamp;
use crate::parallel::in_parallel;
use crate::project::Project;
use crate::report::Report;
use crate::sync::{Update, lock};
use crate::terminal::{BOLD, PLAIN, Terminal, shown};
use crate::verb::{CommandContext, Status};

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
    let terminal = context.options.terminal;
    let (mut servers, mut found, mut misfits) = (Vec::new(), false, false);
    let checked = context.project().and_then(|project| {
        let (entries, replays): (_, Vec<Replay>) = match recordings {
            [] => (project.select(names)?, Vec::new()),
            files => replay::load(files, project, names, terminal)?
                .into_iter()
                .unzip(),
        };
        let mut errors = faults(project, names, terminal);
        // A server is not started when there is nothing to compare it with.
        let stored: Vec<_> = entries
            .iter()
            .map(|entry| (*entry, entry.manifest()))
            .collect();
        let readable = stored.iter().enumerate();
        let readable = readable.filter_map(|(index, (entry, old))| {
            Some((*entry, (old.as_ref().ok()?, replays.get(index))))
        });
        let live = fetch::each(
            readable.collect(),
            &context.options,
            async |connection, (old, replay)| {
                let live = fetch::manifest(connection, Some(old)).await?;
                let replayed = match replay {
                    Some(replay) => Some(replay.run(connection, old, &live).await),
                    None => None,
                };
                Ok((live, replayed))
            },
        );
        let mut live = live.into_iter();
        for (entry, old) in stored {
            let mut replayed = None::<Replayed>;
            let report = old.and_then(|old| {
                let mut new;
                (new, replayed) = live
                    .next()
                    .expect("one answer for each readable manifest")?;
                new.learned.clone_from(&old.learned);
                Ok(Report::for_entry(entry, &old, &new))
            });
            let mut server = match report {
                Ok(report) => {
                    found |= report.fails(args.strict);
                    show(&report, entry.name(), args, terminal)
                }
                Err(error) => {
                    errors.push(error.clone());
                    json!({ "error": error.to_string() })
                }
            };
            if let Some(replayed) = replayed {
                misfits |= replayed.fails();
                if args.json {
                    server["replay"] = replayed.to_json();
                    server["breaking"] = (server["breaking"] == true || replayed.fails()).into();
                } else {
                    replayed.print(entry.name(), terminal);
                }
                errors.extend(replayed.error);
            }
            (server["name"], server["manifest"]) =
                (entry.name().into(), shown(&entry.manifest_path).into());
            servers.push(server);
        }
        Error::if_any(errors)
    });
    if args.json {
        let breaking = servers.iter().any(|server| server["breaking"] == true);
        let errors = checked
            .as_ref()
            .err()
            .map(Error::messages)
            .unwrap_or_default();
        terminal.json(json!({ "breaking": breaking, "servers": servers, "errors": errors }));
    } else if found {
        terminal.status("Next", "`cargo mcp-bindgen sync` accepts the changes, and `cargo check` then shows the calls to mend");
    } else if misfits {
        terminal.status("Next", "a new recording and `cargo mcp-bindgen learn` widen a learned type; a server's own schema is its to keep");
    }
    checked.map(|()| Status::finding_if(found || misfits))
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
