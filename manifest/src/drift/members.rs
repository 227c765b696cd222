//! Compares what objects and arrays hold.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Reach;
use super::arm::{ANY, Arm};
use super::json::child;
use super::walk::{Breaks, Place, Role, Walk, described};
use crate::schema::{self, Loss, Properties, entries, forbids_all};

/// What an object says of keys that it does not name.
#[derive(PartialEq)]
enum Others<'a> {
    Unstated,
    Allowed,
    Refused,
    Typed(Vec<&'a Value>),
}

impl<'a> Others<'a> {
    fn of(arm: &Arm<'a>) -> Self {
        let rules = schema::other_keys(&arm.parts);
        if rules.is_empty() {
            Self::Unstated
        } else if rules.iter().any(|rule| forbids_all(rule)) {
            Self::Refused
        } else if rules
            .iter()
            .all(|rule| rule.as_object().is_none_or(Map::is_empty))
        {
            Self::Allowed
        } else {
            Self::Typed(rules)
        }
    }

    fn schemas(&self) -> Vec<&'a Value> {
        match self {
            Self::Typed(schemas) => schemas.clone(),
            _ => Vec::new(),
        }
    }
}

impl<'a> Walk<'a> {
    pub(super) fn object(
        &mut self,
        place: &Place,
        old: &Arm<'a>,
        new: &Arm<'a>,
    ) -> Result<(), Loss> {
        let noun = if place.role == Role::Output {
            "field"
        } else {
            "argument"
        };
        let [(before, was_required), (after, is_required)] = [old, new].map(|arm| {
            let Properties {
                declared: mut properties,
                required,
                ..
            } = Properties::of(&arm.parts);
            for name in &required {
                properties.entry(name).or_default();
            }
            (properties, required)
        });
        let others = [old, new].map(Others::of);
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let (was_required, is_required) =
                (was_required.contains(name), is_required.contains(name));
            let mut member = place.inner(child(&place.path, name));
            member.optional = !was_required;
            self.spend(member.path.len() / 64)?;
            match (before.get(name), after.get(name)) {
                (Some(old), Some(new)) => {
                    if was_required != is_required {
                        let (summary, breaks) = if is_required {
                            ("now required", Breaks::Input)
                        } else {
                            ("no longer required", Breaks::Output)
                        };
                        let word =
                            |required| Some(if required { "required" } else { "optional" }.into());
                        self.report(
                            &member,
                            (Reach::Types, summary),
                            word(was_required),
                            word(is_required),
                            breaks,
                        );
                    }
                    self.descend(member, old.clone(), new.clone())?;
                }
                (Some(old), None) => {
                    // A name that was only in `required` is a rule dropped, not an argument.
                    let breaks = if old.is_empty() {
                        Breaks::Output
                    } else {
                        Breaks::Both
                    };
                    let before = described(&mut self.old, old)?;
                    self.report(
                        &member,
                        (Reach::Types, &format!("{noun} removed")),
                        before,
                        None,
                        breaks,
                    );
                }
                (None, new) => {
                    let new = new.cloned().unwrap_or_default();
                    let summary = format!(
                        "{} {noun} added",
                        if is_required { "required" } else { "optional" }
                    );
                    let after = described(&mut self.new, &new)?;
                    self.report(
                        &member,
                        (Reach::Addition, &summary),
                        None,
                        after,
                        Breaks::when(is_required, false),
                    );
                    if let Others::Typed(map_values) = &others[0] {
                        member.optional = false;
                        self.descend(member, map_values.clone(), new)?;
                    }
                }
            }
        }
        // The arguments as a whole are the one place that can only be an object.
        let free_form = before.is_empty() && place.types == ANY;
        self.other_keys(place, others, free_form)?;
        self.patterned_keys(place, old, new)
    }

    fn other_keys(
        &mut self,
        place: &Place,
        [old, new]: [Others<'a>; 2],
        free_form: bool,
    ) -> Result<(), Loss> {
        // Generated code has no way to write or read unnamed keys unless the schema invites them.
        let in_use = match old {
            Others::Unstated => free_form,
            Others::Refused => false,
            Others::Allowed | Others::Typed(_) => true,
        };
        match (&old, &new) {
            (Others::Refused, Others::Refused) => {}
            (Others::Refused, _) => self.report(
                place,
                (Reach::Types, "other keys now allowed"),
                Some(false.into()),
                Some(true.into()),
                Breaks::Neither,
            ),
            (_, Others::Refused) => self.report(
                place,
                (Reach::Types, "other keys now refused"),
                Some(true.into()),
                Some(false.into()),
                Breaks::when(in_use, false),
            ),
            _ => {
                // A result's struct keeps other keys only where its schema speaks of them.
                let is_stated = [&old, &new].map(|others| *others != Others::Unstated);
                if place.role == Role::Output && !free_form && is_stated[0] != is_stated[1] {
                    let summary = match is_stated[1] {
                        true => (Reach::Addition, "other keys now described"),
                        false => (Reach::Types, "other keys no longer described"),
                    };
                    self.report(place, summary, None, None, Breaks::Neither);
                }
                let mut values = place.inner(format!("{}.*", place.path));
                values.role = if in_use { place.role } else { Role::Unchecked };
                self.descend(values, old.schemas(), new.schemas())?;
            }
        }
        Ok(())
    }

    fn patterned_keys(&mut self, place: &Place, old: &Arm<'a>, new: &Arm<'a>) -> Result<(), Loss> {
        let (before, mut after) = (
            entries(&old.parts, "patternProperties"),
            entries(&new.parts, "patternProperties"),
        );
        let closed = |arm| Others::of(arm) == Others::Refused;
        for (pattern, schemas) in before {
            match after.remove(pattern) {
                Some(new) => self.descend(
                    place.inner(format!("{}./{pattern}/", place.path)),
                    schemas,
                    new,
                )?,
                None => self.report(
                    place,
                    (Reach::Types, "key pattern removed"),
                    Some(pattern.into()),
                    None,
                    Breaks::when(closed(new), !closed(new)),
                ),
            }
        }
        for pattern in after.into_keys() {
            self.report(
                place,
                (Reach::Types, "key pattern added"),
                None,
                Some(pattern.into()),
                Breaks::when(!closed(old), false),
            );
        }
        Ok(())
    }

    pub(super) fn array(
        &mut self,
        place: &Place,
        old: &Arm<'a>,
        new: &Arm<'a>,
    ) -> Result<(), Loss> {
        let (old, new) = (old.items(), new.items());
        let (before, old_rest) = (old.positions, old.rest);
        let (after, new_rest) = (new.positions, new.rest);
        if before.len() != after.len() {
            // A tuple is decoded by its length.
            let breaks = Breaks::when(false, !before.is_empty());
            self.report(
                place,
                (Reach::Types, "tuple length changed"),
                Some(before.len().into()),
                Some(after.len().into()),
                breaks,
            );
        } else if old.is_tuple != new.is_tuple {
            let (summary, breaks) = match new.is_tuple {
                true => ("now a tuple", Breaks::Neither),
                false => ("no longer a tuple", Breaks::Output),
            };
            self.report(place, (Reach::Types, summary), None, None, breaks);
        }
        for index in 0..before.len().max(after.len()) {
            let (old, new) = (
                before.get(index).unwrap_or(&old_rest),
                after.get(index).unwrap_or(&new_rest),
            );
            self.descend(
                place.inner(format!("{}[{index}]", place.path)),
                old.clone(),
                new.clone(),
            )?;
        }
        self.descend(place.inner(format!("{}[]", place.path)), old_rest, new_rest)
    }
}
