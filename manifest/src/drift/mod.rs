//! What changed between two manifests, and whether it breaks a running program.
//!
//! `flatten` has the crate's `schema` module read each place as alternatives (`arm`s). `walk` visits
//! two schemas side by side, and hands each pair to `values`, `union`, `limits` and `members`.

mod arm;
mod change;
mod changes;
mod flatten;
mod json;
mod limits;
mod members;
mod offers;
mod union;
mod values;
mod walk;

use std::collections::BTreeSet;

use serde_json::Value;

pub use change::{Change, Reach, Verdict};
use changes::Changes;
use walk::Role;

use crate::{Manifest, Tool};

impl Manifest {
    /// What differs in `new`: first the server's own text, its prompts and its resource templates,
    /// then each tool, by name.
    ///
    /// A learned result type that `new` lacks counts as kept, since a live server has none.
    pub fn changes_to(&self, new: &Manifest) -> Vec<Change> {
        let tools = self.tools().iter().chain(new.tools());
        let names: BTreeSet<_> = tools.map(Tool::name).collect();
        let mut changes = self.server_changes_to(new);
        changes.extend(
            names
                .iter()
                .flat_map(|name| self.tool_changes_to(new, name)),
        );
        changes
    }

    /// The part of [`changes_to`](Self::changes_to) that is about no tool.
    pub fn server_changes_to(&self, new: &Manifest) -> Vec<Change> {
        let mut found = Changes::default();
        if let (Some(old), Some(new)) = (&self.server, &new.server) {
            found.text("server.name", Some(&old.name), Some(&new.name));
            found.text("server.title", old.title.as_ref(), new.title.as_ref());
            found.text("server.version", Some(&old.version), Some(&new.version));
        }
        found.text(
            "instructions",
            self.instructions.as_ref(),
            new.instructions.as_ref(),
        );
        found.offers(self, new);
        found.0
    }

    /// The part of [`changes_to`](Self::changes_to) that is about one tool.
    pub fn tool_changes_to(&self, new: &Manifest, name: &str) -> Vec<Change> {
        let mut found = Changes::default();
        let named = Value::from(name);
        match (self.tool(name), new.tool(name)) {
            (None, None) => {}
            (Some(_), None) => found.add("", "tool removed", Some(&named), None, Verdict::Breaking),
            (None, Some(_)) => found.add("", "tool added", None, Some(&named), Verdict::Compatible),
            (Some(before), Some(after)) => {
                found.schemas(Role::Input, before.input_schema(), after.input_schema());
                found.outputs(before, after, self.learned.get(name), new.learned.get(name));
                found.other_keys(before, after);
            }
        }
        for change in &mut found.0 {
            change.tool = Some(name.to_owned());
        }
        found.0
    }
}
