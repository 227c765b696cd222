//! From text to the stems that are compared.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use heck::ToTitleCase;
use rust_stemmers::{Algorithm, Stemmer};

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| stop_words::get("en").iter().copied().collect());

/// The stems of `text` without stop words, with identifiers split into their words.
pub(super) fn stems(text: &str) -> Vec<String> {
    stems_splitting(text, |_| true)
}

/// The same, but splits only the identifiers that `splits` picks.
pub(super) fn stems_splitting(text: &str, splits: impl Fn(&str) -> bool) -> Vec<String> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '\'';
    // `GitHub` has to meet `github`, and `perPage` has to meet `page`.
    let mut spelled_out = String::with_capacity(text.len());
    for word in text.split(is_separator) {
        spelled_out.extend([word, " "]);
        if word.chars().skip(1).any(char::is_uppercase) && splits(word) {
            let parts = word.to_title_case();
            if parts.split(' ').count() > 1 && parts.split(' ').all(|part| part.len() > 2) {
                spelled_out.extend([&parts, " "]);
            }
        }
    }
    let plain = deunicode::deunicode(&spelled_out).to_lowercase();
    let stemmer = Stemmer::create(Algorithm::English);
    (plain
        .split(is_separator)
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty() && !STOP_WORDS.contains(word)))
    .map(|word| stemmer.stem(word).into_owned())
    .collect()
}

/// For a stem, other ways to say it. Each has one or more stems.
#[derive(Debug, Clone, Default)]
pub(super) struct Thesaurus(HashMap<String, Vec<Vec<String>>>);

impl Thesaurus {
    pub(super) fn built_in() -> Self {
        let mut thesaurus = Self::default();
        for line in include_str!("thesaurus.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
        {
            if let Some((said, meant)) = line.split_once('>') {
                for said in said.split(',') {
                    meant
                        .split(',')
                        .for_each(|meant| thesaurus.add(said, meant));
                }
            }
        }
        thesaurus
    }

    pub(super) fn add(&mut self, said: &str, meant: &str) {
        let (said, meant) = (stems(said), stems(meant));
        if said != meant && !said.is_empty() {
            self.0.entry(said.join(" ")).or_default().push(meant);
        }
    }

    pub(super) fn meanings(&self, said: &[String]) -> &[Vec<String>] {
        self.0.get(&said.join(" ")).map_or(&[], Vec::as_slice)
    }
}
