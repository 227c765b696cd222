//! `key = value` entries, and the values of the keys that shape the generated code.

use std::collections::HashSet;

use mcp_bindgen_manifest::spec::unknown_key;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, LitBool, LitStr, Result, Token};

use crate::report::Report;

pub(super) struct Entry {
    pub(super) key: Ident,
    pub(super) name: String,
    pub(super) tokens: TokenStream,
}

/// Splits at commas, and leaves out what is malformed, unknown or repeated.
pub(super) fn entries(tokens: TokenStream, keys: &[&str], report: &mut Report) -> Vec<Entry> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut entries = Vec::<Entry>::new();
    for piece in tokens.split(|token| is_punct(token, ',')) {
        let (key, value) = match piece {
            [] => continue,
            [TokenTree::Ident(key), equals, value @ ..] if is_punct(equals, '=') => (key, value),
            [first, ..] => {
                report.add(first.span(), "expected `key = value`");
                continue;
            }
        };
        let name = key.unraw().to_string();
        if !keys.contains(&name.as_str()) {
            report.add(key.span(), unknown_key(&name, keys));
        } else if entries.iter().any(|entry| entry.name == name) {
            report.add(key.span(), format!("`{name}` is given twice; remove one"));
        } else {
            let (key, tokens) = (key.clone(), value.iter().cloned().collect());
            entries.push(Entry { key, name, tokens });
        }
    }
    entries
}

impl Entry {
    pub(super) fn value_span(&self) -> Span {
        let first = self.tokens.clone().into_iter().next();
        first.map_or(self.key.span(), |token| token.span())
    }

    /// Parses the value, and says what was `expected` at the token where that fails.
    pub(super) fn value<T>(
        &self,
        expected: &str,
        parser: impl FnOnce(ParseStream) -> Result<T>,
    ) -> Result<T> {
        let refuse = |span| Error::new(span, format!("`{}` takes {expected}", self.name));
        if self.tokens.is_empty() {
            return Err(refuse(self.key.span()));
        }
        let whole = |input: ParseStream| {
            let value = parser(input).map_err(|error| refuse(error.span()))?;
            match input.is_empty() {
                true => Ok(value),
                false => Err(input.error("expected `,`")),
            }
        };
        whole.parse2(self.tokens.clone())
    }

    pub(super) fn text(&self) -> Result<String> {
        let text = self.value("a string literal", <LitStr as Parse>::parse)?;
        match text.value().trim().is_empty() {
            true => Err(Error::new(text.span(), format!("`{}` is empty", self.name))),
            false => Ok(text.value()),
        }
    }

    pub(super) fn flag(&self) -> Result<bool> {
        Ok(self.value("`true` or `false`", LitBool::parse)?.value)
    }

    /// Reads `{ "name" = Type }`.
    pub(super) fn types(&self) -> Result<Vec<(String, TokenStream)>> {
        let expected = r#"a type for each format, as in `{ "uuid" = uuid::Uuid }`"#;
        let pairs = self.value(expected, |input| {
            let body;
            syn::braced!(body in input);
            separated(&body, |input| {
                let (token, _, rust): (TokenTree, Token![=], syn::Type) =
                    (input.parse()?, input.parse()?, input.parse()?);
                let name = name_of(&token).filter(|name| !name.is_empty());
                let name = name.ok_or_else(|| Error::new(token.span(), ""))?;
                Ok((token.span(), name, rust.into_token_stream()))
            })
        })?;
        let (mut report, mut seen) = (Report::default(), HashSet::new());
        for (span, name, _) in pairs.iter().filter(|(_, name, _)| !seen.insert(name)) {
            report.add(*span, format!("{name:?} is given twice; remove one"));
        }
        report.finish()?;
        Ok(Vec::from_iter(
            pairs.into_iter().map(|(_, name, rust)| (name, rust)),
        ))
    }
}

pub(super) fn separated<T>(
    body: ParseStream,
    item: fn(ParseStream) -> Result<T>,
) -> Result<Vec<T>> {
    let items = body.parse_terminated(item, Token![,])?;
    Ok(items.into_iter().collect())
}

pub(super) fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// A name in a table, which needs its quotes only if it is not an identifier.
pub(super) fn name_of(token: &TokenTree) -> Option<String> {
    let tokens = TokenStream::from(token.clone());
    let quoted = syn::parse2::<LitStr>(tokens.clone()).map(|name| name.value());
    let bare = |_| {
        Ident::parse_any
            .parse2(tokens)
            .map(|it| it.unraw().to_string())
    };
    quoted.or_else(bare).ok()
}
