//! Reads the keys that other hosts have, however they are spelled.
//!
//! A fault names the key, and never its value.

use std::time::Duration;

use mcp_bindgen_manifest::spec::folded;
use serde_json::{Map, Value};

/// Why an entry cannot be used.
pub(super) type Fault = String;

/// The keys of an entry, or of an object in it.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub(super) &'a Map<String, Value>);

impl<'a> Fields<'a> {
    /// The first of `names` that is set, as it is spelled in the file.
    pub(super) fn find(self, names: &[&str]) -> Option<(&'a str, &'a Value)> {
        names.iter().find_map(|name| {
            let name = folded(name);
            let mut fields = self.0.iter().map(|(key, value)| (key.as_str(), value));
            // A leading underscore is how people switch a key off in JSON.
            fields.find(|(key, value)| {
                !value.is_null() && !key.starts_with('_') && folded(key) == name
            })
        })
    }

    fn read<T>(
        self,
        names: &[&str],
        expected: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let read = |(key, value)| read(value).ok_or_else(|| format!("`{key}` must be {expected}"));
        self.find(names).map(read).transpose()
    }

    /// An empty text counts as unset, since forms save their blank fields.
    pub(super) fn text(self, names: &[&str]) -> Result<Option<String>, Fault> {
        for name in names {
            let text = self.read(&[name], "text", scalar)?;
            if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    pub(super) fn flag(self, names: &[&str]) -> Result<Option<bool>, Fault> {
        self.read(names, "true or false", |value| {
            scalar(value)?.to_lowercase().parse().ok()
        })
    }

    pub(super) fn list(self, names: &[&str]) -> Result<Option<Vec<String>>, Fault> {
        let items = |value: &Value| value.as_array()?.iter().map(scalar).collect();
        self.read(names, "a list of texts", items)
    }

    /// The pairs of an object, but for those that are null.
    pub(super) fn pairs(self, names: &[&str]) -> Result<Vec<(String, String)>, Fault> {
        let pairs = self.read(names, "an object whose values are texts", |value| {
            let set = value.as_object()?.iter().filter(|(_, it)| !it.is_null());
            set.map(|(key, it)| Some((key.clone(), scalar(it)?)))
                .collect()
        });
        Ok(pairs?.unwrap_or_default())
    }

    pub(super) fn object(self, names: &[&str]) -> Option<Self> {
        names
            .iter()
            .find_map(|name| self.find(&[name])?.1.as_object().map(Self))
    }

    /// `name` followed by its unit: `_sec` or `_ms`.
    pub(super) fn duration(self, name: &str) -> Result<Option<Duration>, Fault> {
        let seconds = self.duration_in(&format!("{name}_sec"), 1.0)?;
        Ok(seconds.or(self.duration_in(&format!("{name}_ms"), 0.001)?))
    }

    pub(super) fn duration_in(
        self,
        name: &str,
        seconds_each: f64,
    ) -> Result<Option<Duration>, Fault> {
        self.read(&[name], "a number above zero", |value| {
            let count: f64 = scalar(value)?.parse().ok()?;
            Duration::try_from_secs_f64(count * seconds_each)
                .ok()
                .filter(|it| !it.is_zero())
        })
    }
}

/// People write ports and switches without quotes.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
