//! Keeps expanded variables and tokens out of everything that we show or store.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Mutex;

use serde_json::Value;

use crate::background::lock;

/// Masking anything shorter, such as `1` or `on`, would garble messages and hide nothing.
const SHORTEST_SECRET: usize = 4;

/// A value that is only suspected, or that stands in prose, must be this long: ordinary words
/// such as `info` are common settings.
const SHORTEST_SUSPECT: usize = 8;

/// A callback may mint a token for each request, and any call in flight may echo its own.
const TOKENS_KEPT: usize = 256;

const HIDDEN: &str = "[hidden]";

/// The values that one identity's sessions were given.
#[derive(Default)]
pub(crate) struct Secrets(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Each value, and what is shown in its place.
    values: Vec<(String, String)>,
    tokens: VecDeque<String>,
}

impl Secrets {
    pub(crate) fn add_variable(&self, name: &str, value: &str) {
        self.add(value, &format!("${{{name}}}"), SHORTEST_SECRET);
    }

    /// Notes a header or environment value that was given as it stands.
    pub(crate) fn add_suspect(&self, value: &str) {
        self.add(value, HIDDEN, SHORTEST_SUSPECT);
    }

    pub(crate) fn add_token(&self, token: &str) {
        let tokens = &mut lock(&self.0).tokens;
        if token.len() >= SHORTEST_SECRET && !tokens.iter().any(|known| known == token) {
            tokens.truncate(TOKENS_KEPT - 1);
            tokens.push_front(token.to_owned());
        }
    }

    fn add(&self, value: &str, label: &str, shortest: usize) {
        let values = &mut lock(&self.0).values;
        // Line by line, since a log quotes a key file that way.
        for line in value.lines().map(str::trim) {
            if line.len() >= shortest && values.iter().all(|(known, _)| known != line) {
                values.push((line.to_owned(), label.to_owned()));
            }
        }
    }

    /// Replaces every secret in `text`. Returns whether there was one.
    pub(crate) fn mask(&self, text: &mut String) -> bool {
        self.mask_from(SHORTEST_SECRET, text)
    }

    fn mask_from(&self, shortest: usize, text: &mut String) -> bool {
        let known = lock(&self.0);
        let values = known.values.iter().map(|(value, label)| (value, &**label));
        let tokens = known.tokens.iter().map(|token| (token, HIDDEN));
        let mut found: Vec<_> = values
            .chain(tokens)
            .filter(|(secret, _)| secret.len() >= shortest && text.contains(secret.as_str()))
            .collect();
        // Longest first, since one secret may contain another.
        found.sort_by_key(|(secret, _)| Reverse(secret.len()));
        for (secret, label) in &found {
            *text = text.replace(secret.as_str(), label);
        }
        !found.is_empty()
    }

    /// Masks every key and string in `json`. Returns whether it changed.
    pub(crate) fn mask_json(&self, json: &mut Value) -> bool {
        let mask = |found, item| self.mask_json(item) | found;
        match json {
            Value::String(text) => self.mask(text),
            Value::Array(items) => items.iter_mut().fold(false, mask),
            Value::Object(fields) => {
                let mut found = false;
                for (mut key, mut value) in std::mem::take(fields) {
                    found |= self.mask(&mut key) | self.mask_json(&mut value);
                    fields.insert(key, value);
                }
                found
            }
            _ => false,
        }
    }

    pub(crate) fn mask_prose(&self, text: &mut String) {
        self.mask_from(SHORTEST_SUSPECT, text);
    }

    /// Masks what describes a tool, and leaves alone the names and values that calls depend on.
    pub(crate) fn mask_prose_in(&self, json: &mut Value) {
        self.mask_under(json, false);
    }

    fn mask_under(&self, json: &mut Value, is_prose: bool) {
        match json {
            Value::String(text) if is_prose => self.mask_prose(text),
            Value::Array(items) => {
                for item in items {
                    self.mask_under(item, is_prose);
                }
            }
            Value::Object(fields) => {
                for (key, value) in fields {
                    let is_prose = matches!(
                        key.as_str(),
                        "description" | "title" | "default" | "examples" | "src"
                    );
                    self.mask_under(value, is_prose);
                }
            }
            _ => {}
        }
    }
}
