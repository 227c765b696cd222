//! Multiplies `$ref`, `allOf`, `anyOf`, `oneOf` and `type` out to a flat list of alternatives.

use std::collections::HashSet;
use std::ptr;

use serde_json::Value;

use super::Loss;
use super::keywords::{self, Json, Part};
use super::references::References;

const MAX_ALTERNATIVES: usize = 1024;

/// Identifies schema objects, which is what keeps shared and recursive ones from being repeated.
pub(super) type Addresses = Vec<usize>;

/// Schemas that all hold of one value.
#[derive(Clone, Default)]
pub(super) struct Conjunction<'a> {
    pub(super) parts: Vec<Part<'a>>,
    /// Each `anyOf` and `oneOf` of which no arm is chosen yet.
    choices: Vec<&'a [Value]>,
    seen: HashSet<usize>,
    /// The definitions that were followed to get here, outermost first.
    names: Vec<String>,
    forbidden: bool,
    loss: Option<Loss>,
}

/// One thing that a value may be.
#[derive(Clone)]
pub(super) struct Alternative<'a> {
    /// `None` for a value of any type.
    pub(super) json: Option<Json>,
    pub(super) parts: Vec<Part<'a>>,
    /// The only strings allowed, if there is such a list.
    pub(super) strings: Option<Vec<&'a str>>,
    pub(super) names: Vec<String>,
    pub(super) loss: Option<Loss>,
}

pub(super) struct Expander<'a> {
    references: References<'a>,
    /// Work left. It keeps a small schema that would explode from taking more time than a large one.
    fuel: usize,
}

impl<'a> Expander<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        let references = References::new(root);
        let fuel = 8192 + 32 * references.size;
        Self { references, fuel }
    }

    pub(super) fn spend(&mut self, work: usize) -> Result<(), Loss> {
        self.fuel = self.fuel.saturating_sub(work);
        (self.fuel > 0).then_some(()).ok_or(Loss::Size)
    }

    pub(super) fn conjunction(&mut self, schemas: &[&'a Value]) -> Conjunction<'a> {
        let mut conjunction = Conjunction::default();
        self.gather(schemas, &mut conjunction);
        conjunction
    }

    fn gather(&mut self, schemas: &[&'a Value], into: &mut Conjunction<'a>) {
        let mut pending: Vec<_> = schemas.iter().rev().copied().collect();
        // A definition names the type only if nothing is added to it.
        let mut only_refers = true;
        while let Some(schema) = pending.pop() {
            if let Err(loss) = self.spend(1) {
                into.loss = Some(loss);
                return;
            }
            into.forbidden |= keywords::forbids_all(schema);
            let Value::Object(part) = schema else {
                continue;
            };
            if !into.seen.insert(ptr::from_ref(part).addr()) {
                into.loss.get_or_insert(Loss::Cycle);
                continue;
            }
            into.parts.push(part);
            let list = |key| part.get(key).and_then(Value::as_array).map(Vec::as_slice);
            let choices = ["anyOf", "oneOf"].into_iter().filter_map(list);
            into.choices
                .extend(choices.filter(|arms| offers_types(arms)));
            pending.extend(list("allOf").into_iter().flatten().rev());
            if part.contains_key("not") {
                into.loss.get_or_insert(Loss::Negation);
            }
            only_refers &= !part.contains_key("properties");
            let reference = ["$ref", "$dynamicRef", "$recursiveRef"].into_iter();
            let mut reference = reference.filter_map(|key| part.get(key)?.as_str());
            match reference.next().map(|text| self.references.resolve(text)) {
                Some(Some((target, name))) => {
                    only_refers &= pending.is_empty();
                    into.names.extend(name.filter(|_| only_refers));
                    pending.push(target);
                }
                Some(None) => into.loss = Some(Loss::Reference),
                None => {}
            }
        }
    }

    /// Everything that a value which fits any of `options` may be.
    pub(super) fn expand(
        &mut self,
        mut options: Vec<Conjunction<'a>>,
    ) -> Result<Vec<Alternative<'a>>, Loss> {
        let mut found = Vec::new();
        let mut distinct = HashSet::new();
        options.reverse();
        while let Some(mut conjunction) = options.pop() {
            self.spend(1)?;
            if conjunction.forbidden {
                continue;
            }
            if !distinct.insert(conjunction.identity()) {
                found.extend(conjunction.marked_null());
                continue;
            }
            let Some(arms) = conjunction.choices.pop() else {
                found.extend(conjunction.split());
                continue;
            };
            for arm in arms.iter().rev() {
                self.spend(conjunction.parts.len())?;
                let mut chosen = conjunction.clone();
                self.gather(&[arm], &mut chosen);
                options.push(chosen);
            }
        }
        let is_compound = |it: &&Alternative| it.json >= Some(Json::Array);
        match found.iter().filter(is_compound).count() {
            ..=MAX_ALTERNATIVES => Ok(found),
            _ => Err(Loss::Size),
        }
    }
}

/// Whether the arms differ in more than constraints, as `[{"required": ["a"]}, …]` does not.
fn offers_types(arms: &[Value]) -> bool {
    let keys = "type const enum properties items prefixItems $ref allOf anyOf oneOf";
    let offers = |arm: &Value| keys.split(' ').any(|key| arm.get(key).is_some());
    arms.iter().any(offers)
}

fn addresses(parts: &[Part]) -> Addresses {
    let shaping = parts.iter().filter(|part| keywords::gives_shape(part));
    let mut addresses: Vec<_> = shaping.map(|part| ptr::from_ref(*part).addr()).collect();
    addresses.sort_unstable();
    addresses
}

impl<'a> Conjunction<'a> {
    /// Equal for two that allow the same values, null aside.
    pub(super) fn identity(&self) -> (Addresses, Option<Loss>) {
        let mut identity = addresses(&self.parts);
        identity.extend(self.choices.iter().map(|arms| arms.as_ptr().addr() + 1));
        let loss = self.loss.filter(|_| identity.is_empty());
        (identity, loss)
    }

    pub(super) fn is_forbidden(&self) -> bool {
        self.forbidden
    }

    pub(super) fn is_marked_nullable(&self) -> bool {
        let mut parts = self.parts.iter();
        parts.any(|part| keywords::is_marked_nullable(part))
    }

    fn marked_null(&self) -> Option<Alternative<'a>> {
        self.is_marked_nullable()
            .then(|| self.alternative(Some(Json::Null)))
    }

    fn alternative(&self, json: Option<Json>) -> Alternative<'a> {
        Alternative {
            json,
            parts: self.parts.clone(),
            strings: None,
            names: self.names.clone(),
            loss: self.loss,
        }
    }

    /// One alternative for each JSON type that every part allows.
    fn split(&self) -> Vec<Alternative<'a>> {
        let parts = || self.parts.iter().copied();
        let declared: Vec<_> = parts().filter_map(keywords::declared_types).collect();
        let allows = |json: &Json| declared.iter().all(|types| json.is_within(types));
        let listed = self.listed_values();
        // Whoever lists null in only one of `type` and `enum` still means it.
        let lists_null = listed.iter().any(|value| value.is_null());
        let types_null = !declared.is_empty() && allows(&Json::Null);
        let fitting = listed.iter().copied();
        let fitting: Vec<_> = fitting.filter(|value| allows(&Json::of(value))).collect();
        let mut types: Vec<_> = if !fitting.is_empty() {
            fitting.iter().map(|value| Json::of(value)).collect()
        } else if !declared.is_empty() {
            Json::ALL.into_iter().filter(allows).collect()
        } else if let Some(implied) = parts().find_map(keywords::implied_type) {
            vec![implied]
        } else {
            let any = self.alternative(None);
            return self.marked_null().into_iter().chain([any]).collect();
        };
        if lists_null || types_null || self.is_marked_nullable() {
            types.push(Json::Null);
        }
        // A `number` stays one, so that a new fractional value changes no type.
        if types.contains(&Json::Integer) && !declared.is_empty() && allows(&Json::Number) {
            types.push(Json::Number);
        }
        if types.contains(&Json::Number) {
            types.retain(|json| *json != Json::Integer);
        }
        types.sort_unstable();
        types.dedup();
        let alternative = |json| {
            let mut alternative = self.alternative(Some(json));
            if json == Json::String && !fitting.is_empty() {
                alternative.strings = Some(fitting.iter().filter_map(|v| v.as_str()).collect());
            }
            alternative
        };
        let excluded = listed.is_empty() && parts().any(|part| keywords::literals(part).is_some());
        let types = types.into_iter().filter(|_| !excluded);
        types.map(alternative).collect()
    }

    /// The values that every `const` and `enum` has.
    fn listed_values(&self) -> Vec<&'a Value> {
        let mut lists = self.parts.iter().copied().filter_map(keywords::literals);
        let mut values: Vec<_> = lists.next().into_iter().flatten().collect();
        for list in lists {
            let list: HashSet<_> = list.iter().collect();
            values.retain(|value| list.contains(value));
        }
        values
    }
}

impl Alternative<'_> {
    pub(super) fn identity(&self) -> (Option<Json>, Addresses) {
        (self.json, addresses(&self.parts))
    }
}
