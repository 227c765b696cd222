//! `Type::builder()`. Each type parameter of a builder says which of eight required fields are set.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::parts::{Member, Parts};
use crate::emit::docs::Docs;
use crate::emit::required::Requirements;
use crate::emit::setters::{Builder, Parameter};
use crate::schema::Side;
use crate::spelling;

/// How many fields the runtime's `Flags` has.
const FLAGS: usize = 8;

/// The functions of the struct itself, and the builder's type.
pub(super) fn builder(
    parts: &Parts,
    requirements: &mut Requirements,
) -> (TokenStream, TokenStream) {
    let (named, start) = (
        parts.named,
        spelling::builder_start(parts.fields, parts.named.side),
    );
    if is_own_builder(parts) {
        let default = named.types.prelude("Default");
        let functions = quote! {
            /// Starts with no field set. None is required, so this is its own builder.
            #[must_use]
            pub fn builder() -> Self {
                #default::default()
            }

            /// Ends what `builder` started.
            #[must_use]
            pub fn build(self) -> Self {
                self
            }
        };
        return (functions, TokenStream::new());
    }
    let (name, builder) = (&named.ident, named.types.builder_ident(named.id));
    let setters = Builder {
        path: quote!(#builder),
        types: named.types,
        side: named.side,
    };
    let needed = parts.fields.iter().filter(|it| it.is_needed()).count();
    let states = Vec::from_iter((0..needed.div_ceil(FLAGS)).map(|n| format_ident!("_S{n}")));
    let (mut methods, mut bounds) = (TokenStream::new(), Vec::new());
    for (member, names) in parts
        .members
        .iter()
        .zip(spelling::builder_setters(parts.fields))
    {
        let mut next = quote!(Self);
        if member.field.is_needed() {
            let (group, flag) = (bounds.len() / FLAGS, bounds.len() % FLAGS);
            let (before, state, after) = (&states[..group], &states[group], &states[group + 1..]);
            let (is, with) = (format_ident!("Is{flag}"), format_ident!("With{flag}"));
            let bound = requirements.field_bound(&member.field.wire, &names.plain);
            bounds.push(quote!(#state::#is: #bound));
            next = quote!(#builder<#(#before,)* #state::#with #(, #after)*>);
        }
        methods.extend(setters.setters(member.field, &names, &next));
    }
    let (with_extra, build) = (with_extra(parts), build(parts));
    let docs = Docs::default().own(format!("The fields of `{name}` that are set so far."));
    let fresh = states.iter().map(|_| quote!(__rt::NoneSet));
    let [fresh, declared, bounded] = [
        quote!(#(#fresh),*),
        quote!(#(#states),*),
        quote!(#(#states: __rt::Flags),*),
    ]
    .map(|list| (needed > 0).then(|| quote!(<#list>)));
    let start = quote! {
        /// Sets the fields by name. `build` compiles once the required ones are set.
        pub fn #start() -> #builder #fresh {
            #builder(__rt::Fields::new())
        }
    };
    let builder = quote! {
        #docs
        #[derive(Clone)]
        #[allow(missing_debug_implementations)]
        #[must_use = "a builder does nothing until `.build()`"]
        pub struct #builder #declared(__rt::Fields<(#(#states,)*)>);

        impl #bounded #builder #declared {
            #methods
            #with_extra

            /// The finished value.
            pub fn build(self) -> #name where #(#bounds),* {
                #build
            }
        }
    };
    (start, builder)
}

/// Whether the struct has setters for all its fields already, which saves compiling them twice.
fn is_own_builder(parts: &Parts) -> bool {
    parts.named.side == Side::Input
        && parts.fields.iter().all(|field| !field.required)
        && !spelling::struct_setters(parts.fields)
            .iter()
            .any(|it| it.plain == "build" || it.plain == "builder")
}

fn with_extra(parts: &Parts) -> Option<TokenStream> {
    let (named, (_, values)) = (parts.named, parts.extra.as_ref()?);
    let parameter = Parameter::new(named.types, values, named.side);
    let set = match parameter.is_exact {
        true => quote!(put_extra),
        false => quote!(set_extra),
    };
    let (string, value) = (named.types.prelude("String"), parameter.plain());
    Some(quote! {
        /// Adds a key that the schema does not name.
        pub fn with_extra(self, key: impl __rt::Arg<#string>, value: #value) -> Self {
            Self(self.0.#set(key, value))
        }
    })
}

/// The body of `build`.
fn build(parts: &Parts) -> TokenStream {
    let (name, order) = (&parts.named.ident, parts.order.as_slice());
    let extra = parts.extra_field().into_iter();
    let start = match parts.members.is_empty() && parts.extra.is_none() {
        true => quote!(let _fields = self.0;),
        false => quote!(let mut _fields = self.0;),
    };
    let idents = parts.members.iter().map(|member| &member.ident);
    let values = parts.members.iter().map(taken);
    quote! {
        #start
        #name { #(#idents: #values,)* #(#extra: _fields.rest(),)* #(#order: _fields.order())* }
    }
}

/// Takes the value of a field out of the builder.
fn taken(member: &Member) -> TokenStream {
    let (field, wire) = (member.field, &member.field.wire);
    let optional = quote!(_fields.optional(#wire));
    match (member.tag(), field.required, member.holds_null()) {
        (Some(tag), true, _) => quote!(#optional.unwrap_or(#tag)),
        (Some(tag), false, _) => quote!(#optional.or(Some(#tag))),
        // A `Value` holds null itself.
        (None, true, false) if field.nullable => quote!(#optional.unwrap_or_default()),
        (None, true, false) => member.boxed(quote!(_fields.required(#wire))),
        (None, true, true) | (None, false, false) => member.boxed_inside(optional),
        (None, false, true) if member.rust.boxed => {
            let boxed = member.boxed_inside(quote!(it));
            quote!(_fields.nullable(#wire).map(|it| #boxed))
        }
        (None, false, true) => quote!(_fields.nullable(#wire)),
    }
}
