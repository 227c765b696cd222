//! The drift report that `check`, `diff` and `sync` share.

mod print;
mod row;
mod rust;

use std::collections::BTreeMap;

use mcp_bindgen_codegen::{Declaration, TypeOptions};
use mcp_bindgen_manifest::Manifest;

use self::row::Row;
use crate::parallel::in_parallel;
use crate::project::Entry;

/// Fewer than this are compared sooner than a thread starts.
const TOOLS_FOR_A_THREAD: usize = 64;

pub(crate) struct Report {
    rows: Vec<Row>,
    /// By tool, each generated item that is gone or has another type.
    rust: BTreeMap<String, Vec<String>>,
}

impl Report {
    pub(crate) fn for_entry(entry: &Entry, old: &Manifest, new: &Manifest) -> Self {
        Self::new(
            &Vec::from_iter(entry.sites().iter().map(|site| &site.declaration)),
            old,
            new,
        )
    }

    pub(crate) fn new(declarations: &[&Declaration], old: &Manifest, new: &Manifest) -> Self {
        let options = Vec::from_iter(declarations.iter().map(|it| it.type_options()));
        let bindings = |tool| {
            let all = declarations.iter().zip(&options);
            Vec::from_iter(all.filter_map(|(it, options)| it.binds(tool).then_some(options)))
        };
        let added = new
            .tools()
            .iter()
            .filter(|tool| old.tool(tool.name()).is_none());
        let mut tools: Vec<_> = old
            .tools()
            .iter()
            .chain(added)
            .map(|tool| (tool.name(), bindings(tool)))
            .collect();
        tools.sort_unstable_by_key(|(name, _)| *name);
        let of_tool = |(name, bindings): &(&str, Vec<&TypeOptions>)| {
            let mut rows = Row::all(old.tool_changes_to(new, name), !bindings.is_empty());
            let altered = rust::mark_tool(&mut rows, bindings, old, new);
            (rows, altered)
        };
        let mut report = Self {
            rows: Row::all(old.server_changes_to(new), true),
            rust: BTreeMap::new(),
        };
        for (rows, altered) in in_parallel(&tools, TOOLS_FOR_A_THREAD, of_tool) {
            report.rows.extend(rows);
            report.rust.extend(altered);
        }
        rust::mark_renames(&mut report.rows, &mut report.rust, declarations, old, new);
        rust::add_unified(&report.rows, &mut report.rust, declarations, old, new);
        report
    }

    fn breaking(&self) -> usize {
        self.rows.iter().filter(|row| row.breaks()).count()
    }

    /// Whether this is a finding.
    #[cfg(feature = "command")]
    pub(crate) fn fails(&self, strict: bool) -> bool {
        self.breaking() > 0 || (strict && !self.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[cfg(feature = "command")]
    pub(crate) fn to_json(&self) -> serde_json::Value {
        use serde_json::json;

        let changes = self.rows.iter().map(|row| {
            let mut change = json!(row.change);
            (change["bound"], change["alters_rust"]) = (row.bound.into(), row.alters_rust.into());
            change
        });
        json!({ "breaking": self.breaking() > 0, "changes": Vec::from_iter(changes), "rust": self.rust })
    }
}
