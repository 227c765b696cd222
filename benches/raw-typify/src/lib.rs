//! What a user of typify alone would compile.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;
use typify::TypeSpace;

/// A module for each input schema in the manifest at this path. A schema that typify fails on is
/// left out, which is in its favour.
#[proc_macro]
pub fn types_of(path: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let path = syn::parse_macro_input!(path as syn::LitStr).value();
    let manifest = std::fs::read(path).expect("a manifest");
    let manifest: Value = serde_json::from_slice(&manifest).expect("JSON");
    let tools = manifest["tools"].as_array().expect("a list of tools");
    let modules = tools.iter().enumerate().map(|(index, tool)| {
        let types = std::panic::catch_unwind(|| types(tool["inputSchema"].clone()));
        let (name, types) = (format_ident!("tool_{index}"), types.ok().flatten());
        quote!(pub mod #name { #types })
    });
    quote!(#(#modules)*).into()
}

fn types(mut schema: Value) -> Option<TokenStream> {
    schema["title"] = "Input".into();
    let mut space = TypeSpace::default();
    let schema = serde_json::from_value(schema).ok()?;
    space.add_root_schema(schema).ok()?;
    Some(space.to_stream())
}
