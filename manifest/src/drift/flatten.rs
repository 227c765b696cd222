//! Reads a place in a schema as a flat list of alternatives, and what is said about them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;
use std::rc::Rc;

use serde_json::Value;

use super::arm::{Arm, OBJECT};
use crate::schema::{Addresses, Alternative, Expander, Focus, Json, Loss, Part, is_annotation};

/// By keyword, the distinct values that annotations give it.
pub(super) type Notes<'a> = BTreeMap<&'a str, Vec<&'a Value>>;

/// The values that a schema admits.
pub(super) struct Flat<'a> {
    pub(super) arms: Vec<Arm<'a>>,
    /// Whether null is named beside an alternative that admits anything, which adds a setter.
    pub(super) names_null: bool,
    /// Whether one alternative was nothing but a reference to the union itself.
    pub(super) is_circular: bool,
    /// What the alternatives of a union say.
    notes: Notes<'a>,
}

/// A conjunction's identity, and whether it is marked nullable.
type Key = ((Addresses, Option<Loss>), bool);

/// One whole input or output schema.
pub(super) struct Document<'a> {
    expander: Expander<'a>,
    flattened: HashMap<Key, Rc<Flat<'a>>>,
}

impl<'a> Document<'a> {
    /// Gives each the fuel of both, since a small schema is read again and again against a large one.
    pub(super) fn pair(old: &'a Value, new: &'a Value) -> [Self; 2] {
        let expanders = [old, new].map(|root| Expander::new(root, Focus::Rules));
        // Reading takes half of it, and comparing the rest.
        let fuel = 2 * (expanders[0].fuel + expanders[1].fuel);
        expanders.map(|mut expander| {
            expander.fuel = fuel;
            Self {
                expander,
                flattened: HashMap::new(),
            }
        })
    }

    /// Fails once comparing has taken time out of proportion to the schemas' size.
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Loss> {
        self.expander.spend(steps)
    }

    /// What all of `schemas` admit together. With none, that is anything.
    pub(super) fn flatten(&mut self, schemas: &[&'a Value]) -> Result<Rc<Flat<'a>>, Loss> {
        let conjunction = self.expander.conjunction(schemas);
        if conjunction.is_forbidden() {
            return Ok(Rc::new(Flat::of(Vec::new(), 0)));
        }
        let key = (conjunction.identity(), conjunction.is_marked_nullable());
        let outer = conjunction.parts.len();
        let flat = match self.flattened.get(&key) {
            Some(known) => known.clone(),
            None => Rc::new(Flat::of(self.expander.expand(vec![conjunction])?, outer)),
        };
        self.spend(1 + flat.arms.len())?;
        self.flattened.insert(key, flat.clone());
        Ok(flat)
    }

    /// The annotations of the schemas and of their alternatives.
    pub(super) fn notes(&mut self, schemas: &[&'a Value]) -> Result<Notes<'a>, Loss> {
        let mut notes = self.flatten(schemas)?.notes.clone();
        self.spend(notes.values().map(Vec::len).sum())?;
        for (keyword, value) in annotations(&self.expander.conjunction(schemas).parts) {
            notes.entry(keyword).or_default().push(value);
        }
        Ok(notes)
    }

    /// What a tool's arguments may be.
    pub(super) fn arguments(&mut self, root: &[&'a Value]) -> Result<Rc<Flat<'a>>, Loss> {
        let flat = self.flatten(root)?;
        if flat.arms.iter().any(|arm| arm.types() & OBJECT != 0) {
            return Ok(flat);
        }
        let object = self.expander.conjunction(root).as_object();
        Ok(Rc::new(Flat::of(vec![object], 0)))
    }
}

impl<'a> Flat<'a> {
    /// The first `outer` parts are common to all alternatives.
    fn of(mut alternatives: Vec<Alternative<'a>>, outer: usize) -> Self {
        let (mut notes, mut seen) = (Notes::new(), HashSet::new());
        let own = alternatives.iter().map(|it| &it.parts[outer..]);
        for (keyword, value) in own.flat_map(annotations) {
            if seen.insert(ptr::from_ref(value)) {
                notes.entry(keyword).or_default().push(value);
            }
        }
        let has = |json| alternatives.iter().any(|it| it.json == json);
        let names_null = has(None) && has(Some(Json::Null));
        let is_cycle = |it: &Alternative| it.json.is_none() && it.loss == Some(Loss::Cycle);
        let is_circular = alternatives.iter().any(is_cycle) && !alternatives.iter().all(is_cycle);
        alternatives.retain(|it| !(is_circular && is_cycle(it)));
        Self {
            arms: alternatives,
            names_null,
            is_circular,
            notes,
        }
    }
}

/// An annotation beside a `$ref` overrides the target's, as it does when tools inline one.
fn annotations<'a>(parts: &[Part<'a>]) -> BTreeMap<&'a str, &'a Value> {
    let keywords = parts.iter().rev().copied().flatten();
    let keywords = keywords.filter(|(keyword, _)| is_annotation(keyword));
    let mut outermost = BTreeMap::new();
    outermost.extend(keywords.map(|(keyword, value)| (keyword.as_str(), value)));
    outermost
}
