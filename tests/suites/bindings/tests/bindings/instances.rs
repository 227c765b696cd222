//! Makes values from a JSON Schema, knowing nothing of the generator. A validator has the last word
//! on each, so this need only be right most of the time.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

/// From this depth on a value has only what it must have, and at twice this it gives up.
const SPARSE_DEPTH: usize = 8;

pub(crate) struct Instances<'a> {
    pub(crate) root: &'a Value,
    pub(crate) rng: Rng,
    /// The chance of an optional property.
    pub(crate) fullness: f32,
}

impl Instances<'_> {
    pub(crate) fn make(&mut self) -> Option<Value> {
        self.value(self.root, 0)
    }

    fn value(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        let mut flat = Value::Object(Map::new());
        self.flatten(schema, &mut flat, depth)?;
        if let Some(value) = flat.get("const") {
            return Some(value.clone());
        }
        if let Some(values) = flat["enum"].as_array() {
            return self.rng.choice(values).cloned();
        }
        let kind = match &flat["type"] {
            Value::String(kind) => kind,
            Value::Array(kinds) => self.rng.choice(kinds)?.as_str()?,
            _ if flat.get("properties").is_some() => "object",
            _ if flat.get("items").is_some() => "array",
            _ => "string",
        };
        Some(match kind {
            "null" => Value::Null,
            "boolean" => self.rng.bool().into(),
            "integer" | "number" => self.number(&flat, kind == "integer"),
            "array" => self.array(&flat, depth + 1)?,
            "object" => self.object(&flat, depth + 1)?,
            _ => self.string(&flat).into(),
        })
    }

    /// Merges the schema, what it refers to, and one arm of each of its choices.
    fn flatten(&mut self, schema: &Value, into: &mut Value, depth: usize) -> Option<()> {
        if *schema == false || depth > 2 * SPARSE_DEPTH {
            return None;
        }
        for (key, value) in schema.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("$ref", Value::String(pointer)) => {
                    let target = self.root.pointer(pointer.strip_prefix('#')?)?;
                    self.flatten(target, into, depth + 1)?;
                }
                ("allOf", Value::Array(all)) => {
                    all.iter()
                        .try_for_each(|it| self.flatten(it, into, depth))?;
                }
                ("anyOf" | "oneOf", Value::Array(arms)) => {
                    let arm = self.rng.choice(arms)?;
                    self.flatten(arm, into, depth)?;
                }
                ("properties", Value::Object(properties)) => {
                    for (name, property) in properties {
                        let slot = &mut into[key][name];
                        *slot = json!({ "allOf": [slot.take(), property] });
                    }
                }
                ("required", Value::Array(names)) => {
                    for name in names {
                        into[key][name.as_str()?] = true.into();
                    }
                }
                _ => into[key] = value.clone(),
            }
        }
        Some(())
    }

    fn number(&mut self, schema: &Value, is_integer: bool) -> Value {
        let bound = |key: &str, step: f64| Some(schema[key].as_f64()? + step);
        let least = bound("minimum", 0.0).or(bound("exclusiveMinimum", 1.0));
        let most = bound("maximum", 0.0).or(bound("exclusiveMaximum", -1.0));
        if least.is_none() && most.is_none() && self.rng.u8(..4) == 0 {
            // A reply's `number` is an `f64`, so only an integer must stay exact past 53 bits.
            return (self.rng.i64(..) >> if is_integer { 0 } else { 12 }).into();
        }
        let least = least.unwrap_or(most.unwrap_or(50.0) - 100.0).max(-1e9);
        let most = most.unwrap_or(least + 100.0).min(1e9);
        let number = least + (most - least) * self.rng.f64();
        match is_integer || self.rng.bool() || number.fract() == 0.0 {
            true => (number.round() as i64).into(),
            false => number.into(),
        }
    }

    fn length(&mut self, schema: &Value, [least, most]: [&str; 2], spread: u64) -> u64 {
        let least = schema[least].as_u64().unwrap_or(0);
        let most = schema[most].as_u64().unwrap_or(u64::MAX);
        self.rng.u64(least..=most.clamp(least, least + spread))
    }

    fn string(&mut self, schema: &Value) -> String {
        if let Some(Ok(pattern)) = schema["pattern"].as_str().map(regex_syntax::parse) {
            return self.matching(&pattern);
        }
        let length = self.length(schema, ["minLength", "maxLength"], 8);
        let characters = ['a', 'Z', '7', ' ', '"', '\\', 'é', '🦀'];
        (0..length)
            .filter_map(|_| self.rng.choice(characters))
            .collect()
    }

    fn matching(&mut self, pattern: &Hir) -> String {
        match pattern.kind() {
            HirKind::Literal(text) => String::from_utf8_lossy(&text.0).into(),
            HirKind::Class(Class::Unicode(class)) => {
                let ranges = class.iter().flat_map(|it| it.start()..=it.end().min('~'));
                let visible: Vec<_> = ranges.filter(|c| !c.is_control()).collect();
                self.rng.choice(visible).into_iter().collect()
            }
            HirKind::Repetition(it) => {
                let count = self
                    .rng
                    .u32(it.min..=it.max.unwrap_or(u32::MAX).min(it.min + 3));
                (0..count).map(|_| self.matching(&it.sub)).collect()
            }
            HirKind::Capture(group) => self.matching(&group.sub),
            HirKind::Concat(parts) => parts.iter().map(|it| self.matching(it)).collect(),
            HirKind::Alternation(arms) => {
                let arm = &arms[self.rng.usize(..arms.len())];
                self.matching(arm)
            }
            _ => String::new(),
        }
    }

    fn array(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        let prefix = schema["prefixItems"].as_array();
        if let Some(prefix) = prefix.or(schema["items"].as_array()) {
            return prefix.iter().map(|it| self.value(it, depth)).collect();
        }
        let spread = if depth < SPARSE_DEPTH { 2 } else { 0 };
        let length = self.length(schema, ["minItems", "maxItems"], spread);
        (0..length)
            .map(|_| self.value(&schema["items"], depth))
            .collect()
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        let mut object = Map::new();
        let entries = |key: &str| schema[key].as_object().into_iter().flatten();
        for (name, _) in entries("required") {
            object.insert(
                name.clone(),
                self.value(&schema["properties"][name], depth)?,
            );
        }
        let free = ("free".to_owned(), &schema["additionalProperties"]);
        let free = free.1.is_object().then_some((&free.0, free.1));
        for (name, property) in entries("properties").chain(free) {
            let is_wanted = depth < SPARSE_DEPTH && self.rng.f32() < self.fullness;
            if is_wanted && !object.contains_key(name) {
                object.extend(self.value(property, depth).map(|it| (name.clone(), it)));
            }
        }
        Some(object.into())
    }
}
