//! Enums whose variants hold values of different shapes.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::docs::{Docs, code};
use super::enums::{table, unit_variant};
use super::named::Named;
use super::scalars;
use crate::names::ident;
use crate::schema::{Arm, Kind, Shape, Side, UNKNOWN_VARIANT, Union};
use crate::spelling::RustType;

pub(super) fn declare(named: &Named, union: &Union) -> TokenStream {
    let (docs, name) = (&named.docs, &named.ident);
    let types = named.types;
    let payloads = union
        .arms
        .iter()
        .map(|arm| (arm, types.arm(named.id, &arm.shape, named.side)));
    let payloads: Vec<_> = payloads.collect();
    let variants = payloads.iter().map(|(arm, rust)| {
        let (docs, variant, tokens) = (arm_docs(arm), ident(&arm.name), &rust.tokens);
        let boxed = types.prelude("Box");
        match rust.boxed {
            true => quote!(#docs #variant(#boxed<#tokens>)),
            false => quote!(#docs #variant(#tokens)),
        }
    });
    let units = union.literals.iter().map(unit_variant);
    let unknown = union
        .keeps_unknown(named.side)
        .then(|| ident(UNKNOWN_VARIANT));
    let unknown = unknown.as_slice();
    let literals = table(&union.literals);
    let signs = union.arms.iter().map(|arm| signs(named, arm));
    let conversions =
        scalars::impls(named, union).unwrap_or_else(|| conversions(named, union, &payloads));
    let derives = &named.derives;
    quote! {
        #docs
        #[derive(Clone, Debug, PartialEq #derives)]
        #[non_exhaustive]
        pub enum #name {
            #(#units,)*
            #(#variants,)*
            #(
                /// A value or a tag that the manifest does not list.
                #unknown(__rt::Value),
            )*
        }
        __rt::union_enum!(#name #literals [#(#signs),*] #(#unknown)*);
        #conversions
    }
}

fn arm_docs(arm: &Arm) -> Docs {
    let text = match (&arm.tag, &arm.shape) {
        (Some((key, values)), _) => {
            let values: Vec<_> = values.iter().map(|value| code(value)).collect();
            format!("An object whose {} is {}.", code(key), values.join(" or "))
        }
        (_, Shape::Bool) => "A boolean.".into(),
        (_, Shape::Integer | Shape::Unsigned) => "An integer.".into(),
        (_, Shape::Number) => "A number.".into(),
        (_, Shape::String) => "A string.".into(),
        (_, Shape::List(_) | Shape::Tuple(_)) => "A list.".into(),
        _ => "An object or other JSON.".into(),
    };
    Docs::default()
        .own(text)
        .facts(&Default::default(), &arm.shape)
}

/// What rules an arm out before it is tried.
fn signs(named: &Named, arm: &Arm) -> TokenStream {
    let variant = ident(&arm.name);
    let fields = match named.model.kind(&arm.shape) {
        Some(Kind::Struct(it)) => it.fields.as_slice(),
        _ => &[],
    };
    let required = fields.iter().filter(|it| it.required).map(|it| &it.wire);
    let tag = arm
        .tag
        .as_ref()
        .map(|(key, values)| quote!(#key, #(#values),*));
    let form = match (&arm.shape, named.model.kind(&arm.shape)) {
        (Shape::Bool, _) => quote!(Bool),
        (Shape::Integer | Shape::Unsigned | Shape::Number, _) => quote!(Number),
        (Shape::String, _) => quote!(String),
        (Shape::List(_) | Shape::Tuple(_), _) => quote!(Array),
        (Shape::Map(_), _) | (_, Some(Kind::Struct(_))) => quote!(Object),
        _ => quote!(Any),
    };
    quote!(#variant: #form [#(#required),*] [#tag])
}

/// `From` for each arm. Through those, and the runtime's hooks, a setter takes any arm directly.
fn conversions(named: &Named, union: &Union, payloads: &[(&Arm, RustType)]) -> TokenStream {
    let name = &named.ident;
    let mut tokens = quote!(impl __rt::TakesFrom for #name {});
    let mut sources = HashSet::new();
    let maps = union
        .arms
        .iter()
        .filter(|it| matches!(it.shape, Shape::Map(_)))
        .count();
    for (arm, rust) in payloads {
        let (variant, payload) = (ident(&arm.name), &rust.tokens);
        if !sources.insert(payload.to_string()) {
            continue;
        }
        let also = match (&arm.shape, named.side) {
            (Shape::String, _) => vec![quote!(&str)],
            (Shape::Integer, Side::Input) => vec![quote!(i64)],
            (Shape::Number, Side::Input) => vec![quote!(__rt::Integer), quote!(i64), quote!(f64)],
            _ => Vec::new(),
        };
        tokens.extend(quote!(__rt::from_arm!(#name::#variant: #payload #(, #also)*);));
        tokens.extend(match &arm.shape {
            Shape::Integer | Shape::Unsigned | Shape::Number if named.side == Side::Output => {
                quote!(__rt::argument!(#name: #payload);)
            }
            Shape::Named(_) => quote!(__rt::argument!(#name: #payload);),
            Shape::List(_) if union.has_one_list() => {
                quote!(__rt::argument!(#name: list #payload);)
            }
            Shape::Map(_) if maps == 1 => quote!(__rt::argument!(#name: entries #payload);),
            _ => continue,
        });
    }
    tokens
}
