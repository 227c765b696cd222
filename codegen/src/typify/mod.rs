//! The only module that knows typify.
//!
//! `subset` writes the model as JSON Schema of the few forms that typify handles without fail,
//! under placeholder names. typify declares the structs and enums, and boxes what is recursive.
//! `layout` reads the result, and `spell` puts in the real names and paths. typify's impls are left
//! out: they are slow to compile, and send or refuse the wrong things for a client.

mod layout;
mod spell;
mod subset;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use typify::{TypeId, TypeSpace};

use crate::names::{self, TypeNames};
use crate::schema::{DefId, Model, Shape, Side};
use layout::Layout;
pub(crate) use spell::RustType;

/// The Rust types of one tool.
pub(crate) struct Types {
    pub(crate) names: TypeNames,
    /// The types of each named type's fields or arms.
    members: HashMap<DefId, Vec<Layout>>,
    /// The types of the arguments and of the output, where those are lists, maps or tuples.
    roots: HashMap<Shape, Layout>,
}

impl Types {
    /// If typify fails after all, the tool stays, with `Value` for all but its scalars.
    pub(crate) fn new(model: &Model, names: TypeNames) -> Self {
        let mut types = Self {
            names,
            members: HashMap::new(),
            roots: HashMap::new(),
        };
        let generated = catch_unwind(AssertUnwindSafe(|| types.generate(model)));
        if !matches!(generated, Ok(Some(()))) {
            types.names.clear();
            types.members.clear();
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
        for &id in self.names.keys() {
            let declared = add(&mut space, &Shape::Named(id))?;
            let members = layout::members(&space, &declared, &model.defs[id].kind)?;
            self.members.insert(id, members);
        }
        for root in roots {
            let id = add(&mut space, root)?;
            self.roots.insert(root.clone(), layout::of(&space, &id)?);
        }
        Some(())
    }

    /// The name that a type is declared with.
    pub(crate) fn ident(&self, id: DefId) -> Option<Ident> {
        Some(names::ident(self.names.get(&id)?.first()?))
    }

    /// The type of an argument, or of the output.
    pub(crate) fn root(&self, shape: &Shape, side: Side) -> TokenStream {
        match self.roots.get(shape) {
            Some(layout) => self.spell(layout, side).tokens,
            None => self.leaf(shape, side),
        }
    }

    /// The types of a struct's fields and then of its free keys, or of a union's arms.
    pub(crate) fn members(&self, id: DefId, side: Side) -> impl Iterator<Item = RustType> {
        self.members[&id].iter().map(move |it| self.spell(it, side))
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

fn add(space: &mut TypeSpace, shape: &Shape) -> Option<TypeId> {
    let schema = serde_json::from_value(subset::schema(shape)).ok()?;
    space.add_type(&schema).ok()
}
