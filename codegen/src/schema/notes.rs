//! What a schema says that belongs in the docs, and never in a type or on the wire.

use std::hash::{Hash, Hasher};

use mcp_bindgen_manifest::schema::Part;
use serde_json::Value;

/// Longer defaults and lists of values are cut.
const MAX_FACT_CHARS: usize = 200;

const FACTS: [(&str, &str); 14] = [
    ("default", "Server's default"),
    ("minimum", "Minimum"),
    ("exclusiveMinimum", "Exclusive minimum"),
    ("maximum", "Maximum"),
    ("exclusiveMaximum", "Exclusive maximum"),
    ("multipleOf", "Multiple of"),
    ("minLength", "Minimum length"),
    ("maxLength", "Maximum length"),
    ("pattern", "Pattern"),
    ("format", "Format"),
    ("minItems", "Fewest items"),
    ("maxItems", "Most items"),
    ("uniqueItems", "Unique items"),
    ("deprecated", "Deprecated"),
];

/// The server's own text. All notes compare equal, since wording makes no new type.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notes {
    pub(crate) description: Option<String>,
    /// Labels and their values, such as the default and the limits.
    pub(crate) facts: Vec<(&'static str, String)>,
}

impl Notes {
    /// The description alone. The outermost part's wins.
    pub(super) fn describing(parts: &[Part]) -> Self {
        let texts = parts.iter().filter_map(|part| part.get("description"));
        let mut texts = texts.filter_map(Value::as_str);
        Self {
            description: texts.find(|text| !text.trim().is_empty()).map(String::from),
            facts: Vec::new(),
        }
    }

    pub(super) fn new(parts: &[Part]) -> Self {
        let mut notes = Self::describing(parts);
        let first = |key: &str| parts.iter().find_map(|part| part.get(key));
        for (key, label) in FACTS {
            let text = match first(key) {
                None | Some(Value::Null) => continue,
                Some(Value::String(text)) if key != "default" => text.clone(),
                Some(value) => sorted_text(value),
            };
            notes.add(label, text);
        }
        // Strings become variants; other values stay plain numbers and flags.
        let listed = first("enum")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let listed = listed.chain(first("const"));
        let listed = listed.filter(|value| !value.is_string() && !value.is_null());
        let listed: Vec<_> = listed.map(sorted_text).collect();
        if !listed.is_empty() {
            notes.add("Values", listed.join(", "));
        }
        notes
    }

    pub(super) fn add(&mut self, label: &'static str, mut text: String) {
        if let Some((end, _)) = text.char_indices().nth(MAX_FACT_CHARS) {
            text.replace_range(end.., "…");
        }
        self.facts.push((label, text));
    }
}

/// JSON that reads the same whichever features `serde_json` has.
fn sorted_text(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

impl PartialEq for Notes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Notes {}

impl Hash for Notes {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
