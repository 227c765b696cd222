//! Turns a tool's JSON Schemas into a [`Model`].
//!
//! The manifest crate reads each schema as alternatives. `lower` and `object` give those a
//! [`Shape`], and `unions` labels the arms.

mod constraints;
mod lower;
mod model;
mod notes;
mod object;
mod options;
mod unions;

use serde_json::Value;

pub(crate) use constraints::{Rules, limits};
use lower::{Defs, Lowering};
pub(crate) use model::*;
pub(crate) use notes::Notes;
pub use object::describes_object;
pub(crate) use options::Derive;
pub use options::TypeOptions;

impl Model {
    pub(crate) fn new(
        input: Option<&Value>,
        output: Option<&Value>,
        options: &TypeOptions,
    ) -> Self {
        let mut defs = Defs::default();
        let arguments =
            input.map(|root| Lowering::new(root, Side::Input, options, &mut defs).arguments());
        let output =
            output.map(|root| Lowering::new(root, Side::Output, options, &mut defs).output());
        let mut defs = defs.all;
        unions::label_arms(&mut defs);
        Self {
            arguments: arguments.unwrap_or_default(),
            output,
            defs,
        }
    }
}

/// Whether an output schema's only property is a required `result`, which is then unwrapped.
pub fn wraps_result(output_schema: &Value) -> bool {
    object::lone_result(output_schema).is_some()
}
