//! What a replay found, for people and as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::error::Error;
use crate::terminal::{BOLD, DIM, Lines, PLAIN, RED, Terminal, count};

/// More findings than this for one tool are only counted.
const MOST_FINDINGS: usize = 10;

/// Of one server.
#[derive(Default)]
pub(in crate::command) struct Summary {
    pub(super) tools: BTreeMap<String, ToolSummary>,
    /// Why not all that was asked for could be done.
    pub(in crate::command) error: Option<Error>,
}

#[derive(Clone, Default)]
pub(super) struct ToolSummary {
    pub(super) replayed: usize,
    /// Of those, the ones that were checked and fit, and the ones with a finding.
    pub(super) fitting: usize,
    pub(super) failed: usize,
    /// The recorded replies that its template was tried on, and those that it does not read.
    pub(super) read: usize,
    pub(super) unread: usize,
    pub(super) is_typed: bool,
    /// What `learn` would do for a tool with no type.
    pub(super) learning: Option<&'static str>,
    /// How many calls were left out, and why.
    pub(super) skipped: Option<(usize, &'static str)>,
    /// Each distinct one, with the first call that gave it.
    findings: Vec<(Finding, String)>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Finding {
    message: String,
    remedy: Remedy,
}

/// What no longer holds, which decides what can be done about it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remedy {
    Call,
    Template,
    Learned,
    Schema,
    Shape,
}

impl Finding {
    pub(super) fn new(message: String, remedy: Remedy) -> Self {
        Self { message, remedy }
    }

    fn advice(&self) -> &'static str {
        match self.remedy {
            Remedy::Call => "if a call is meant to fail now, delete its line of the recording",
            Remedy::Template => "mend the template in `results`, or add the text to `fails`",
            Remedy::Learned => {
                "record again, and `cargo mcp-bindgen learn` widens the learned type"
            }
            Remedy::Schema => {
                "the server breaks its own schema; until it is mended, name a type with `\"tool\" -> T`"
            }
            Remedy::Shape => {
                "see that the program copes with the new shape, and make a new recording"
            }
        }
    }
}

impl ToolSummary {
    pub(super) fn add(&mut self, finding: Finding, place: &str) {
        let is_new = self.findings.iter().all(|(known, _)| *known != finding);
        if is_new && self.findings.len() < MOST_FINDINGS {
            self.findings.push((finding, place.into()));
        }
    }

    /// Each verdict, with what it is about.
    fn verdicts(&self) -> Vec<(&'static str, String)> {
        let (calls, mut verdicts) = (|number| count(number, "call"), Vec::new());
        let unchecked = self.replayed - self.fitting - self.failed;
        if self.failed > 0 {
            let part = format!("{} of {}", self.failed, calls(self.replayed));
            verdicts.push(("broken", part));
        } else if self.fitting > 0 && self.unread == 0 {
            verdicts.push(("fits", calls(self.fitting)));
        }
        if self.unread > 0 {
            let recorded = count(self.read, "recorded result");
            verdicts.push(("broken", format!("{} of {recorded}", self.unread)));
        }
        for (finding, place) in &self.findings {
            verdicts.push(("", format!("{} ({place})", finding.message)));
        }
        if unchecked > 0 {
            let (verdict, why) = match self.learning {
                _ if self.is_typed => (
                    "unknown",
                    "a result is prose or partly empty, so its shape was not compared",
                ),
                learning => ("untyped", learning.unwrap_or("no result was checked")),
            };
            verdicts.push((verdict, format!("{}; {why}", calls(unchecked))));
        }
        if let Some((skipped, why)) = self.skipped {
            let read = match (self.read, self.unread) {
                (1.., 0) => "; its template reads the recording",
                _ => "",
            };
            verdicts.push(("skipped", format!("{}; {why}{read}", calls(skipped))));
        }
        verdicts
    }
}

impl Summary {
    pub(in crate::command) fn replayed(&self) -> usize {
        self.tools.values().map(|tool| tool.replayed).sum()
    }

    /// What can be done about each finding. It is empty if there is none.
    pub(in crate::command) fn advice(&self) -> Vec<&'static str> {
        let findings = self.tools.values().flat_map(|tool| &tool.findings);
        findings.map(|(finding, _)| finding.advice()).collect()
    }

    pub(in crate::command) fn print(&self, server: &str, terminal: Terminal) {
        let mut lines = Lines::default();
        let calls = count(self.replayed(), "call");
        lines.push(&[(BOLD, server), (PLAIN, &format!(": replayed {calls}"))]);
        for (name, tool) in &self.tools {
            for (verdict, text) in tool.verdicts() {
                let style = match verdict {
                    "broken" => RED,
                    "fits" => PLAIN,
                    _ => DIM,
                };
                let (verdict, text) = (format!("  {verdict:<8}"), format!(": {text}"));
                lines.push(&[(style, &verdict), (BOLD, name), (PLAIN, &text)]);
            }
        }
        terminal.lines(&lines);
    }

    pub(in crate::command) fn to_json(&self) -> Value {
        let tool = |(name, tool): (&String, &ToolSummary)| {
            let findings = tool.findings.iter();
            let findings =
                findings.map(|(it, call)| json!({ "message": it.message, "call": call }));
            json!({
                "tool": name,
                "replayed": tool.replayed,
                "fitting": tool.fitting,
                "failed": tool.failed,
                "typed": tool.is_typed,
                "findings": Vec::from_iter(findings),
                "skipped": tool.skipped.map(|(calls, why)| json!({ "calls": calls, "reason": why })),
            })
        };
        self.tools.iter().map(tool).collect()
    }
}
