//! The module that has every struct, enum and union of a server, and each tool's names for them.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::derives::Derives;
use super::docs::Docs;
use super::named::Named;
use super::required::Requirements;
use super::{checked, conversions, enums, structs, unions};
use crate::names::ident;
use crate::plan::Plan;
use crate::schema::{Derive, Kind, Model};
use crate::spelling::Types;
use crate::unify::Unified;

pub(super) fn module(
    unified: &Unified,
    name: &Ident,
    imports: Option<&TokenStream>,
    derive: &BTreeSet<Derive>,
    requirements: &mut Requirements,
) -> Option<TokenStream> {
    let types = declare_all(&unified.model, &unified.types, derive, requirements);
    let conversions = conversions::all(unified);
    (!types.is_empty()).then(|| {
        quote! {
            /// The types of all tools. A tool's module has those that it uses, under its own names.
            pub mod #name {
                use super::__rt;
                #imports
                #types
                #conversions
            }
        }
    })
}

pub(super) fn declare_all(
    model: &Model,
    types: &Types,
    derive: &BTreeSet<Derive>,
    requirements: &mut Requirements,
) -> TokenStream {
    let (mut tokens, derives) = (TokenStream::new(), Derives::new(model, types, derive));
    for &id in types.names.keys() {
        let (def, ident) = (&model.defs[id], types.ident(id));
        let docs = Docs::describe(def.notes.description.as_deref(), || match def.is_input {
            true => "Part of the arguments of one or more tools.".into(),
            false => "The result of one or more tools, or part of it.".into(),
        });
        let named = Named {
            model,
            types,
            id,
            ident: ident.clone(),
            docs,
            side: def.side(),
            derives: derives.list(id, &def.kind),
            derives_default: derives.has(id, Derive::Default),
        };
        tokens.extend(match &def.kind {
            Kind::Struct(it) => structs::declare(&named, it, requirements),
            Kind::Enum(it) => enums::declare(&named, it),
            Kind::Checked(rules, property) => checked::declare(&named, rules, property),
            Kind::Union(it) => unions::declare(&named, it),
        });
        tokens.extend(quote!(__rt::argument!(#ident);));
    }
    tokens
}

/// The types of the tool at this place, from `module`.
pub(super) fn aliases(unified: &Unified, module: &Ident, place: usize, plan: &Plan) -> TokenStream {
    let names = plan.types.names.iter().flat_map(|(&id, own)| {
        let shared = unified.types.ident(unified.merged(place, id));
        own.iter().map(move |name| match ident(name) {
            name if name == shared => quote!(#name),
            name => quote!(#shared as #name),
        })
    });
    let has_types = !plan.types.names.is_empty();
    let aliases = has_types.then(|| quote!(pub use super::#module::{#(#names),*};));
    aliases.unwrap_or_default()
}
