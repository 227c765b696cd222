//! Keeps expanded variables and tokens out of everything that we show or store.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::iter::repeat;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use serde_json::Value;

use crate::background::lock;

/// Masking anything shorter, such as `1` or `on`, would garble messages and hide nothing.
pub(crate) const SHORTEST_SECRET: usize = 4;

/// A value that is only suspected, or that stands in prose, must be this long: ordinary words
/// such as `info` are common settings.
pub(crate) const SHORTEST_SUSPECT: usize = 8;

/// A callback may mint a token for each request. Older ones are known only to their own calls.
const TOKENS_KEPT: usize = 256;

const HIDDEN: &str = "[hidden]";

/// The values that one identity's sessions were given, or those of one call.
#[derive(Default)]
pub(crate) struct Secrets {
    known: Mutex<Known>,
    /// For a call, those of its identity.
    inherited: OnceLock<Arc<Secrets>>,
}

#[derive(Default)]
struct Known {
    /// Each value, and what is shown in its place.
    values: Vec<(String, String)>,
    tokens: VecDeque<String>,
}

impl Secrets {
    /// From now on, masks all that `identity` does too.
    pub(crate) fn inherit(&self, identity: &Arc<Self>) {
        self.inherited.get_or_init(|| Arc::clone(identity));
    }

    pub(crate) fn add_variable(&self, name: &str, value: &str) {
        self.add(value, &format!("${{{name}}}"), SHORTEST_SECRET);
    }

    /// Notes a header or environment value that was given as it stands.
    pub(crate) fn add_suspect(&self, value: &str) {
        self.add(value, HIDDEN, SHORTEST_SUSPECT);
    }

    pub(crate) fn add_token(&self, token: &str) {
        let tokens = &mut lock(&self.known).tokens;
        if token.len() >= SHORTEST_SECRET && !tokens.iter().any(|known| known == token) {
            tokens.truncate(TOKENS_KEPT - 1);
            tokens.push_front(token.to_owned());
        }
    }

    fn add(&self, value: &str, label: &str, shortest: usize) {
        let values = &mut lock(&self.known).values;
        // Line by line, since a log quotes a key file that way.
        for line in value.lines().map(str::trim) {
            if line.len() >= shortest && values.iter().all(|(known, _)| known != line) {
                values.push((line.to_owned(), label.to_owned()));
            }
        }
    }

    /// Every value and token.
    #[cfg(feature = "record")]
    pub(crate) fn all(&self) -> Vec<String> {
        let mut all = Vec::new();
        for known in self.layers().iter().flatten() {
            all.extend(known.values.iter().map(|(value, _)| value.clone()));
            all.extend(known.tokens.iter().cloned());
        }
        all
    }

    /// Replaces every secret in `text`. Returns whether there was one.
    pub(crate) fn mask(&self, text: &mut String) -> bool {
        self.mask_from(SHORTEST_SECRET, text)
    }

    /// Whether this JSON text could hold a secret, however it escapes its characters.
    pub(crate) fn may_occur_in(&self, json: &str) -> bool {
        self.layers().iter().flatten().any(|known| {
            let values = known.values.iter().map(|(value, _)| value);
            (values.chain(&known.tokens)).any(|secret| json.contains(longest_word(secret)))
        })
    }

    fn layers(&self) -> [Option<MutexGuard<'_, Known>>; 2] {
        let layers = [Some(self), self.inherited.get().map(|it| &**it)];
        layers.map(|secrets| secrets.map(|it| lock(&it.known)))
    }

    fn mask_from(&self, shortest: usize, text: &mut String) -> bool {
        let layers = self.layers();
        let known = || layers.iter().flatten();
        let values = known().flat_map(|known| &known.values);
        let values = values.map(|(value, label)| (value, &**label));
        let tokens = known().flat_map(|known| &known.tokens);
        let tokens = tokens.map(|token| (token, HIDDEN));
        let mut found: Vec<_> = values
            .chain(tokens)
            .filter(|(secret, _)| secret.len() >= shortest)
            .flat_map(|(secret, label)| spellings(secret, text).into_iter().zip(repeat(label)))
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
    ///
    /// A default, an example or an icon that holds a secret is left out, since a masked one would
    /// be a wrong value.
    pub(crate) fn mask_prose_in(&self, json: &mut Value) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_prose_in(item)),
            Value::Object(fields) => fields.retain(|key, value| {
                match (key.as_str(), value) {
                    ("description" | "title", Value::String(text)) => self.mask_prose(text),
                    ("default" | "examples" | "icons", value) => return !self.occurs_in(value),
                    // The keys of these are names, whatever keyword they resemble.
                    ("properties" | "$defs" | "definitions", Value::Object(by_name)) => {
                        by_name.values_mut().for_each(|it| self.mask_prose_in(it));
                    }
                    (_, value) => self.mask_prose_in(value),
                }
                true
            }),
            _ => {}
        }
    }

    fn occurs_in(&self, json: &Value) -> bool {
        match json {
            Value::String(text) => self.mask_from(SHORTEST_SUSPECT, &mut text.clone()),
            Value::Array(items) => items.iter().any(|item| self.occurs_in(item)),
            Value::Object(fields) => fields.values().any(|value| self.occurs_in(value)),
            _ => false,
        }
    }
}

/// Each way in which `text` spells `secret`: as it is, or with characters that are percent-encoded
/// or JSON-escaped. Encoders differ in which ones they pick.
pub(crate) fn spellings(secret: &str, text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::from_iter(text.contains(secret).then(|| secret.to_owned()));
    let word = longest_word(secret);
    if word.len() < secret.len() && text.contains(word) && text.contains(['%', '\\', '+']) {
        let spelled_at = |(start, _)| {
            let from: &str = &text[start..];
            let rest = secret.chars().try_fold(from, strip_spelled)?;
            Some(from[..from.len() - rest.len()].to_owned())
        };
        found.extend(text.char_indices().filter_map(spelled_at));
    }
    found
}

/// The longest run of `secret` that no encoder changes.
fn longest_word(secret: &str) -> &str {
    let words = secret.split(|c: char| !c.is_ascii_alphanumeric());
    words.max_by_key(|word| word.len()).unwrap_or_default()
}

/// What follows `c`, if `text` starts with any spelling of it.
fn strip_spelled(text: &str, c: char) -> Option<&str> {
    fn strip_hex<'a>(text: &'a str, opening: &str, digits: usize, unit: u16) -> Option<&'a str> {
        let (hex, rest) = text.strip_prefix(opening)?.split_at_checked(digits)?;
        (u16::from_str_radix(hex, 16) == Ok(unit)).then_some(rest)
    }
    let percent_encoded = || {
        let byte = |rest, byte: u8| strip_hex(rest, "%", 2, byte.into());
        c.encode_utf8(&mut [0; 4]).bytes().try_fold(text, byte)
    };
    let unicode_escaped = || {
        let unit = |rest, &unit: &u16| strip_hex(rest, "\\u", 4, unit);
        c.encode_utf16(&mut [0; 2]).iter().try_fold(text, unit)
    };
    let short_form = match c {
        '"' | '/' | '\\' => text.strip_prefix('\\').and_then(|it| it.strip_prefix(c)),
        ' ' => text.strip_prefix('+'),
        _ => None,
    };
    (short_form.or_else(percent_encoded))
        .or_else(unicode_escaped)
        .or_else(|| text.strip_prefix(c))
}
