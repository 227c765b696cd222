//! One trait for each required argument or field, whose only job is the message when that is left out.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::names::{self, Style};
use crate::schema::Field;

/// A builder's code grows with the square of its required arguments. Any past this many are left
/// for the server to check.
pub(crate) const MAX_CHECKED: usize = 128;

/// The traits of a whole server, by noun, wire name and setter. Tools share them.
#[derive(Default)]
pub(super) struct Requirements {
    traits: BTreeMap<(&'static str, String, String), Ident>,
    uses: HashMap<String, usize>,
}

/// The indices of the arguments that have a place in the builder's state.
pub(super) fn checked(arguments: &[Field]) -> Vec<usize> {
    let arguments = arguments.iter().enumerate();
    let required = arguments.filter(|(_, argument)| argument.required);
    required.map(|(index, _)| index).take(MAX_CHECKED).collect()
}

impl Requirements {
    /// The trait for an argument.
    pub(super) fn bound(&mut self, wire: &str, setter: &Ident) -> TokenStream {
        self.named("argument", "has", wire, setter)
    }

    /// The trait for the field of a struct.
    pub(super) fn field_bound(&mut self, wire: &str, setter: &Ident) -> TokenStream {
        self.named("field", "has field", wire, setter)
    }

    fn named(
        &mut self,
        noun: &'static str,
        prefix: &str,
        wire: &str,
        setter: &Ident,
    ) -> TokenStream {
        let key = (noun, wire.to_owned(), setter.to_string());
        let name = self.traits.entry(key).or_insert_with(|| {
            let name = names::plain(&format!("{prefix} {wire}"), Style::Type);
            let uses = self.uses.entry(name.clone()).or_default();
            *uses += 1;
            match *uses {
                1 => format_ident!("{name}"),
                uses => format_ident!("{name}{uses}_"),
            }
        });
        quote!(super::__required::#name)
    }
}

impl ToTokens for Requirements {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if self.traits.is_empty() {
            return;
        }
        let traits = self.traits.iter().map(|((noun, wire, setter), name)| {
            let wire = wire.escape_debug().to_string();
            let wire = wire.replace('{', "{{").replace('}', "}}");
            let message = format!("the required {noun} `{wire}` is not set");
            let label = format!("add `.{setter}(…)` before this");
            quote! {
                #[diagnostic::on_unimplemented(message = #message, label = #label)]
                pub trait #name {}
                #[diagnostic::do_not_recommend]
                impl #name for __rt::Set {}
            }
        });
        tokens.extend(quote! {
            mod __required {
                use super::__rt;
                #(#traits)*
            }
        });
    }
}
