//! Writes the module of one server.
//!
//! Generated code reaches the runtime as `__rt`, which no generated name can hide.

mod builder;
mod checked;
mod client;
mod conversions;
mod derives;
mod docs;
mod enums;
mod formats;
mod named;
mod offers;
mod paths;
mod required;
mod scalars;
mod setters;
mod structs;
mod tool;
mod types;
mod unions;

use mcp_bindgen_manifest::Manifest;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use crate::declaration::Declaration;
use crate::names::{self, Style};
use crate::plan::Plan;
use crate::unify::Unified;
use docs::{Docs, code};
use paths::from_inside;
#[cfg(feature = "source")]
pub(crate) use required::MAX_CHECKED;
use required::Requirements;

/// The module's body. `manifest_path` is for `include_bytes!`.
pub(crate) fn server(
    declaration: &Declaration,
    manifest: &Manifest,
    manifest_path: &str,
) -> syn::Result<TokenStream> {
    if let Some(span) = declaration
        .constraints
        .filter(|_| !cfg!(feature = "constraints"))
    {
        let message = "`constraints` needs the feature of that name: turn it on for mcp-bindgen, \
            and for cargo-mcp-bindgen if that generates the bindings";
        return Err(syn::Error::new(span, message));
    }
    let bound = declaration.select(manifest)?;
    let wire_names: Vec<_> = bound.iter().map(|it| it.tool.name()).collect();
    let mut requirements = Requirements::default();
    let groups = crate::offers::groups(manifest, &bound);
    let group = |group| offers::group(group, declaration.shared, &mut requirements);
    let groups = Vec::from_iter(groups.iter().map(group));
    let (mut methods, mut items, mut results) = (Vec::new(), Vec::new(), Vec::new());
    let options = declaration.type_options();
    let plans = Vec::from_iter(
        bound
            .into_iter()
            .map(|it| Plan::new(it, manifest, &options)),
    );
    let unified = Unified::new(&plans, declaration.unify_types);
    let (types_module, formats_module) = (beside("types", &plans), beside("formats", &plans));
    let imports = formats::import(&options);
    for (place, plan) in plans.iter().enumerate() {
        let types = types::aliases(&unified, &types_module, place, plan);
        let (method, function) = tool::starters(plan, !declaration.results.is_empty());
        methods.push(method);
        items.extend(declaration.shared.then_some(function));
        items.push(tool::module(
            plan,
            &quote!(#imports #types),
            &mut requirements,
        ));
        results.extend(tool::own_result(plan));
    }
    items.extend(types::module(
        &unified,
        &types_module,
        imports.as_ref(),
        &declaration.derive,
        &mut requirements,
    ));
    items.push(formats::modules(declaration, &options, &formats_module));
    let docs = overview(declaration, manifest).inner();
    let runtime = from_inside(declaration.runtime.clone(), &quote!(super));
    let client = client::client(declaration, manifest_path, &wire_names, &methods);
    let writes = excluded_writes(declaration, manifest);
    let builder = builder::shared();
    // The user's own types may be private.
    let has_own_types = !results.is_empty() || !options.formats.is_empty();
    let allowance = has_own_types.then(|| quote!(#![allow(private_interfaces)]));
    let results = (!results.is_empty()).then(|| {
        quote! {
            mod __results {
                #[allow(unused_imports)]
                use super::super::*;
                #(#results)*
            }
        }
    });
    Ok(quote! {
        #docs
        #allowance
        use #runtime::__private as __rt;
        #client
        #(#items)*
        #builder
        #(#groups)*
        #requirements
        #results
        #writes
    })
}

/// The module of one tool, on its own.
#[cfg(all(test, feature = "source"))]
pub(crate) fn tool_module(plan: &Plan) -> TokenStream {
    let mut requirements = Requirements::default();
    let types = types::declare_all(
        &plan.model,
        &plan.types,
        &Default::default(),
        &mut requirements,
    );
    tool::module(plan, &types, &mut requirements)
}

/// The name of a module beside those of the tools, which yields to theirs.
pub(crate) fn beside(name: &str, plans: &[Plan]) -> Ident {
    let mut name = name.to_owned();
    while plans.iter().any(|plan| plan.bound.ident == name) {
        name.push('_');
    }
    names::ident(&name)
}

fn overview(declaration: &Declaration, manifest: &Manifest) -> Docs {
    let name = code(declaration.name());
    let mut docs = Docs::default().own(format!("The tools of the MCP server {name}."));
    if let Some(server) = &manifest.server {
        let identity = code(&format!("{} {}", server.name, server.version));
        docs = docs.own(format!("Generated from the manifest of {identity}."));
    }
    docs.foreign(manifest.instructions.as_deref().unwrap_or_default())
}

/// Lets rustc explain a call to a tool that `read_only` left out, by pointing at that key.
fn excluded_writes(declaration: &Declaration, manifest: &Manifest) -> TokenStream {
    let Some(span) = declaration.read_only.filter(|_| declaration.shared) else {
        return TokenStream::new();
    };
    let tools = manifest.tools().iter();
    let tools = tools.filter(|tool| declaration.lists(tool) && !declaration.binds(tool));
    let stubs = tools.map(|tool| {
        let mut name = names::ident(&names::plain(tool.name(), Style::Snake));
        name.set_span(span);
        quote_spanned!(span=> #[cfg(false)] pub fn #name() {})
    });
    stubs.collect()
}
