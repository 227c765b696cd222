//! Checks a call's arguments against the patterns, lengths and bounds of its schema.
//!
//! It refuses nothing else: types and required keys only pick the arm of a union. Checking a whole
//! schema is the job of the feature `validate`, which takes far longer to build.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::{Number, Value, json};

use super::checked::Regex;

/// What lies behind more schemas than this is left to the server.
const MAX_DEPTH: usize = 256;

/// Each keyword, how a measure compares that breaks it, and that in words.
const RULES: [(&str, &[Ordering], &str); 8] = [
    ("minimum", &[Less], "is less than"),
    ("maximum", &[Greater], "is more than"),
    ("exclusiveMinimum", &[Less, Equal], "is not more than"),
    ("exclusiveMaximum", &[Greater, Equal], "is not less than"),
    ("minLength", &[Less], "has fewer characters than"),
    ("maxLength", &[Greater], "has more characters than"),
    ("minItems", &[Less], "has fewer items than"),
    ("maxItems", &[Greater], "has more items than"),
];

/// A tool's input schema, in the standard form.
#[derive(Debug)]
pub struct Limits {
    text: &'static str,
    schema: OnceLock<(Value, Patterns)>,
}

type Patterns = HashMap<String, Regex>;

impl Limits {
    /// It is parsed on first use.
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            schema: OnceLock::new(),
        }
    }

    /// The first rule that the arguments break, and where.
    pub(super) fn broken(&self, arguments: &Value) -> Option<String> {
        let (root, patterns) = self.schema.get_or_init(|| {
            let (schema, mut patterns) = (
                serde_json::from_str(self.text).unwrap_or_default(),
                Patterns::new(),
            );
            compile(&schema, &mut patterns);
            (schema, patterns)
        });
        let mut check = Check {
            root,
            patterns,
            verdicts: HashMap::new(),
        };
        check.value(root, arguments, 0).broken
    }
}

fn compile(schema: &Value, patterns: &mut Patterns) {
    let pattern = schema["pattern"].as_str();
    patterns.extend(pattern.and_then(|it| Some((it.into(), Regex::new(it)?))));
    let members = schema.as_object().into_iter().flat_map(|it| it.values());
    members
        .chain(list(schema))
        .for_each(|it| compile(it, patterns));
}

#[derive(Clone, Default)]
struct Verdict {
    /// The value is of another kind than the schema is about.
    is_foreign: bool,
    broken: Option<String>,
}

impl Verdict {
    fn add(&mut self, other: Self, place: impl FnOnce(String) -> String) {
        self.is_foreign |= other.is_foreign;
        self.broken = self.broken.take().or_else(|| other.broken.map(place));
    }
}

struct Check<'a> {
    root: &'a Value,
    patterns: &'a Patterns,
    /// By definition and value. They end cycles, and keep a recursive union's time linear.
    verdicts: HashMap<(*const Value, *const Value), Verdict>,
}

impl Check<'_> {
    fn value(&mut self, schema: &Value, value: &Value, depth: usize) -> Verdict {
        if !schema.is_object() || depth > MAX_DEPTH {
            return Verdict::default();
        }
        let depth = depth + 1;
        let mut verdict = Verdict {
            is_foreign: is_foreign(schema, value),
            broken: self.own_rule(schema, value),
        };
        verdict.add(self.definition(schema, value, depth), |it| it);
        // This is how the standard form allows null.
        let unless_null = schema
            .get("else")
            .filter(|_| !value.is_null() && schema["if"] == json!({ "type": "null" }));
        for part in list(&schema["allOf"]).chain(unless_null) {
            verdict.add(self.value(part, value, depth), |it| it);
        }
        for arms in ["anyOf", "oneOf"].iter().filter_map(|key| schema.get(key)) {
            let arms = list(arms).map(|arm| self.value(arm, value, depth));
            let best = arms.min_by_key(|it| (it.is_foreign, it.broken.is_some()));
            verdict.add(best.unwrap_or_default(), |it| it);
        }
        for (index, item) in list(value).enumerate() {
            let schema = schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
            verdict.add(self.value(schema, item, depth), |it| {
                format!("in item {index}: {it}")
            });
        }
        let others = schema
            .get("additionalProperties")
            .filter(|_| schema.get("patternProperties").is_none());
        for (key, member) in value.as_object().into_iter().flatten() {
            if let Some(schema) = schema["properties"].get(key).or(others) {
                verdict.add(self.value(schema, member, depth), |it| {
                    format!("in {key:?}: {it}")
                });
            }
        }
        verdict
    }

    fn definition(&mut self, schema: &Value, value: &Value, depth: usize) -> Verdict {
        let pointer = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        let Some(target) = pointer.and_then(|it| self.root.pointer(it)) else {
            return Verdict::default();
        };
        if let Some(known) = self.verdicts.get(&(target, value)) {
            return known.clone();
        }
        self.verdicts.insert((target, value), Verdict::default());
        let verdict = self.value(target, value, depth);
        self.verdicts.insert((target, value), verdict.clone());
        verdict
    }

    fn own_rule(&self, schema: &Value, value: &Value) -> Option<String> {
        let (measure, rules): (Number, _) = match value {
            Value::Number(number) => (number.clone(), &RULES[..4]),
            Value::String(text) => (text.chars().count().into(), &RULES[4..6]),
            Value::Array(items) => (items.len().into(), &RULES[6..]),
            _ => return None,
        };
        let broken = rules.iter().find_map(|(key, breaking, words)| {
            let limit = schema[key].as_number()?;
            let order = match measure.as_i128().zip(limit.as_i128()) {
                Some((measure, limit)) => measure.cmp(&limit),
                None => measure.as_f64()?.partial_cmp(&limit.as_f64()?)?,
            };
            breaking
                .contains(&order)
                .then(|| format!("it {words} {limit} ({key})"))
        });
        broken.or_else(|| {
            let pattern = schema["pattern"].as_str()?;
            let found = self.patterns.get(pattern)?.find(value.as_str()?);
            found
                .is_none()
                .then(|| format!("it doesn't match pattern \"{pattern}\""))
        })
    }
}

fn is_foreign(schema: &Value, value: &Value) -> bool {
    let is_of = |name: &Value| match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(_) => {
            name == "number"
                || (name == "integer" && value.as_f64().is_some_and(|it| it.fract() == 0.0))
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    };
    let is_same = |other: &Value| {
        other == value || value.as_f64().is_some_and(|it| other.as_f64() == Some(it))
    };
    let lacks =
        |key: &Value| value.is_object() && key.as_str().is_some_and(|key| value.get(key).is_none());
    schema
        .get("type")
        .is_some_and(|it| !is_of(it) && !list(it).any(is_of))
        || schema.get("const").is_some_and(|it| !is_same(it))
        || schema.get("enum").is_some_and(|it| !list(it).any(is_same))
        || list(&schema["required"]).any(lacks)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
