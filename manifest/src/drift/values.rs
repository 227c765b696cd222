//! Compares which types and listed values two schemas admit.

use serde_json::Value;

use super::Reach;
use super::arm::{
    ARRAY, Arm, BOOLEAN, Literals, NULL, NUMBER, OBJECT, STRING, Types, type_name, type_of,
};
use super::limits::within_limits;
use super::walk::{Breaks, Place, Walk};
use crate::schema::Loss;

/// What a schema admits of one JSON type.
struct Admitted<'s, 'a> {
    listed: Literals<'a>,
    /// The alternatives that do not list their values.
    open: Vec<&'s Arm<'a>>,
}

impl<'s, 'a> Admitted<'s, 'a> {
    fn of(kind: Types, arms: &'s [Arm<'a>]) -> Self {
        let mut admitted = Self {
            listed: Literals::new(),
            open: Vec::new(),
        };
        for arm in arms {
            match arm.literals() {
                Some(values) => admitted.listed.extend(
                    values
                        .into_iter()
                        .filter(|(_, value)| type_of(value) & kind != 0),
                ),
                None if arm.types() & kind != 0 => admitted.open.push(arm),
                None => {}
            }
        }
        admitted
    }

    fn unlisted_in(&self, other: &Self) -> Vec<&'a Value> {
        let missing = self
            .listed
            .iter()
            .filter(|(text, _)| !other.listed.contains_key(*text));
        missing.map(|(_, &value)| value).collect()
    }

    fn takes_unlisted(&self, value: &Value) -> bool {
        self.open.iter().any(|arm| within_limits(arm, value))
    }
}

fn list<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    Some(values.into_iter().map(super::json::sorted).collect())
}

impl<'a> Walk<'a> {
    pub(super) fn values(
        &mut self,
        place: &Place,
        old: &[Arm<'a>],
        new: &[Arm<'a>],
    ) -> Result<(), Loss> {
        let [before, after] = [old, new]
            .map(|arms| arms.iter().fold(0, |types, arm| types | arm.types()) & place.types);
        if before != after {
            // Null in an optional field decodes as `None`.
            let harmless = if place.optional { NULL } else { 0 };
            let (lost, gained) = (before & !after, after & !before);
            let summary = match (lost, gained) {
                (0, _) => "type widened",
                (_, 0) => "type narrowed",
                _ => "type changed",
            };
            let breaks = Breaks::when(lost != 0, gained & !harmless != 0);
            self.report(
                place,
                (Reach::Types, summary),
                Some(type_name(before).into()),
                Some(type_name(after).into()),
                breaks,
            );
        }
        for kind in [STRING, NUMBER, BOOLEAN, ARRAY, OBJECT] {
            if before & kind != 0 && after & kind != 0 {
                let (old, new) = (Admitted::of(kind, old), Admitted::of(kind, new));
                self.spend(old.listed.len() * new.open.len())?;
                self.listed(place, &old, &new);
                if !old.open.is_empty() && !new.open.is_empty() {
                    self.alternatives(place, kind, &old.open, &new.open)?;
                }
            }
        }
        Ok(())
    }

    /// No change here breaks an output, since an unknown enum value is kept with its text.
    fn listed(&mut self, place: &Place, old: &Admitted<'_, 'a>, new: &Admitted<'_, 'a>) {
        let (removed, added) = (old.unlisted_in(new), new.unlisted_in(old));
        let refused = Breaks::when(
            !removed.iter().all(|value| new.takes_unlisted(value)),
            false,
        );
        match (old.open.is_empty(), new.open.is_empty()) {
            (true, false) => self.report(
                place,
                (Reach::Types, "no longer an enum"),
                list(old.listed.values().copied()),
                None,
                refused,
            ),
            (false, true) => self.report(
                place,
                (Reach::Types, "now an enum"),
                None,
                list(new.listed.values().copied()),
                Breaks::Input,
            ),
            _ => {
                if !removed.is_empty() {
                    self.report(
                        place,
                        (Reach::Types, "enum values removed"),
                        list(removed),
                        None,
                        refused,
                    );
                }
                if !added.is_empty() {
                    self.report(
                        place,
                        (Reach::Addition, "enum values added"),
                        None,
                        list(added),
                        Breaks::Neither,
                    );
                }
            }
        }
    }
}
