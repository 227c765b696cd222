//! Which types can have the traits that a declaration's `derive` asks for.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::schema::{DefId, Derive, Kind, Model, Shape, Side};
use crate::spelling::Types;

/// For each trait, the types that have it.
pub(super) struct Derives(BTreeMap<Derive, BTreeSet<DefId>>);

impl Derives {
    /// Types can contain themselves, so this starts from all, and takes out those that a field
    /// rules out until the rest hold.
    pub(super) fn new(model: &Model, types: &Types, wanted: &BTreeSet<Derive>) -> Self {
        let having = |&derive: &Derive| {
            let having = types.names.keys().copied().collect();
            let mut search = Search {
                model,
                types,
                derive,
                having,
            };
            loop {
                let kept = search
                    .having
                    .iter()
                    .copied()
                    .filter(|id| search.def_allows(*id));
                let kept: BTreeSet<_> = kept.collect();
                if kept.len() == search.having.len() {
                    return (derive, kept);
                }
                search.having = kept;
            }
        };
        Self(wanted.iter().map(having).collect())
    }

    pub(super) fn has(&self, id: DefId, derive: Derive) -> bool {
        self.0.get(&derive).is_some_and(|it| it.contains(&id))
    }

    /// What to add to the type's `#[derive]`, each after a comma. `Default` is written out.
    pub(super) fn list(&self, id: DefId, kind: &Kind) -> TokenStream {
        let is_added = |derive: &&Derive| match (derive, kind) {
            (Derive::PartialOrd | Derive::Ord, _) => true,
            (Derive::Default, _) => false,
            _ => matches!(kind, Kind::Struct(_) | Kind::Union(_)),
        };
        let derives = self
            .0
            .keys()
            .filter(is_added)
            .filter(|it| self.has(id, **it));
        let derives = derives.map(|it| format_ident!("{}", it.name()));
        quote!(#(, #derives)*)
    }
}

struct Search<'a> {
    model: &'a Model,
    types: &'a Types,
    derive: Derive,
    having: BTreeSet<DefId>,
}

impl Search<'_> {
    fn def_allows(&self, id: DefId) -> bool {
        let (def, types) = (&self.model.defs[id], self.types);
        let side = def.side();
        let is_plain = |shape| self.allows(shape) && !types.field(id, shape, side).boxed;
        match (&def.kind, self.derive) {
            (Kind::Struct(it), Derive::Default) => it
                .fields
                .iter()
                .all(|it| !it.is_needed() || it.holds_null(side) || is_plain(&it.shape)),
            (_, Derive::Default) | (Kind::Checked(..), Derive::Copy) => false,
            (Kind::Struct(it), Derive::Copy) => {
                side == Side::Output
                    && it.free.is_none()
                    && it.fields.iter().all(|it| is_plain(&it.shape))
            }
            (Kind::Enum(it), Derive::Copy) => !it.open && side == Side::Input,
            (Kind::Union(it), derive) => {
                let is_boxed = |shape| derive == Derive::Copy && types.arm(id, shape, side).boxed;
                (!it.keeps_unknown(side) || self.allows(&Shape::Any(None)))
                    && it
                        .arms
                        .iter()
                        .all(|it| self.allows(&it.shape) && !is_boxed(&it.shape))
            }
            (kind, _) => kind.shapes().into_iter().all(|it| self.allows(it)),
        }
    }

    fn allows(&self, shape: &Shape) -> bool {
        use Derive::{Copy, Default, Eq, Hash, PartialOrd};
        match (shape, self.derive) {
            (Shape::Any(_), derive) => matches!(derive, Default | Eq | Hash),
            (Shape::Number, derive) => matches!(derive, Copy | Default | PartialOrd),
            (Shape::String | Shape::Format(_) | Shape::List(_) | Shape::Map(_), Copy) => false,
            (Shape::Format(_), Default) => false,
            (Shape::Nullable(_) | Shape::List(_) | Shape::Map(_), Default) => true,
            (Shape::Named(id), _) => self.having.contains(id),
            _ => shape.inner().iter().all(|it| self.allows(it)),
        }
    }
}
