//! The only module that knows typify.
//!
//! `subset` writes the model as JSON Schema of the few forms that typify handles without fail,
//! under placeholder names. typify declares the structs and enums, and boxes what is recursive.
//! `rewrite` then puts in the real names and paths. typify's impls are left out: they are slow to
//! compile, and send or refuse the wrong things for a client.

mod rewrite;
mod subset;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use typify::TypeSpace;

use crate::names::{self, TypeNames};
use crate::schema::{DefId, Model, Shape, Side};
pub(crate) use rewrite::RustType;

/// The Rust types of one tool.
pub(crate) struct Types {
    pub(crate) names: TypeNames,
    /// typify's declarations. They still have its placeholder names.
    pub(crate) items: BTreeMap<DefId, syn::Item>,
    /// The types of the arguments and of the output, where those are lists, maps or tuples.
    roots: HashMap<Shape, syn::Type>,
}

impl Types {
    /// If typify fails after all, the tool stays, with `Value` for all but its scalars.
    pub(crate) fn new(model: &Model, names: TypeNames) -> Self {
        let mut types = Self {
            names,
            items: BTreeMap::new(),
            roots: HashMap::new(),
        };
        let generated = catch_unwind(AssertUnwindSafe(|| types.generate(model)));
        if !matches!(generated, Ok(Some(()))) {
            types.names.clear();
            types.items.clear();
            types.roots.clear();
        }
        types
    }

    fn generate(&mut self, model: &Model) -> Option<()> {
        let arguments = model.arguments.iter().map(|argument| &argument.shape);
        let roots = arguments.chain(model.output.iter().map(|output| &output.shape));
        let roots: Vec<_> = roots.filter(|root| !root.inner().is_empty()).collect();
        if roots.is_empty() && self.names.is_empty() {
            return Some(());
        }
        let mut space = TypeSpace::default();
        let definitions = self.names.keys().map(|&id| {
            let schema = serde_json::from_value(subset::definition(&model.defs[id].kind));
            Some((subset::placeholder(id), schema.ok()?))
        });
        let definitions: Vec<_> = definitions.collect::<Option<_>>()?;
        space.add_ref_types(definitions).ok()?;
        for root in roots {
            let schema = serde_json::from_value(subset::schema(root)).ok()?;
            let id = space.add_type(&schema).ok()?;
            let rust = syn::parse2(space.get_type(&id).ok()?.ident()).ok()?;
            self.roots.insert(root.clone(), rust);
        }
        if !self.names.is_empty() {
            self.items = declarations(space.to_stream())?;
        }
        self.items.keys().eq(self.names.keys()).then_some(())
    }

    /// The name that a type is declared with.
    pub(crate) fn ident(&self, id: DefId) -> Option<Ident> {
        Some(names::ident(self.names.get(&id)?.first()?))
    }

    /// The type of an argument, or of the output.
    pub(crate) fn root(&self, shape: &Shape, side: Side) -> TokenStream {
        let leaf = match (self.roots.get(shape), shape) {
            (Some(rust), _) => return self.rewrite(rust, side).tokens,
            (None, Shape::Named(id)) => &subset::placeholder(*id),
            (None, Shape::Bool) => "bool",
            (None, Shape::Integer) => "i64",
            (None, Shape::Unsigned) => "u64",
            (None, Shape::Number) => "f64",
            (None, Shape::String) => "String",
            (None, _) => "Value",
        };
        self.leaf(leaf, side)
    }

    /// A name of the prelude, by its full path if one of this tool's types hides it.
    pub(crate) fn prelude(&self, name: &str) -> TokenStream {
        let ident = names::ident(name);
        match self.names.values().flatten().any(|own| own == name) {
            true => quote!(::std::prelude::v1::#ident),
            false => quote!(#ident),
        }
    }
}

/// Picks `pub struct T0 { … }` and `pub enum T1 { … }` out of typify's output, since parsing the
/// impls around them would take most of the macro's time.
fn declarations(stream: TokenStream) -> Option<BTreeMap<DefId, syn::Item>> {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut items = BTreeMap::new();
    for window in tokens.windows(4) {
        if let [
            _,
            TokenTree::Ident(keyword),
            TokenTree::Ident(name),
            TokenTree::Group(body),
        ] = window
            && body.delimiter() == Delimiter::Brace
            && (keyword == "struct" || keyword == "enum")
        {
            let item = syn::parse2(window.iter().cloned().collect()).ok()?;
            items.insert(subset::id_of(&name.to_string())?, item);
        }
    }
    Some(items)
}
