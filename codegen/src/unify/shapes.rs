//! Sorts the types of all tools into groups of one shape.
//!
//! Types can contain themselves, so they are first grouped by all but the named types inside them.
//! Then each group is split by the groups of those, until none splits.

use std::collections::HashMap;
use std::hash::Hash;

use crate::plan::Plan;
use crate::schema::{Def, DefId, Kind, Shape, Side};

/// A type of one tool: the tool's place among the plans, and the type's id in its model.
pub(super) type ToolType = (usize, DefId);

/// In the order of each group's first member.
pub(super) fn groups(plans: &[Plan], all: Vec<ToolType>) -> Vec<Vec<ToolType>> {
    let places: HashMap<ToolType, usize> = all.iter().copied().zip(0..).collect();
    let outlines = all.iter().map(|&(tool, id)| {
        let (outline, inside) = outline(&plans[tool].model.defs[id]);
        let inside = inside.into_iter().map(|id| places[&(tool, id)]);
        (outline, Vec::from_iter(inside))
    });
    let (outlines, insides): (Vec<_>, Vec<_>) = outlines.unzip();
    let (mut labels, mut count) = number(outlines.into_iter());
    loop {
        let of_inside = |inside: &Vec<usize>| Vec::from_iter(inside.iter().map(|&it| labels[it]));
        let (split, split_count) = number(labels.iter().zip(insides.iter().map(of_inside)));
        if split_count == count {
            break;
        }
        (labels, count) = (split, split_count);
    }
    let mut groups = vec![Vec::new(); count];
    for (member, label) in all.into_iter().zip(labels) {
        groups[label].push(member);
    }
    groups
}

/// The same number for equal keys, and how many differ.
fn number<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<usize>, usize) {
    let mut numbers = HashMap::new();
    let numbered = keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    });
    (numbered.collect(), numbers.len())
}

/// All that shows in a type's Rust but the named types inside it, and then those.
fn outline(def: &Def) -> ((Option<Side>, Kind), Vec<DefId>) {
    let (mut kind, mut side) = (def.kind.clone(), Some(def.side()));
    match &mut kind {
        Kind::Enum(_) | Kind::Checked(..) => side = None,
        Kind::Struct(it) => {
            for field in &mut it.fields {
                field.is_tag = false;
                field.nullable &= field.required || def.is_input;
            }
        }
        Kind::Union(it) => {
            it.arms.sort_by(|a, b| a.name.cmp(&b.name));
            it.discriminator = None;
        }
    }
    let mut inside = Vec::new();
    for shape in kind.shapes_mut() {
        shape.for_each_leaf(&mut |leaf| match leaf {
            Shape::Named(id) => inside.push(std::mem::take(id)),
            Shape::Any(loss) => *loss = None,
            _ => {}
        });
    }
    ((side, kind), inside)
}
