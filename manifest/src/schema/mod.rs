//! The one reader of JSON Schema, in every dialect that servers write. Code generation, drift and
//! validation all go through it, so that they agree on what a schema means.
//!
//! `keywords` reads one schema object, `references` finds what a `$ref` names, `alternatives`
//! multiplies out `allOf`, `anyOf` and `type`, and `members` reads what objects and arrays hold.
//! `standard` rewrites a schema for a validator, and `plain` for a person or a model.

mod alternatives;
mod keywords;
mod members;
mod plain;
mod references;
mod standard;

pub use alternatives::{Addresses, Alternative, Conjunction, Expander, Focus, Loss};
pub use keywords::{Json, Part, each, forbids_all};
pub(crate) use keywords::{is_annotation, is_rule, is_wording};
pub use members::{Items, Properties, entries, other_keys};
pub use plain::{arms, simplify, simplify_output};
pub use standard::standardize;
