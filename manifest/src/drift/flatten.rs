//! Resolves `$ref`, `allOf`, `anyOf`, `oneOf` and `nullable` into a flat list of alternatives.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;
use std::rc::Rc;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::arm::Arm;
use crate::MAX_SCHEMA_DEPTH;

/// Keywords that say nothing of which values are valid, and are only text.
pub(super) const WORDING: &[&str] = &[
    "description",
    "title",
    "examples",
    "example",
    "$comment",
    "deprecated",
    "markdownDescription",
    "enumDescriptions",
    "enumNames",
];

/// Keywords that only arrange a schema.
const STRUCTURE: &[&str] = &[
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "nullable",
    "$defs",
    "definitions",
    "$schema",
    "$id",
    "$anchor",
];

/// Keywords that decide which values are valid. Any other is a note.
const RULES: &[&str] = &[
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
    "properties",
    "required",
    "additionalProperties",
    "unevaluatedProperties",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "not",
    "if",
    "then",
    "else",
];

/// Steps allowed for each JSON value in a schema. Real schemas take a handful.
const STEPS_PER_VALUE: usize = 64;

/// Comparing would take time out of proportion to the schemas' size.
pub(super) struct Tangled;

/// The values that a schema admits, as alternatives, and what it says about them.
#[derive(Default)]
pub(super) struct Flat<'a> {
    pub(super) arms: Vec<Arm<'a>>,
    pub(super) notes: BTreeMap<&'a str, Vec<&'a Value>>,
}

/// One whole input or output schema.
pub(super) struct Document<'a> {
    root: &'a Value,
    anchors: HashMap<String, &'a Value>,
    /// `None` while a schema is being flattened, which is how a cycle shows.
    flattened: HashMap<*const Value, Option<Rc<Flat<'a>>>>,
    steps_left: usize,
}

impl<'a> Document<'a> {
    fn new(root: &'a Value) -> Self {
        let (mut anchors, mut size, mut pending) = (HashMap::new(), 0, vec![root]);
        while let Some(value) = pending.pop() {
            size += 1;
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    let text = |key| fields.get(key).and_then(Value::as_str);
                    anchors.extend(text("$anchor").map(|name| (format!("#{name}"), value)));
                    anchors.extend(text("$id").map(|id| (id.to_owned(), value)));
                    pending.extend(fields.values());
                }
                _ => {}
            }
        }
        Self {
            root,
            anchors,
            flattened: HashMap::new(),
            steps_left: (size + 16) * STEPS_PER_VALUE,
        }
    }

    /// Gives each the steps of both, since a small schema is read again and again against a large one.
    pub(super) fn pair(old: &'a Value, new: &'a Value) -> [Self; 2] {
        let mut pair = [old, new].map(Self::new);
        let steps = pair[0].steps_left + pair[1].steps_left;
        (pair[0].steps_left, pair[1].steps_left) = (steps, steps);
        pair
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Tangled> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Tangled)?;
        Ok(())
    }

    /// What all of `schemas` admit together. With none, that is anything.
    pub(super) fn flatten(&mut self, schemas: &[&'a Value]) -> Result<Rc<Flat<'a>>, Tangled> {
        if let [only] = schemas
            && let Some(flat) = self.one(only, 0)?
        {
            self.spend(flat.arms.len())?;
            return Ok(flat);
        }
        let mut flat = Flat {
            arms: vec![Arm::default()],
            ..Flat::default()
        };
        self.intersect_all(&mut flat, schemas.iter().copied(), 0)?;
        Ok(Rc::new(flat))
    }

    fn one(&mut self, schema: &'a Value, depth: usize) -> Result<Option<Rc<Flat<'a>>>, Tangled> {
        if let Some(known) = self.flattened.get(&ptr::from_ref(schema)) {
            return Ok(known.clone());
        }
        let target = schema
            .get("$ref")
            .and_then(|reference| self.target(reference.as_str()?));
        if target
            .is_some_and(|target| matches!(self.flattened.get(&ptr::from_ref(target)), Some(None)))
        {
            return Ok(None);
        }
        if depth > 4 * MAX_SCHEMA_DEPTH {
            return Err(Tangled);
        }
        self.flattened.insert(schema, None);
        let flat = Some(Rc::new(match schema {
            Value::Object(keywords) => self.keywords(keywords, depth + 1)?,
            Value::Bool(false) => Flat::default(),
            _ => Flat {
                arms: vec![Arm::default()],
                ..Flat::default()
            },
        }));
        self.flattened.insert(schema, flat.clone());
        Ok(flat)
    }

    fn keywords(
        &mut self,
        keywords: &'a Map<String, Value>,
        depth: usize,
    ) -> Result<Flat<'a>, Tangled> {
        static NULL: LazyLock<Value> = LazyLock::new(|| json!({ "type": "null" }));

        let reference = keywords.get("$ref").and_then(Value::as_str);
        let target = reference.and_then(|reference| self.target(reference));
        // Leaving out what has no rule of its own lets repeated alternatives be seen as one.
        let mut has_rules = reference.is_some() && target.is_none();
        let mut flat = Flat::default();
        for (key, value) in keywords {
            if RULES.contains(&key.as_str()) {
                has_rules = true;
            } else if !STRUCTURE.contains(&key.as_str()) {
                flat.notes.insert(key, vec![value]);
            }
        }
        flat.arms.push(if has_rules {
            Arm::of(keywords)
        } else {
            Arm::default()
        });

        let list = |key| keywords.get(key).and_then(Value::as_array);
        self.intersect_all(
            &mut flat,
            target
                .into_iter()
                .chain(list("allOf").into_iter().flatten()),
            depth,
        )?;
        for alternatives in [list("anyOf"), list("oneOf")].into_iter().flatten() {
            let mut arms = Vec::new();
            for alternative in alternatives {
                let Some(other) = self.one(alternative, depth)? else {
                    continue;
                };
                self.spend(other.arms.len() + other.notes.values().map(Vec::len).sum::<usize>())?;
                arms.extend(other.arms.iter().cloned());
                for (key, values) in &other.notes {
                    flat.notes.entry(key).or_default().extend(values);
                }
            }
            self.intersect(&mut flat, &arms)?;
        }
        for values in flat.notes.values_mut().filter(|values| values.len() > 1) {
            let mut seen = HashSet::new();
            values.retain(|&value| seen.insert(ptr::from_ref(value)));
        }
        if keywords.get("nullable") == Some(&Value::Bool(true)) {
            flat.arms.extend(NULL.as_object().map(Arm::of));
        }
        Ok(flat)
    }

    fn intersect_all(
        &mut self,
        flat: &mut Flat<'a>,
        schemas: impl Iterator<Item = &'a Value>,
        depth: usize,
    ) -> Result<(), Tangled> {
        for schema in schemas {
            let Some(other) = self.one(schema, depth)? else {
                continue;
            };
            self.intersect(flat, &other.arms)?;
            // A note beside a `$ref` overrides the target's, as it does when tools inline one.
            for (key, values) in &other.notes {
                self.spend(values.len())?;
                flat.notes.entry(key).or_insert_with(|| values.clone());
            }
        }
        Ok(())
    }

    fn intersect(&mut self, flat: &mut Flat<'a>, others: &[Arm<'a>]) -> Result<(), Tangled> {
        let (mut arms, mut seen) = (Vec::new(), HashSet::new());
        for arm in &flat.arms {
            for other in others {
                let both = arm.and(other);
                let identity = both.identity();
                self.spend(1 + identity.len())?;
                if seen.insert(identity) {
                    arms.push(both);
                }
            }
        }
        flat.arms = arms;
        Ok(())
    }

    /// What a `$ref` points at, if that is in this document.
    pub(super) fn target(&self, reference: &str) -> Option<&'a Value> {
        let pointer = reference
            .strip_prefix('#')
            .map(|pointer| percent_decode_str(pointer).decode_utf8_lossy());
        let pointed = pointer.and_then(|pointer| self.root.pointer(&pointer));
        pointed.or_else(|| self.anchors.get(reference).copied())
    }
}
