//! `check --replay`: repeats recorded calls that change nothing, and decodes their results.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use mcp_bindgen::{Connection, ErrorKind, Manifest};
use serde_json::{Value, json};

use super::recordings;
use crate::error::{Error, Result};
use crate::output::Output;
use crate::project::{Entry, Project};
use crate::terminal::{BOLD, DIM, Lines, PLAIN, RED, Terminal, count};

/// More findings than this for one tool are only counted.
const MOST_FINDINGS: usize = 10;

/// One server's recorded calls, by tool.
#[derive(Default)]
pub(super) struct Replay {
    tools: BTreeMap<String, Calls>,
}

#[derive(Default)]
struct Calls {
    /// The arguments and the `file:line` of each distinct call that succeeded.
    distinct: Vec<(String, String)>,
    seen: HashSet<String>,
    recorded: usize,
    masked: usize,
}

/// What the live server answered.
#[derive(Default)]
pub(super) struct Replayed {
    tools: Vec<ToolReplayed>,
    /// Why it could not go on.
    pub(super) error: Option<Error>,
}

#[derive(Default)]
struct ToolReplayed {
    name: String,
    replayed: usize,
    failed: usize,
    has_type: bool,
    /// Each distinct message, with the first call that gave it.
    findings: Vec<(String, String)>,
    /// How many calls were left out, and why.
    skipped: Option<(usize, &'static str)>,
}

/// The servers that `files` record, or those of them that have one of `names`.
pub(super) fn load<'a>(
    files: &[PathBuf],
    project: &'a Project,
    names: &[String],
    terminal: Terminal,
) -> Result<Vec<(&'a Entry, Replay)>> {
    let (wanted, mut servers) = (project.select(names)?, BTreeMap::new());
    let warnings = recordings::read(files, project, |entry, call| {
        if !names.is_empty() && !wanted.iter().any(|it| std::ptr::eq(*it, entry)) {
            return Ok(());
        }
        let (_, server) = servers
            .entry(&entry.manifest_path)
            .or_insert((entry, Replay::default()));
        let calls = server.tools.entry(call.tool.to_owned()).or_default();
        calls.recorded += 1;
        if call.record.params_masked() {
            calls.masked += 1;
        } else if call.reply().is_some_and(|reply| !reply.is_error()) {
            let mut sorted = call.record.arguments().clone();
            sorted.sort_all_objects();
            if calls.seen.insert(sorted.to_string()) {
                calls
                    .distinct
                    .push((call.record.arguments().to_string(), call.place()));
            }
        }
        Ok(())
    })?;
    warnings.iter().for_each(|warning| terminal.warn(warning));
    match servers.is_empty() {
        true => Err(Error::new(format!(
            "no call of {} is recorded",
            names.join(" or ")
        ))),
        false => Ok(servers.into_values().collect()),
    }
}

impl Replay {
    /// A tool is called only if the stored manifest and the live server both say that it is read-only.
    pub(super) async fn run(
        &self,
        connection: &Connection,
        stored: &Manifest,
        live: &Manifest,
    ) -> Replayed {
        let (mut replayed, results) = (Replayed::default(), connection.server().text_results());
        for (name, calls) in &self.tools {
            let mut tool = ToolReplayed {
                name: name.clone(),
                ..ToolReplayed::default()
            };
            let is_read_only = |it: &mcp_bindgen::Tool| it.read_only_hint() == Some(true);
            let why = match (stored.tool(name), live.tool(name)) {
                (None, _) => "it is not in the manifest",
                (_, None) => "the server no longer has it",
                (Some(old), Some(new)) if !is_read_only(old) || !is_read_only(new) => {
                    "it is not marked read-only, so it may write"
                }
                _ if calls.distinct.is_empty() && calls.masked == 0 => {
                    "they failed when they were recorded"
                }
                (Some(old), _) => {
                    let output = Output::of(stored, old, &results);
                    let masked = (calls.masked, "a secret is masked in their arguments");
                    tool.skipped = (calls.masked > 0).then_some(masked);
                    replayed.error = tool.replay(calls, output, connection).await.err();
                    replayed.tools.push(tool);
                    match replayed.error {
                        Some(_) => break,
                        None => continue,
                    }
                }
            };
            tool.skipped = Some((calls.recorded, why));
            replayed.tools.push(tool);
        }
        replayed
    }
}

impl ToolReplayed {
    async fn replay(
        &mut self,
        calls: &Calls,
        output: Option<Output>,
        connection: &Connection,
    ) -> Result<()> {
        self.has_type = output.is_some();
        for (arguments, place) in &calls.distinct {
            let arguments = match serde_json::from_str(arguments).map_err(Error::new)? {
                Value::Null => json!({}),
                arguments => arguments,
            };
            let finding = match connection.call(&self.name, arguments).await {
                Ok(reply) => output.as_ref().and_then(|it| it.find(&reply).err()),
                Err(error) if error.kind() == ErrorKind::Tool || error.code().is_some() => {
                    Some(format!("the call now fails: {}", error.message()))
                }
                Err(error) => return Err(Error::new(format!("{place}: {error}"))),
            };
            self.replayed += 1;
            let Some(finding) = finding else { continue };
            self.failed += 1;
            let is_new = self.findings.iter().all(|(known, _)| *known != finding);
            if is_new && self.findings.len() < MOST_FINDINGS {
                self.findings.push((finding, place.clone()));
            }
        }
        Ok(())
    }
}

impl Replayed {
    pub(super) fn fails(&self) -> bool {
        self.tools.iter().any(|tool| tool.failed > 0)
    }

    pub(super) fn print(&self, server: &str, terminal: Terminal) {
        let mut lines = Lines::default();
        let calls = count(self.tools.iter().map(|tool| tool.replayed).sum(), "call");
        lines.push(&[(BOLD, server), (PLAIN, &format!(": replayed {calls}"))]);
        for tool in &self.tools {
            let mut line = |style, verdict: &str, text: &str| {
                let verdict = format!("  {verdict:<8}");
                lines.push(&[
                    (style, &verdict),
                    (BOLD, &tool.name),
                    (PLAIN, ": "),
                    (PLAIN, text),
                ]);
            };
            let calls = count(tool.replayed, "call");
            match (tool.replayed, tool.failed) {
                (0, _) => {}
                (_, 0) if tool.has_type => line(PLAIN, "fits", &calls),
                (_, 0) => line(
                    DIM,
                    "untyped",
                    &format!("{calls}; `learn` gives it a type to check"),
                ),
                (_, failed) => line(RED, "broken", &format!("{failed} of {calls}")),
            }
            for (finding, place) in &tool.findings {
                line(PLAIN, "", &format!("{finding} ({place})"));
            }
            if let Some((calls, why)) = tool.skipped {
                line(DIM, "skipped", &format!("{}; {why}", count(calls, "call")));
            }
        }
        terminal.lines(&lines);
    }

    pub(super) fn to_json(&self) -> Value {
        let tool = |tool: &ToolReplayed| {
            let findings = tool.findings.iter();
            let findings =
                findings.map(|(message, call)| json!({ "message": message, "call": call }));
            json!({
                "tool": tool.name,
                "replayed": tool.replayed,
                "failed": tool.failed,
                "typed": tool.has_type,
                "findings": Vec::from_iter(findings),
                "skipped": tool.skipped.map(|(calls, why)| json!({ "calls": calls, "reason": why })),
            })
        };
        self.tools.iter().map(tool).collect()
    }
}
