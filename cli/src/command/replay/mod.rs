//! `check --replay`: repeats recorded calls that change nothing, and judges their results.

mod expected;
mod shape;
mod summary;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use mcp_bindgen::{Connection, ErrorKind, Manifest, Reply, Tool};
use mcp_bindgen_manifest::recording::Variables;
use mcp_bindgen_manifest::text::Results;
use serde_json::{Value, json};

use self::expected::Expected;
pub(super) use self::summary::Summary;
use self::summary::{Finding, Remedy, ToolSummary};
use super::recordings::{self, RecordedCall};
use crate::error::{Error, Result};
use crate::learn::Evidence;
use crate::options::Options;
use crate::project::{Entry, Project};

/// One server's recorded calls.
pub(super) struct Replay {
    manifest: Manifest,
    results: Results,
    variables: Variables,
    tools: BTreeMap<String, Calls>,
    /// The variables that recorded arguments need, and that have no value.
    unset: BTreeSet<String>,
}

#[derive(Default)]
struct Calls {
    /// `None` if the manifest lacks the tool.
    known: Option<(Expected, Evidence)>,
    /// Each call that succeeded, once.
    distinct: Vec<Call>,
    seen: HashSet<String>,
    recorded: usize,
    masked: usize,
    summary: ToolSummary,
}

struct Call {
    arguments: Value,
    /// `file:line`.
    place: String,
    /// The recorded result, if the live one is to be compared with it.
    result: Option<Value>,
}

/// The servers that `files` record, or those of them that have one of `names`.
pub(super) fn load<'a>(
    files: &[PathBuf],
    project: &'a Project,
    names: &[String],
    options: &Options,
) -> Result<Vec<(&'a Entry, Replay)>> {
    let (wanted, mut servers) = (project.select(names)?, BTreeMap::new());
    let warnings = recordings::read(files, project, |entry, call| {
        if names.is_empty() || wanted.iter().any(|it| std::ptr::eq(*it, entry)) {
            let server = servers.entry(&entry.manifest_path);
            let (_, replay) = server.or_insert_with(|| (entry, Replay::new(entry, options)));
            replay.add(entry, call);
        }
        Ok(())
    })?;
    warnings.iter().for_each(|it| options.terminal.warn(it));
    if servers.is_empty() {
        let names = names.join(" or ");
        return Err(Error::new(format!("no call of {names} is recorded")));
    }
    Ok(servers.into_values().collect())
}

impl Replay {
    /// `check` reports a manifest or a config entry that cannot be read, and goes on to the next server.
    fn new(entry: &Entry, options: &Options) -> Self {
        let server = entry.server(options).ok();
        Self {
            manifest: entry.manifest().unwrap_or_default(),
            results: entry.results(options),
            variables: (server.and_then(|it| it.variables().ok())).unwrap_or_default(),
            tools: BTreeMap::new(),
            unset: BTreeSet::new(),
        }
    }

    fn add(&mut self, entry: &Entry, call: &RecordedCall<'_>) {
        let calls = self.tools.entry(call.tool.to_owned()).or_insert_with(|| {
            let known = self.manifest.tool(call.tool).map(|tool| {
                let expected = Expected::new(entry, &self.manifest, tool, &self.results);
                (expected, Evidence::new(&self.manifest, tool, &self.results))
            });
            Calls {
                known,
                ..Calls::default()
            }
        });
        calls.recorded += 1;
        let record = call.record.filled(&self.variables);
        let fails = self.results.fails(call.tool);
        let succeeded =
            |it: &Reply| !it.is_error() && !fails.is_some_and(|fails| fails.matches(&it.text()));
        let reply = recordings::reply(&record).filter(succeeded);
        let (Some(reply), Some((expected, evidence))) = (reply, &mut calls.known) else {
            return;
        };
        if expected.has_template() {
            calls.summary.read += 1;
            if expected.misfit(&reply).is_some() {
                // The message quotes a line, so it comes from the text in which secrets are masked.
                let masked = recordings::reply(&call.masked()).and_then(|it| expected.misfit(&it));
                let message = masked.unwrap_or_else(|| "its template does not read it".into());
                let finding = Finding::new(format!("as recorded, {message}"), Remedy::Template);
                calls.summary.unread += 1;
                calls.summary.add(finding, &call.place());
            }
        } else if !expected.is_typed() {
            // `learn` reports a reply that it cannot take.
            _ = evidence.add(record.arguments(), Some(&reply));
        }
        let mut sorted = record.arguments().clone();
        sorted.sort_all_objects();
        if record.params_masked() {
            calls.masked += 1;
            let own = |name: &&str| self.variables.contains_key(*name);
            let unset = record.variables_in_params().filter(own);
            self.unset.extend(unset.map(str::to_owned));
        } else if calls.seen.insert(sorted.to_string()) {
            calls.distinct.push(Call {
                arguments: Some(record.arguments().clone())
                    .filter(|it| !it.is_null())
                    .unwrap_or(json!({})),
                place: call.place(),
                result: expected.to_compare(&reply),
            });
        }
    }

    /// A tool is called only if the stored manifest and the live server both say that it is read-only.
    pub(super) async fn run(&self, connection: &Connection, live: &Manifest) -> Summary {
        let mut all = Summary::default();
        for (name, calls) in &self.tools {
            let mut summary = calls.summary.clone();
            let is_read_only = |it: &Tool| it.read_only_hint() == Some(true);
            let why = match (self.manifest.tool(name), live.tool(name)) {
                (None, _) => Some("it is not in the manifest"),
                (_, None) => Some("the server no longer has it"),
                (Some(old), Some(new)) if !is_read_only(old) || !is_read_only(new) => {
                    Some("it is not marked read-only, so it may write")
                }
                _ if calls.distinct.is_empty() && calls.masked == 0 => {
                    Some("they failed when they were recorded")
                }
                _ => None,
            };
            if let Some(why) = why {
                summary.skipped = Some((calls.recorded, why));
            } else if all.error.is_none() {
                let why = "a secret is masked in their arguments";
                summary.skipped = (calls.masked > 0).then_some((calls.masked, why));
                all.error = calls.replay(name, connection, &mut summary).await.err();
            }
            all.tools.insert(name.clone(), summary);
        }
        if all.error.is_none() && !self.unset.is_empty() {
            let names = Vec::from_iter(self.unset.iter().map(String::as_str)).join(", ");
            let cause = format!("set {names}, which recorded arguments need");
            all.error = Some(Error::new(cause));
        }
        all
    }
}

impl Calls {
    async fn replay(
        &self,
        name: &str,
        connection: &Connection,
        summary: &mut ToolSummary,
    ) -> Result<()> {
        let Some((expected, evidence)) = &self.known else {
            return Ok(());
        };
        summary.is_typed = expected.is_typed();
        summary.learning = (!summary.is_typed).then(|| evidence.prospect()).flatten();
        for call in &self.distinct {
            let outcome = match connection.call(name, call.arguments.clone()).await {
                Ok(reply) => expected.judge(&reply, call.result.as_ref()),
                Err(error) if error.kind() == ErrorKind::Tool || error.code().is_some() => {
                    let message = format!("the call now fails: {}", error.message());
                    Err(Finding::new(message, Remedy::Call))
                }
                Err(error) => return Err(Error::new(format!("{}: {error}", call.place))),
            };
            summary.replayed += 1;
            match outcome {
                Ok(is_checked) => summary.fitting += usize::from(is_checked),
                Err(finding) => {
                    summary.failed += 1;
                    summary.add(finding, &call.place);
                }
            }
        }
        Ok(())
    }
}
