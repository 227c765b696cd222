//! All that is decided about one tool before any of its code is written.

use mcp_bindgen_manifest::Manifest;

use crate::schema::{Model, TypeOptions, limits, wraps_result};
use crate::select::BoundTool;
use crate::spelling::{self, Setters, Types};

/// All that a builder will ever reserve.
pub(crate) const RESERVED: &[&str] = &["call", "with_extra", "with_json"];

pub(crate) struct Plan<'a> {
    pub(crate) bound: BoundTool<'a>,
    pub(crate) model: Model,
    /// For each of the model's arguments.
    pub(crate) setters: Vec<Setters>,
    /// Whether the output travels under `result`.
    pub(crate) wrapped: bool,
    pub(crate) types: Types,
    /// The schema whose limits a call checks.
    pub(crate) limits: Option<String>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(bound: BoundTool<'a>, manifest: &Manifest, options: &TypeOptions) -> Self {
        // A result type of the user's own takes the place of the generated one.
        let output = manifest.result_schema(bound.tool, bound.reading.as_ref());
        let output = output.as_deref();
        let generated = output.filter(|_| bound.result.is_none());
        let model = Model::new(bound.tool.input_schema(), generated, options);
        let wrapped = match &model.output {
            Some(output) => output.wrapped,
            None => output.is_some_and(wraps_result),
        };
        let checked = bound.tool.input_schema().filter(|_| options.constraints);
        Self {
            limits: checked.and_then(limits),
            bound,
            wrapped,
            setters: spelling::setters(&model.arguments, RESERVED),
            types: Types::new(&model, spelling::type_names(&model)),
            model,
        }
    }
}
