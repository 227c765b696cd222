//! What stands between the parentheses of `mcp_server!`.

mod bindings;
mod literal;
mod model;
mod parse;
#[cfg(test)]
mod tests;
mod values;

pub use model::Declaration;
pub(crate) use model::ToolEntry;
pub(crate) use parse::declaration as parse_declaration;
