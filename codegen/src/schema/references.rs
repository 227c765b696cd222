//! Finds what a `$ref` names inside its own schema. Nothing is ever fetched.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

const DEFINITION_KEYS: [&str; 2] = ["$defs", "definitions"];

pub(super) struct References<'a> {
    root: &'a Value,
    /// Targets that no pointer from the root reaches. `None` where two share a name.
    by_name: HashMap<String, Option<&'a Value>>,
    /// How many JSON values the schema has.
    pub(super) size: usize,
}

impl<'a> References<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        let mut by_name = HashMap::new();
        let mut add = |name: String, target: &'a Value| {
            let known = by_name.entry(name).or_insert(Some(target));
            known.take_if(|known| !std::ptr::eq(*known, target) && *known != target);
        };
        let mut size = 0;
        let mut pending = vec![root];
        while let Some(value) = pending.pop() {
            size += 1;
            pending.extend(value.as_array().into_iter().flatten());
            for (key, child) in value.as_object().into_iter().flatten() {
                pending.push(child);
                match (key.as_str(), child) {
                    ("$id", Value::String(id)) => add(id.trim_end_matches('#').into(), value),
                    ("$anchor" | "$dynamicAnchor", Value::String(name)) => {
                        add(format!("#{name}"), value);
                    }
                    // A schema pasted into a property still points at its own definitions.
                    (key, Value::Object(entries)) if DEFINITION_KEYS.contains(&key) => {
                        for (name, target) in entries {
                            add(format!("#/{key}/{name}"), target);
                        }
                    }
                    _ => {}
                }
            }
        }
        Self {
            root,
            by_name,
            size,
        }
    }

    /// The target, and its key if it is a definition.
    pub(super) fn resolve(&self, reference: &str) -> Option<(&'a Value, Option<String>)> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let named = |name: &str| self.by_name.get(name).copied().flatten();
        let document = match document {
            "" => self.root,
            id => named(id)?,
        };
        let target = match &*fragment {
            "/" => Some(document),
            pointer => document.pointer(pointer),
        };
        let target = target.or_else(|| named(&format!("#{fragment}")))?;
        let mut segments = fragment.rsplit('/');
        let (name, parent) = (segments.next(), segments.next().unwrap_or_default());
        let is_definition = DEFINITION_KEYS.contains(&parent) || parent == "schemas";
        let name = name.filter(|_| is_definition);
        Some((target, name.map(|name| name.replace("~1", "/"))))
    }
}
