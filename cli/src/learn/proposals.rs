//! The keys `results` and `fails` for one server, from the evidence of its tools.

use std::collections::BTreeMap;

use mcp_bindgen::Reply;
use mcp_bindgen_manifest::text::{Entry, Fails, Results};
use serde_json::{Value, json};

use super::evidence::{Evidence, Worded};
use super::template::{only_empty, reads_exactly};
use super::types::Learned;
use super::wording::Wording;
use super::words::gives_content;
use crate::terminal::count;
use crate::usage::outline;

/// After this many corrections, a tool whose replies still contradict its template gets none.
const MOST_ROUNDS: usize = 3;

/// What was found for a server.
pub(crate) struct Proposals {
    /// Only what is new. Each value is whole, and replaces the one that the server has.
    pub(crate) keys: Results,
    pub(crate) tools: BTreeMap<String, ToolOutcome>,
}

pub(crate) struct ToolOutcome {
    pub(crate) learned: Learned,
    /// What was done in place of learning a type, or why nothing was.
    pub(crate) instead: Option<String>,
    /// What else there is to say.
    pub(crate) remarks: Vec<String>,
}

/// One tool's part, before the server's patterns are known.
struct Draft<'a> {
    evidence: &'a Evidence,
    outcome: ToolOutcome,
    /// The templates that are proposed.
    entry: Option<Entry>,
    /// Its text may be anything, so no other tool's pattern is safe for it.
    is_free_text: bool,
    /// Its replies that say that there is nothing are failures, since its type cannot be empty.
    cannot_be_empty: bool,
    /// Patterns that other tools can share, and those that are only for this one.
    patterns: [Vec<String>; 2],
}

impl Proposals {
    pub(crate) fn new(tools: &BTreeMap<String, Evidence>, known: &Results) -> Self {
        let mut drafts = Vec::from_iter(tools.values().map(Draft::new));
        for draft in &mut drafts {
            draft.choose_patterns(tools);
        }
        let had = patterns(known.fails.as_ref());
        let new = drafts.iter().flat_map(|draft| draft.patterns[0].clone());
        let shared = joined(had.clone(), new);
        let mut proposals = Self {
            keys: Results::default(),
            tools: BTreeMap::new(),
        };
        proposals.keys.fails = (shared != had).then(|| shared.iter().collect());
        for mut draft in drafts {
            let name = draft.evidence.tool.name().to_owned();
            let entry = draft.whole_entry(&had, &shared);
            (proposals.keys.tools).extend(entry.map(|entry| (name.clone(), entry)));
            proposals.tools.insert(name, draft.outcome);
        }
        proposals
    }

    /// Whether they rest on only some of the replies, and so must be held against the others.
    pub(crate) fn need_checking(&self, tools: &BTreeMap<String, Evidence>) -> bool {
        let is_affected = |name| self.keys.fails.is_some() || self.keys.tools.contains_key(name);
        (tools.iter()).any(|(name, it)| it.is_partial && !it.is_irregular && is_affected(name))
    }

    /// Whether they are right for a recorded call. If not, `evidence` gains it for the next round.
    pub(crate) fn check(
        &self,
        evidence: &mut Evidence,
        arguments: &Value,
        reply: &Reply,
        round: usize,
    ) -> bool {
        let name = evidence.tool.name();
        let read = (evidence.is_partial && !evidence.is_irregular)
            .then(|| evidence.read(arguments, reply));
        let Some((example, Wording::Ordinary)) = read.flatten() else {
            return true;
        };
        let entry = self
            .keys
            .tools
            .get(name)
            .filter(|_| !evidence.has_template());
        let is_right = entry.is_none_or(|it| reads_exactly(it, &example.text))
            && !self
                .keys
                .fails(name)
                .is_some_and(|it| it.matches(&example.text));
        if !is_right {
            evidence.is_irregular = round >= MOST_ROUNDS;
            evidence.add_counterexample(example, round);
        }
        is_right
    }
}

impl<'a> Draft<'a> {
    fn new(evidence: &'a Evidence) -> Self {
        let (counts, learned) = (&evidence.counts, evidence.learned());
        let (mut entry, mut instead, mut remarks) = (None, None, Vec::new());
        let replies = |number| match number {
            1 => "1 reply".to_owned(),
            _ => format!("{number} replies"),
        };
        if evidence.has_template() {
            let (misfits, why) = &counts.misfits;
            let (fitting, all) = (counts.ordinary - misfits, replies(counts.ordinary));
            instead = Some(format!("its template reads {fitting} of {all}"));
            remarks.extend(
                why.iter()
                    .map(|why| format!("the first misfit is at {why}")),
            );
        } else if evidence.needs_template(&learned) {
            match evidence.template() {
                Ok(found) => {
                    let schema = found.reading().map(|it| it.schema()).unwrap_or_default();
                    let all = replies(counts.ordinary);
                    instead = Some(format!(
                        "proposed a template for {all}: {}",
                        outline(&schema)
                    ));
                    entry = Some(found);
                }
                Err(why) => {
                    let cause = learned.schema.as_ref().err().map_or("", String::as_str);
                    instead = Some(format!("nothing learned: {cause}; no template: {why}"));
                }
            }
        } else if learned.is_list() && !evidence.nothings.is_empty() {
            let nothings = evidence.nothings.iter().map(|it| it.example.clone());
            entry = only_empty(&evidence.entry, &Vec::from_iter(nothings));
        }
        let is_record = (entry.as_ref().and_then(Entry::reading)).is_some_and(|it| !it.is_list());
        let cannot_be_empty = is_record || (learned.schema.is_ok() && !learned.is_list());
        if counts.nothings > 0 && (entry.is_some() || cannot_be_empty) {
            let key = match cannot_be_empty {
                true => "`fails`, since its type cannot be empty",
                false => "`empty`",
            };
            let nothings = replies(counts.nothings);
            remarks.push(format!("{nothings} found nothing; proposed as {key}"));
        }
        let is_typed = entry.is_some() || evidence.has_template() || learned.schema.is_ok();
        Self {
            evidence,
            is_free_text: !is_typed && gives_content(evidence.tool.name()),
            outcome: ToolOutcome {
                learned,
                instead,
                remarks,
            },
            entry,
            cannot_be_empty,
            patterns: Default::default(),
        }
    }

    /// Whether `pattern` would make an error of one of its good replies.
    fn is_hit_by(&self, pattern: &str) -> bool {
        let (fails, evidence) = (Fails::from_iter([pattern]), self.evidence);
        let nothings = evidence.nothings.iter().filter(|_| !self.cannot_be_empty);
        let mut good = evidence
            .examples
            .iter()
            .chain(nothings.map(|it| &it.example));
        evidence.is_irregular || good.any(|it| fails.matches(&it.text))
    }

    fn choose_patterns(&mut self, tools: &BTreeMap<String, Evidence>) {
        let evidence = self.evidence;
        let flags_failures = tools.values().any(|tool| tool.counts.flagged > 0);
        let is_seen_elsewhere = |failure: &Worded| {
            let others = tools
                .values()
                .filter(|it| it.tool.name() != evidence.tool.name());
            let mut theirs = others.flat_map(|it| &it.failures);
            theirs.any(|it| it.patterns.first() == failure.patterns.first())
        };
        let nothings = evidence.nothings.iter().filter(|_| self.cannot_be_empty);
        let failures = evidence.failures.iter().map(|it| (it, true));
        let mut doubts = Vec::new();
        for (worded, is_failure) in failures.chain(nothings.map(|it| (it, false))) {
            let is_safe = |pattern: &&String| {
                pattern.contains(char::is_alphabetic)
                    && Fails::from_iter([pattern]).matches(&worded.example.text)
                    && !self.is_hit_by(pattern)
            };
            let may_be_content = self.is_free_text
                && flags_failures
                && !worded.echoes()
                && !is_seen_elsewhere(worded);
            match worded.patterns.iter().find(is_safe) {
                _ if may_be_content => doubts.push("the text may be a user's own"),
                None => doubts.push("no pattern tells it from the other replies"),
                Some(pattern) => {
                    let is_shared = is_failure && !pattern.starts_with('*');
                    self.patterns[usize::from(!is_shared)].push(pattern.clone());
                }
            }
        }
        let number = evidence.counts.like_failures;
        if number > 0 {
            let outcome = match doubts.first() {
                None => "proposed as `fails`".into(),
                Some(doubt) if doubts.len() == number => format!("no `fails`, since {doubt}"),
                Some(doubt) => format!("not all are proposed as `fails`, since {doubt}"),
            };
            let seen = count(number, "likely failure");
            (self.outcome.remarks).push(format!("learned nothing from {seen}; {outcome}"));
        }
    }

    /// Its entry, if that is to change. `shared` are the server's patterns, and `had` the old ones.
    fn whole_entry(&mut self, had: &[String], shared: &[String]) -> Option<Entry> {
        let old = &self.evidence.entry;
        let own = self.patterns.concat();
        let inherited = match old.fails() {
            Some(fails) => patterns(Some(fails)),
            None => {
                let is_safe = |it: &&String| {
                    had.contains(it)
                        || own.contains(it)
                        || !(self.is_free_text || self.is_hit_by(it))
                };
                shared.iter().filter(is_safe).cloned().collect()
            }
        };
        if old.fails().is_none() && inherited != shared {
            let remark = "exempted from patterns that its ordinary text could match";
            self.outcome.remarks.push(remark.into());
        }
        let fails = joined(inherited, own);
        let mut entry = self.entry.as_ref().unwrap_or(old).to_json();
        if old.fails().is_some() || fails != shared {
            entry["fails"] = json!(fails);
        }
        Entry::from_json(&entry).ok().filter(|entry| entry != old)
    }
}

fn patterns(fails: Option<&Fails>) -> Vec<String> {
    let patterns = fails.map(|fails| serde_json::from_value(fails.to_json()));
    patterns.and_then(Result::ok).unwrap_or_default()
}

/// With each of `more` that no pattern before it covers.
fn joined(mut patterns: Vec<String>, more: impl IntoIterator<Item = String>) -> Vec<String> {
    for pattern in more {
        if !Fails::from_iter(&patterns).matches(&pattern) {
            patterns.push(pattern);
        }
    }
    patterns
}
