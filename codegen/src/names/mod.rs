//! Rust names for wire names. These are a promise: a change here breaks users' programs.
//!
//! Each wire name has a ladder of spellings that depends on nothing but itself: plain, then with
//! its punctuation and case spelled out, then with a hash. Names that meet on a rung all climb, so
//! a spelling never passes from one wire name to another when the server adds something.

mod words;

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use words::{Spell, case_word, words};

/// Longer names are cut, since rustdoc makes file names of them.
pub(crate) const MAX_LENGTH: usize = 120;

/// In order, for a binary search.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// Modules, functions and fields.
    Snake,
    Type,
    /// Like `Type`, with symbols spelled out.
    Variant,
}

/// The spellings that something may take, best first.
#[derive(Clone)]
pub(crate) struct Ladder(pub(crate) Vec<String>);

impl Ladder {
    pub(crate) fn new(wire: &str, style: Style) -> Self {
        let mut exact = words(wire, Spell::All);
        exact.extend(case_word(wire).map(String::from));
        Self(vec![plain(wire, style), join(&exact, style)]).or_hashed(wire, style)
    }

    /// Adds a last rung, which only `identity` gets.
    pub(crate) fn or_hashed(mut self, identity: &str, style: Style) -> Self {
        // FNV-1a: the standard library's hash may change between releases.
        let hash = identity.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        let plain = self.0[0].trim_end_matches('_');
        self.0.push(match style {
            Style::Snake => format!("{plain}_x{hash:08x}"),
            Style::Type | Style::Variant => format!("{plain}X{hash:08x}"),
        });
        self
    }

    /// Gives a trailing underscore to a spelling that is one of `reserved`.
    pub(crate) fn avoiding(mut self, reserved: &[&str]) -> Self {
        for name in &mut self.0 {
            if reserved.contains(&name.as_str()) {
                name.push('_');
            }
        }
        self
    }
}

/// Gives each ladder a name of its own. A ladder of one rung keeps it.
pub(crate) fn allocate(ladders: &[Ladder]) -> Vec<String> {
    let mut rungs = vec![0; ladders.len()];
    // A spelling stays claimed by those who left it, so that a later climber cannot inherit it.
    let mut claims = HashMap::<&str, Vec<usize>>::new();
    let mut climbing: Vec<usize> = (0..ladders.len()).collect();
    while !climbing.is_empty() {
        let mut reached: Vec<&str> = Vec::new();
        for index in climbing.drain(..) {
            let name = ladders[index].0[rungs[index]].as_str();
            claims.entry(name).or_default().push(index);
            reached.push(name);
        }
        reached.sort_unstable();
        reached.dedup();
        for name in reached.into_iter().filter(|name| claims[name].len() > 1) {
            let can_leave = |&&index: &&usize| {
                let ladder = &ladders[index].0;
                ladder[rungs[index]] == name && rungs[index] + 1 < ladder.len()
            };
            climbing.extend(claims[name].iter().filter(can_leave));
        }
        climbing.sort_unstable();
        climbing.dedup();
        climbing.iter().for_each(|&index| rungs[index] += 1);
    }
    // Only equal hashes are left to clash.
    let mut uses = HashMap::<&str, usize>::new();
    let name = |(ladder, rung): (&'_ Ladder, usize)| ladder.0[rung].clone();
    let names: Vec<String> = ladders.iter().zip(rungs).map(name).collect();
    let unique = names.iter().map(|name| {
        let count = uses.entry(name).or_default();
        *count += 1;
        match *count {
            1 => name.clone(),
            count => format!("{name}{count}_"),
        }
    });
    unique.collect()
}

/// The usual spelling of `wire`.
pub(crate) fn plain(wire: &str, style: Style) -> String {
    let spell = match style {
        Style::Snake | Style::Type => Spell::Signs,
        Style::Variant => Spell::Symbols,
    };
    join(&words(wire, spell), style)
}

fn join(words: &[String], style: Style) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut name = String::new();
    for word in words {
        let separated = match style {
            _ if name.is_empty() => word.starts_with(is_digit),
            Style::Snake => true,
            Style::Type | Style::Variant => name.ends_with(is_digit) && word.starts_with(is_digit),
        };
        if separated {
            name.push('_');
        }
        let start = name.len();
        name.push_str(word);
        if style != Style::Snake {
            name[start..=start].make_ascii_uppercase();
        }
    }
    name.truncate(MAX_LENGTH);
    // These keywords have no raw form.
    if ["self", "Self", "super", "crate"].contains(&name.as_str()) {
        name.push('_');
    }
    name
}

/// The identifier for an allocated name: raw, if it is a keyword.
pub(crate) fn ident(name: &str) -> Ident {
    match KEYWORDS.binary_search(&name).is_ok() {
        true => Ident::new_raw(name, Span::call_site()),
        false => Ident::new(name, Span::call_site()),
    }
}

#[cfg(test)]
mod tests;
