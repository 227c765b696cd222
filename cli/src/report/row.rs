//! One change in a drift report.

use mcp_bindgen_manifest::Change;

pub(super) struct Row {
    pub(super) change: Change,
    /// Whether a declaration binds the tool, so that the change can reach the program.
    pub(super) bound: bool,
    pub(super) alters_rust: bool,
}

impl Row {
    pub(super) fn all(changes: Vec<Change>, bound: bool) -> Vec<Self> {
        let row = |change| Self {
            change,
            bound,
            alters_rust: false,
        };
        changes.into_iter().map(row).collect()
    }

    pub(super) fn breaks(&self) -> bool {
        self.bound && self.change.is_breaking()
    }
}
