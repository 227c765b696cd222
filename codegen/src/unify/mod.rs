//! Gathers the types of all of a server's tools, and merges those that have one shape.
//!
//! `shapes` finds which those are, `names` names the merged types, and `conversions` finds the
//! outputs that can stand in for an input.

mod conversions;
mod names;
mod shapes;

use std::collections::HashMap;

use conversions::Conversions;
use shapes::ToolType;

use crate::plan::Plan;
use crate::schema::{Def, DefId, Kind, Model, Shape};
use crate::spelling::Types;

/// The types of a whole server, as one model that has no arguments or output of its own.
pub(crate) struct Unified {
    pub(crate) model: Model,
    pub(crate) types: Types,
    pub(crate) conversions: Conversions,
    merged: HashMap<ToolType, DefId>,
}

impl Unified {
    pub(crate) fn new(plans: &[Plan], merges_shapes: bool) -> Self {
        let tools = plans.iter().enumerate();
        let all = tools.flat_map(|(tool, it)| it.types.names.keys().map(move |id| (tool, *id)));
        let groups = match merges_shapes {
            true => shapes::groups(plans, all.collect()),
            false => all.map(|it| vec![it]).collect(),
        };
        let members = groups.iter().enumerate();
        let members = members.flat_map(|(id, group)| group.iter().map(move |it| (*it, id)));
        let merged: HashMap<_, _> = members.collect();
        let defs = groups.iter().map(|group| merge(plans, group, &merged));
        let mut model = Model {
            defs: defs.collect(),
            ..Model::default()
        };
        let conversions = Conversions::new(&model);
        for (_, input) in conversions.pairs() {
            if let Kind::Union(union) = &mut model.defs[input].kind {
                union.takes_output = true;
            }
        }
        Self {
            types: Types::new(&model, names::merged_names(plans, &groups)),
            model,
            conversions,
            merged,
        }
    }

    /// What became of a type of the tool at this place.
    pub(crate) fn merged(&self, place: usize, id: DefId) -> DefId {
        self.merged[&(place, id)]
    }
}

/// One type that does for all of `group`, with the wording of the first.
fn merge(plans: &[Plan], group: &[ToolType], merged: &HashMap<ToolType, DefId>) -> Def {
    let members = group.iter().map(|&(tool, id)| &plans[tool].model.defs[id]);
    let (tool, id) = group[0];
    let mut def = plans[tool].model.defs[id].clone();
    for shape in def.kind.shapes_mut() {
        shape.for_each_leaf(&mut |leaf| {
            if let Shape::Named(id) = leaf {
                *id = merged[&(tool, *id)];
            }
        });
    }
    for other in members.skip(1) {
        def.is_input |= other.is_input;
        def.is_output |= other.is_output;
        if let (Kind::Struct(own), Kind::Struct(other)) = (&mut def.kind, &other.kind) {
            for (own, other) in own.fields.iter_mut().zip(&other.fields) {
                own.is_tag |= other.is_tag;
            }
        }
    }
    def
}
