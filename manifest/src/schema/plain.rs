//! Rewrites a tool's schema in the few forms that a person or a model can follow.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::alternatives::{Addresses, Alternative, Expander, Focus};
use super::keywords::{Json, Part, each, forbids_all};
use super::members::{Items, Properties, entries, other_keys};

/// The levels of nesting to try in turn, until the result is small enough.
const DEPTHS: [usize; 5] = [16, 8, 4, 2, 1];

/// About how many bytes inlining may add to a schema.
const GROWTH: usize = 64 << 10;

/// A schema that admits all the arguments that `schema` does, with every reference inlined.
///
/// Each schema in it has one `type`, or an `anyOf` of such schemas, or neither. The root is an
/// object with `properties`. What recurses or would grow too large keeps only its type.
pub fn simplify(schema: &Value) -> Value {
    simplified(schema, Simplifier::root)
}

/// The same for an output schema, whose root may have any type. A lone, required `result` is unwrapped.
pub fn simplify_output(schema: &Value) -> Value {
    let mut plain = simplified(schema, |simplifier, root| simplifier.schema(&[root]));
    let is_lone = (plain["properties"].as_object()).is_some_and(|it| it.len() == 1);
    match is_lone && plain["required"][0] == "result" {
        true => plain["properties"]["result"].take(),
        false => plain,
    }
}

fn simplified<'a>(schema: &'a Value, root: fn(&mut Simplifier<'a>, &'a Value) -> Value) -> Value {
    let mut plain = Value::Null;
    for max_depth in DEPTHS {
        let mut simplifier = Simplifier {
            expander: Expander::new(schema, Focus::Types),
            open: Vec::new(),
            max_depth,
            room: GROWTH + 2 * schema.to_string().len(),
        };
        plain = root(&mut simplifier, schema);
        if simplifier.room > 0 {
            break;
        }
    }
    plain
}

struct Simplifier<'a> {
    expander: Expander<'a>,
    /// The objects and arrays around the one being written.
    open: Vec<(Option<Json>, Addresses)>,
    max_depth: usize,
    room: usize,
}

impl<'a> Simplifier<'a> {
    /// The arms of a union become one object, which requires what they all require.
    fn root(&mut self, schema: &'a Value) -> Value {
        let whole = self.expander.conjunction(&[schema]);
        let mut arms = self
            .expander
            .expand(vec![whole.clone()])
            .unwrap_or_default();
        arms.retain(|arm| matches!(arm.json, Some(Json::Object) | None));
        if arms.is_empty() {
            arms.push(whole.as_object());
        }
        let (mut properties, mut others) = (Map::new(), None);
        let mut required: Option<Vec<Value>> = None;
        for mut arm in arms {
            arm.json = Some(Json::Object);
            let arm = self.alternative(&arm);
            for (key, schema) in arm["properties"].as_object().into_iter().flatten() {
                let known = properties.entry(key).or_insert_with(|| schema.clone());
                if known != schema {
                    *known = union(vec![known.take(), schema.clone()]);
                }
            }
            let own = arm["required"].as_array().cloned().unwrap_or_default();
            match &mut required {
                Some(required) => required.retain(|key| own.contains(key)),
                None => required = Some(own),
            }
            if others.as_ref().is_none_or(|others| others == false) {
                others = arm.get("additionalProperties").cloned();
            }
        }
        let mut root = json!({ "type": "object", "properties": properties });
        if let Some(required) = required.filter(|keys| !keys.is_empty()) {
            root["required"] = required.into();
        }
        if let Some(others) = others {
            root["additionalProperties"] = others;
        }
        root
    }

    /// What fits all of `schemas`.
    fn schema(&mut self, schemas: &[&'a Value]) -> Value {
        if self.room == 0 {
            return json!({});
        }
        let whole = self.expander.conjunction(schemas);
        let outer = whole.parts.clone();
        let Ok(arms) = self.expander.expand(vec![whole]) else {
            self.room = 0;
            return json!({});
        };
        let arms = arms.iter().map(|arm| {
            let mut plain = self.alternative(arm);
            self.describe(&mut plain, arm.parts.get(outer.len()..).unwrap_or_default());
            plain
        });
        let mut plain = union(arms.collect());
        self.describe(&mut plain, &outer);
        plain
    }

    fn describe(&mut self, plain: &mut Value, parts: &[Part<'a>]) {
        let mut descriptions = each(parts, "description").into_iter();
        let description = descriptions.find(|text| text.is_string());
        let default = each(parts, "default").into_iter().find(|it| !it.is_null());
        for (key, value) in [("description", description), ("default", default)] {
            if let Some(value) = value {
                self.spend(value.to_string().len());
                plain[key] = value.clone();
            }
        }
    }

    fn spend(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    fn alternative(&mut self, arm: &Alternative<'a>) -> Value {
        let Some(kind) = arm.json else {
            return json!({});
        };
        let mut plain = json!({ "type": kind.standard_name() });
        if let Some(listed) = &arm.listed {
            plain["enum"] = json!(listed);
        }
        for (key, is_valid) in rules(kind) {
            if let Some(value) = each(&arm.parts, key).into_iter().find(|it| is_valid(it)) {
                plain[key] = value.clone();
            }
        }
        self.spend(plain.to_string().len());
        let identity = arm.identity();
        if kind == Json::Array {
            plain["items"] = json!({});
        }
        if self.open.len() < self.max_depth && !self.open.contains(&identity) {
            self.open.push(identity);
            match kind {
                Json::Object => self.add_properties(&mut plain, &arm.parts),
                Json::Array => self.add_items(&mut plain, &arm.parts),
                _ => {}
            }
            self.open.pop();
        }
        plain
    }

    fn add_properties(&mut self, plain: &mut Value, parts: &[Part<'a>]) {
        let named = Properties::of(parts);
        // A server lists its most important arguments first.
        let objects = each(parts, "properties").into_iter();
        let listed = objects.filter_map(Value::as_object).flat_map(Map::keys);
        let others = named.conditional.keys().chain(&named.required).copied();
        let (mut properties, mut seen) = (Map::new(), BTreeSet::new());
        for key in listed.map(String::as_str).chain(others) {
            let schemas = named.declared.get(key).map_or(&[][..], Vec::as_slice);
            if !seen.insert(key) || schemas.iter().any(|schema| forbids_all(schema)) {
                continue;
            }
            self.spend(key.len());
            let schema = match named.conditional.get(key) {
                Some(cases) if schemas.is_empty() => self.any_of(cases),
                _ => self.schema(schemas),
            };
            properties.insert(key.into(), schema);
        }
        let required = named.required.iter();
        let required = Vec::from_iter(required.filter(|key| properties.contains_key(**key)));
        if !properties.is_empty() {
            plain["properties"] = properties.into();
        }
        if !required.is_empty() {
            plain["required"] = json!(required);
        }
        let patterned = entries(parts, "patternProperties").into_values().flatten();
        let mut others = Vec::from_iter(patterned.chain(other_keys(parts)));
        if !others.is_empty() {
            others.retain(|schema| !forbids_all(schema));
            plain["additionalProperties"] = match others.is_empty() {
                true => false.into(),
                false => self.any_of(&others),
            };
        }
    }

    fn add_items(&mut self, plain: &mut Value, parts: &[Part<'a>]) {
        let items = Items::of(parts);
        let first = Vec::from_iter(items.positions.iter().map(|it| self.schema(it)));
        plain["items"] = match items.is_tuple {
            true => union(first.clone()),
            false => self.schema(&items.rest),
        };
        if !first.is_empty() {
            plain["prefixItems"] = first.into();
        }
    }

    fn any_of(&mut self, schemas: &[&'a Value]) -> Value {
        union(schemas.iter().map(|it| self.schema(&[it])).collect())
    }
}

type Rule = (&'static str, fn(&Value) -> bool);

/// The keywords that bound a type, each with what its value must be.
fn rules(kind: Json) -> &'static [Rule] {
    match kind {
        Json::Integer | Json::Number => &[
            ("minimum", Value::is_number),
            ("maximum", Value::is_number),
            ("exclusiveMinimum", Value::is_number),
            ("exclusiveMaximum", Value::is_number),
            ("multipleOf", Value::is_number),
        ],
        Json::String => &[
            ("minLength", Value::is_u64),
            ("maxLength", Value::is_u64),
            ("pattern", Value::is_string),
            ("format", Value::is_string),
        ],
        Json::Array => &[
            ("minItems", Value::is_u64),
            ("maxItems", Value::is_u64),
            ("uniqueItems", Value::is_boolean),
        ],
        _ => &[],
    }
}

/// What fits any of these plain schemas.
fn union(schemas: Vec<Value>) -> Value {
    let (mut arms, mut seen) = (Vec::new(), BTreeSet::new());
    let mut description = None;
    for mut schema in schemas {
        let inner = match schema.get_mut("anyOf").map(Value::take) {
            Some(Value::Array(inner)) => {
                description = description.or(schema.get_mut("description").map(Value::take));
                inner
            }
            _ if schema.get("type").is_none() => return schema,
            _ => vec![schema],
        };
        arms.extend(inner.into_iter().filter(|arm| seen.insert(arm.to_string())));
    }
    let mut union = match arms.len() {
        0 => json!({}),
        1 => arms.remove(0),
        _ => json!({ "anyOf": arms }),
    };
    if let Some(description) = description {
        union["description"] = description;
    }
    union
}

/// The arms of a schema that [`simplify`] wrote, or else the schema itself.
pub fn arms(plain: &Value) -> &[Value] {
    let arms = plain["anyOf"].as_array();
    arms.map_or(std::slice::from_ref(plain), Vec::as_slice)
}
