//! `learn`: result types and proposals from recordings, with no server started.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::path::{Path, PathBuf};

use mcp_bindgen::Manifest;
use mcp_bindgen_manifest::text::Results;
use serde_json::{Map, Value};

use super::recordings::{self, RecordedCall};
use crate::error::{Error, Result};
use crate::learn::{Evidence, Proposals, ToolOutcome, as_keys};
use crate::project::Entry;
use crate::sync::{lock, write_manifest};
use crate::terminal::{BOLD, DIM, Lines, PLAIN, Terminal, count, shown};
use crate::usage::outline;
use crate::verb::{CommandContext, Status};

/// One server's part of the recordings.
struct Server<'a> {
    entry: &'a Entry,
    manifest: Manifest,
    /// The keys `results` and `fails` as the project has them.
    known: Results,
    tools: BTreeMap<String, Evidence>,
    /// The recorded tools that the manifest lacks.
    strangers: Vec<String>,
}

type Servers<'a> = BTreeMap<&'a Path, Server<'a>>;

pub(super) fn learn(
    context: &CommandContext,
    files: &[PathBuf],
    proposals_file: Option<&Path>,
) -> Result<Status> {
    let terminal = context.options.terminal;
    let is_same = |a: &Path, b: &Path| {
        a.canonicalize()
            .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
    };
    if let Some(path) = proposals_file.filter(|path| files.iter().any(|it| is_same(it, path))) {
        let path = shown(path);
        return Err(Error::new(format!(
            "--proposals would overwrite the recording {path}"
        )));
    }
    let can_read_again = files.iter().all(|file| file.is_file());
    let (mut stored, mut proposed) = (Vec::<&Path>::new(), Map::new());
    // Reading takes long, so it holds no lock, and is done again if another command got in first.
    loop {
        let mut servers = read(context, files)?;
        let mut proposals = propose(&servers);
        let mut round = 0;
        while can_read_again && !check(context, files, &mut servers, &proposals, round)? {
            (proposals, round) = (propose(&servers), round + 1);
        }
        for (path, server) in &servers {
            let proposals = &proposals[path];
            if stored.contains(path) || !server.store(proposals, terminal)? {
                continue;
            } else if !can_read_again && proposals.need_checking(&server.tools) {
                terminal.warn("a pipe is read once, so the proposals rest on its first replies");
            }
            stored.push(path);
            proposed.insert(server.entry.name().into(), proposals.keys.to_json());
        }
        if stored.len() >= servers.len() {
            break;
        } else if !can_read_again {
            return Err(Error::new(
                "another command changed the manifest meanwhile; run this again",
            ));
        }
    }
    if let Some(path) = proposals_file {
        let json = format!("{:#}\n", Value::from(proposed));
        std::fs::write(path, json)
            .map_err(|error| Error::new(format!("cannot write {}: {error}", shown(path))))?;
        terminal.status("Wrote", shown(path));
    }
    Ok(Status::Fine)
}

fn read<'a>(context: &'a CommandContext, files: &[PathBuf]) -> Result<Servers<'a>> {
    let mut servers = Servers::new();
    let warnings = recordings::read(files, context.project()?, |entry, call| {
        let server = match servers.entry(entry.manifest_path.as_path()) {
            Slot::Occupied(slot) => slot.into_mut(),
            Slot::Vacant(slot) => slot.insert(Server {
                entry,
                manifest: entry.manifest()?,
                known: entry.results(&context.options),
                tools: BTreeMap::new(),
                strangers: Vec::new(),
            }),
        };
        server.add(call)
    })?;
    (warnings.iter()).for_each(|warning| context.options.terminal.warn(warning));
    Ok(servers)
}

fn propose<'a>(servers: &Servers<'a>) -> BTreeMap<&'a Path, Proposals> {
    let proposals = |it: &Server<'_>| Proposals::new(&it.tools, &it.known);
    servers
        .iter()
        .map(|(&path, it)| (path, proposals(it)))
        .collect()
}

/// Holds the proposals against the replies that were not kept, and keeps some that they get wrong.
fn check(
    context: &CommandContext,
    files: &[PathBuf],
    servers: &mut Servers<'_>,
    proposals: &BTreeMap<&Path, Proposals>,
    round: usize,
) -> Result<bool> {
    let mut are_right = true;
    if (servers.iter()).any(|(path, it)| proposals[path].need_checking(&it.tools)) {
        recordings::read(files, context.project()?, |entry, call| {
            let path = entry.manifest_path.as_path();
            let tool = servers
                .get_mut(path)
                .and_then(|it| it.tools.get_mut(call.tool));
            let record = call.masked();
            if let (Some(tool), Some(reply)) = (tool, recordings::reply(&record)) {
                are_right &= proposals[path].check(tool, record.arguments(), &reply, round);
            }
            Ok(())
        })?;
    }
    Ok(are_right)
}

impl Server<'_> {
    fn add(&mut self, call: &RecordedCall<'_>) -> Result<()> {
        let name = call.tool;
        if !self.tools.contains_key(name) {
            let Some(tool) = self.manifest.tool(name) else {
                let is_new = self.strangers.iter().all(|known| known != name);
                self.strangers.extend(is_new.then(|| name.to_owned()));
                return Ok(());
            };
            let evidence = Evidence::new(&self.manifest, tool, &self.known);
            self.tools.insert(name.to_owned(), evidence);
        }
        let tool = self.tools.get_mut(name).expect("it was just added");
        let record = call.masked();
        (tool.add(record.arguments(), recordings::reply(&record).as_ref())).map_err(|why| {
            let place = call.place();
            Error::new(format!(
                "{place}: cannot learn from this result of {name}: {why}"
            ))
        })
    }

    /// Returns false, and writes nothing, if one of its types was changed since it was read.
    fn store(&self, proposals: &Proposals, terminal: Terminal) -> Result<bool> {
        let path = &self.entry.manifest_path;
        let lock = lock(path)?;
        let (mut manifest, mut changed) = (self.entry.manifest()?, 0);
        for (name, outcome) in &proposals.tools {
            let Ok(schema) = &outcome.learned.schema else {
                continue;
            };
            let before = manifest.learned.insert(name.clone(), schema.clone());
            if before.as_ref() != self.manifest.learned.get(name) {
                return Ok(false);
            }
            changed += usize::from(before.as_ref() != Some(schema));
        }
        if changed > 0 {
            write_manifest(path, &manifest)?;
        }
        drop(lock);
        self.report(proposals, terminal);
        let (path, types) = (shown(path), count(changed, "result type"));
        match changed {
            0 => terminal.status("Unchanged", path),
            _ => terminal.status(
                "Updated",
                format!("{path} ({types}); review \"learned\" in it"),
            ),
        }
        Ok(true)
    }

    fn report(&self, proposals: &Proposals, terminal: Terminal) {
        let mut lines = Lines::default();
        lines.push(&[(BOLD, self.entry.name())]);
        for (name, outcome) in &proposals.tools {
            let summary = self.summary(name, outcome);
            let style = if summary.starts_with("nothing") {
                DIM
            } else {
                PLAIN
            };
            lines.push(&[
                (PLAIN, "  "),
                (BOLD, name),
                (style, ": "),
                (style, &summary),
            ]);
            let remarks = outcome.remarks.iter().map(String::as_str);
            for remark in outcome.learned.remark.into_iter().chain(remarks) {
                lines.push(&[(DIM, "    "), (DIM, remark)]);
            }
        }
        for name in &self.strangers {
            let sync = self.entry.sync_command();
            let why =
                format!(": nothing learned: it is not in the manifest; if it is new, run `{sync}`");
            lines.push(&[(PLAIN, "  "), (BOLD, name), (DIM, &why)]);
        }
        terminal.lines(&lines);
        if !proposals.keys.is_empty() {
            let (name, place) = (self.entry.name(), self.entry.site().place());
            terminal.line(&[(
                PLAIN,
                &format!("Review these, and paste them into {name:?} at {place}:"),
            )]);
            terminal.text(&as_keys(&proposals.keys, self.entry.is_declared()));
        }
        for (name, outcome) in &proposals.tools {
            if let Some((skipped, why)) = &outcome.learned.skipped {
                let results = count(*skipped, "result");
                terminal.warn(format!(
                    "{name}: left out {results}, which a typed call cannot decode: {why}"
                ));
            }
        }
    }

    fn summary(&self, name: &str, outcome: &ToolOutcome) -> String {
        match (&outcome.instead, &outcome.learned.schema) {
            (Some(instead), _) => instead.clone(),
            (None, Err(why)) => format!("nothing learned: {why}"),
            (None, Ok(schema)) => {
                let verb = match self.manifest.learned.get(name) {
                    None => "learned from",
                    Some(before) if before == schema => "unchanged by",
                    Some(_) => "widened by",
                };
                let samples = count(outcome.learned.samples, "sample");
                format!("{verb} {samples}: {}", outline(schema))
            }
        }
    }
}
