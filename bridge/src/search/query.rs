//! What a query says, and what else it may mean.

use super::words::{Thesaurus, stems, stems_splitting};

const QUESTION_WORDS: [&str; 12] = [
    "what", "which", "who", "when", "where", "why", "how", "is", "are", "was", "were", "has",
];

pub(super) struct Query<'a> {
    pub(super) words: Vec<Word<'a>>,
    pub(super) is_question: bool,
}

pub(super) struct Word<'a> {
    pub(super) stem: String,
    /// Other ways to say it, each of one or more stems.
    pub(super) meanings: Vec<&'a [String]>,
}

impl<'a> Query<'a> {
    /// `is_known` says whether any tool has a stem.
    pub(super) fn new(
        text: &str,
        thesaurus: &'a Thesaurus,
        is_known: impl Fn(&str) -> bool,
    ) -> Self {
        // `JavaScript` would otherwise count three times.
        let is_unknown = |word: &str| !stems(&word.to_lowercase()).iter().all(|it| is_known(it));
        let stems = stems_splitting(text, is_unknown);
        let mut words: Vec<Word<'_>> = Vec::new();
        let mut ends_a_phrase = false;
        for (position, stem) in stems.iter().enumerate() {
            let pair = stems.get(position..position + 2).unwrap_or_default();
            // A phrase means what it does, whatever its words would alone.
            let meanings = match thesaurus.meanings(pair) {
                _ if std::mem::take(&mut ends_a_phrase) => &[],
                [] => thesaurus.meanings(&stems[position..=position]),
                meanings => {
                    ends_a_phrase = true;
                    meanings
                }
            };
            // Nothing counts twice.
            let is_new = |meant: &&[String]| {
                !matches!(meant, [only] if stems.contains(only))
                    && !words.iter().any(|word| word.meanings.contains(meant))
            };
            let meanings = meanings.iter().map(Vec::as_slice).filter(is_new).collect();
            if !stems[..position].contains(stem) {
                let stem = stem.clone();
                words.push(Word { stem, meanings });
            }
        }
        let first = text
            .split(|c: char| !c.is_alphabetic())
            .find(|it| !it.is_empty());
        let is_first = |word: &&str| first.is_some_and(|first| first.eq_ignore_ascii_case(word));
        Self {
            words,
            is_question: QUESTION_WORDS.iter().any(is_first),
        }
    }

    pub(super) fn all_stems(&self) -> impl Iterator<Item = &String> {
        let words = self.words.iter();
        words.flat_map(|word| word.meanings.iter().copied().flatten().chain([&word.stem]))
    }
}
