//! Checked strings. typify writes the newtype and its checks, and this fits them into a module.

use proc_macro2::TokenStream;

use super::named::Named;
use crate::schema::Rules;

#[cfg(feature = "constraints")]
pub(super) fn declare(named: &Named, rules: &Rules, property: &str) -> TokenStream {
    use quote::{format_ident, quote};

    let (public, docs) = (&named.ident, &named.docs);
    // A tuple struct is a value too, so it has a module of its own, and yields to these there.
    let name = match ["Ok", "Err"].iter().any(|it| public == it) {
        true => format_ident!("{public}_"),
        false => public.clone(),
    };
    let module = format_ident!("__checked{}", named.id);
    let impls = newtype::impls(rules, &name, property);
    quote! {
        mod #module {
            use super::__rt::{self, serde};

            #docs
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct #name(::std::string::String);
            #(#impls)*
            __rt::checked_string!(#name);
        }
        pub use #module::#name as #public;
    }
}

/// The key is refused without its feature.
#[cfg(not(feature = "constraints"))]
pub(super) fn declare(_: &Named, _: &Rules, _: &str) -> TokenStream {
    TokenStream::new()
}

#[cfg(feature = "constraints")]
mod newtype {
    use serde_json::json;
    use syn::visit_mut::{self, VisitMut};
    use syn::{
        Expr, ExprLit, ExprMethodCall, Ident, Item, ItemImpl, Lit, LitStr, Path, parse_quote,
    };

    use super::Rules;

    const TITLE: &str = "Checked";

    pub(super) fn impls(rules: &Rules, name: &Ident, property: &str) -> Vec<ItemImpl> {
        let schema = json!({
            "title": TITLE, "type": "string", "pattern": rules.pattern,
            "minLength": rules.min_length, "maxLength": rules.max_length,
        });
        let mut space = typify::TypeSpace::default();
        let schema = serde_json::from_value(schema).expect("this is a schema");
        space.add_root_schema(schema).expect("its pattern compiles");
        let mut file: syn::File = syn::parse2(space.to_stream()).expect("typify writes items");
        Fitting { name, property }.visit_file_mut(&mut file);
        let impls = file.items.into_iter().filter_map(|item| match item {
            Item::Impl(it) => Some(it),
            _ => None,
        });
        impls.collect()
    }

    /// Gives the type its name, has it use the runtime, and names the property in its errors.
    struct Fitting<'a> {
        name: &'a Ident,
        property: &'a str,
    }

    impl VisitMut for Fitting<'_> {
        fn visit_path_mut(&mut self, path: &mut Path) {
            visit_mut::visit_path_mut(self, path);
            let (name, mut rest) = (self.name, path.segments.iter());
            let first = rest.next().map(|it| it.ident.to_string());
            *path = match first.as_deref() {
                Some(TITLE) => parse_quote!(#name),
                Some("self") if rest.len() > 0 => parse_quote!(__rt::ConstraintError),
                Some("serde") => parse_quote!(serde #(::#rest)*),
                Some("regress") => parse_quote!(__rt #(::#rest)*),
                _ => return,
            };
        }

        fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
            visit_mut::visit_expr_method_call_mut(self, call);
            if let Expr::Lit(ExprLit {
                lit: Lit::Str(fault),
                ..
            }) = &mut *call.receiver
            {
                let (property, text) = (self.property, fault.value());
                let text = match text.split(' ').next() {
                    Some("longer") => format!("`{property}` is {text} (maxLength)"),
                    Some("shorter") => format!("`{property}` is {text} (minLength)"),
                    _ => format!("`{property}` {text}"),
                };
                *fault = LitStr::new(&text, fault.span());
            }
        }
    }
}
