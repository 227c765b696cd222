//! Edits the members of a JSON object and leaves their values as text.
//!
//! A tree of values takes up to 90 times the memory of its text, so results are never parsed.

use std::borrow::Cow;
use std::fmt;

use mcp_bindgen::Value;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Each key with the JSON text of its value, in the order in which they came.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Object<'a> {
    /// Anything but an object gives an empty one.
    pub(crate) fn parse(json: &'a str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        let member = self.0.iter().rfind(|(name, _)| name == key);
        member.map(|(_, json)| &**json)
    }

    pub(crate) fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// Whether the value is this word, which needs no escapes.
    pub(crate) fn has_word(&self, key: &str, word: &str) -> bool {
        let unquoted = |it: &str| it.strip_prefix('"')?.strip_suffix('"').map(|it| it == word);
        self.get(key).and_then(unquoted) == Some(true)
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.set_json(key, value.into().to_string());
    }

    pub(crate) fn set_json(&mut self, key: &str, json: impl Into<Cow<'a, str>>) {
        match self.0.iter_mut().rfind(|(name, _)| name == key) {
            Some((_, old)) => *old = json.into(),
            None => self.0.push((key.to_owned().into(), json.into())),
        }
    }

    /// Edits the member `key` if that is an object, and says whether it is.
    pub(crate) fn edit(&mut self, key: &str, edit: impl FnOnce(&mut Object<'_>)) -> bool {
        let Some(json) = self.get(key).filter(|it| it.starts_with('{')) else {
            return false;
        };
        let mut member = Object::parse(json);
        edit(&mut member);
        self.set_json(key, member.to_json());
        true
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.0.retain(|(key, _)| is_kept(key));
    }

    /// The object on one line.
    pub(crate) fn to_json(&self) -> String {
        let sizes = self.0.iter().map(|(key, json)| key.len() + json.len() + 4);
        let mut text = String::with_capacity(sizes.sum::<usize>() + 2);
        text.push('{');
        for (index, (key, json)) in self.0.iter().enumerate() {
            if index > 0 {
                text.push(',');
            }
            if key.contains(|c: char| c.is_control() || c == '"' || c == '\\') {
                text += &Value::from(&**key).to_string();
            } else {
                text.extend(["\"", &**key, "\""]);
            }
            text.push(':');
            // In valid JSON, a line break can only be white space.
            if json.contains('\n') || json.contains('\r') {
                text.extend(json.split(['\n', '\r']));
            } else {
                text += json;
            }
        }
        text + "}"
    }
}

/// The JSON text of each item of an array.
pub(crate) fn items(json: &str) -> Vec<&str> {
    let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    items.into_iter().map(RawValue::get).collect()
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// A bare `Cow` would never borrow.
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((Key(key), json)) = map.next_entry::<_, &RawValue>()? {
                    members.push((key, json.get().into()));
                }
                Ok(Object(members))
            }
        }

        deserializer.deserialize_map(Members)
    }
}
