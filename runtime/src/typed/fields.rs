//! Reads and writes the fields of generated input structs.

use std::collections::BTreeMap;

use serde::de::{self, DeserializeOwned};
use serde::{Deserializer, Serialize, Serializer, ser};
use serde_json::{Map, Value};

use super::object::read_object;
use super::order::KeyOrder;
use crate::protocol::encode;

/// Collects the fields of an input struct that are set.
#[derive(Debug, Default)]
pub struct Writer {
    fields: Map<String, Value>,
    fault: Option<String>,
}

impl Writer {
    /// Adds a field.
    pub fn required(&mut self, key: &str, value: &impl Serialize) {
        match encode(value) {
            Ok(value) => drop(self.fields.insert(key.into(), value)),
            Err(error) => self.fault = Some(inside(key, &error)),
        }
    }

    /// Adds a field if it is set.
    pub fn optional(&mut self, key: &str, value: &Option<impl Serialize>) {
        if let Some(value) = value {
            self.required(key, value);
        }
    }

    /// Adds the keys that the schema does not name.
    pub fn rest(&mut self, entries: &BTreeMap<String, impl Serialize>) {
        for (key, value) in entries {
            self.required(key, value);
        }
    }

    /// Writes the object, with its keys in the order in which they were given.
    pub fn finish<S: Serializer>(self, order: &KeyOrder, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(fault) = self.fault {
            return Err(ser::Error::custom(fault));
        }
        let json = order.apply(self.fields.into());
        json.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// Takes the fields of an input struct out of an object. Unlike a reply, it is read strictly.
///
/// It keeps the first fault itself, since a `?` for each field is slow to compile.
#[derive(Debug)]
pub struct Reader {
    fields: BTreeMap<String, Value>,
    order: KeyOrder,
    fault: Option<String>,
}

impl Reader {
    /// Reads an object, of which `build` must take every key.
    pub fn read<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        build: fn(&mut Self) -> Option<T>,
    ) -> Result<T, D::Error> {
        let fields = read_object(deserializer)?;
        let mut reader = Self {
            order: KeyOrder::of_entries(&fields),
            fields: fields.into_iter().collect(),
            fault: None,
        };
        let built = build(&mut reader);
        let unknown = reader.fields.keys().next();
        let unknown = || unknown.map(|key| format!("unknown field {key:?}"));
        match (built, reader.fault.or_else(unknown)) {
            (Some(built), None) => Ok(built),
            (_, fault) => Err(de::Error::custom(fault.unwrap_or_default())),
        }
    }

    /// Takes a field that must be there. `None` is a fault.
    pub fn required<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        if !self.fields.contains_key(key) {
            self.fault.get_or_insert(format!("missing field `{key}`"));
        }
        self.optional(key)
    }

    /// Takes a field if it is there.
    pub fn optional<T: DeserializeOwned>(&mut self, key: &'static str) -> Option<T> {
        let decoded = serde_json::from_value(self.fields.remove(key)?);
        self.note(decoded.map_err(|error| inside(key, &error)))
    }

    /// Takes all that are left.
    pub fn rest<T: DeserializeOwned>(&mut self) -> BTreeMap<String, T> {
        let decoded = decode_entries(std::mem::take(&mut self.fields), serde_json::from_value);
        self.note(decoded).unwrap_or_default()
    }

    /// Takes the order in which the keys came.
    pub fn order(&mut self) -> KeyOrder {
        std::mem::take(&mut self.order)
    }

    fn note<T>(&mut self, decoded: Result<T, String>) -> Option<T> {
        decoded
            .map_err(|fault| self.fault.get_or_insert(fault))
            .ok()
    }
}

fn inside(key: &str, error: &serde_json::Error) -> String {
    format!("in {key:?}: {error}")
}

fn decode_entries<T>(
    entries: BTreeMap<String, Value>,
    decode: fn(Value) -> serde_json::Result<T>,
) -> Result<BTreeMap<String, T>, String> {
    let entry = |(key, value): (String, Value)| match decode(value) {
        Ok(value) => Ok((key, value)),
        Err(error) => Err(inside(&key, &error)),
    };
    entries.into_iter().map(entry).collect()
}
