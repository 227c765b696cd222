//! What a converted value cannot hold itself: the order of its keys, or why it cannot be sent.
//!
//! A `BTreeMap` and a struct both forget the order, and it can carry meaning, as in a sort
//! specification. So it travels beside the value, and is put back when that becomes JSON.

use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::Serialize;
use serde::ser::Error as _;
use serde_json::{Error, Map, Value};

use crate::protocol::encode;

thread_local! {
    /// Why the conversion that is running failed. `Arg` has no error, and a user's impl may call ours.
    static REFUSAL: Cell<Option<String>> = const { Cell::new(None) };
}

/// Fails the call that gets the value which a setter is converting.
pub(super) fn refuse(reason: String) {
    REFUSAL.set(Some(reason));
}

/// The order in which the keys of an input struct were given, at every depth.
///
/// Builders and setters keep it. With the default, required fields are sent before optional ones,
/// each alphabetically. All are equal, so that two structs with equal fields are.
// It holds the value's objects and lists with only their keys. A string is why a value was refused.
#[derive(Clone, Default)]
pub struct KeyOrder(Value);

impl KeyOrder {
    /// Runs a setter's conversion, and keeps its refusal in place of its order.
    pub(super) fn watch<T>(convert: impl FnOnce() -> (T, Self)) -> (T, Self) {
        let outer = REFUSAL.take();
        let (value, order) = convert();
        match REFUSAL.replace(outer) {
            Some(reason) => (value, Self(reason.into())),
            None => (value, order),
        }
    }

    /// The order that this JSON has.
    fn of(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::list(items.iter().map(Self::of).collect()),
            Value::Object(entries) => Self::of_entries(entries),
            _ => Self::default(),
        }
    }

    pub(super) fn of_entries(entries: &Map<String, Value>) -> Self {
        Self::object(entries.iter().map(|(key, it)| (key.clone(), Self::of(it))))
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        match items.iter().all(|item| item.0.is_null()) {
            true => Self::default(),
            false => Self(items.into_iter().map(|item| item.0).collect()),
        }
    }

    pub(super) fn object(entries: impl Iterator<Item = (String, Self)>) -> Self {
        Self(entries.map(|(key, inner)| (key, inner.0)).collect())
    }

    /// The order inside the value of a `(key, value)` pair.
    pub(super) fn of_second(mut self) -> Self {
        Self(self.0.get_mut(1).map(Value::take).unwrap_or_default())
    }

    /// Puts `key` last, unless it has a place already.
    #[doc(hidden)]
    pub fn push(&mut self, key: &str) {
        self.0[key] = Value::Null;
    }

    /// Puts `key` last unless it has a place, and keeps the order inside its value.
    pub(super) fn nest(&mut self, key: &str, inner: Self) {
        self.0[key] = inner.0;
    }

    /// The JSON of the value that this came with.
    pub(super) fn encode(&self, value: &impl Serialize) -> Result<Value, Error> {
        self.apply(encode(value)?)
    }

    pub(super) fn apply(&self, mut json: Value) -> Result<Value, Error> {
        reorder(&self.0, &mut json).map_err(Error::custom)?;
        Ok(json)
    }
}

/// Keys that `order` lacks come last.
fn reorder(order: &Value, value: &mut Value) -> Result<(), String> {
    match (order, value) {
        (Value::String(reason), _) => return Err(reason.clone()),
        (Value::Array(order), Value::Array(items)) => {
            for (order, item) in order.iter().zip(items) {
                reorder(order, item)?;
            }
        }
        (Value::Object(order), Value::Object(entries)) => {
            let mut rest = std::mem::take(entries);
            for (key, order) in order {
                if let Some(value) = rest.get_mut(key) {
                    reorder(order, value).map_err(|reason| format!("in {key:?}: {reason}"))?;
                    entries.insert(key.clone(), value.take());
                }
            }
            rest.retain(|key, _| !order.contains_key(key));
            entries.extend(rest);
        }
        _ => {}
    }
    Ok(())
}

impl PartialEq for KeyOrder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for KeyOrder {}

impl PartialOrd for KeyOrder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for KeyOrder {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for KeyOrder {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for KeyOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.0.as_object().into_iter().flat_map(Map::keys);
        f.debug_list().entries(keys).finish()
    }
}
