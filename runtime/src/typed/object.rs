//! An argument of which the schema says only that it is an object.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value};

/// An argument that is any JSON object. Setters take `json!({ … })`, a map or a list of pairs.
///
/// One that was made from other JSON fails the call unsent.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Object(Value);

impl Object {
    /// The JSON that it was made from.
    pub fn as_value(&self) -> &Value {
        &self.0
    }
}

impl Default for Object {
    fn default() -> Self {
        Map::new().into()
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl From<Map<String, Value>> for Object {
    fn from(map: Map<String, Value>) -> Self {
        Self(map.into())
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        object.0
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Object(map) => map.serialize(serializer),
            _ => Err(ser::Error::custom("it must be a JSON object")),
        }
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_object(deserializer).map(Self::from)
    }
}

/// `Map` itself would read null as an empty object.
pub(super) fn read_object<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Map<String, Value>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Object(entries) => Ok(entries),
        Value::Null => Err(de::Error::invalid_type(de::Unexpected::Unit, &"a map")),
        other => Map::deserialize(other).map_err(de::Error::custom),
    }
}
