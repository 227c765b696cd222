//! Lays generated code out as a person would.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, parse_quote};

pub(super) fn print(mut file: syn::File) -> String {
    SplitDocs.visit_file_mut(&mut file);
    spaced(&prettyplease::unparse(&file))
}

/// Formats `tokens` inside a wrapper that makes them an item, and takes the wrapper off again.
pub(super) fn formatted(item: TokenStream, prefix: &str, suffix: &str) -> String {
    let file = syn::parse2(item).map(|file| prettyplease::unparse(&file));
    let text = file.unwrap_or_default();
    let text = text.trim().strip_prefix(prefix).unwrap_or_default();
    text.strip_suffix(suffix).unwrap_or(text).to_owned()
}

/// A type on one line.
pub(super) fn type_text(rust: &TokenStream) -> String {
    let text = formatted(quote!(type T = #rust;), "type T = ", ";");
    let text: String = text.split_whitespace().collect::<Vec<_>>().join(" ");
    text.replace("< ", "<")
        .replace(", >", ">")
        .replace("( ", "(")
        .replace(", )", ",)")
}

/// Gives each line of a doc an attribute of its own, which prettyplease writes as `///`.
struct SplitDocs;

impl VisitMut for SplitDocs {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            let Some(text) = doc_text(&attribute) else {
                attributes.push(attribute);
                continue;
            };
            attributes.extend(text.split('\n').map(|line| {
                let line = format!(" {}", line.trim_start());
                let line = line.trim_end();
                Attribute {
                    style: attribute.style,
                    ..parse_quote!(#[doc = #line])
                }
            }));
        }
    }
}

fn doc_text(attribute: &Attribute) -> Option<String> {
    match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    }
}

/// Puts a blank line between items, which prettyplease does not.
fn spaced(source: &str) -> String {
    let mut spaced = String::new();
    let mut previous = "";
    for line in source.lines() {
        let text = line.trim_start();
        let starts = [
            "///", "#[", "impl", "pub ", "mod ", "use ", "fn ", "static ",
        ];
        let ends_item = previous.ends_with(['}', ';']) && !previous.starts_with("///");
        let follows = ends_item || (previous.starts_with("//!") && !text.starts_with("//!"));
        if follows
            && starts.iter().any(|start| text.starts_with(start))
            && !is_alias(previous, text)
        {
            spaced.push('\n');
        }
        spaced.extend([line, "\n"]);
        previous = text;
    }
    spaced
}

fn is_alias(previous: &str, line: &str) -> bool {
    previous.starts_with("pub use") && line.starts_with("pub use")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn docs_become_line_comments_that_keep_their_paragraphs() {
        let file = parse_quote! {
            #![doc = "One.\n\nTwo */"]
            /// Ours.
            ///
            #[doc = "- a\n- b"]
            #[must_use]
            struct Item;
        };
        let expected = "//! One.\n//!\n//! Two */\n\n\
            /// Ours.\n///\n/// - a\n/// - b\n#[must_use]\nstruct Item;\n";
        assert_eq!(print(file), expected);
    }
}
