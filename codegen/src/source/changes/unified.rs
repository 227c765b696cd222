//! What a change does to the types that tools share.

use std::collections::{BTreeMap, BTreeSet};

use mcp_bindgen_manifest::Manifest;

use crate::declaration::Declaration;
use crate::plan::Plan;
use crate::schema::DefId;
use crate::unify::Unified;

/// A tool, and one of its module's names for a type.
type Alias = (String, String);

struct Sharing {
    merged: BTreeMap<Alias, DefId>,
    /// For each merged type, its name in `types`, and what the tools call it.
    names: BTreeMap<DefId, (String, Vec<Alias>)>,
    conversions: BTreeSet<(DefId, DefId)>,
}

impl Declaration {
    /// Each type that is no longer the same as another, or no longer converts to one, or has
    /// another name in `types`: the tool that has it, and the change in words.
    pub fn unified_changes(&self, old: &Manifest, new: &Manifest) -> Vec<(String, String)> {
        let (before, after) = (self.sharing(old), self.sharing(new));
        let kept = |id: &DefId| {
            let aliases = before.names[id].1.iter();
            aliases.filter_map(|alias| Some((alias, *after.merged.get(alias)?)))
        };
        let mut changes = Vec::new();
        for (id, (was, _)) in &before.names {
            let mut aliases = kept(id);
            let Some(((home, first), now)) = aliases.next() else {
                continue;
            };
            let is = &after.names[&now].0;
            if is != was {
                changes.push((home.clone(), format!("`types::{was}` is now `types::{is}`")));
            }
            changes.extend(aliases.filter(|it| it.1 != now).map(|((tool, name), _)| {
                let change = format!("`{name}` is no longer the same type as `{first}` of {home}");
                (tool.clone(), change)
            }));
        }
        for (output, input) in &before.conversions {
            if let Some((((source, from), output), ((tool, to), input))) =
                kept(output).next().zip(kept(input).next())
                && output != input
                && !after.conversions.contains(&(output, input))
            {
                let change = format!("a setter of `{to}` no longer takes `{from}` of {source}");
                changes.push((tool.clone(), change));
            }
        }
        changes
    }

    fn sharing(&self, manifest: &Manifest) -> Sharing {
        let options = self.type_options();
        let bound = self.select(manifest).unwrap_or_default().into_iter();
        let plans = Vec::from_iter(bound.map(|it| Plan::new(it, manifest, &options)));
        let unified = Unified::new(&plans, self.unify_types);
        let mut sharing = Sharing {
            merged: BTreeMap::new(),
            names: BTreeMap::new(),
            conversions: unified.conversions.pairs().collect(),
        };
        for (place, plan) in plans.iter().enumerate() {
            for (&id, own) in &plan.types.names {
                let id = unified.merged(place, id);
                let alias = |name: &String| (plan.bound.tool.name().to_owned(), name.clone());
                sharing
                    .merged
                    .extend(own.iter().map(|name| (alias(name), id)));
                let shared = (unified.types.ident(id).to_string(), Vec::new());
                sharing
                    .names
                    .entry(id)
                    .or_insert(shared)
                    .1
                    .push(alias(&own[0]));
            }
        }
        sharing
    }
}
