//! What one tool's replies have shown. It keeps a bounded number of them, however many there are.

use mcp_bindgen::{Manifest, Reply, Tool};
use mcp_bindgen_manifest::text::{Entry, Fails, Results};
use serde_json::Value;

use super::template::{self, Example, Refusal};
use super::tokens::{Argument, Line};
use super::types::{Learned, Learner, own_data};
use super::wording::{Wording, failure_key};
use super::words::chooses_columns;

/// How many different replies a template is first made from.
const MOST_EXAMPLES: usize = 48;

/// How many of those that a first template did not read are added to them.
const MOST_COUNTEREXAMPLES: usize = 16;

/// How many wordings of a failure are kept.
const MOST_WORDINGS: usize = 12;

/// A longer reply is held against a template, and is not kept to make one.
const LONGEST_EXAMPLE: usize = 256 << 10;

const OWN_SCHEMA: &str = "the server gives it a schema of its own";

/// A reply that looks like a failure, or says that there is nothing.
pub(super) struct Worded {
    pub(super) example: Example,
    /// For `fails`, the widest first.
    pub(super) patterns: Vec<String>,
}

impl Worded {
    /// Whether it repeats an argument, and so is the server's own text.
    pub(super) fn echoes(&self) -> bool {
        let first = self.example.text.trim().lines().next().unwrap_or_default();
        let first = String::from_iter(first.chars().take(400));
        let line = Line::of_words(&first, &self.example.arguments);
        line.tokens.iter().any(|token| token.is_argument())
    }
}

#[derive(Default)]
pub(super) struct Counts {
    /// The calls that gave an error, or that `fails` already matches.
    pub(super) failed: usize,
    /// Of those, the ones with `isError`.
    pub(super) flagged: usize,
    pub(super) like_failures: usize,
    pub(super) nothings: usize,
    pub(super) ordinary: usize,
    /// The ordinary replies that the tool's template does not read, and why not the first.
    pub(super) misfits: (usize, Option<String>),
}

pub(crate) struct Evidence {
    pub(super) tool: Tool,
    /// What `results` already says of it.
    pub(super) entry: Entry,
    known_fails: Option<Fails>,
    /// `None` if the server's own schema says all that there is to learn.
    learner: Option<Learner>,
    pub(super) examples: Vec<Example>,
    pub(super) nothings: Vec<Worded>,
    pub(super) failures: Vec<Worded>,
    pub(super) counts: Counts,
    /// An ordinary reply is not among the examples.
    pub(super) is_partial: bool,
    /// The replies that were not kept went on contradicting what was proposed.
    pub(super) is_irregular: bool,
    /// Why its replies are not for a template, whatever their text.
    obstacle: Option<&'static str>,
    /// A reply had structured content that is more than its text.
    has_own_data: bool,
}

impl Evidence {
    pub(crate) fn new(manifest: &Manifest, tool: &Tool, results: &Results) -> Self {
        Self {
            tool: tool.clone(),
            entry: results.tools.get(tool.name()).cloned().unwrap_or_default(),
            known_fails: results.fails(tool.name()).cloned(),
            learner: Learner::new(manifest, tool),
            examples: Vec::new(),
            nothings: Vec::new(),
            failures: Vec::new(),
            counts: Counts::default(),
            is_partial: false,
            is_irregular: false,
            obstacle: None,
            has_own_data: false,
        }
    }

    pub(super) fn has_template(&self) -> bool {
        self.entry.reading().is_some_and(|it| it.has_template())
    }

    /// Takes one call, with its result if it had one.
    ///
    /// Fails if the result has an integer that no generated type could hold.
    pub(crate) fn add(&mut self, arguments: &Value, reply: Option<&Reply>) -> Result<(), String> {
        let Some((reply, (example, wording))) =
            reply.and_then(|reply| Some((reply, self.read(arguments, reply)?)))
        else {
            self.counts.failed += 1;
            self.counts.flagged += usize::from(reply.is_some_and(Reply::is_error));
            return Ok(());
        };
        let (count, kept, patterns) = match wording {
            Wording::Failure(patterns) => {
                (&mut self.counts.like_failures, &mut self.failures, patterns)
            }
            Wording::Nothing(patterns) if !self.has_template() => {
                let reading = self.entry.reading();
                if reading.is_some_and(|it| it.means_empty(&example.text)) {
                    return Ok(());
                }
                (&mut self.counts.nothings, &mut self.nothings, patterns)
            }
            _ => return self.add_ordinary(arguments, reply, example),
        };
        *count += 1;
        let is_new = kept
            .iter()
            .all(|it| it.patterns.first() != patterns.first());
        if is_new && kept.len() < MOST_WORDINGS && example.text.len() <= LONGEST_EXAMPLE {
            kept.push(Worded { example, patterns });
        }
        Ok(())
    }

    /// `None` for a reply that a program already gets as an error.
    pub(super) fn read(&self, arguments: &Value, reply: &Reply) -> Option<(Example, Wording)> {
        let text = reply.text();
        if reply.is_error()
            || self
                .known_fails
                .as_ref()
                .is_some_and(|it| it.matches(&text))
        {
            return None;
        }
        let arguments = Argument::all(arguments);
        let wording = match (Wording::of(&text, &arguments), own_data(reply)) {
            // The user has said what this tool's failures are.
            (Wording::Failure(_), _) if self.entry.fails().is_some_and(Fails::is_empty) => {
                Wording::Ordinary
            }
            (wording, None) => wording,
            (wording, Some(data)) if self.learner.is_some() && failure_key(data).is_some() => {
                match wording {
                    Wording::Failure(_) => wording,
                    _ => Wording::Failure(Vec::new()),
                }
            }
            _ => Wording::Ordinary,
        };
        let blocks = reply.content().len();
        let example = Example {
            is_in_blocks: blocks > 1 && text.lines().count() == blocks,
            text,
            arguments,
        };
        Some((example, wording))
    }

    fn add_ordinary(
        &mut self,
        arguments: &Value,
        reply: &Reply,
        example: Example,
    ) -> Result<(), String> {
        self.counts.ordinary += 1;
        self.has_own_data |= own_data(reply).is_some();
        if let Some(reading) = self.entry.reading().filter(|it| it.has_template()) {
            if let Err(misfit) = reading.read(&example.text) {
                self.counts.misfits.0 += 1;
                self.counts
                    .misfits
                    .1
                    .get_or_insert_with(|| misfit.to_string());
            }
        } else if let Some(learner) = &mut self.learner {
            learner.learn(arguments, reply)?;
        }
        if reply
            .content()
            .iter()
            .any(|block| block.as_text().is_none())
        {
            self.obstacle = Some("it gives images or files, which a template would leave out");
        } else if chooses_columns(self.tool.name(), arguments) {
            self.obstacle = Some("its query decides how its text is laid out");
        }
        self.keep(example, MOST_EXAMPLES);
        Ok(())
    }

    fn keep(&mut self, example: Example, most: usize) {
        if self.examples.iter().any(|it| it.text == example.text) {
            return;
        }
        match self.examples.len() < most && example.text.len() <= LONGEST_EXAMPLE {
            true => self.examples.push(example),
            false => self.is_partial = true,
        }
    }

    /// Keeps a reply that was passed over, and that a proposal then got wrong.
    pub(super) fn add_counterexample(&mut self, example: Example, round: usize) {
        self.keep(example, MOST_EXAMPLES + (round + 1) * MOST_COUNTEREXAMPLES);
    }

    /// The type of its replies, if they describe themselves.
    pub(crate) fn learned(&self) -> Learned {
        let counts = &self.counts;
        let why = match &self.learner {
            _ if self.has_template() => "its template gives it a type",
            None => OWN_SCHEMA,
            _ if counts.ordinary == 0 && counts.like_failures > 0 => "it looks like a failure",
            _ if counts.ordinary == 0 && counts.nothings == 0 && counts.failed > 0 => {
                "none of its calls succeeded"
            }
            _ if counts.ordinary == 0 => "it only says that there is nothing",
            Some(learner) => {
                let learned = learner.finish();
                match &learned.schema {
                    Ok(schema) if !self.tool.is_refined_by(schema) => OWN_SCHEMA,
                    Err(_) if self.has_own_data && self.tool.text_field().is_some() => OWN_SCHEMA,
                    _ => return learned,
                }
            }
        };
        Learned {
            schema: Err(why.into()),
            samples: 0,
            skipped: None,
            remark: None,
        }
    }

    /// Whether its ordinary replies are text that nothing reads yet.
    pub(super) fn needs_template(&self, learned: &Learned) -> bool {
        self.learner.is_some()
            && self.entry.reading().is_none()
            && self.counts.ordinary > 0
            && !self.has_own_data
            && learned.schema.is_err()
    }

    /// What `learn` would give it, if anything.
    pub(crate) fn prospect(&self) -> Option<&'static str> {
        let learned = self.learned();
        if self.needs_template(&learned) {
            let advice = "`learn` proposes a template to check";
            return self.template().is_ok().then_some(advice);
        }
        (learned.schema.is_ok()).then_some("`learn` gives it a type to check")
    }

    /// An entry that reads all of its examples, or why there is none.
    pub(super) fn template(&self) -> Result<Entry, &'static str> {
        let is_json = |it: &Example| {
            let json = mcp_bindgen_manifest::text::literal(&it.text);
            json.is_some_and(|json| json.starts_with(['{', '[']))
        };
        if let Some(obstacle) = self.obstacle {
            return Err(obstacle);
        } else if self.examples.is_empty() {
            return Err("its replies are too long to make a template from");
        } else if self.examples.iter().any(is_json) {
            return Err("some of its replies are JSON, and some are not");
        }
        let nothings = Vec::from_iter(self.nothings.iter().map(|it| it.example.clone()));
        let (name, input) = (self.tool.name(), self.tool.input_schema());
        let input = input.unwrap_or(&Value::Null);
        let found = match self.is_irregular {
            true => Err(Refusal::NoLayout),
            false => template::infer(name, input, &self.examples, &nothings),
        };
        found.map_err(|refusal| match refusal {
            Refusal::NoValues => "its text holds no value to read",
            Refusal::Content => "its text may be a user's own, and not laid out by the server",
            Refusal::NoLayout => "no layout was found that all of its replies have",
        })
    }
}
