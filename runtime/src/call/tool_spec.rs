use crate::request::Hints;
use crate::server::DeclaredResults;

/// What a manifest says of a tool that bears on calling it.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct ToolSpec {
    name: &'static str,
    hints: [Option<bool>; 4],
    pub(super) has_header_arguments: bool,
    has_wrapped_result: bool,
    pub(crate) has_own_type: bool,
    pub(crate) results: Option<&'static DeclaredResults>,
}

impl ToolSpec {
    /// The tool of this name.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            hints: [None; 4],
            has_header_arguments: false,
            has_wrapped_result: false,
            has_own_type: false,
            results: None,
        }
    }

    /// It has these hints.
    pub const fn hints(
        mut self,
        read_only: Option<bool>,
        destructive: Option<bool>,
        idempotent: Option<bool>,
        open_world: Option<bool>,
    ) -> Self {
        self.hints = [read_only, destructive, idempotent, open_world];
        self
    }

    /// It has arguments marked `x-mcp-header`.
    pub const fn header_arguments(mut self) -> Self {
        self.has_header_arguments = true;
        self
    }

    /// Its output schema is a lone, required `result`.
    pub const fn wrapped_result(mut self) -> Self {
        self.has_wrapped_result = true;
        self
    }

    /// Its output is a type that the user named.
    pub const fn own_type(mut self) -> Self {
        self.has_own_type = true;
        self
    }

    /// Its declaration has `results` or `fails`.
    pub const fn results(mut self, results: &'static DeclaredResults) -> Self {
        self.results = Some(results);
        self
    }

    /// Its name on the wire.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether its output schema is a lone, required `result`.
    pub const fn has_wrapped_result(&self) -> bool {
        self.has_wrapped_result
    }

    pub(super) fn to_hints(self) -> Hints {
        let [read_only, destructive, idempotent, open_world] = self.hints;
        Hints {
            read_only,
            destructive,
            idempotent,
            open_world,
        }
    }
}
