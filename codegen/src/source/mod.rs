//! Bindings as a file, and descriptions of them for people and agents.

mod changes;
mod example;
mod guide;
mod output_type;
mod outside;
mod pretty;

use mcp_bindgen_manifest::Manifest;
use quote::quote;

use crate::declaration::Declaration;
use crate::emit;
pub use guide::{ArgumentGuide, ToolGuide};
pub use output_type::{Leaf, OutputForm, OutputType};

impl Declaration {
    /// The module's body as a formatted file, for `mod name;`.
    ///
    /// `manifest_path` goes into `include_bytes!`, so it is absolute or relative to that file.
    pub fn source(&self, manifest: &Manifest, manifest_path: &str) -> syn::Result<String> {
        let body = emit::server(self, manifest, manifest_path)?;
        // A program uses few of the tools, and the server chose the names and the sizes.
        let file = syn::parse2(quote! {
            #![allow(
                dead_code,
                non_camel_case_types,
                non_snake_case,
                unreachable_pub,
                unused_imports,
                clippy::derivable_impls,
                clippy::disallowed_names,
                clippy::enum_variant_names,
                clippy::just_underscores_and_digits,
                clippy::large_enum_variant,
                clippy::len_without_is_empty,
                clippy::module_inception,
                clippy::redundant_closure,
                clippy::self_named_constructors,
                clippy::should_implement_trait,
                clippy::type_complexity,
                clippy::upper_case_acronyms,
                clippy::wrong_self_convention
            )]
            #body
        })?;
        Ok(pretty::print(file))
    }
}
