//! The drift report that `check`, `diff` and `sync` share.

mod rust;

use std::collections::BTreeMap;

use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::{Change, Manifest, Verdict};

use crate::project::Entry;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, count};

pub(crate) struct Report {
    rows: Vec<Row>,
    /// By tool, each generated item that is gone or has another type.
    rust: BTreeMap<String, Vec<String>>,
}

struct Row {
    change: Change,
    /// Whether a declaration binds the tool, so that the change can reach the program.
    bound: bool,
    alters_rust: bool,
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
        let binds = |name| {
            let tool = old.tool(name).or_else(|| new.tool(name));
            tool.is_some_and(|tool| {
                declarations
                    .iter()
                    .any(|declaration| declaration.binds(tool))
            })
        };
        let changes = old.changes_to(new);
        let bound: Vec<_> = changes
            .iter()
            .map(|change| change.tool().is_none_or(binds))
            .collect();
        let rows = changes
            .iter()
            .cloned()
            .zip(bound)
            .map(|(change, bound)| Row {
                change,
                bound,
                alters_rust: false,
            });
        let mut rows: Vec<_> = rows.collect();
        let rust = rust::mark(&mut rows, declarations, old, new);
        Self { rows, rust }
    }

    fn breaking(&self) -> usize {
        self.rows
            .iter()
            .filter(|row| row.bound && row.change.is_breaking())
            .count()
    }

    /// Whether this is a finding.
    #[cfg(feature = "command")]
    pub(crate) fn fails(&self, strict: bool) -> bool {
        self.breaking() > 0 || (strict && !self.is_empty())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Prints nothing if nothing changed.
    pub(crate) fn print(&self, title: &str, terminal: Terminal) {
        if self.is_empty() {
            return;
        }
        let mut summary = format!(
            ": {}, {} breaking",
            count(self.rows.len(), "change"),
            self.breaking()
        );
        if !self.rust.is_empty() {
            summary += &format!(
                "; generated Rust changes for {}",
                count(self.rust.len(), "tool")
            );
        }
        terminal.line(&[(BOLD, title), (PLAIN, &summary)]);
        let mut tools: BTreeMap<_, Vec<_>> = self
            .rust
            .keys()
            .map(|tool| (Some(tool.as_str()), Vec::new()))
            .collect();
        for row in &self.rows {
            tools.entry(row.change.tool()).or_default().push(row);
        }
        for (tool, rows) in tools {
            let unbound = if rows.iter().all(|row| row.bound) {
                ""
            } else {
                " (not bound)"
            };
            terminal.line(&[
                (PLAIN, "  "),
                (BOLD, tool.unwrap_or("(the server)")),
                (DIM, unbound),
            ]);
            for row in rows {
                let style = match row.change.verdict() {
                    Verdict::Breaking if row.bound => RED,
                    Verdict::Compatible if row.bound => GREEN,
                    _ => DIM,
                };
                let verdict = format!("    {:<12}", row.change.verdict());
                let mark = if row.alters_rust {
                    " [alters Rust]"
                } else {
                    ""
                };
                terminal.line(&[
                    (style, &verdict),
                    (PLAIN, &row.change.to_string()),
                    (YELLOW, mark),
                ]);
            }
            for item in tool
                .and_then(|tool| self.rust.get(tool))
                .into_iter()
                .flatten()
            {
                terminal.line(&[(YELLOW, "    Rust        "), (PLAIN, item)]);
            }
        }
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
