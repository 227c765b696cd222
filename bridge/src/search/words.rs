//! From text to the stems that are compared.

use std::collections::HashMap;
use std::sync::LazyLock;

use bm25::{DefaultTokenizer, Tokenizer};
use heck::ToTitleCase;

static ENGLISH: LazyLock<DefaultTokenizer> = LazyLock::new(DefaultTokenizer::default);

/// The stems of `text` without stop words, with identifiers split into their words.
pub(super) fn stems(text: &str) -> Vec<String> {
    stems_splitting(text, |_| true)
}

/// The same, but splits only the identifiers that `splits` picks.
pub(super) fn stems_splitting(text: &str, splits: impl Fn(&str) -> bool) -> Vec<String> {
    // `GitHub` has to meet `github`, and `perPage` has to meet `page`.
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let mut spelled_out = String::with_capacity(text.len());
    for word in words {
        spelled_out.extend([word, " "]);
        if word.chars().skip(1).any(char::is_uppercase) && splits(word) {
            let parts = word.to_title_case();
            if parts.split(' ').count() > 1 && parts.split(' ').all(|part| part.len() > 2) {
                spelled_out.extend([&parts, " "]);
            }
        }
    }
    ENGLISH.tokenize(&spelled_out)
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
