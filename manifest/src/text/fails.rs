//! Patterns for the failures that come without `isError`.

use serde_json::Value;

use super::template::with_line_feeds;

/// Patterns for the whole text of a reply, in which `*` stands for any text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fails(Vec<String>);

impl Fails {
    /// Reads a list of patterns, or one pattern.
    ///
    /// # Errors
    ///
    /// If it is anything else.
    pub fn from_json(value: &Value) -> Result<Self, String> {
        let patterns = strings(value).map(Self::from_iter);
        patterns.ok_or_else(|| r#"`fails` takes a list of patterns, such as ["Error: *"]"#.into())
    }

    /// The list of patterns.
    pub fn to_json(&self) -> Value {
        self.0.as_slice().into()
    }

    /// Whether there is no pattern.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a pattern matches all of `text`, white space around it aside.
    pub fn matches(&self, text: &str) -> bool {
        let text = with_line_feeds(text);
        // `Error: *` needs the space of a text that ends after it.
        let texts = [text.trim(), text.trim_start()];
        (self.0.iter()).any(|pattern| texts.iter().any(|text| matches(pattern, text)))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Fails {
    fn from_iter<I: IntoIterator<Item = S>>(patterns: I) -> Self {
        let tidy = |pattern: S| with_line_feeds(pattern.as_ref()).trim().to_owned();
        Self(patterns.into_iter().map(tidy).collect())
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inside = text
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    // The first place that a part fits leaves the most for the others.
    let rest = |text| {
        (middle.split('*')).try_fold(text, |text: &str, part| Some(text.split_once(part)?.1))
    };
    inside.and_then(rest).is_some()
}

/// A list of strings, for which one string may stand.
pub(super) fn strings(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        value => Some(vec![value.as_str()?]),
    }
}
