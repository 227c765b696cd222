//! Compares bounds, patterns and conditions. Decoding checks none, so they only break inputs.

use std::cmp::Ordering;

use serde_json::{Value, json};

use super::Reach;
use super::arm::{ARRAY, Arm, INTEGER, NUMBER, OBJECT, STRING, Types, type_of};
use super::json::{child, verb};
use super::walk::{Breaks, Place, Role, Walk, difference};
use crate::schema::{Loss, each, entries};

/// The type that a bound is about, its keyword, and its exclusive form.
const BOUNDS: [(Types, &str, Option<&str>); 10] = [
    (NUMBER, "minimum", Some("exclusiveMinimum")),
    (NUMBER, "maximum", Some("exclusiveMaximum")),
    (STRING, "minLength", None),
    (STRING, "maxLength", None),
    (ARRAY, "minItems", None),
    (ARRAY, "maxItems", None),
    (ARRAY, "minContains", None),
    (ARRAY, "maxContains", None),
    (OBJECT, "minProperties", None),
    (OBJECT, "maxProperties", None),
];

struct Bound<'a> {
    /// Greater is stricter, for upper bounds too; then whether the bound itself is left out.
    strictness: (f64, bool),
    written: &'a Value,
    exclusive: bool,
}

fn sign(keyword: &str) -> f64 {
    if keyword.starts_with("min") {
        1.0
    } else {
        -1.0
    }
}

/// The strictest of an arm's bounds on one side.
fn bound<'a>(arm: &Arm<'a>, keyword: &str, exclusive_form: Option<&str>) -> Option<Bound<'a>> {
    let whole = arm.types() & NUMBER == INTEGER;
    let written = arm.parts.iter().flat_map(|part| {
        let exclusive = exclusive_form.and_then(|keyword| part.get(keyword));
        // Draft 4 writes `exclusiveMinimum: true` beside `minimum`.
        [
            (part.get(keyword), exclusive == Some(&Value::Bool(true))),
            (exclusive, true),
        ]
    });
    let bounds = written.filter_map(|(written, exclusive)| {
        let limit = written?.as_f64()? * sign(keyword);
        let strictness = match (whole, exclusive) {
            (true, true) => (limit.floor() + 1.0, false),
            (true, false) => (limit.ceil(), false),
            (false, _) => (limit, exclusive),
        };
        let says_nothing = exclusive_form.is_none() && keyword.starts_with("min") && limit <= 0.0;
        (!says_nothing).then_some(Bound {
            strictness,
            written: written?,
            exclusive,
        })
    });
    bounds.reduce(|a, b| if b.strictness > a.strictness { b } else { a })
}

/// Whether a listed value of an old enum is within the bounds that replace the list.
pub(super) fn within_limits(arm: &Arm<'_>, value: &Value) -> bool {
    let size = match value {
        Value::String(text) => text.chars().count() as f64,
        Value::Number(number) => number.as_f64().unwrap_or_default(),
        _ => return true,
    };
    let mut bounds = BOUNDS
        .iter()
        .filter(|(kind, ..)| kind & type_of(value) != 0);
    bounds.all(|&(_, keyword, exclusive)| {
        bound(arm, keyword, exclusive)
            .is_none_or(|bound| (size * sign(keyword), false) >= bound.strictness)
    })
}

impl<'a> Walk<'a> {
    pub(super) fn limits(&mut self, place: &Place, kind: Types, old: &Arm<'a>, new: &Arm<'a>) {
        for &(_, keyword, exclusive) in BOUNDS.iter().filter(|(about, ..)| *about == kind) {
            let bounds = [old, new].map(|arm| bound(arm, keyword, exclusive));
            let [was, is] = bounds
                .each_ref()
                .map(|bound| bound.as_ref().map(|bound| bound.strictness));
            let (word, breaks) = match is.partial_cmp(&was) {
                Some(Ordering::Greater) => ("tightened", Breaks::Input),
                Some(Ordering::Less) => ("relaxed", Breaks::Neither),
                _ => continue,
            };
            let word = if was.is_some() && is.is_some() {
                word
            } else {
                verb(was.is_some(), is.is_some())
            };
            let [before, after] = bounds.map(|bound| {
                bound.map(|bound| {
                    if bound.exclusive {
                        json!({ "exclusive": bound.written })
                    } else {
                        bound.written.clone()
                    }
                })
            });
            self.report(
                place,
                (Reach::Values, &format!("{keyword} {word}")),
                before,
                after,
                breaks,
            );
        }
        let keywords: &[&str] = match kind {
            STRING => &["pattern", "format"],
            NUMBER => &["multipleOf", "format"],
            ARRAY => &["uniqueItems"],
            _ => &[],
        };
        for &keyword in keywords {
            let rules = [old, new].map(|arm| {
                each(&arm.parts, keyword)
                    .into_iter()
                    .filter(|rule| **rule != false)
            });
            let Some([before, after]) = difference(rules) else {
                continue;
            };
            let real = |value: &Option<Value>| value.as_ref().and_then(Value::as_f64);
            let stricter = match (keyword, real(&before).zip(real(&after))) {
                ("multipleOf", Some((was, is))) => (was / is - (was / is).round()).abs() > 1e-9,
                // On a number, a format names a machine type, and validators ignore it.
                ("format", _) if kind == NUMBER => false,
                _ => after.is_some(),
            };
            let summary = format!("{keyword} {}", verb(before.is_some(), after.is_some()));
            let breaks = Breaks::when(stricter, false);
            self.report(place, (Reach::Values, &summary), before, after, breaks);
        }
        if let Some([before, after]) =
            difference([old, new].map(|arm| arm.unresolved.iter().copied()))
        {
            let breaks = Breaks::when(after.is_some(), before.is_some());
            let summary = format!("$ref {}", verb(before.is_some(), after.is_some()));
            self.report(place, (Reach::Values, &summary), before, after, breaks);
        }
    }

    /// Keywords that hold a schema, or a list of names, that applies on some condition.
    pub(super) fn conditions(
        &mut self,
        place: &Place,
        old: &Arm<'a>,
        new: &Arm<'a>,
    ) -> Result<(), Loss> {
        for keyword in ["not", "if", "then", "else", "contains", "propertyNames"] {
            let [old, new] = [old, new].map(|arm| each(&arm.parts, keyword));
            // Keys are strings already.
            let says_nothing = |rules: &[&Value]| {
                keyword == "propertyNames"
                    && rules
                        .iter()
                        .all(|rule| **rule == json!({ "type": "string" }))
            };
            if !(says_nothing(&old) && says_nothing(&new)) {
                self.condition(place, keyword, old, new)?;
            }
        }
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            let (old, mut new) = (entries(&old.parts, keyword), entries(&new.parts, keyword));
            for (name, old) in old {
                self.condition(
                    place,
                    &child(keyword, name),
                    old,
                    new.remove(name).unwrap_or_default(),
                )?;
            }
            for (name, new) in new {
                self.condition(place, &child(keyword, name), Vec::new(), new)?;
            }
        }
        Ok(())
    }

    fn condition(
        &mut self,
        place: &Place,
        name: &str,
        old: Vec<&'a Value>,
        new: Vec<&'a Value>,
    ) -> Result<(), Loss> {
        if old.is_empty() || new.is_empty() || old.iter().chain(&new).any(|rule| rule.is_array()) {
            let entries = |rule: &&'a Value| {
                rule.as_array()
                    .map_or(std::slice::from_ref(*rule), Vec::as_slice)
            };
            if let Some([before, after]) =
                difference([old.iter().flat_map(entries), new.iter().flat_map(entries)])
            {
                let breaks = Breaks::when(after.is_some(), false);
                self.report(
                    place,
                    (
                        Reach::Values,
                        &format!("`{name}` rule {}", verb(!old.is_empty(), !new.is_empty())),
                    ),
                    before,
                    after,
                    breaks,
                );
            }
            return Ok(());
        }
        let mut inner = place.inner(format!("{}({name})", place.path));
        inner.role = match place.role {
            Role::Input if matches!(name, "not" | "if") => Role::Condition,
            Role::Output => Role::Unchecked,
            role => role,
        };
        self.descend(inner, old, new)
    }
}
