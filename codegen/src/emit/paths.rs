//! Paths that the user wrote, as seen from generated modules.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

/// Makes the `self::` and `super::` paths that the user wrote work from a module further in.
/// `outward` leads from there to the user's module.
pub(super) fn from_inside(tokens: TokenStream, outward: &TokenStream) -> TokenStream {
    let mut rewritten = TokenStream::new();
    let mut colons = 0;
    for token in tokens {
        match &token {
            TokenTree::Ident(it) if colons < 2 && it == "self" => rewritten.extend(outward.clone()),
            TokenTree::Ident(it) if colons < 2 && it == "super" => {
                rewritten.extend(quote!(#outward::#it));
            }
            TokenTree::Group(group) => {
                let inner = from_inside(group.stream(), outward);
                let mut inner = proc_macro2::Group::new(group.delimiter(), inner);
                inner.set_span(group.span());
                rewritten.extend([TokenTree::Group(inner)]);
            }
            _ => rewritten.extend([token.clone()]),
        }
        let is_colon = matches!(&token, TokenTree::Punct(it) if it.as_char() == ':');
        colons = if is_colon { colons + 1 } else { 0 };
    }
    rewritten
}
