//! Infers an output schema from replies. It takes their shape, and none of their data.

mod keys;
mod schema;

use serde_json::{Value, json};

/// The JSON that a result holds.
pub(crate) enum Sample {
    Structured(Value),
    /// The text blocks that are each an object or a list. There is at least one.
    Text(Vec<Value>),
}

impl Sample {
    pub(crate) fn of(result: &Value) -> Option<Self> {
        if !result["structuredContent"].is_null() {
            return Some(Self::Structured(result["structuredContent"].clone()));
        }
        let texts = result["content"]
            .as_array()?
            .iter()
            .filter_map(|block| block["text"].as_str());
        let values = texts.filter_map(|text| serde_json::from_str::<Value>(text).ok());
        let values: Vec<_> = values
            .filter(|value| value.is_object() || value.is_array())
            .collect();
        (!values.is_empty()).then_some(Self::Text(values))
    }

    /// How many content blocks it was read from.
    pub(crate) fn blocks(&self) -> usize {
        match self {
            Self::Structured(_) => 0,
            Self::Text(blocks) => blocks.len(),
        }
    }

    /// Several blocks are the items of a list.
    pub(crate) fn into_value(self) -> Value {
        match self {
            Self::Structured(value) => value,
            Self::Text(mut blocks) if blocks.len() == 1 => blocks.remove(0),
            Self::Text(blocks) => blocks.into(),
        }
    }

    /// What was learned before, widened just enough to admit this sample too.
    pub(crate) fn teach(self, before: Option<Value>) -> Value {
        let blocks = self.blocks();
        let (mut value, mut schema) = (self.into_value(), before.unwrap_or_else(schema::nothing));
        // A server that sends a block for each item sends a list of one as a lone object.
        if blocks == 1 && value.is_object() && schema["type"] == "array" {
            value = json!([value]);
        } else if blocks > 1 && schema["type"] == "object" {
            schema = json!({ "type": "array", "items": schema });
        }
        schema::admit(&mut schema, &value, 0);
        schema
    }
}

#[cfg(test)]
mod tests;
