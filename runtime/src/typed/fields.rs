//! Reads and writes the fields of generated structs.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::{Map, Value};

/// Collects the fields of an input struct that are set.
#[derive(Debug, Default)]
pub struct Writer {
    fields: Map<String, Value>,
    fault: Option<String>,
}

impl Writer {
    /// Adds a field.
    pub fn required(&mut self, key: &str, value: &impl Serialize) {
        match serde_json::to_value(value) {
            Ok(value) => drop(self.fields.insert(key.into(), value)),
            Err(error) => self.fault = Some(format!("in {key:?}: {error}")),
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

    /// Writes the object.
    pub fn finish<S: Serializer>(self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.fault {
            None => self.fields.serialize(serializer),
            Some(fault) => Err(ser::Error::custom(fault)),
        }
    }
}

/// Takes the fields of an input struct out of an object. Unlike a reply, it is read strictly.
#[derive(Debug)]
pub struct Reader<E>(BTreeMap<String, Value>, PhantomData<E>);

impl<E: de::Error> Reader<E> {
    /// Reads an object, of which `build` must take every key.
    pub fn read<'de, T>(
        deserializer: impl Deserializer<'de, Error = E>,
        build: fn(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut reader = Self(BTreeMap::deserialize(deserializer)?, PhantomData);
        let built = build(&mut reader)?;
        match reader.0.pop_first() {
            None => Ok(built),
            Some((key, _)) => Err(E::custom(format!("unknown field {key:?}"))),
        }
    }

    /// Takes a field that must be there.
    pub fn required<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<T, E> {
        self.optional(key)?.ok_or_else(|| E::missing_field(key))
    }

    /// Takes a field if it is there.
    pub fn optional<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, E> {
        let decoded = self.0.remove(key).map(serde_json::from_value).transpose();
        decoded.map_err(|error| inside(key, &error))
    }

    /// Takes all that are left.
    pub fn rest<T: DeserializeOwned>(&mut self) -> Result<BTreeMap<String, T>, E> {
        decode_entries(std::mem::take(&mut self.0), serde_json::from_value)
    }
}

fn inside<E: de::Error>(key: &str, error: &serde_json::Error) -> E {
    E::custom(format!("in {key:?}: {error}"))
}

fn decode_entries<T, E: de::Error>(
    entries: BTreeMap<String, Value>,
    decode: fn(Value) -> serde_json::Result<T>,
) -> Result<BTreeMap<String, T>, E> {
    let entry = |(key, value): (String, Value)| match decode(value) {
        Ok(value) => Ok((key, value)),
        Err(error) => Err(inside(&key, &error)),
    };
    entries.into_iter().map(entry).collect()
}

/// The keys of an output that its schema does not name. serde's `flatten` alone would decode them
/// without the leniency that the named ones get.
pub fn free_keys<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    let entries = BTreeMap::deserialize(deserializer)?;
    decode_entries(entries, |value| crate::reply::from_value(&value))
}

/// `Option::is_none`, by a path that no generated type can hide.
pub fn is_none<T>(value: &Option<T>) -> bool {
    value.is_none()
}
