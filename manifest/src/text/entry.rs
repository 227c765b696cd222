//! One tool's entry under `results`.

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::fails::{Fails, strings};
use super::reading::Reading;
use super::template::Template;

/// How one tool's text is read, and which of its texts are failures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entry {
    reading: Option<Arc<Reading>>,
    fails: Option<Fails>,
}

/// A mistake in an [`Entry`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryError {
    /// The key at fault, unless the whole entry is.
    pub key: Option<String>,
    /// Which of the key's templates is at fault, if one is.
    pub index: Option<usize>,
    message: String,
}

impl EntryError {
    fn new(key: Option<&str>, index: Option<usize>, message: impl Into<String>) -> Self {
        Self {
            key: key.map(str::to_owned),
            index,
            message: message.into(),
        }
    }
}

impl fmt::Display for EntryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for EntryError {}

impl Entry {
    /// Reads an object with the keys `text`, `each`, `under`, `empty` and `fails`.
    ///
    /// # Errors
    ///
    /// Every mistake in it.
    pub fn from_json(entry: &Value) -> Result<Self, Vec<EntryError>> {
        let Some(keys) = entry.as_object().filter(|keys| !keys.is_empty()) else {
            let message = "an entry is a table with `text`, `each`, `empty` or `fails`";
            return Err(vec![EntryError::new(None, None, message)]);
        };
        let (mut reading, mut fails, mut errors) = (Reading::default(), None, Vec::new());
        for (key, value) in keys {
            let mistake = |message| EntryError::new(Some(key), None, message);
            match key.as_str() {
                "text" => reading.text = templates(key, value, &mut errors),
                "under" => reading.under = templates(key, value, &mut errors),
                "each" => reading.each = templates(key, value, &mut errors),
                "empty" => reading.empty = templates(key, value, &mut errors),
                "fails" => match Fails::from_json(value) {
                    Ok(patterns) => fails = Some(patterns),
                    Err(message) => errors.push(mistake(message)),
                },
                _ => errors.push(mistake(format!(
                    "unknown key `{key}`; the keys are `text`, `each`, `under`, `empty` and `fails`"
                ))),
            }
            let is_for_lists = matches!(key.as_str(), "each" | "under" | "empty");
            if is_for_lists && keys.contains_key("text") {
                errors.push(mistake(format!(
                    "`{key}` is for a list, and `text` gives one record; keep one of them"
                )));
            } else if key == "under" && !keys.contains_key("each") {
                let message = "`under` is the heading of records; add `each` for the records";
                errors.push(mistake(message.into()));
            }
        }
        let reading = (reading != Reading::default()).then(|| reading.into());
        match errors.is_empty() {
            true => Ok(Self { reading, fails }),
            false => Err(errors),
        }
    }

    /// The object that [`from_json`](Self::from_json) reads.
    pub fn to_json(&self) -> Value {
        let mut entry = Map::new();
        let keys = self.reading.iter().flat_map(|it| {
            [
                ("text", &it.text),
                ("under", &it.under),
                ("each", &it.each),
                ("empty", &it.empty),
            ]
        });
        for (key, templates) in keys {
            let value = match &templates[..] {
                [] => continue,
                [only] => only.source.as_str().into(),
                several => several.iter().map(|it| it.source.as_str()).collect(),
            };
            entry.insert(key.into(), value);
        }
        entry.extend(self.fails.iter().map(|it| ("fails".into(), it.to_json())));
        entry.into()
    }

    /// How the text is read, unless the entry has only `fails`.
    pub fn reading(&self) -> Option<&Reading> {
        self.reading.as_deref()
    }

    /// The same, for a reply to keep.
    pub fn shared_reading(&self) -> Option<Arc<Reading>> {
        self.reading.clone()
    }

    /// The tool's own patterns, which replace the server's.
    pub fn fails(&self) -> Option<&Fails> {
        self.fails.as_ref()
    }
}

fn templates(key: &str, value: &Value, errors: &mut Vec<EntryError>) -> Vec<Template> {
    let sources = strings(value).unwrap_or_default();
    if sources.is_empty() {
        let message = format!("`{key}` takes a template, or a list of one or more");
        errors.push(EntryError::new(Some(key), None, message));
    }
    let mut templates = Vec::new();
    for (index, source) in sources.into_iter().enumerate() {
        match Template::parse(source).and_then(|it| checked(it, key, &templates)) {
            Ok(template) => templates.push(template),
            Err(message) => errors.push(EntryError::new(Some(key), Some(index), message)),
        }
    }
    templates
}

fn checked(template: Template, key: &str, earlier: &[Template]) -> Result<Template, String> {
    if matches!(key, "under" | "empty")
        && let Some((name, _)) = template.fields().next()
    {
        return Err(format!(
            "`{key}` gives no fields; write `{{_}}` for the slot `{name}`"
        ));
    }
    if matches!(key, "under" | "each") && template.source.is_empty() {
        return Err(format!("a template of `{key}` cannot be blank"));
    }
    if let Some(name) = earlier
        .iter()
        .find_map(|it| template.field_at_odds_with(it))
    {
        return Err(format!(
            "the slot `{name}` has another type in an earlier alternative; \
             give it one type, or two names"
        ));
    }
    Ok(template)
}
