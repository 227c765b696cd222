//! Structs. Each has a `builder`, and an input also has setters for its `optional` fields.

mod builder;
mod optional;
mod parts;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::named::Named;
use super::required::Requirements;
use crate::schema::{Side, Struct};
use parts::{Member, Parts};

pub(super) fn declare(named: &Named, it: &Struct, requirements: &mut Requirements) -> TokenStream {
    let (docs, name, types) = (&named.docs, &named.ident, named.types);
    let parts = Parts::new(named, it);
    let fields = parts.members.iter().map(Member::declaration);
    let extra = parts.extra.as_ref().map(|(extra, values)| {
        let map = types.map_of(&types.spell(values, named.side));
        quote! {
            /// The keys that the schema does not name.
            pub #extra: #map,
        }
    });
    let (order, derives) = (parts.order.as_slice(), &named.derives);
    let default = default(&parts);
    let (start, builder) = builder::builder(&parts, requirements);
    let (setters, serde) = match named.side {
        Side::Input => (Some(optional::setters(&parts)), input_serde(&parts)),
        Side::Output => (None, output_serde(&parts)),
    };
    quote! {
        #docs
        #[derive(Clone, Debug, PartialEq #derives)]
        #[non_exhaustive]
        pub struct #name {
            #(#fields,)*
            #extra
            #(
                /// The order in which the keys were given, and are sent.
                pub #order: __rt::KeyOrder,
            )*
        }
        impl #name {
            #start
            #setters
        }
        #default
        #builder
        #serde
    }
}

/// `Default`, for a struct that needs nothing, or that `derive` gives it.
fn default(parts: &Parts) -> Option<TokenStream> {
    let (name, default) = (&parts.named.ident, parts.named.types.prelude("Default"));
    let initial = |member: &Member| {
        let ident = &member.ident;
        match (member.tag(), member.field.required) {
            (Some(tag), true) => Some(quote!(#ident: #tag,)),
            (Some(tag), false) => Some(quote!(#ident: Some(#tag),)),
            (None, false) => Some(quote!(#ident: None,)),
            (None, true) => {
                (parts.named.derives_default).then(|| quote!(#ident: #default::default(),))
            }
        }
    };
    let fields: TokenStream = parts.members.iter().map(initial).collect::<Option<_>>()?;
    let own = parts.extra_field().into_iter().chain(&parts.order);
    Some(quote! {
        impl #default for #name {
            fn default() -> Self {
                Self { #fields #(#own: #default::default(),)* }
            }
        }
    })
}

fn input_serde(parts: &Parts) -> TokenStream {
    let table = |required: bool| {
        let members = parts.members.iter();
        let members = members.filter(|it| it.field.required == required);
        let (idents, wires): (Vec<_>, Vec<_>) =
            members.map(|it| (&it.ident, &it.field.wire)).unzip();
        quote!([#(#idents = #wires),*])
    };
    let (name, required, optional) = (&parts.named.ident, table(true), table(false));
    let (extra, order) = (parts.extra_field(), &parts.order);
    quote!(__rt::input_struct!(#name #order #required #optional #extra);)
}

fn output_serde(parts: &Parts) -> TokenStream {
    let (mut rows, mut required) = (Vec::new(), Vec::new());
    for (place, member) in parts.members.iter().enumerate() {
        let place = Literal::usize_unsuffixed(place);
        let (ident, wire) = (&member.ident, &member.field.wire);
        rows.push(match member.field.required {
            true => quote!(#place: required #ident = #wire),
            false => quote!(#place: optional #ident = #wire),
        });
        required.extend(member.field.required.then_some(place));
    }
    let (name, count) = (&parts.named.ident, Literal::usize_unsuffixed(rows.len()));
    let extra = parts.extra_field();
    quote!(__rt::output_struct!(#name #count [#(#rows),*] [#(#required),*] #extra);)
}
