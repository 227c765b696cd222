//! The user's types for string formats.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::docs::{Docs, code};
use super::paths::from_inside;
use crate::declaration::Declaration;
use crate::names::ident;
use crate::schema::{Side, TypeOptions};
use crate::spelling::format_alias;

/// The public `module` of the types that setters take, and the private one that has both those and
/// the user's under the names that generated code uses.
pub(super) fn modules(
    declaration: &Declaration,
    options: &TypeOptions,
    module: &Ident,
) -> TokenStream {
    if options.formats.is_empty() {
        return TokenStream::new();
    }
    let (mut arguments, mut aliases) = (Vec::new(), Vec::new());
    for (format, (_, written)) in options.formats.iter().zip(&declaration.formats) {
        let name = ident(&format.argument_name());
        let [input, output] = [Side::Input, Side::Output].map(|it| format_alias(&format.stem, it));
        let rust = from_inside(written.clone(), &quote!(super::super));
        // A trait that the type lacks is reported where the user wrote it.
        let span = Span::call_site().located_at(written.span());
        let checked = Ident::new(&output.to_string(), span);
        let check = quote_spanned!(span=> const _: fn() = super::__rt::check_format::<#checked>;);
        aliases.push(quote! {
            pub type #output = #rust;
            pub use super::#module::#name as #input;
            #check
        });
        let docs = Docs::default().own(format!(
            "An argument of the format {}. Setters take the declared type, or text.",
            code(&format.name)
        ));
        let value = (!is_text(written)).then(|| quote!(: super::__formats::#output));
        arguments.push(quote! {
            #docs
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct #name(String);
            __rt::format_argument!(#name #value);
        });
    }
    quote! {
        /// What setters convert their values to, for each of the declaration's `formats`.
        pub mod #module {
            use super::__rt;
            #(#arguments)*
        }

        #[allow(unused_imports)]
        mod __formats {
            use super::super::*;
            #(#aliases)*
        }
    }
}

/// What a module needs if its types may have a format in them.
pub(super) fn import(options: &TypeOptions) -> Option<TokenStream> {
    let has_formats = !options.formats.is_empty();
    has_formats.then(|| {
        quote!(
            #[allow(unused_imports)]
            use super::__formats::*;
        )
    })
}

/// Whether setters take the type as text already, so that a second impl would conflict.
fn is_text(rust: &TokenStream) -> bool {
    let written = rust.to_string().replace(' ', "");
    let (path, parameters) = written.split_once('<').unwrap_or((&written, ""));
    let last = path.rsplit("::").next().unwrap_or_default();
    matches!(
        (last, parameters),
        ("String" | "PathBuf", "") | ("Box" | "Arc", "str>") | ("Cow", "'static,str>")
    )
}
