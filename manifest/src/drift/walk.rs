//! Visits two schemas side by side, each pair of places once, nearest the root first.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::ptr;

use serde_json::Value;

use super::arm::{ANY, Arm, Identity, OBJECT, Types, type_name};
use super::flatten::{Document, Notes};
use super::{Change, Reach, Verdict, json};
use crate::schema::{Loss, is_wording};

/// What a schema is to the program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The program writes values, and the server checks them.
    Input,
    /// The server writes values, and the program decodes them.
    Output,
    /// An input's `not` or `if`, where admitting more can refuse more.
    Condition,
    /// A rule on an output that decoding does not look at.
    Unchecked,
}

/// Which side a change would break.
#[derive(Clone, Copy)]
pub(super) enum Breaks {
    Neither,
    Input,
    Output,
    Both,
}

impl Breaks {
    pub(super) fn when(input: bool, output: bool) -> Self {
        match (input, output) {
            (false, false) => Self::Neither,
            (true, false) => Self::Input,
            (false, true) => Self::Output,
            (true, true) => Self::Both,
        }
    }
}

#[derive(Clone)]
pub(super) struct Place {
    pub(super) path: String,
    pub(super) role: Role,
    /// Whether the program already copes with there being no value here.
    pub(super) optional: bool,
    /// The types that can occur here at all.
    pub(super) types: Types,
}

impl Place {
    pub(super) fn inner(&self, path: String) -> Self {
        Self {
            path,
            role: self.role,
            optional: false,
            types: ANY,
        }
    }
}

pub(super) struct Walk<'a> {
    pub(super) old: Document<'a>,
    pub(super) new: Document<'a>,
    pending: VecDeque<(Place, Vec<&'a Value>, Vec<&'a Value>)>,
    seen_arms: HashSet<(Role, bool, [Vec<Identity>; 2])>,
    seen_notes: HashSet<[Vec<*const Value>; 2]>,
    /// Keyed so that they come out in order, and once however many alternatives share them.
    changes: BTreeMap<(String, String, String), Change>,
}

pub(super) fn compare(role: Role, old: &Value, new: &Value) -> Vec<Change> {
    let (path, types) = if role == Role::Input {
        ("input", OBJECT)
    } else {
        ("output", ANY)
    };
    let root = Place {
        path: path.into(),
        role,
        optional: false,
        types,
    };
    let [old_document, new_document] = Document::pair(old, new);
    let mut walk = Walk {
        old: old_document,
        new: new_document,
        pending: VecDeque::from([(root.clone(), vec![old], vec![new])]),
        seen_arms: HashSet::new(),
        seen_notes: HashSet::new(),
        changes: BTreeMap::new(),
    };
    while let Some((place, old, new)) = walk.pending.pop_front() {
        if walk.visit(&place, &old, &new).is_err() {
            walk.report(
                &root,
                (Reach::Types, "changed, and too tangled to compare"),
                None,
                None,
                Breaks::Both,
            );
            break;
        }
    }
    walk.changes.into_values().collect()
}

impl<'a> Walk<'a> {
    pub(super) fn descend(
        &mut self,
        place: Place,
        old: Vec<&'a Value>,
        new: Vec<&'a Value>,
    ) -> Result<(), Loss> {
        if !(old.is_empty() && new.is_empty()) {
            self.spend(1 + place.path.len() / 64)?;
            self.pending.push_back((place, old, new));
        }
        Ok(())
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Loss> {
        self.old.spend(steps)
    }

    pub(super) fn report(
        &mut self,
        place: &Place,
        (reach, summary): (Reach, &str),
        before: Option<Value>,
        after: Option<Value>,
        breaks: Breaks,
    ) {
        let verdict = match (place.role, breaks) {
            (Role::Input, Breaks::Input | Breaks::Both)
            | (Role::Output, Breaks::Output | Breaks::Both)
            | (Role::Condition, _) => Verdict::Breaking,
            _ => Verdict::Compatible,
        };
        self.record(place, (reach, summary), before, after, verdict);
    }

    fn record(
        &mut self,
        place: &Place,
        (reach, summary): (Reach, &str),
        before: Option<Value>,
        after: Option<Value>,
        verdict: Verdict,
    ) {
        let (path, summary) = (place.path.clone(), summary.to_owned());
        let key = (
            path.clone(),
            summary.clone(),
            format!("{before:?}{after:?}{verdict}"),
        );
        self.changes.insert(
            key,
            Change {
                tool: None,
                path,
                summary,
                before,
                after,
                verdict,
                reach,
            },
        );
    }

    fn visit(&mut self, place: &Place, old: &[&'a Value], new: &[&'a Value]) -> Result<(), Loss> {
        let (old_notes, new_notes) = (self.old.notes(old)?, self.new.notes(new)?);
        self.notes(place, &old_notes, &new_notes)?;
        let (old, new) = match place.types {
            OBJECT => (self.old.arguments(old)?, self.new.arguments(new)?),
            _ => (self.old.flatten(old)?, self.new.flatten(new)?),
        };
        // These admit no other values, and yet they change the generated code.
        let admits_all = [&old, &new].map(|it| it.arms.iter().any(|arm| arm.types() == ANY));
        let names_null = [old.names_null, new.names_null].map(|it| it && admits_all == [true; 2]);
        let is_circular = [old.is_circular, new.is_circular];
        for (what, [was, is]) in [
            ("explicit null", names_null),
            ("reference to itself", is_circular),
        ] {
            if was != is {
                let summary = format!("{what} {}", json::verb(was, is));
                self.report(place, (Reach::Types, &summary), None, None, Breaks::Neither);
            }
        }
        let identities = [&old, &new].map(|flat| flat.arms.iter().map(Arm::identity).collect());
        if self
            .seen_arms
            .insert((place.role, place.optional, identities))
        {
            self.spend(old.arms.iter().chain(&new.arms).map(Arm::weight).sum())?;
            self.values(place, &old.arms, &new.arms)?;
        }
        Ok(())
    }

    fn notes(&mut self, place: &Place, old: &Notes<'a>, new: &Notes<'a>) -> Result<(), Loss> {
        let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        for key in keys {
            let notes = [old, new].map(|notes| notes.get(key).map_or(&[][..], Vec::as_slice));
            self.spend(notes[0].len() + notes[1].len())?;
            let addresses =
                notes.map(|values| values.iter().map(|&value| ptr::from_ref(value)).collect());
            if notes[0] != notes[1] && self.seen_notes.insert(addresses) {
                let Some([before, after]) = difference(notes.map(|values| values.iter().copied()))
                else {
                    continue;
                };
                let summary = format!("{key} {}", json::verb(before.is_some(), after.is_some()));
                let verdict = if is_wording(key) {
                    Verdict::Wording
                } else {
                    Verdict::Compatible
                };
                self.record(place, (Reach::Values, &summary), before, after, verdict);
            }
        }
        Ok(())
    }
}

/// What each side has that the other lacks, unless that is nothing.
pub(super) fn difference<'a>(
    sides: [impl Iterator<Item = &'a Value>; 2],
) -> Option<[Option<Value>; 2]> {
    let [old, new] = sides.map(|values| {
        values
            .map(|value| (json::canonical(value), value))
            .collect::<BTreeMap<_, _>>()
    });
    let only = [(&old, &new), (&new, &old)].map(|(side, other)| {
        json::gathered(
            side.iter()
                .filter(|(text, _)| !other.contains_key(*text))
                .map(|(_, &value)| value),
        )
    });
    only.iter().any(Option::is_some).then_some(only)
}

/// The name of the type that `schemas` admit, as a change's before or after.
pub(super) fn described<'a>(
    document: &mut Document<'a>,
    schemas: &[&'a Value],
) -> Result<Option<Value>, Loss> {
    let flat = document.flatten(schemas)?;
    document.spend(flat.arms.iter().map(Arm::weight).sum())?;
    Ok(Some(
        type_name(flat.arms.iter().fold(0, |types, arm| types | arm.types())).into(),
    ))
}
