//! Names the merged types.

use super::shapes::ToolType;
use crate::names::{self, Ladder, Style};
use crate::plan::Plan;
use crate::schema::Side;
use crate::spelling::TypeNames;

/// Names that say nothing away from their tool.
const VAGUE: [&str; 5] = ["Output", "OutputItem", "OutputValue", "Item", "Value"];

/// A definition's name if the server gave one, and else what a tool calls the type. Where two
/// types want one name, both add their side, and then their tool.
pub(super) fn merged_names(plans: &[Plan], groups: &[Vec<ToolType>]) -> TypeNames {
    let ladders = groups.iter().filter_map(|group| ladder(plans, group));
    let names = names::allocate(&Vec::from_iter(ladders));
    names.into_iter().map(|it| vec![it]).enumerate().collect()
}

fn ladder(plans: &[Plan], group: &[ToolType]) -> Option<Ladder> {
    let candidates = group.iter().map(|&(tool, id)| {
        let (plan, def) = (&plans[tool], &plans[tool].model.defs[id]);
        let own = &plan.types.names[&id][0];
        let source = def.source_name.as_ref();
        let name = source.map_or_else(|| own.clone(), |it| names::plain(it, Style::Type));
        let rank = (VAGUE.contains(&name.as_str()), source.is_none());
        (rank, plan.bound.tool.name(), name, own, def.side())
    });
    let ((is_vague, _), tool, name, own, side) = candidates.min_by_key(|it| (it.0, it.1))?;
    let side = match side {
        Side::Input => "Input",
        Side::Output => "Output",
    };
    let with_tool = names::plain(&format!("{tool} {name}"), Style::Type);
    let mut rungs = match is_vague {
        true => Vec::new(),
        false => vec![name.clone(), format!("{name}{side}")],
    };
    // The arms of one definition all have its name, and only their tool tells them apart.
    let identity = format!("{tool} {own}");
    let as_in_tool = names::plain(&identity, Style::Type);
    rungs.extend([with_tool.clone(), with_tool + side, as_in_tool]);
    Some(Ladder(rungs).or_hashed(&identity, Style::Type))
}
