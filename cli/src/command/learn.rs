//! `learn`: result types from recordings, with no server started.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::path::{Path, PathBuf};

use mcp_bindgen::Manifest;

use super::recordings::{self, RecordedCall};
use crate::error::{Error, Result};
use crate::learn::{Learner, outline};
use crate::project::Entry;
use crate::sync::{lock, write_manifest};
use crate::terminal::{BOLD, DIM, Lines, PLAIN, Terminal, count, shown};
use crate::verb::{CommandContext, Status};

/// One server's part of the recordings.
struct Server<'a> {
    entry: &'a Entry,
    manifest: Manifest,
    tools: BTreeMap<String, Tool>,
}

enum Tool {
    /// With the number of its calls that succeeded.
    Learning(Box<Learner>, u64),
    /// Nothing is learned for it, for this reason.
    Left(String),
}

pub(super) fn learn(context: &CommandContext, files: &[PathBuf]) -> Result<Status> {
    let (project, terminal) = (context.project()?, context.options.terminal);
    let mut stored = Vec::<&Path>::new();
    // Reading takes long, so it holds no lock, and is done again if another command got in first.
    loop {
        let mut servers = BTreeMap::new();
        recordings::read(files, project, terminal, |entry, call| {
            let server = match servers.entry(entry.manifest_path.as_path()) {
                Slot::Occupied(slot) => slot.into_mut(),
                Slot::Vacant(slot) => slot.insert(Server {
                    entry,
                    manifest: entry.manifest()?,
                    tools: BTreeMap::new(),
                }),
            };
            server.learn(call)
        })?;
        let wanted = servers.len();
        for (path, server) in servers {
            if !stored.contains(&path) && server.store(terminal)? {
                stored.push(path);
            }
        }
        if stored.len() >= wanted {
            return Ok(Status::Fine);
        } else if !files.iter().all(|file| file.is_file()) {
            return Err(Error::new(
                "another command changed the manifest meanwhile; run this again",
            ));
        }
    }
}

impl Server<'_> {
    fn learn(&mut self, call: &RecordedCall<'_>) -> Result<()> {
        if !self.tools.contains_key(call.tool) {
            let tool = match self.manifest.tool(call.tool) {
                Some(tool) => match Learner::new(&self.manifest, tool) {
                    Some(learner) => Tool::Learning(learner.into(), 0),
                    None => Tool::Left("the server gives it a schema of its own".into()),
                },
                None => Tool::Left(format!(
                    "it is not in the manifest; if it is new, run `{}`",
                    self.entry.sync_command()
                )),
            };
            self.tools.insert(call.tool.to_owned(), tool);
        }
        if let Some(Tool::Learning(learner, successes)) = self.tools.get_mut(call.tool)
            && let Some(reply) = call.success()
        {
            *successes += 1;
            learner.learn(&reply).map_err(|why| {
                let (place, tool) = (call.place(), call.tool);
                Error::new(format!(
                    "{place}: cannot learn from this result of {tool}: {why}"
                ))
            })?;
        }
        Ok(())
    }

    /// Returns false, and writes nothing, if one of its types was changed since it was read.
    fn store(self, terminal: Terminal) -> Result<bool> {
        let path = &self.entry.manifest_path;
        let lock = lock(path)?;
        let mut manifest = self.entry.manifest()?;
        let (mut lines, mut warnings, mut changed) = (Lines::default(), Vec::new(), 0);
        lines.push(&[(BOLD, self.entry.name())]);
        for (name, tool) in self.tools {
            let (before, learned) = match tool {
                Tool::Learning(_, 0) => (None, Err("none of its calls succeeded".into())),
                Tool::Learning(learner, _)
                    if learner.before.as_ref() != manifest.learned.get(&name) =>
                {
                    return Ok(false);
                }
                Tool::Learning(learner, _) => {
                    let (before, learned) = (learner.before.clone(), learner.finish());
                    warnings.extend(learned.skipped.map(|(skipped, why)| {
                        let results = count(skipped, "result");
                        format!(
                            "{name}: left out {results}, which a typed call cannot decode: {why}"
                        )
                    }));
                    (
                        before,
                        learned.schema.map(|schema| (schema, learned.samples)),
                    )
                }
                Tool::Left(why) => (None, Err(why)),
            };
            let (schema, samples) = match learned {
                Ok((schema, samples)) => (schema, count(samples, "sample")),
                Err(why) => {
                    lines.push(&[
                        (PLAIN, "  "),
                        (BOLD, &name),
                        (DIM, &format!(": nothing learned: {why}")),
                    ]);
                    continue;
                }
            };
            let verb = match before {
                None => "learned from",
                Some(before) if before == schema => "unchanged by",
                Some(_) => "widened by",
            };
            let said = format!(": {verb} {samples}: {}", outline(&schema));
            lines.push(&[(PLAIN, "  "), (BOLD, &name), (PLAIN, &said)]);
            changed += usize::from(manifest.learned.get(&name) != Some(&schema));
            manifest.learned.insert(name, schema);
        }
        if changed > 0 {
            write_manifest(path, &manifest)?;
        }
        drop(lock);
        terminal.lines(&lines);
        warnings.iter().for_each(|warning| terminal.warn(warning));
        match changed {
            0 => terminal.status("Unchanged", shown(path)),
            _ => terminal.status(
                "Updated",
                format!(
                    "{} ({}); review \"learned\" in it",
                    shown(path),
                    count(changed, "result type")
                ),
            ),
        }
        Ok(true)
    }
}
