//! Finds the outputs and inputs that have one shape, so that one converts to the other.
//!
//! The two have the same keys, and every value of the first is one that the second can hold. They
//! may differ in what is required, since a server fills in defaults that a caller can leave out.

use std::collections::{BTreeMap, BTreeSet};

use crate::schema::{Arm, Def, DefId, Enum, Field, Kind, Model, Shape, Side, Union};

/// How many inputs with the same keys an output is compared with, so that the generated code stays
/// in proportion to the manifest.
const MAX_CANDIDATES: usize = 32;

/// Pairs of a type and one that it converts to.
pub(crate) struct Conversions(BTreeSet<(DefId, DefId)>);

/// What two types of one shape have in common, at a glance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Keys<'a> {
    Struct(Vec<&'a str>),
    Enum(Vec<&'a str>),
    Union(Vec<&'a str>, Vec<ArmKeys<'a>>),
}

/// An arm's JSON type, and its tag.
type ArmKeys<'a> = (u8, Option<&'a (String, Vec<String>)>);

impl Conversions {
    /// Types can contain themselves, so this starts from every pair that could fit, and takes out
    /// those that do not until the rest hold.
    pub(super) fn new(model: &Model) -> Self {
        let mut inputs = BTreeMap::<Keys, Vec<DefId>>::new();
        let defs = || model.defs.iter().enumerate();
        for (id, def) in defs().filter(|(_, def)| def.side() == Side::Input) {
            inputs.entry(keys(def)).or_default().push(id);
        }
        let mut pairs = BTreeSet::new();
        for (output, def) in defs().filter(|(_, def)| def.is_output) {
            let candidates = inputs.get(&keys(def)).into_iter().flatten();
            for &input in candidates.take(MAX_CANDIDATES) {
                pairs.insert((output, input));
                pairs.extend(matches!(def.kind, Kind::Struct(_)).then_some((input, output)));
            }
        }
        let mut this = Self(pairs);
        loop {
            let fits = |&(from, to): &(DefId, DefId)| {
                this.def_fits(model, &model.defs[from], &model.defs[to])
            };
            let holding: BTreeSet<_> = this.pairs().filter(fits).collect();
            if holding.len() == this.0.len() {
                return this;
            }
            this.0 = holding;
        }
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (DefId, DefId)> {
        self.0.iter().copied()
    }

    /// Each output that fits just one arm of an input union, with that arm's type and the union.
    pub(crate) fn to_unions(&self, model: &Model) -> Vec<(DefId, DefId, DefId)> {
        let mut outputs = BTreeMap::<DefId, Vec<DefId>>::new();
        for (output, input) in self.pairs().filter(|it| model.defs[it.0].is_output) {
            outputs.entry(input).or_default().push(output);
        }
        let mut found = BTreeMap::<_, BTreeSet<DefId>>::new();
        for (union, def) in model.defs.iter().enumerate() {
            let Kind::Union(Union { arms, .. }) = &def.kind else {
                continue;
            };
            for arm in arms {
                if let Shape::Named(input) = &arm.shape {
                    for output in outputs.get(input).into_iter().flatten() {
                        found.entry((*output, union)).or_default().insert(*input);
                    }
                }
            }
        }
        found.retain(|pair, arms| arms.len() == 1 && !self.0.contains(pair));
        let flat = |((output, union), arms): (_, BTreeSet<_>)| {
            arms.into_iter().map(move |input| (output, input, union))
        };
        found.into_iter().flat_map(flat).collect()
    }

    /// The arm of an input that takes this arm of an output: its namesake, or else the first.
    pub(crate) fn arm_for<'a>(&self, model: &Model, from: &Arm, to: &'a Union) -> Option<&'a Arm> {
        let arms = to.arms.iter();
        let fitting = arms.filter(|to| self.fits(model, &from.shape, &to.shape, Side::Output));
        fitting.min_by_key(|to| to.name != from.name)
    }

    fn def_fits(&self, model: &Model, from: &Def, to: &Def) -> bool {
        let side = from.side();
        match (&from.kind, &to.kind) {
            (Kind::Struct(from), Kind::Struct(to)) => {
                let has_extra = match (&from.free, &to.free) {
                    (Some(from), Some(to)) => self.fits(model, from, to, side),
                    // An output drops the keys that it does not name, as it does in a reply.
                    (Some(_), None) => side == Side::Input,
                    (None, _) => true,
                };
                let mut fields = from.fields.iter().zip(&to.fields);
                has_extra && fields.all(|(from, to)| self.field_fits(model, from, to, side))
            }
            (Kind::Union(from), Kind::Union(to)) => {
                let mut arms = from.arms.iter();
                arms.all(|from| self.arm_for(model, from, to).is_some())
            }
            (_, Kind::Enum(to)) => to.open,
            _ => false,
        }
    }

    /// An output's `None` is sent as null if it was required, and is otherwise left out. Where the
    /// input allows only one of those, it is that.
    fn field_fits(&self, model: &Model, from: &Field, to: &Field, side: Side) -> bool {
        (from.options(side) == 0 || to.options(side.other()) > 0)
            && self.fits(model, &from.shape, &to.shape, side)
    }

    /// `side` is that of `from`.
    fn fits(&self, model: &Model, from: &Shape, to: &Shape, side: Side) -> bool {
        let is_input = side == Side::Input;
        match (from, to) {
            _ if from.is_raw() || to.is_raw() => from.is_raw() && to.is_raw(),
            // These hold values that an output's `i64`, own type or `Map` cannot.
            (Shape::Integer | Shape::Format(_), _) | (_, Shape::Format(_)) if is_input => false,
            (Shape::Map(values), _) if is_input && values.is_raw() => false,
            (Shape::Integer | Shape::Unsigned, Shape::Integer | Shape::Number) => true,
            (Shape::String, Shape::Format(_)) => true,
            // An output whose strings are listed but open is a plain string.
            (Shape::String, Shape::Named(_)) => {
                matches!(
                    model.kind(to),
                    Some(Kind::Enum(Enum { open: true, .. }) | Kind::Checked(..))
                ) && !is_input
            }
            (Shape::Named(_), Shape::String) => matches!(model.kind(from), Some(Kind::Checked(..))),
            (Shape::Named(from), Shape::Named(to)) => from == to || self.0.contains(&(*from, *to)),
            (Shape::Nullable(from), Shape::Nullable(to))
            | (Shape::List(from), Shape::List(to))
            | (Shape::Map(from), Shape::Map(to)) => self.fits(model, from, to, side),
            (Shape::Tuple(from), Shape::Tuple(to)) => {
                let mut items = from.iter().zip(to);
                from.len() == to.len() && items.all(|(from, to)| self.fits(model, from, to, side))
            }
            _ => from == to,
        }
    }
}

fn keys(def: &Def) -> Keys<'_> {
    match &def.kind {
        Kind::Struct(it) => Keys::Struct(it.fields.iter().map(|it| &*it.wire).collect()),
        Kind::Enum(it) => Keys::Enum(it.values.iter().map(|it| &*it.wire).collect()),
        Kind::Checked(..) => Keys::Enum(Vec::new()),
        Kind::Union(it) => {
            let arms = it
                .arms
                .iter()
                .map(|arm| (form(&arm.shape), arm.tag.as_ref()));
            let mut arms: Vec<_> = arms.collect();
            arms.sort_unstable();
            Keys::Union(it.literals.iter().map(|it| &*it.wire).collect(), arms)
        }
    }
}

/// A number for each JSON type.
fn form(shape: &Shape) -> u8 {
    match shape {
        Shape::Bool => 0,
        Shape::Integer | Shape::Unsigned | Shape::Number => 1,
        Shape::String => 2,
        Shape::List(_) | Shape::Tuple(_) => 3,
        _ => 4,
    }
}
