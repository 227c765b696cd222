//! The model as JSON Schema. Members are numbered, so typify keeps their order and finds no clash.

use serde_json::{Map, Value, json};

use crate::schema::{DefId, Kind, Shape};

pub(super) fn placeholder(id: DefId) -> String {
    format!("T{id}")
}

pub(super) fn id_of(placeholder: &str) -> Option<DefId> {
    placeholder.strip_prefix('T')?.parse().ok()
}

fn member(index: usize) -> String {
    format!("m{index:08}")
}

/// Every property is required: typify would make an optional list one that cannot be sent empty.
fn object(members: impl IntoIterator<Item = (usize, Value)>) -> Value {
    let members = members.into_iter();
    let properties: Map<_, _> = members.map(|(index, it)| (member(index), it)).collect();
    let required: Vec<_> = properties.keys().cloned().collect();
    let mut object = json!({"type": "object", "required": required, "additionalProperties": false});
    object["properties"] = properties.into();
    object
}

/// A struct's members are its fields, then the value of a free key. A union's are its arms.
pub(super) fn definition(kind: &Kind) -> Value {
    let members = kind.shapes().into_iter().map(schema).enumerate();
    // Strings have no bearing on the layout, so one word stands for them all.
    let strings = || json!({"type": "string", "enum": ["word"]});
    match kind {
        Kind::Struct(_) => object(members),
        Kind::Enum(_) => strings(),
        Kind::Union(union) => {
            let mut arms: Vec<_> = members.map(|arm| object([arm])).collect();
            if !union.literals.is_empty() {
                arms.push(strings());
            }
            json!({"oneOf": arms})
        }
    }
}

pub(super) fn schema(shape: &Shape) -> Value {
    match shape {
        Shape::Any(_) => json!(true),
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Integer => json!({"type": "integer"}),
        Shape::Unsigned => json!({"type": "integer", "format": "uint64"}),
        Shape::Number => json!({"type": "number"}),
        Shape::String => json!({"type": "string"}),
        Shape::Nullable(inner) if matches!(**inner, Shape::Any(_)) => json!(true),
        Shape::Nullable(inner) => json!({"oneOf": [schema(inner), {"type": "null"}]}),
        Shape::List(items) => json!({"type": "array", "items": schema(items)}),
        Shape::Map(values) => json!({"type": "object", "additionalProperties": schema(values)}),
        Shape::Tuple(items) => {
            let (length, items) = (items.len(), items.iter().map(schema).collect::<Vec<_>>());
            json!({"type": "array", "items": items, "minItems": length, "maxItems": length})
        }
        Shape::Named(id) => json!({"$ref": format!("#/definitions/{}", placeholder(*id))}),
    }
}
