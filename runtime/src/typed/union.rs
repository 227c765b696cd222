//! Picks the arm of a generated union that a value belongs to.

use std::cell::Cell;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// How many times over a value may be decoded, in the search for the arms that fit it best.
const TRIES_PER_VALUE: usize = 256;

thread_local! {
    /// The work that the outermost search has left. Where a recursive union's arms look alike, a
    /// search without this would double with each level of a reply.
    static FUEL: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The kind of JSON that an arm holds.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "each is the JSON type of the same name")]
pub enum Form {
    Any,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// A generated union, as a table.
#[derive(Debug)]
pub struct Union<'a, T> {
    /// The variants that stand for one string.
    pub literals: &'a [(&'a str, T)],
    /// The variants that hold a value.
    pub arms: &'a [Arm<T>],
    /// The variant for a string or a tag that the manifest does not list.
    pub unknown: &'a [fn(Value) -> T],
}

/// One arm, and what rules it out before it is tried.
#[derive(Debug)]
pub struct Arm<T> {
    /// The kind of JSON that it holds.
    pub form: Form,
    /// The keys that an object must have.
    pub required: &'static [&'static str],
    /// The key that picks this arm and then the values of it that do, or nothing.
    pub tag: &'static [&'static str],
    /// Decodes a value as this arm.
    pub decode: fn(&Value) -> Result<T, String>,
}

/// Decodes the payload of an arm. The error has the path inside it.
pub fn arm<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let decoded = crate::reply::from_value::<Tracked<T>>(value);
    decoded.map(|it| it.0).map_err(|error| error.to_string())
}

struct Tracked<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Tracked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let decoded = serde_path_to_error::deserialize(deserializer);
        decoded.map(Self).map_err(de::Error::custom)
    }
}

impl<T: Clone + Serialize> Union<'_, T> {
    /// Reads a value of the union.
    pub fn read<'de, D: Deserializer<'de>>(&self, deserializer: D) -> Result<T, D::Error> {
        let value = Value::deserialize(deserializer)?;
        self.pick(value).map_err(de::Error::custom)
    }

    fn pick(&self, value: Value) -> Result<T, String> {
        if let Some((_, literal)) = self.literals.iter().find(|(text, _)| value == *text) {
            return Ok(literal.clone());
        }
        let mut arms: Vec<_> = self.arms.iter().filter(|arm| arm.admits(&value)).collect();
        if arms.iter().any(|arm| arm.is_complete(&value)) {
            arms.retain(|arm| arm.is_complete(&value));
        }
        match (arms.as_slice(), self.unknown) {
            ([], [unknown]) if self.is_new(&value) => Ok(unknown(value)),
            ([], _) => Err(format!("{} fits no arm of the union", self.name(&value))),
            ([only], _) => (only.decode)(&value),
            _ => best_fit(&arms, &value),
        }
    }

    /// Whether a later version of the server could have added this string or tag.
    fn is_new(&self, value: &Value) -> bool {
        (value.is_string() && !self.literals.is_empty()) || self.tag_of(value).is_some()
    }

    fn tag_of<'v>(&self, value: &'v Value) -> Option<&'v str> {
        let mut keys = self.arms.iter().filter_map(|arm| arm.tag.first());
        keys.find_map(|key| value.get(key)?.as_str())
    }

    fn name(&self, value: &Value) -> String {
        match (value, self.tag_of(value)) {
            (_, Some(tag)) => format!("the tag {tag:?}"),
            (Value::Object(_), _) => "this object".into(),
            (Value::Array(_), _) => "a list".into(),
            (Value::String(_), _) => "this string".into(),
            (scalar, _) => scalar.to_string(),
        }
    }
}

impl<T> Arm<T> {
    fn admits(&self, value: &Value) -> bool {
        let has_form = match self.form {
            Form::Any => true,
            Form::Bool => value.is_boolean(),
            Form::Number => value.is_number(),
            Form::String => value.is_string(),
            Form::Array => value.is_array(),
            Form::Object => value.is_object(),
        };
        let has_tag = |(key, tags): (&&str, &[&str])| match value.get(key) {
            Some(tag) => tags.iter().any(|known| tag == known),
            None => true,
        };
        has_form && self.tag.split_first().is_none_or(has_tag)
    }

    fn is_complete(&self, value: &Value) -> bool {
        self.required.iter().all(|key| value.get(key).is_some())
    }
}

/// The first arm that keeps the most of the value, since a struct ignores keys that it lacks.
fn best_fit<T: Serialize>(arms: &[&Arm<T>], value: &Value) -> Result<T, String> {
    let whole = size(value);
    let is_outermost = FUEL.get().is_none();
    if is_outermost {
        FUEL.set(Some(whole.saturating_mul(TRIES_PER_VALUE.max(arms.len()))));
    }
    let (mut best, mut misfit) = (None, None);
    for arm in arms {
        match (arm.decode)(value) {
            Ok(decoded) => {
                let kept = serde_json::to_value(&decoded).map_or(0, |kept| size(&kept));
                if best.as_ref().is_none_or(|(most, _)| kept > *most) {
                    best = Some((kept, decoded));
                }
            }
            Err(cause) => misfit = misfit.or(Some(cause)),
        }
        FUEL.set(FUEL.get().map(|fuel| fuel.saturating_sub(whole)));
        if FUEL.get() == Some(0) || best.as_ref().is_some_and(|(kept, _)| *kept >= whole) {
            break;
        }
    }
    if is_outermost {
        FUEL.set(None);
    }
    let best = best.map(|(_, decoded)| decoded);
    best.ok_or_else(|| misfit.unwrap_or_default())
}

/// How many values there are, nulls aside: an optional field leaves those out.
fn size(value: &Value) -> usize {
    match value {
        Value::Null => 0,
        Value::Array(items) => 1 + items.iter().map(size).sum::<usize>(),
        Value::Object(map) => 1 + map.values().map(size).sum::<usize>(),
        _ => 1,
    }
}
