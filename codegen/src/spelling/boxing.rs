//! Finds where a recursive type needs a `Box`.
//!
//! A field's type is part of the stable interface, so the order of this search must not change.

use std::collections::{HashMap, HashSet};

use crate::schema::{Def, DefId, Kind, Shape};

/// For a named type, an optional or a tuple: the shapes directly inside it that close a cycle.
#[derive(Default)]
pub(super) struct Boxes(HashMap<Shape, Vec<Shape>>);

impl Boxes {
    /// Searches depth first from each of `roots`, and boxes what leads back onto the path.
    pub(super) fn new(defs: &[Def], roots: impl Iterator<Item = DefId>) -> Self {
        let roots: Vec<_> = roots.map(Shape::Named).collect();
        let mut boxes = HashMap::new();
        let (mut visited, mut on_path) = (HashSet::new(), HashSet::new());
        // Each shape on the path, with what is left to search inside it.
        let mut path = vec![(None, Vec::from_iter(roots.iter().rev()))];
        while let Some((owner, rest)) = path.last_mut() {
            let Some(shape) = rest.pop() else {
                if let Some(owner) = owner {
                    on_path.remove(owner);
                }
                path.pop();
                continue;
            };
            if visited.insert(shape) {
                on_path.insert(shape);
                let inside = held_inline(defs, shape).into_iter();
                let (cyclic, rest): (Vec<_>, _) = inside.partition(|it| on_path.contains(it));
                if !cyclic.is_empty() {
                    boxes.insert(shape.clone(), cyclic.into_iter().cloned().collect());
                }
                path.push((Some(shape), rest));
            }
        }
        Self(boxes)
    }

    /// A box that belongs inside an optional or a tuple goes around the whole member.
    pub(super) fn is_boxed(&self, owner: &Shape, member: &Shape) -> bool {
        let is_inline = matches!(member, Shape::Nullable(_) | Shape::Tuple(_));
        self.0.get(owner).is_some_and(|it| it.contains(member))
            || (is_inline && member.inner().iter().any(|it| self.is_boxed(member, it)))
    }
}

/// The shapes that take up room inside this one, as a list's items do not.
fn held_inline<'a>(defs: &'a [Def], shape: &'a Shape) -> Vec<&'a Shape> {
    match shape {
        Shape::Named(id) => match &defs[*id].kind {
            Kind::Union(it) => it.arms.iter().flat_map(|arm| payload(&arm.shape)).collect(),
            kind => kind.shapes(),
        },
        Shape::Nullable(_) | Shape::Tuple(_) => shape.inner().iter().collect(),
        _ => Vec::new(),
    }
}

/// What a union's arm holds. The items of a tuple count as the union's own.
pub(super) fn payload(arm: &Shape) -> &[Shape] {
    match arm {
        Shape::Tuple(items) => items,
        _ => std::slice::from_ref(arm),
    }
}
