//! What a caller needs to know of each tool, with paths that work outside the module.

use std::collections::HashMap;

use mcp_bindgen_manifest::Manifest;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::example::example;
use super::outside::Outside;
use super::pretty::type_text;
use crate::declaration::Declaration;
use crate::plan::Plan;
use crate::schema::{Kind, Shape, Side};
use crate::spelling::format_alias;
use crate::{emit, names};

/// How to call one tool from Rust.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolGuide {
    /// The server's name for the tool.
    pub name: String,
    /// The path of its function and its module, such as `github::list_issues`.
    pub path: String,
    /// Its arguments.
    pub arguments: Vec<ArgumentGuide>,
    /// The type of its result.
    pub output: String,
    /// A statement that calls it, for an async function that returns a `Result` and has the module
    /// in scope. Under `shared = false` it starts from a variable `client`.
    pub example: String,
    /// How many arguments and fields it has, at every depth.
    pub field_count: usize,
    /// Each of those that is raw JSON although its schema says more, with the reason.
    pub untyped: Vec<String>,
}

/// How to set one argument.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArgumentGuide {
    /// The server's name for the argument.
    pub name: String,
    /// The builder's method.
    pub setter: String,
    /// The builder's method that sends null, where the schema allows that.
    pub null_setter: Option<String>,
    /// The type that the setter converts its value to.
    pub rust_type: String,
    /// Whether a call needs it.
    pub required: bool,
    /// Whether it may be null.
    pub nullable: bool,
    /// The server's own text, unescaped.
    pub description: Option<String>,
}

impl Declaration {
    /// Describes each tool that is bound.
    pub fn describe(&self, manifest: &Manifest) -> syn::Result<Vec<ToolGuide>> {
        let bound = self.select(manifest)?.into_iter();
        let options = self.type_options();
        let plans = Vec::from_iter(bound.map(|it| Plan::new(it, manifest, &options)));
        let (server, module) = (&self.module, emit::beside("formats", &plans));
        let formats = options.formats.iter().zip(&self.formats);
        let formats = formats.flat_map(|(format, (_, written))| {
            let argument = names::ident(&format.argument_name());
            let alias = |side| format_alias(&format.stem, side);
            [
                (alias(Side::Input), quote!(#server::#module::#argument)),
                (alias(Side::Output), written.clone()),
            ]
        });
        let formats = formats.collect();
        Ok(plans.iter().map(|it| self.guide(it, &formats)).collect())
    }

    fn guide(&self, plan: &Plan, formats: &HashMap<Ident, TokenStream>) -> ToolGuide {
        let (server, tool) = (&self.module, &plan.bound.ident);
        let outside = Outside {
            plan,
            runtime: &self.runtime,
            formats,
            module: quote!(#server::#tool),
        };
        let arguments = plan.model.arguments.iter().zip(&plan.setters);
        let arguments = arguments.map(|(field, setters)| ArgumentGuide {
            name: field.wire.clone(),
            setter: setters.plain.to_string(),
            null_setter: setters.null.as_ref().map(ToString::to_string),
            rust_type: outside.text(&field.shape, Side::Input),
            required: field.required,
            nullable: field.nullable,
            description: field.notes.description.clone(),
        });
        let output = match (&plan.bound.result, &plan.model.output) {
            (Some(own), _) => type_text(own),
            (None, Some(output)) => outside.text(&output.shape, Side::Output),
            (None, None) => type_text(&outside.qualify(quote!(__rt::Reply))),
        };
        let start = match self.shared {
            true => quote!(#server::#tool()),
            false => quote!(client.#tool()),
        };
        let places = places(plan);
        let untyped = places
            .iter()
            .filter_map(|(place, shape)| Some(format!("{place}: {}", shape.loss()?.reason())));
        ToolGuide {
            name: plan.bound.tool.name().into(),
            path: format!("{server}::{tool}"),
            arguments: arguments.collect(),
            output,
            example: example(&outside, &start),
            field_count: places.len(),
            untyped: untyped.collect(),
        }
    }
}

/// Every argument, field and arm, and the output.
fn places<'a>(plan: &'a Plan) -> Vec<(String, &'a Shape)> {
    let model = &plan.model;
    let arguments = model.arguments.iter();
    let mut places: Vec<_> = arguments.map(|it| (it.name.clone(), &it.shape)).collect();
    places.extend(model.output.iter().map(|it| ("Output".into(), &it.shape)));
    for (&id, names) in &plan.types.names {
        let place = |member: &str, shape| (format!("{}.{member}", names[0]), shape);
        match &model.defs[id].kind {
            Kind::Struct(it) => places.extend(it.fields.iter().map(|f| place(&f.name, &f.shape))),
            Kind::Union(it) => {
                let lossy = it.arms.iter().filter(|arm| arm.shape.loss().is_some());
                places.extend(lossy.map(|arm| place(&arm.name, &arm.shape)));
            }
            Kind::Enum(_) | Kind::Checked(..) => {}
        }
    }
    places
}
