//! BM25 over each tool's name, description and parameters.

use std::collections::HashMap;
use std::slice;

use mcp_bindgen::Error;

use super::Ranker;
use super::query::Query;
use super::words::{Thesaurus, stems};
use crate::Tool;

type Field = fn(&Tool) -> String;

/// The parts of a tool that are read, and what a match in each is worth.
const FIELDS: [(Field, f32); 4] = [
    (name, 0.7),
    (group, 0.9),
    (description, 0.8),
    (parameters, 0.4),
];

/// BM25's usual constants: how soon repeating a word stops counting, and how much length matters.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// What another word for the same thing is worth, beside the query's own.
const SYNONYM: f32 = 0.9;

/// Below 1, so that matching several common words beats matching one rare word.
const RARITY_EXPONENT: f32 = 0.6;

/// What a score gains if the query has all of the tool's name.
const WHOLE_NAME: f32 = 0.3;

/// What it gains if the query is a question, and the tool is not known to change anything.
const ANSWERS: f32 = 0.25;

/// What is left of it if the tool's name has one of these verbs, and the query does not.
const UNASKED_CHANGE: f32 = 0.8;
const CHANGES: &str = "create add update edit delete remove drop clear";

/// Text beyond these is not read, so that neither a server nor a caller can make searching slow.
const FIELD_CHARS: usize = 2000;
const QUERY_CHARS: usize = 500;

/// Ranks by words: BM25 with English stemming, and a small thesaurus of everyday words for what
/// tools do. It needs no model and no network.
#[derive(Debug, Clone)]
pub struct FullText {
    thesaurus: Thesaurus,
}

/// What [`FullText`] keeps for a set of tools.
#[derive(Debug)]
pub struct FullTextIndex {
    tools: Vec<Traits>,
    /// For each stem, the tools that have it and what it adds to their scores.
    postings: HashMap<String, Vec<(usize, f32)>>,
}

#[derive(Debug)]
struct Traits {
    /// The stems of its name.
    name: Vec<String>,
    /// Those that are among [`CHANGES`].
    changes: Vec<String>,
    is_write: bool,
}

impl Traits {
    fn of(tool: &Tool, changes: &[String]) -> Self {
        let name = stems(start_of(tool.name(), FIELD_CHARS));
        let changes = name.iter().filter(|stem| changes.contains(stem));
        let is_destructive = tool.destructive_hint() == Some(true);
        Self {
            changes: changes.cloned().collect(),
            name,
            is_write: tool.read_only_hint().map_or(is_destructive, |hint| !hint),
        }
    }
}

impl FullText {
    /// With the built-in thesaurus.
    pub fn new() -> Self {
        Self {
            thesaurus: Thesaurus::built_in(),
        }
    }

    /// Makes a query that has `said`, of one or two words, also find tools that have `meant`.
    #[must_use]
    pub fn synonym(mut self, said: &str, meant: &str) -> Self {
        self.thesaurus.add(said, meant);
        self
    }
}

impl Default for FullText {
    fn default() -> Self {
        Self::new()
    }
}

impl Ranker for FullText {
    type Index = FullTextIndex;

    async fn index(&self, tools: &[Tool]) -> Result<FullTextIndex, Error> {
        Ok(FullTextIndex::new(tools))
    }

    async fn score(&self, index: &FullTextIndex, query: &str) -> Result<Vec<f32>, Error> {
        let query = Query::new(start_of(query, QUERY_CHARS), &self.thesaurus, |stem| {
            index.postings.contains_key(stem)
        });
        let mut scores = vec![0.0; index.tools.len()];
        // A word counts once, by the best of its readings.
        for word in &query.words {
            let mut best = index.scores(slice::from_ref(&word.stem), 1.0);
            for meant in &word.meanings {
                let other = index.scores(meant, SYNONYM);
                for (best, other) in best.iter_mut().zip(other) {
                    *best = best.max(other);
                }
            }
            for (score, best) in scores.iter_mut().zip(best) {
                *score += best;
            }
        }
        let said: Vec<_> = query.all_stems().collect();
        for (score, tool) in scores.iter_mut().zip(&index.tools) {
            if *score > 0.0 {
                let covered = tool.name.iter().filter(|stem| said.contains(stem)).count();
                *score *= 1.0 + WHOLE_NAME * covered as f32 / tool.name.len().max(1) as f32;
                if !tool.changes.is_empty() && !tool.changes.iter().any(|it| said.contains(&it)) {
                    *score *= UNASKED_CHANGE;
                }
                if query.is_question && !tool.is_write {
                    *score *= 1.0 + ANSWERS;
                }
            }
        }
        Ok(scores)
    }
}

impl FullTextIndex {
    fn new(tools: &[Tool]) -> Self {
        let mut weights = vec![HashMap::<String, f32>::new(); tools.len()];
        for (field, worth) in FIELDS {
            let texts = tools
                .iter()
                .map(|it| stems(start_of(&field(it), FIELD_CHARS)));
            let mut texts = Vec::from_iter(texts);
            let mean_length = texts.iter().map(Vec::len).sum::<usize>() as f32 / tools.len() as f32;
            for (text, weights) in texts.iter_mut().zip(&mut weights) {
                let saturation = K1 * (1.0 - B + B * text.len() as f32 / mean_length);
                text.sort_unstable();
                for repeats in text.chunk_by(PartialEq::eq) {
                    let count = repeats.len() as f32;
                    // A description that repeats the name adds little.
                    let total = weights.entry(repeats[0].clone()).or_default();
                    *total = total.hypot(worth * count * (K1 + 1.0) / (count + saturation));
                }
            }
        }
        let mut postings = HashMap::<_, Vec<_>>::new();
        for (tool, weights) in weights.into_iter().enumerate() {
            for (stem, weight) in weights {
                postings.entry(stem).or_default().push((tool, weight));
            }
        }
        for having in postings.values_mut() {
            let rarity = ((tools.len() as f32 + 1.0) / (having.len() as f32 + 0.5))
                .ln()
                .powf(RARITY_EXPONENT);
            having.iter_mut().for_each(|(_, weight)| *weight *= rarity);
        }
        let changes = stems(CHANGES);
        Self {
            tools: tools.iter().map(|it| Traits::of(it, &changes)).collect(),
            postings,
        }
    }

    /// Each tool's mean score for the stems of a phrase, times `worth`.
    fn scores(&self, phrase: &[String], worth: f32) -> Vec<f32> {
        let mut scores = vec![0.0; self.tools.len()];
        let postings = phrase.iter().filter_map(|stem| self.postings.get(stem));
        for &(tool, weight) in postings.flatten() {
            scores[tool] += weight * worth / phrase.len() as f32;
        }
        scores
    }
}

pub(super) fn start_of(text: &str, chars: usize) -> &str {
    text.char_indices()
        .nth(chars)
        .map_or(text, |(end, _)| &text[..end])
}

fn name(tool: &Tool) -> String {
    tool.name().to_owned()
}

fn group(tool: &Tool) -> String {
    let group = tool.address().strip_suffix(tool.name()).unwrap_or_default();
    format!("{group} {}", tool.category().unwrap_or_default())
}

fn description(tool: &Tool) -> String {
    format!(
        "{} {}",
        tool.title().unwrap_or_default(),
        tool.description()
    )
}

fn parameters(tool: &Tool) -> String {
    let mut text = String::new();
    for parameter in tool.parameters() {
        text.extend([parameter.name(), " ", parameter.description(), " "]);
        let choices = parameter.schema()["enum"].as_array().into_iter().flatten();
        text.extend(
            choices
                .filter_map(|choice| choice.as_str())
                .flat_map(|choice| [choice, " "]),
        );
    }
    text
}
