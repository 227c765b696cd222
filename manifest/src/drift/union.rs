//! Finds which alternative of a union became which, whatever their order.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::Reach;
use super::arm::{ARRAY, Arm, OBJECT, Types, type_name};
use super::flatten::Document;
use super::json::canonical;
use super::walk::{Breaks, Place, Role, Walk};
use crate::schema::{Items, Loss, Properties, each, entries};

/// How far below an alternative to look for what tells it from its siblings.
const OUTLINE_DEPTH: usize = 3;

/// What an alternative looks like, in terms that `$ref` and order do not affect.
#[derive(Default, PartialEq, Eq, Hash)]
struct Outline<'a> {
    /// The properties that have a single value, as a discriminator does.
    tags: BTreeMap<&'a str, String>,
    traits: BTreeSet<String>,
}

impl<'a> Outline<'a> {
    fn of(document: &mut Document<'a>, arm: &Arm<'a>, depth: usize) -> Result<Self, Loss> {
        let mut outline = Self::default();
        for (name, schemas) in entries(&arm.parts, "properties") {
            if let [only] = &document.flatten(&schemas)?.arms[..]
                && let Some(mut values) = only.literals().filter(|values| values.len() == 1)
            {
                outline
                    .tags
                    .extend(values.pop_first().map(|(text, _)| (name, text)));
            }
        }
        outline.add(document, arm, "", depth)?;
        Ok(outline)
    }

    fn add(
        &mut self,
        document: &mut Document<'a>,
        arm: &Arm<'a>,
        path: &str,
        depth: usize,
    ) -> Result<(), Loss> {
        document.spend(arm.weight())?;
        let properties = Properties::of(&arm.parts);
        if !path.is_empty() {
            self.traits
                .extend([path.to_owned(), format!("{path}:{}", arm.types())]);
        }
        self.traits.extend(
            properties
                .required
                .iter()
                .map(|name| format!("{path}/{name}!")),
        );
        self.traits.extend(
            arm.literals()
                .into_iter()
                .flatten()
                .map(|(text, _)| format!("{path}={text}")),
        );
        for (keyword, value) in arm.parts.iter().copied().flatten() {
            if ["min", "max", "exclusive", "multipleOf", "pattern", "format"]
                .iter()
                .any(|rule| keyword.starts_with(rule))
            {
                self.traits
                    .insert(format!("{path} {keyword}={}", canonical(value)));
            }
        }
        if depth == 0 {
            return Ok(());
        }
        let Items {
            positions, rest, ..
        } = arm.items();
        let properties = properties
            .declared
            .into_iter()
            .map(|(name, schemas)| (name.to_owned(), schemas));
        let positions = positions
            .into_iter()
            .enumerate()
            .map(|(index, schemas)| (index.to_string(), schemas));
        let others = [
            ("[]".to_owned(), rest),
            (
                "*".to_owned(),
                each(&arm.parts, "additionalProperties")
                    .into_iter()
                    .filter(|rest| rest.is_object())
                    .collect(),
            ),
        ];
        for (name, schemas) in properties
            .chain(positions)
            .chain(others)
            .filter(|(_, schemas)| !schemas.is_empty())
        {
            for inner in &document.flatten(&schemas)?.arms {
                self.add(document, inner, &format!("{path}/{name}"), depth - 1)?;
            }
        }
        Ok(())
    }

    /// `None` when the two cannot be one alternative.
    fn likeness(&self, other: &Self, kind: Types) -> Option<isize> {
        let clash = self
            .tags
            .iter()
            .any(|(name, tag)| other.tags.get(name).is_some_and(|theirs| theirs != tag));
        let shared = self.traits.intersection(&other.traits).count();
        let strangers =
            kind == OBJECT && shared == 0 && !self.traits.is_empty() && !other.traits.is_empty();
        (!clash && !strangers).then(|| 3 * shared as isize - other.traits.len() as isize)
    }

    fn label(&self, kind: Types) -> Option<Value> {
        let tags = self
            .tags
            .iter()
            .map(|(name, tag)| format!(" {name}={}", tag.trim_matches('"')));
        Some(format!("{}{}", type_name(kind), tags.collect::<String>()).into())
    }
}

/// Outlines that are just deep enough to tell the alternatives of each side apart.
fn outlines<'a>(
    walk: &mut Walk<'a>,
    old: &[&Arm<'a>],
    new: &[&Arm<'a>],
) -> Result<[Vec<Outline<'a>>; 2], Loss> {
    let mut depth = 1;
    loop {
        let of = |document: &mut Document<'a>, arms: &[&Arm<'a>]| {
            arms.iter()
                .map(|arm| Outline::of(document, arm, depth))
                .collect::<Result<Vec<_>, _>>()
        };
        let sides = [of(&mut walk.old, old)?, of(&mut walk.new, new)?];
        if depth == OUTLINE_DEPTH || sides.iter().all(|side| positions(side).len() == side.len()) {
            return Ok(sides);
        }
        depth += 1;
    }
}

fn positions<'o, 'a>(outlines: &'o [Outline<'a>]) -> HashMap<&'o Outline<'a>, usize> {
    outlines.iter().zip(0..).collect()
}

impl<'a> Walk<'a> {
    /// Every alternative that can be written needs one that reads it.
    pub(super) fn alternatives(
        &mut self,
        place: &Place,
        kind: Types,
        old: &[&Arm<'a>],
        new: &[&Arm<'a>],
    ) -> Result<(), Loss> {
        if let ([old], [new]) = (old, new) {
            return self.pair(place, kind, old, new);
        }
        let [before, after] = outlines(self, old, new)?;
        let new_writes = place.role == Role::Output;
        let (written, read) = if new_writes {
            (&after, &before)
        } else {
            (&before, &after)
        };
        let (exact, mut used) = (positions(read), vec![false; read.len()]);
        let mut unmatched = Vec::new();
        for (writer, outline) in written.iter().enumerate() {
            let in_place = (read.get(writer) == Some(outline)).then_some(writer);
            let mut found = in_place.or_else(|| exact.get(outline).copied());
            if found.is_none() {
                self.spend(read.len() * (1 + outline.traits.len() / 8))?;
                let scores = read
                    .iter()
                    .zip(0..)
                    .filter_map(|(other, index)| Some((outline.likeness(other, kind)?, index)));
                found = scores.max().map(|(_, index)| index);
            }
            let Some(reader) = found else {
                unmatched.push((outline, new_writes, Breaks::Both));
                continue;
            };
            used[reader] = true;
            let (from, to) = if new_writes {
                (reader, writer)
            } else {
                (writer, reader)
            };
            self.spend(old[from].weight() + new[to].weight())?;
            self.pair(place, kind, old[from], new[to])?;
        }
        let unused = read.iter().zip(used).filter(|(_, used)| !used);
        unmatched.extend(unused.map(|(outline, _)| (outline, !new_writes, Breaks::Neither)));
        for (outline, is_new, breaks) in unmatched {
            if is_new {
                self.report(
                    place,
                    (Reach::Addition, "alternative added"),
                    None,
                    outline.label(kind),
                    breaks,
                );
            } else {
                self.report(
                    place,
                    (Reach::Types, "alternative removed"),
                    outline.label(kind),
                    None,
                    breaks,
                );
            }
        }
        Ok(())
    }

    fn pair(
        &mut self,
        place: &Place,
        kind: Types,
        old: &Arm<'a>,
        new: &Arm<'a>,
    ) -> Result<(), Loss> {
        self.limits(place, kind, old, new);
        self.conditions(place, old, new)?;
        match kind {
            OBJECT => self.object(place, old, new),
            ARRAY => self.array(place, old, new),
            _ => Ok(()),
        }
    }
}
